"""Text and CSV tables, as NumPy, pandas, R and spreadsheets write them."""

import io
import unittest

from conversion import FormatTest, npy

# isort: split
import numpy as np

ROWS = "1.5,-2,3000\n0.25,5,-6.125\n"
TABLE = np.array([[1.5, -2, 3000], [0.25, 5, -6.125]])
GERMAN = ROWS.replace(",", ";").replace(".", ",")
COLUMN = "1.5\n-2\n0.25\n"
VECTOR = np.array([1.5, -2, 0.25])


def savetxt(array, **options):
    stream = io.StringIO()
    np.savetxt(stream, array, **options)
    return stream.getvalue()


class Tables(FormatTest):
    def assert_all_read_as(self, expected, forms):
        for name, array in zip(forms, self.read(*forms.values()), strict=True):
            with self.subTest(name):
                self.assert_same(array, expected)

    def test_spellings_of_a_table(self):
        forms = {
            "clean": ROWS,
            "savetxt": savetxt(TABLE),
            "savetxt with comments": savetxt(TABLE, header="a b c", footer="end", delimiter=","),
            "aligned": savetxt(TABLE, fmt="%12.3f"),
            "header": "x1,x2,Load (kN)\n" + ROWS,
            "header over blanks": "a b c\n" + savetxt(TABLE),
            "title": "Results for 2024\n\nx,y,z\n" + ROWS,
            "title with a comma": "Results, run 3\n" + ROWS,
            "padded title": "Results,,\nSamples,2,\n,,\nx,y,z\n" + ROWS,
            "header of two lines": 'x,"Load,\n(kN)",z\n' + ROWS,
            "semicolons": ROWS.replace(",", ";"),
            "decimal commas": "Maße;;\nx;y;z\n" + GERMAN,
            "decimal commas and tabs": GERMAN.replace(";", "\t"),
            "decimal commas and blanks": GERMAN.replace(";", " "),
            "quoted decimal commas": '"1,5",-2,3000\n"0,25",5,"-6,125"\n',
            "thousands": GERMAN.replace("3000", "3.000,0"),
            "thousands in quotes": ROWS.replace("3000", '"3,000.00"'),
            "thousands by spaces": GERMAN.replace("3000", "3\u202f000"),
            "minus signs": ROWS.replace("-", "\u2212"),
            "full-width digits": ROWS.replace("1.5", "\uff11\uff0e\uff15"),
            "units": "x,y,z\n-,kN,m\n" + ROWS,
            "Markdown fence": f"```csv\n{ROWS}```\n",
            "all quoted": '"x","y","z"\n"1.5","-2","3000"\n"0.25","5","-6.125"\n',
            "spaces": ROWS.replace(",", " , "),
            "bars": ROWS.replace(",", "|"),
            "empty rows": "\n,,\n" + ROWS.replace("\n", "\n\n,,\n"),
            "trailing separators": "x,y,z,\n" + ROWS.replace("\n", ",\n"),
            "empty first column": ",x,y,z\n," + ROWS.replace("\n", "\n,"),
            "sep line": "sep=;\n" + GERMAN,
            "comments": ROWS.replace("\n", " # a, b\n% c\n"),
            "CRLF and a byte-order mark": "\ufeff" + ROWS.replace("\n", "\r\n"),
            "CR": ROWS.replace("\n", "\r").strip(),
            "UTF-16": ("é\tb\tc\n" + ROWS.replace(",", "\t")).encode("utf-16"),
            "Windows-1252": ("é,b,c\n" + ROWS).encode("cp1252"),
        }
        self.assert_all_read_as(TABLE, forms)

    def test_spellings_of_a_vector(self):
        forms = {
            "column": COLUMN,
            "row": "1.5,-2,0.25",
            "savetxt": savetxt(VECTOR),
            "header": "Load in kN\n" + COLUMN,
            "decimal commas under a header": "Wert\n" + COLUMN.replace(".", ","),
            "decimal commas under a sep line": "sep=;\n" + COLUMN.replace(".", ","),
            "decimal commas before separators": "1,5;\n-2;\n0,25;\n",
            "quoted decimal commas": '"1,5"\n-2\n"0,25"\n',
            "title": 'Results\n""\nCase 1\n' + COLUMN,
            "PETSc": "Vec Object: 1 MPI process\n  type: seq\n1.5\n-2.\n0.25\n",
        }
        self.assert_all_read_as(VECTOR, forms)

    def test_what_settles_a_doubt(self):
        pairs = [[1, 5], [2, 25], [3, 0]]
        cases = [
            ("a,b\n1,5\n2,25\n3,0\n", pairs),
            ("# a,b\n1,5\n2,25\n3,0\n", pairs),
            ("a,b\r\r\n1,5\r\r\n2,25\r\r\n3,0\r\r\n", pairs),
            ("b (kN)\n1,5\n2,25\n", [1.5, 2.25]),
            ("sep=;\n1 234,5\n", [1234.5]),
            ("sep=,\n1,5\n2,25\n3,0\n", pairs),
            ("1, 5\n2, 25\n3, 0\n", pairs),
            ("100,200,300\n400,500,600\n", [[100, 200, 300], [400, 500, 600]]),
            ("a,b,c\n1,250,000\n2,500,000\n", [[1, 250, 0], [2, 500, 0]]),
            ("Title\n100,200,300\n4,5,6\n", [[100, 200, 300], [4, 5, 6]]),
            ("x y\n12 500\n13 750\n", [[12, 500], [13, 750]]),
            ("# step count\n12 500\n13 750\n", [[12, 500], [13, 750]]),
            ("001 050\n002 100\n", [[1, 50], [2, 100]]),
            ("sep=;\nRevenue\n1,250,000\n12,50,000\n950\n", [1250000, 1250000, 950]),
            ("1,0\n0,1\n", [[1, 0], [0, 1]]),
            ("1,2\n3,4\n", [[1, 2], [3, 4]]),
            ("1.234\n2.345\n", [1.234, 2.345]),
            ("1,234;2,345\n", [1.234, 2.345]),
            ("1.234;2.345,5\n", [1234, 2345.5]),
            ("0\n0.5\n1.5\n", [0, 0.5, 1.5]),
            ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]]),
        ]
        arrays = self.read(*(text for text, _ in cases))
        for (text, values), array in zip(cases, arrays, strict=True):
            with self.subTest(text):
                self.assert_same(array, np.array(values, float))

    def test_an_error_value_is_not_a_comment(self):
        values = ["#¡DIV/0!", "#¿NOMBRE?", "#ДЕЛ/0!", "#Н/Д", "#ÉRTÉK!", "#HIÁNYZIK", "#I/T"]  # noqa: RUF001
        values += ["#YOK", "#NV", "#GETTING_DATA", "########", "Err:502", "Fehler:502"]
        places = [
            ("1\n{}\n3\n", 2),
            ("1\n2\n{}\n", 3),
            ("b\n{}\n3\n", 2),
            ("1;2\n{};4\n", 2),
            ("{},2\n3,4\n", 1),
            ("1 2\n{} 4 # checked\n", 2),
            ("1\t{0}\n3\t{0}\n", 1),
            ("1\t2\n{0}\t{0}\n", 2),
        ]
        cases = [(form.format(v), f"{line}: .*column") for v in values for form, line in places]
        cases += [(f"{value}\n2\n3\n", "1: .*column 1") for value in values if "##" not in value]
        legacy = "1\n#HIÁNYZIK\n3\n".encode("cp1250")
        self.assert_refused([*cases, (legacy, "2: column 1 has .* in place of a value")])

    def test_a_comment_is_not_an_error_value(self):
        comments = ["#", "##", "#X", "#END", "#NVIDIA", "#N_ROWS 3", "#T/K,P/Pa", "#1/2", "#why?"]
        comments += ["#NOTE! in kN", "#данные", "### Run 3", "####\n# Loads\n####", "# ####"]
        forms = {c: f"{c}\n1.5\n{c}\n-2\n0.25\n{c}\n" for c in comments}
        forms["rule"] = "########\n" + COLUMN
        forms["framed title"] = "########\nLoads\n########\n" + COLUMN
        forms["after a number"] = COLUMN.replace("\n", " ### in kN\n")
        self.assert_all_read_as(VECTOR, forms)
        self.assert_same(self.read("x,y,z\n####\n" + ROWS.replace("\n", "\n####\n"))[0], TABLE)

    def test_one_number_is_not_split_into_columns(self):
        self.assert_refused(
            [
                ("Revenue\n1,250,000\n2,500,000\n3,750,500\n", "2: '1,250,000' is ambiguous"),
                ("Revenue\n1,250,100.5\n950\n", "2: '1,250,100.5' is ambiguous"),
                ("Revenue\n12,50,100\n", "2: '12,50,100' is ambiguous"),
                ("Revenue\n12 500\n13 750\n14 050\n", "2: '12 500' is ambiguous: if it has thou"),
                ("Net revenue\n12 500\n-13 750\n", "2: '12 500' is ambiguous"),
                ("# Revenue (EUR)\n12 500\n13 750\n", "2: '12 500' is ambiguous"),
                ("1,250,000\n2,500,000\n", "1: '1,250,000' is ambiguous"),
                ("12 500\n14 050\n", "1: '12 500' is ambiguous"),
                ("12 500\t7\n13 750\t8\n", "1: '12 500.*' is ambiguous"),
                ("0,05\n0,25\n", "1: '0,05' is ambiguous: add the first line sep="),
                ("-0,5\n1,5\n", "1: '-0,5' is ambiguous"),
                ("1,5E+03\n2,5E-01\n", "1: '1,5E.03' is ambiguous"),
                ("1,250.5\n2,500.5\n", "1: '1,250.5' is ambiguous"),
            ]
        )

    def test_a_vector_may_start_with_zero(self):
        vector = np.array([0, 0.5488135039273248, 0.7151893663724195])
        forms = {fmt: savetxt(vector, fmt=fmt) for fmt in ("%.18e", "%.17g", "%.16g", "%s")}
        forms["Beck"] = self.convert([npy(vector)], ".csv")[0].read_text()
        self.assert_all_read_as(vector, forms)

    def test_large_integers_are_not_rounded(self):
        signed, unsigned = self.read(f"-1\n{2**53 + 1}\n", f"1 {2**64 - 1}")
        self.assert_same(signed, np.array([-1, 2**53 + 1]))
        self.assert_same(unsigned, np.array([1, 2**64 - 1], np.uint64))

    def test_doubts_get_their_line_value_and_fix(self):
        self.assert_refused(
            [
                ("1,5\n2,25\n3,5\n", "1: '1,5' is ambiguous: add the first line sep=,"),
                ("1\n2,5\n3\n", "2: '2,5' is ambiguous"),
                ("Load in kN\n1,5\n2,5\n", "2: '1,5' is ambiguous"),
                ("7\t1,234\n", "1: '1,234' is ambiguous: if it has decimals"),
                ("1.234;2\n", "1: '1.234' is ambiguous"),
                ("1,5;2\n1.234;2\n", "2: '1.234' is ambiguous beside '1,5' on line 1"),
                ("1,5;2\n1.5;2\n", "2: '1.5' is ambiguous beside '1,5' on line 1"),
                ("1,2,3\n4,,6\n", "2: column 2 has no value: fill it in, or write nan"),
                ("1,2,3\n4,5\n", "2: column 3 has no value"),
                ("1,,3\n4,5,6\n", "2: column 2 has '5', but has no value on line 1"),
                ('b\n1\n""\n3\n', "3: column 1 has no value"),
                ('""\n1\n3\n', "1: column 1 has no value"),
                ("1\n#N/A\n3\n", "2: column 1 has '#N/A' in place of a value"),
                ("#DIV/0!\n2\n3\n", "1: column 1 has '#DIV/0!'"),
                ("b\nNA\n2\n", "2: 'NA' in column 1"),
                ("l.5\n2\n", "1: 'l.5' in column 1 is not a number, though the line looks like"),
                ("about 1.5\n2\n", "1: 'about 1.5' in column 1"),
                ("a,1\nb,2\n3\n", "2: 'b' in column 1"),
                ("1 234,5\n2 345,5\n", "1: '1 234,5' is ambiguous"),
                (",b\n\n0,1.5\n", "1: the first column has no name"),
                ("1,x,3\n4,5,6\n", "1: 'x' in column 2"),
                ("1\n5%\n", "2: '5%' in column 1 is not a number"),
                ("1\n1.5-2\n", "2: '1.5-2' in column 1 is not a number"),
                ("1\n1e999\n", "2: '1e999' in column 1 is too large"),
                (ROWS + "Total,3,4\n", "3: 'Total' in column 1 .* put # before"),
                ("name,x\nbeam,1.5\nrod,2\n", "2: 'beam' in column 1 .* remove the column"),
                ("day,x\n2024-01-05,1.5\n", "2: '2024-01-05' in column 1"),
                ("x,2023,2024\n" + ROWS, "1: 'x' in column 1 .* put # before the line if"),
                ("0,1\n1.5,2.0\n", "1: '0,1' is ambiguous, as it looks like a header"),
                ("0\n1.5\n2.0\n", "1: '0' is ambiguous, as it looks like a header"),
                ('"10","20","30"\n' + ROWS, "1: .* looks like a header"),
                (",b\n0,1.5\n1,2.5\n", "1: the first column has no name.*index=False"),
                (",0,1\n0,1.5,2\n1,2.5,3\n", "1: the first column has no name.*index=False"),
                ('"","x"\n"1",1.5\n"2",2.5\n', "1: the first column has no name"),
                ('"x"\n"1" 1.5\n"2" 2.5\n', "2: .*row.names=FALSE"),
                ("x,y\n1,5,2,5\n", "2: the row '1,5,2,5' has 4 values, but the header .* 2"),
                ("x,y,z\n1.5,2.5,\n", "2: .* has 2 values, but the header .* 3"),
                (f"0.5\n{2**53 + 1}\n", "2: the integer '9007199254740993' would be rounded"),
                (f"-1\n{2**64 - 1}\n", "2: the integer .* as '-1' on line 1"),
                ("x,y,z\n", " this is neither"),
            ]
        )

    def test_numpy_reads_what_is_written(self):
        reals = np.random.default_rng(1).standard_normal((40, 7)) * np.logspace(-300, 300, 7)
        arrays = [reals, reals[:, :1], reals[:, 3].astype(np.float32), np.arange(6).reshape(3, 2)]
        for ending, separator in (".csv", ","), (".tsv", "\t"), (".txt", None):
            for path, array in zip(self.convert([*map(npy, arrays)], ending), arrays, strict=True):
                found = np.loadtxt(path, delimiter=separator, ndmin=array.ndim)
                self.assertEqual(found.tolist(), array.tolist())
                self.assertEqual(self.read(path.read_bytes())[0].tolist(), array.tolist())


if __name__ == "__main__":
    unittest.main()
