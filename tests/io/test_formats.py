"""The readers and writers against NumPy, SciPy and files as people save them."""

import gzip
import io
import itertools
import os
import random
import unittest
from pathlib import Path
from typing import Any

from conversion import FormatTest, npy

# isort: split
import numpy as np
import scipy.io
import scipy.sparse

SAMPLES = Path(os.environ.get("BECK_TEST_DATA", "../shared/data")) / "matrix-market"

GENERAL = "%%MatrixMarket matrix coordinate real general\n"
SYMMETRIC = GENERAL.replace("general", "symmetric")
ARRAY = GENERAL.replace("coordinate", "array")
VECTOR = GENERAL.replace("matrix ", "vector ")
CLEAN = SYMMETRIC + "% a comment\n3 3 4\n1 1 4.5\n2 1 -1.25e+02\n2 2 3\n3 3 2.5e-03\n"
MATRIX = np.array([[4.5, -125, 0], [-125, 3, 0], [0, 0, 0.0025]])


def npy_with(header):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode()


class MatrixMarket(FormatTest):
    def test_samples_of_real_writers(self):
        if not SAMPLES.is_dir():
            self.skipTest(f"{SAMPLES} is absent")
        paths = [path for path in SAMPLES.glob("*.mtx") if "complex" not in path.name]
        arrays = self.read(*(path.read_bytes() for path in paths))
        found = {path.stem: array for path, array in zip(paths, arrays, strict=True)}
        self.assertGreaterEqual(len(found), 25)
        for name, array in found.items():
            with self.subTest(name):
                if "eye3" in name:
                    expected = np.eye(3)
                elif "indented" in name:
                    expected = np.eye(1)
                elif name.startswith("vector"):
                    expected = np.array([101, 202, 0, 404])
                else:
                    plain = f"{name}_general" if f"{name}_general" in found else name
                    plain = "nist_ex1" if "nist_ex1" in name else plain
                    expected = scipy.io.mmread(SAMPLES / f"{plain}.mtx")
                    expected = expected.toarray() if hasattr(expected, "toarray") else expected
                self.assertEqual(array.tolist(), expected.tolist())
        self.assert_refused([((SAMPLES / "eye3_complex.mtx").read_bytes(), "1: complex values")])

    def test_untidy_files_read_as_the_clean_one(self):
        forms = {
            "clean": CLEAN,
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "byte-order mark": "\ufeff" + CLEAN,
            "UTF-16": CLEAN.encode("utf-16"),
            "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
            "UTF-32": CLEAN.encode("utf-32"),
            "PETSc": "Mat Object: 1 MPI process\n  type: seqaij\n" + CLEAN,
            "upper case": CLEAN.upper(),
            "lower case": CLEAN.lower(),
            "tabs": CLEAN.replace(" ", "\t"),
            "no-break spaces": CLEAN.replace(" ", "\u00a0"),
            "blank lines": "\n" + CLEAN.replace("\n", " \n\n  "),
            "no last newline": CLEAN.strip(),
            "Fortran": CLEAN.replace("e+", "D+").replace("e-03", "-003"),
            "upper triangle": CLEAN.replace("2 1 ", "1 2 "),
            "duplicates": CLEAN.replace("3 3 4", "3 3 6").replace("-1.25e+02", "-100")
            + "2 1 -20\n2 1 -5\n",
            "Latin-1 comment": CLEAN.replace("a comment", "Gödel").encode("latin-1"),
            "gzip": gzip.compress(CLEAN.encode()),
            "gzip members": gzip.compress(CLEAN[:60].encode()) + gzip.compress(CLEAN[60:].encode()),
            "array": ARRAY + "3 3\n" + "\n".join(map(str, MATRIX.flatten("F"))),
            "triangle": ARRAY.replace("general", "symmetric") + "3 3\n4.5\n-125\n0\n3\n0\n.0025",
        }
        for name, array in zip(forms, self.read(*forms.values()), strict=True):
            with self.subTest(name):
                self.assert_same(array, MATRIX)

    def test_other_programs_vectors(self):
        forms = [
            ARRAY + "3 1\n1.5\n0\n-2\n",
            GENERAL + "3 1 2\n1 1 1.5\n3 1 -2\n",
            VECTOR + "3\n1   1.5e+00\n2   0.0e+00\n3  -2.0e+00\n",
        ]
        for array in self.read(*forms):
            self.assert_same(array, np.array([1.5, 0, -2]))

    def test_numbers_round_as_in_python(self):
        draw = random.Random(1)
        texts = ["9007199254740993", "2.2250738585072011e-308", "4.9e-324", "1e-400", "-0", "inf"]
        for _ in range(20000):
            digits = draw.randrange(10 ** draw.randint(1, 24))
            texts.append(
                f"{digits}e{draw.choice([draw.randint(-30, 30), draw.randint(-340, 280)])}"
            )
        (found,) = self.read(f"{ARRAY}{len(texts)} 1\n" + "\n".join(texts))
        self.assert_same(found, np.array([float(text) for text in texts]))

    def test_bad_files_get_their_line_and_cause(self):
        packed = gzip.compress(CLEAN.encode())
        self.assert_refused(
            [
                ("", " the file is empty"),
                ("1 2 3\n" + GENERAL, "1: Matrix Market needs a banner"),
                (GENERAL.replace("Market", "Markt") + "1 1 1\n1 1 1\n", "2: .*needs a banner"),
                ("%\n" * 40000 + CLEAN, "40001: this banner lies too far down"),
                (VECTOR + "3\n1 1.5\n2 2.5\n", "4: the file ends after 2 of its 3"),
                (GENERAL.replace("real", "integer") + f"2 2 1\n1 1 {2**53 + 1}", "3: .*be rounded"),
                (GENERAL.replace("real", "reel"), "1: the banner's field .* not 'reel'"),
                (GENERAL, "1: the file ends before the line of sizes"),
                (GENERAL + "2 2\n", "2: the number of entries is missing"),
                (GENERAL + "-2 2 1\n", "2: the number of rows '-2' is negative"),
                (GENERAL + "2 2 2\n1 1 1\n", "3: the file ends after 1 of its 2"),
                (GENERAL + "2 2 1\n1 1 1\n2 2 1\n", "4: there are more entries than the 1"),
                (GENERAL + "2 2 1\r\n\r\n3 1 1\r\n", "4: the row index 3 is out of the range"),
                (GENERAL + "2 2 1\n1 0 1\n", "3: .*counts from 1"),
                (GENERAL + "2 2 1\n1.5 1 1\n", "3: the row index '1.5' is not an integer"),
                (GENERAL + "2 2 1\n1 1 1,5\n", "3: .*decimals with a point"),
                (GENERAL + "2 2 1\n1 1 1e999\n", "3: the value '1e999' is too large"),
                (GENERAL + "2 2 1\n1 1 1 0\n", "3: unexpected '0'"),
                (GENERAL + "2 2 1\n1 1 \x1b[2J\n", r"3: the value '\\x1b\[2J' is not a number"),
                (GENERAL + "2 2 1\n1 1 5\u00b2\n", "3: unexpected"),
                (SYMMETRIC + "2 3 0\n", "2: .*needs a square matrix"),
                (SYMMETRIC + "2 2 2\n2 1 1\n1 2 1\n", r"4: both \(1, 2\) and \(2, 1\)"),
                (ARRAY + "2 2\n1 2\n3 4\n", "3: unexpected '2'"),
                (GENERAL + "3 3 99999999999999\n", "2: the size is too large"),
                (GENERAL + "9999999999 9999999999 1\n", "2: the size is too large"),
                (ARRAY + "99999999 99999999\n", "2: the size is too large"),
                (ARRAY + "4294967296 4294967296\n", "2: the size is too large"),
                (packed[:-12], " the gzip data is truncated"),
                (packed[:-8] + b"1234" + packed[-4:], " the gzip data is corrupt"),
            ]
        )

    def test_scipy_reads_what_is_written(self):
        reals = np.random.default_rng(1).standard_normal((40, 7)) * np.logspace(-300, 300, 7)
        arrays: list[Any] = [
            reals,
            reals[:, 3].astype(np.float32),
            np.array([[-(2**63), 2**63 - 1]]),
        ]
        for ending in (".mtx", ".mtx.gz"):
            *dense, sparse = self.convert([*map(npy, arrays), CLEAN], ending)
            for path, array in zip(dense, arrays, strict=True):
                self.assertEqual(
                    scipy.io.mmread(path).tolist(), array.reshape(len(array), -1).tolist()
                )
            self.assert_same(scipy.io.mmread(sparse).toarray(), MATRIX)


