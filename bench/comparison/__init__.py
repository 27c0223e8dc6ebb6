"""The parts of compare.py: running the contestants, and presenting what they measured."""
