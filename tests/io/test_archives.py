"""Compressed files, zip and tar archives, and NumPy's and SciPy's .npz."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import tarfile
import unittest
import zipfile

from conversion import CONVERT, FormatTest, npy

# isort: split
import numpy as np
import scipy.sparse

A = np.array([[4.5, 0, 0, 1, 0, 0], [-1, 3, 0, 0, 0, 7], [0, 0, 0, 0, 0, 0], [0, 2, 0, 0, 8, 9]])
B = np.array([1.5, -2])
A_MTX = "%%MatrixMarket matrix array real general\n4 6\n" + "\n".join(map(str, A.flatten("F")))
B_CSV = "1.5\n-2\n"


def saved(save, *arguments, **options):
    stream = io.BytesIO()
    save(stream, *arguments, **options)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return stream.getvalue()


def csr(**changes):
    parts = {"format": b"csr", "shape": (2, 2), "data": [1.0], "indices": [0], "indptr": [0, 1, 1]}
    return saved(np.savez, **(parts | changes))


SUITE = gzip.compress(
    tarred(
        {"bus/README.txt": "Notes", "bus/bus_b.mtx": "?", "bus/b.csv": B_CSV, "bus/bus.mtx": A_MTX}
    )
)


class Archives(FormatTest):
    def test_the_member_that_is_plainly_meant(self):
        forms = {
            "bzip2": bz2.compress(A_MTX.encode()),
            "xz": lzma.compress(npy(A)),
            "savez": saved(np.savez, A),
            "savez under the name of a sparse part": saved(np.savez, data=A),
            "savez_compressed": saved(np.savez_compressed, A=A),
            "SuiteSparse": SUITE,
            "tar.xz": lzma.compress(tarred({"./a": A_MTX})),
            "macOS": zipped({"d/": "", "d/größe.mtx": A_MTX, "__MACOSX/d/._größe.mtx": "\0"}),
            "beside notes": zipped({"LICENSE": "MIT", "a.mtx": A_MTX, "plot.py": "1"}),
            "nested": tarred({"a.mtx.gz": gzip.compress(A_MTX.encode())}),
        }
        for name, array in zip(forms, self.read(*forms.values()), strict=True):
            with self.subTest(name):
                self.assert_same(array, A)

    def test_a_path_names_a_member(self):
        both = saved(np.savez, A=A, b=B)
        paths = [
            (both, "/b"),
            (both, "/b.npy"),
            (SUITE, "/bus/b.csv"),
            (SUITE, "/b.csv"),
            (zipped({"old/b": A_MTX, "b": B_CSV}), "/b"),
            (zipped({"ä": A_MTX, "ö": B_CSV}), "/ö"),
            (gzip.compress(tarred({"run/all.npz": both})), "/run/all.npz/b"),
            (csr(data=B), "/data"),
        ]
        for array in self.read(*paths):
            self.assert_same(array, B)

    def test_a_pipe_will_do(self):
        content = saved(scipy.sparse.save_npz, scipy.sparse.csr_matrix(A))
        subprocess.run(
            [CONVERT, "/dev/stdin", "a.npy"],
            input=content,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        self.assert_same(np.load(self.folder / "a.npy"), A)

    def test_every_sparse_format_and_type(self):
        files, expected = [], []
        for dtype in np.float64, np.float32, np.int16, bool:
            matrix = scipy.sparse.csr_matrix(A.astype(dtype))
            blocks = matrix.tobsr((2, 3))
            for form in matrix, matrix.tocsc(), matrix.tocoo(), matrix.todia(), blocks:
                files.append(saved(scipy.sparse.save_npz, form, compressed=dtype is np.float64))
                expected.append(form.toarray().astype(dtype if dtype is np.float32 else float))
        files.append(csr(format="coo", data=[1.0, 2.0], coords=[[1, 1], [0, 0]]))
        expected.append(np.array([[0.0, 0], [3, 0]]))
        for found, wanted in zip(self.read(*files), expected, strict=True):
            self.assert_same(found, wanted)
        (path,) = self.convert(files[:1], ".mtx")
        self.assertIn("coordinate real general\n4 6 8\n", path.read_text())

    def test_compressed_files_are_written(self):
        for ending, module in (".gz", gzip), (".bz2", bz2), (".xz", lzma):
            (path,) = self.convert([npy(A)], ".npy" + ending)
            self.assertEqual(module.decompress(path.read_bytes()), npy(A))
        self.assertEqual((self.folder / "out0.npy.gz").read_bytes()[4:8], bytes(4), "a timestamp")
        (path,) = self.convert([npy(A)], ".csv.zst")
        self.assertEqual(path.read_bytes()[:4], b"\x28\xb5\x2f\xfd")
        self.assert_same(self.read(path.read_bytes())[0], A)

    def test_doubts_and_faults_are_named(self):
        both, stored = saved(np.savez, A=A, b=B), saved(np.savez, B)
        self.assert_refused(
            [
                (both, r" it is unclear which member is meant: A.npy, b.npy. .* as in in0/A.npy"),
                ((both, "/x"), " the archive has no member 'x': it holds A.npy, b.npy"),
                ((zipped({"1/b": "1", "2/b": "2"}), "/b"), " it is unclear .*: 1/b, 2/b"),
                (zipped({f"{i}.csv": "1" for i in range(500)}), r" .*and \d+ more. Choose"),
                (zipped({"a\x1b[2J": "1", "b": "2"}), r" .*: a\?\[2J, b"),
                ((npy(A), "/x"), " this is no archive or folder, so it has no 'x'"),
                (zipped({}), " the archive holds no files"),
                (zipped({"xl/workbook.xml": ""}), " this is an Excel .*save the sheet as CSV"),
                (zipped({"d/a.csv": "1\nx\n"}), "/d/a.csv:2: 'x' in column 1"),
                (zipped({"a.mtx": "1 1 1\n1 1 2\n"}), "/a.mtx:1: Matrix Market needs a banner"),
                (stored.replace(B.tobytes(), (B + 1).tobytes()), " cannot unpack the zip .*CRC"),
                (SUITE[:-8] + b"1234" + SUITE[-4:], " the gzip data is corrupt"),
                (tarred({"a": A_MTX})[:600], " cannot unpack the tar data"),
                (lzma.compress(B_CSV.encode())[:-9], " cannot unpack the xz data"),
                (bz2.compress(B_CSV.encode())[:-5], " cannot unpack the bzip2 data"),
                (csr(indices=[2]), r" the entry \(0, 2\) lies outside the 2 x 2 matrix"),
                (csr(indptr=[0, 2, 1]), " indptr.npy should rise"),
                (csr(indptr=[0, 1]), " indptr.npy should hold 3 integers"),
                (csr(format=b"coo"), " the sparse matrix lacks row.npy"),
                (csr(format=b"lil"), " the sparse format 'lil'"),
                (csr(shape=(2, 2**40)), " the size is too large"),
                (csr(data=[1j]), "/data.npy: complex values"),
                (csr(data=[2**53 + 1]), " an integer in data.npy would be rounded"),
            ]
        )

    def test_announced_elements_may_pass_the_ratio(self):
        claim = {"descr": "|u1", "fortran_order": False, "shape": (11 * 2**24,)}
        content = gzip.compress(saved(np.lib.format.write_array_header_1_0, claim))
        content += gzip.compress(bytes(2**24)) * 11
        # The name is refused only once the array has loaded, which spares writing it.
        self.assertIn("must end in", self.convert([content], ".none")[0])

    def test_limits(self):
        nested = B_CSV.encode()
        for _ in range(6):
            nested = gzip.compress(nested)
        header = tarfile.TarInfo("padding.pdf")
        header.size = 2**40
        zeros = gzip.compress(bytes(2**24))
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        claim = {"descr": "|u1", "fortran_order": False, "shape": (memory * 3 // 4,)}
        announced = saved(np.lib.format.write_array_header_1_0, claim)
        self.assert_refused(
            [
                (gzip.compress(announced) + zeros, " the size is too large"),
                (nested, " it is packed more than 5 layers deep"),
                (zipped({str(i): "" for i in range(10001)}), " .*the limit of 10000 members"),
                (gzip.compress(header.tobuf()) + zeros * 1000, " it unpacks past the limit"),
            ]
        )


if __name__ == "__main__":
    unittest.main()