class Npy(FormatTest):
    def test_every_type_version_byte_order_and_layout(self):
        kept = {name: name for name in ("?", "u1", "i4", "u4", "i8", "u8", "f4", "f8")}
        types = kept | {"i1": "i4", "i2": "i4", "u2": "u4", "f2": "f4"}
        files, expected = [], []
        for name, order, layout, version in itertools.product(types, "<>", "CF", (1, 2, 3)):
            values = (np.arange(24).reshape(2, 3, 4) * 2731 - 30041).astype(order + name)
            files.append(npy(np.array(values, order=layout), (version, 0)))  # type: ignore[call-overload]
            expected.append(values.astype(types[name]))
        for found, wanted in zip(self.read(*files), expected, strict=True):
            self.assert_same(found, wanted)

    def test_every_spelling_of_a_type(self):
        names = [name for name in np.sctypeDict if isinstance(name, str)]
        names += [order + code for order in "<>=|" for code in np.typecodes["All"]]
        known = [name for name in names if np.dtype(name).char in "?bBhHiIlLqQefd"]
        self.assertLessEqual({"<d", "?", "B", "float64"}, set(known))
        arrays = [np.array([0, 1, -100]).astype(name) for name in known]
        files = [
            npy_with(f"{{'descr': '{name}', 'fortran_order': False, 'shape': (3,)}}")
            + array.tobytes()
            for name, array in zip(known, arrays, strict=True)
        ]
        for name, found, array in zip(known, self.read(*files), arrays, strict=True):
            self.assertEqual(found.tolist(), array.tolist(), name)

    def test_every_half_widens_exactly(self):
        halves = np.arange(65536).astype(np.uint16).view(np.float16)
        halves = np.where(np.isnan(halves), np.float16("nan"), halves)
        self.assert_same(self.read(npy(halves))[0], halves.astype(np.float32))

    def test_odd_shapes_and_gzip(self):
        shapes = [(), (0,), (3, 0, 2), (2,) * 8, (300, 100)]
        arrays = [np.asarray(np.random.default_rng(1).random(shape)) for shape in shapes]
        files = [gzip.compress(npy(np.array(array, order="F"))) for array in arrays]
        for path, array in zip(self.convert(files, ".npy.gz"), arrays, strict=True):
            self.assert_same(np.load(io.BytesIO(gzip.decompress(path.read_bytes()))), array)

    def test_every_nan_is_written_alike(self):
        nans = np.array([0xFFF8000000000001, 0x7FF0000000000123], np.uint64).view(np.float64)
        self.assertEqual(self.read(npy(nans))[0].view(np.uint64).tolist(), [0x7FF8 << 48] * 2)

    def test_bad_files_get_their_cause(self):
        good, start = npy(np.ones(4)), "{'descr': '<f8', 'fortran_order': False"
        self.assert_refused(
            [
                (good[:-1], " .*ends after 3 of its 4 elements"),
                (good[:20], " .*ends inside the .npy header"),
                (good + good, " more data follows"),
                (good.replace(b"Y\x01", b"Y\x04"), " version 4.0"),
                (npy(np.ones(2, complex)), " complex values"),
                (npy(np.array([None])), " Python objects"),
                (npy(np.zeros(2, "i4,f8")), " structured values"),
                (npy(np.ones((1,) * 9)), " the array has more than 8 axes"),
                (npy_with(start + "}"), " the .npy header lacks 'shape'"),
                (npy_with(start + ", 'shape': (-1,)}"), " the .npy header is malformed"),
                (
                    npy_with(start + ", 'shape': (4294967296, 4294967296)}"),
                    " the size is too large",
                ),
                (npy_with(start.replace("<f8", "D") + "}"), " complex values"),
            ]
        )


