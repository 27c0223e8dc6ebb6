"""The workloads of `beck bench`, written for other libraries. bench/compare.py runs them."""