class AnyFormat(FormatTest):
    def test_what_is_saved_loads_with_its_shape_and_values(self):
        draw = np.random.default_rng(1)
        shapes = [
            (),
            (0,),
            (1,),
            (7,),
            (1, 1),
            (7, 1),
            (1, 7),
            (1, 2),
            (3, 2),
            (0, 3),
            (3, 0),
            (0, 1),
        ]
        arrays = [np.asarray(draw.standard_normal(shape)) for shape in shapes]
        arrays += [
            draw.standard_normal((40, 7)) * np.logspace(-300, 300, 7),
            np.array([-0.0, np.inf, -np.inf, np.nan, 5e-324]),
            np.array([2.0**53 + 2, 3]),
            np.array([[1.234, 1e20], [2.345, 3e20], [3.456, 4e20]]),
            np.array([[0, 1, 2], [0.5, 1.5, 2.5]]),
            np.array([[1, -(2**63)], [2**63 - 1, 5], [6, 7]]),
            np.array([[2**53, 100], [200, 300], [400, 500]]),
            np.array([2**64 - 1, 1], np.uint64),
        ]
        for ending in (".mtx", ".csv", ".tsv", ".txt", ".csv.gz"):
            saved = self.convert([npy(array) for array in arrays], ending)
            loaded = self.read(*(path.read_bytes() for path in saved))
            for found, array in zip(loaded, arrays, strict=True):
                with self.subTest(f"{array.shape} as {ending}"):
                    self.assert_same(found, array)

    def test_other_formats_are_named_with_a_way_to_convert_them(self):
        path = self.folder / "a"
        scipy.io.hb_write(str(path), scipy.sparse.csc_matrix(MATRIX))
        harwell_boeing = path.read_text()
        scipy.io.savemat(path, {"A": MATRIX}, appendmat=False)
        self.assert_refused(
            [
                (harwell_boeing, " this is a Harwell-Boeing .*hb_read"),
                (harwell_boeing.replace("RUA", "rua"), " .*Rutherford-Boeing"),
                (path.read_bytes(), " this is a MATLAB file: .*loadmat"),
                (b"\x89HDF\r\n\x1a\n", " this is an HDF5 file: .*h5py"),
                (bytes(100), " .*zero bytes"),
                (CLEAN.encode("utf-16")[:-1], " the text starts as UTF-16LE, but is damaged"),
            ]
        )


class Damage(FormatTest):
    def test_damaged_files_are_read_or_refused_by_name(self):
        draw, files = random.Random(1), []
        for original in (CLEAN.encode(), npy(MATRIX), gzip.compress(CLEAN.encode(), mtime=0)):
            for _ in range(150):
                at = draw.randrange(len(original))
                byte = bytes([draw.choice([draw.randrange(256), draw.choice(b"019 \n-.,)")])])
                files += [original[:at], original[:at] + byte + original[at + 1 :]]
        for i, result in enumerate(self.convert(files, ".mtx")):
            if isinstance(result, str):
                self.assertIn(f"in{i}:", result)


if __name__ == "__main__":
    unittest.main(verbosity=2)
