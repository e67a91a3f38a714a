"""Text files as people save them."""

import csv
import gzip
import io

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from tests.tables import column, written

ROWS = "1.5,10,red\n2.5,30,blue\n4,20,red\n3,50,blue\n"
CLEAN = "size,mass,colour\n" + ROWS
TWINS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "aligned with spaces": "  " + CLEAN.replace(",", "    ").replace("\n", "\n  "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.rstrip(),
    "a byte order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "a title": "Results, spring 2024\n\n" + CLEAN,
    "a padded title": "Results,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nRows,4\n\n" + CLEAN,
    "comments": "# made by a script, v2\n" + CLEAN.replace("4,20", "# a pause, then, more\n4,20"),
    "a commented header": "# " + CLEAN.replace(",", " "),
    "group names": "body,body,look\n" + CLEAN,
    "units": "size,mass,colour\nmm,kg,\n" + ROWS,
    "a hint for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,\n\n"),
    "rows that end in a delimiter": "size,mass,colour\n" + ROWS.replace("\n", ",\n"),
    "totals": CLEAN + "11,110,Total\n",
    "a total above the rows": "size,mass,colour\n11,110,Total\n" + ROWS,
    "a block of statistics": CLEAN + "\n4,4,N\n2.75,27.5,Mean\n1.04,17.1,Std. dev.\n",
    "a mean with decimal commas": (CLEAN + "2.750,27.5,Average\n").replace(",", ";").replace(".", ","),
    "a footer": CLEAN + "\n(4 rows)\n",
    "the header again": CLEAN.replace("4,20", "size,mass,colour\n4,20"),
    "spaces and quotes": CLEAN.replace(",red", ', "red"').replace("mass", '"mass" '),
    "a code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("name", TWINS)
def test_a_file_opens_as_its_clean_twin(name):
    table = iec_tui.load(written(TWINS[name]))
    assert list(table.variables) == ["size", "mass", "colour"]
    assert_array_equal(column(table, "size"), [1.5, 2.5, 4, 3])
    assert_array_equal(column(table, "mass"), [10, 30, 20, 50])
    assert column(table, "colour") == ["red", "blue", "red", "blue"]


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        (ROWS, ["x1", "x2", "x3"], 4),
        ("x y\n120 340\n515 208\n333 471\n", ["x", "y"], 3),
        ("Time (s)  Top speed  n\n0.0       5.1        2\n0.5       5.3        1\n", ["Time (s)", "Top speed", "n"], 2),
        ("t (s) U [V]\n0.0 5.1\n0.5 5.3\n", ["t (s)", "U [V]"], 2),
        ("Measured in the lab\n0.0 5.1\n0.5 5.3\n", ["x1", "x2"], 2),
        (
            ",Before,,After,\nid,a,b,a,b\nP,1,2,3,4\nQ,2,3,4,1\n",
            ["id", "Before a", "Before b", "After a", "After b"],
            2,
        ),
        ("A,A,B,B\nx,y,x,y\n1,2,3,4\n2,3,4,1\n", ["A x", "A y", "B x", "B y"], 2),
        ("s,a,b\nP,1,5\nQ,2,6\nR,3,7\nS,4,9\n,10,27\n", ["s", "a", "b"], 4),
        ("s,a,b\nP,1,5\nQ,2,6\nR,3,7\nS,4,9\n,10,8\n", ["s", "a", "b"], 5),
        ("name,a\nAda,1\nBo,2\nMin,7\nMax,3\n", ["name", "a"], 4),
        ("name,a\nAda,1\nBo,2\nMax,3\nTotal,6\n", ["name", "a"], 3),
        ("way,error\nknn,0.4\nmice,0.3\nzero,0.9\nmean,0.7\nmedian,0.72\nmax,1.4\n", ["way", "error"], 6),
        ("x y err\n 0.1 -1.1\n 0.9 -0.8\n-1.3  0.4 0.5\n-0.6  1.9\n 0.2  0.3\n", ["x", "y", "err"], 5),
        ("x y flag\n" + "1 2\n" * 350 + "3 4 5\n", ["x", "y", "flag"], 351),
        ("#  x y  z\n1 2 3\n4 5 6\n", ["x", "y", "z"], 2),
        ("site,len,wid,mass,\nid,mm,mm,kg,\nP,1,3,5,\nQ,2,4,7,\n", ["site", "len", "wid", "mass"], 2),
        ("a b c\n1 2 3\n4 5 6\n7 8 9\n", ["a", "b", "c"], 3),
        (",site,conc\n0,Oslo,<LOD\n1,Rome,0.37\n2,Rome,0.74\n3,Rome,1.1\n", ["x1", "site", "conc"], 4),
        (",speed,mass\ns,m/s,kg\n1,2,3\n4,5,6\n", ["x1", "speed", "mass"], 2),
        ("Exported by,Bob,2020-01-01\nx,y,z\n1,2,3\n4,5,6\n", ["x", "y", "z"], 2),
        ("sample,Pb,Cd\nS0,<0.01,<0.01\nS1,n.d.,pending\n" + "S2,1,2\n" * 9, ["sample", "Pb", "Cd"], 11),
        ("x,y\n1,2\n3,4\n5,6\n7,1\n\nmean,sd\n", ["x", "y"], 5),
        ("land,2020-01-01,2020-02-01\nFR,1,2\nDE,3,4\n", ["land", "2020-01-01", "2020-02-01"], 2),
        ("land,1990,2005\nFR,1,9000\nDE,3000,4\nUK,5,2500\n", ["land", "1990", "2005"], 3),
        ("gene,0,6,24\nA,0.5,7.5,30.5\nB,9.1,2.2,3.3\n", ["gene", "0", "6", "24"], 2),
        ("name,10%,90%\nA,1,2\nB,3,4\n", ["name", "10%", "90%"], 2),
        ("# of rooms,price\n1,2\n3,4\n", ["# of rooms", "price"], 2),
        ("firm,a,b\nBP,6,2\nShell,4,4\nTotal,5,3\n", ["firm", "a", "b"], 3),
        ('n,a\n"he said \\"hi, there\\"",1\n"b",2\n"c",4\n', ["n", "a"], 3),
        ("oops,10,7,red\n" + ROWS.replace("0,", "0,7,"), ["x1", "x2", "x3", "x4"], 5),
        ("1,2,3\n4,5,6\n7,8,9\n", ["x1", "x2", "x3"], 3),
        ("0,1,2\n.5,.7,.1\n.2,.3,.9\n", ["0", "1", "2"], 2),
        ("land,2019,2020\nPeru,5.5,6.1\nMali,3.2,3.0\nLaos,4.4,4.9\n", ["land", "2019", "2020"], 3),
        ("400.5,402.5,404.5\n.5,.7,.1\n.2,.3,.9\n", ["400.5", "402.5", "404.5"], 2),
        ('"",a\n"1",5\n"2",7\n', ["x1", "a"], 2),
        ('"a" "b"\n"1" 5 6\n"2" 7 9\n', ["x1", "a", "b"], 2),
        ("x,x,y\n1,2,3\n", ["x", "x_2", "y"], 1),
        ("X,x,y\n1,2,3\n", ["X", "x", "y"], 1),
        ("petal length\n1.5\n2.5\n", ["petal length"], 2),
        ("x\n1,5\n2,5\n", ["x"], 2),
        ("when\n2024-01-31 10:00\n2024-02-01 11:00\n", ["when"], 2),
        ("city,land\nNew York,US\nLima,Peru\n", ["city", "land"], 2),
        ("#,a,b\n1,5,6\n2,7,9\n", ["#", "a", "b"], 2),
        ("name,a\n#1 seed,5\nother,7\n", ["name", "a"], 2),
        ("a,b\nNA,NA\n1,2\n3,4\n", ["a", "b"], 3),
        ('a,b\n1,"two\nlines"\n2,5" pipe\n3,x\n', ["a", "b"], 3),
    ],
)
def test_the_header_and_the_rows_are_told_apart(text, names, n_rows):
    table = iec_tui.load(written(text))
    assert (list(table.variables), table.n_rows) == (names, n_rows)


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("9,9,red,9\n", "left out 1 row with more than 3 fields (line 3002)"),
        ("9,9\n", "1 row had fewer than 3 fields, and the rest count as gaps (line 3002)"),
    ],
)
def test_a_row_of_the_wrong_length_is_reported_with_its_line(large, line, note):
    table = iec_tui.load(written(CLEAN + ROWS * 749 + line + ROWS * 100))
    assert note in table.report.notes


def test_a_file_cut_off_in_a_row_is_reported_with_its_line():
    table = iec_tui.load(written(CLEAN + "7.25,1"))
    assert table.n_rows == 4
    assert "left out 1 row cut off by the end of the file (line 6)" in table.report.notes


def test_an_unclosed_quote_swallows_no_rows():
    assert iec_tui.load(written(CLEAN + '1,2,"red\n' + ROWS)).n_rows == 9


def test_windows_1252_is_noticed_however_late_it_starts(large):
    table = iec_tui.load(written((CLEAN + ROWS * 2000 + "1,2,café\n").encode("cp1252")))
    assert column(table, "colour")[-1] == "café"


def test_flags_override_what_was_decided():
    table = iec_tui.load(written("1:2,5\n3:4,5\n5:6,5\n"), delimiter=":", header=1, decimal=",")
    assert_array_equal(column(table, "2,5"), [4.5, 6.5])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("a,b\n", "no rows"),
        (bytes(range(256)) * 40, "not text|binary"),
        (b"\x7fELF" + b"\x01\x02\x03\x00a" * 400, "binary"),
        (b"PAR1 and then nothing", "Cannot read"),
        (gzip.compress((CLEAN * 500).encode())[:-20], "Cannot read"),
        ("<html><body>Not found</body></html>", "HTML"),
        ("a,b\n1.5,2.5,3.5\n2.5,3.5,4.5\n", "2 names but line 2 has 3 fields"),
        ("1," * 20_001 + "\n", "limit is 20,000"),
        ("a" * 9_000_000, "longer than 8 MB"),
    ],
    ids=range(10),
)
def test_what_is_no_table_is_refused_with_the_cause(content, cause):
    with pytest.raises(IecError, match=cause):
        iec_tui.load(written(content))


def random_table(rng):
    words = ["red", "two words", "a,b", "x;y", 'say "hi"', "né", "pipe|d", "line\nbreak", "it's"]
    n_rows, columns = int(rng.integers(4, 400)), {}
    for place in range(rng.integers(2, 7)):
        kind = rng.choice(["float", "int", "word"]) if place else "float"
        if kind == "word":
            columns[f"word {place}"] = [str(word) for word in rng.choice(words, n_rows)]
        else:
            values = rng.normal(size=n_rows) * 10.0 ** rng.integers(-8, 9)
            values = np.round(values) + 0.0 if kind == "int" else values
            columns[f"número_{place}"] = np.where(rng.random(n_rows) < 0.1 * (place > 0), np.nan, values)
    return columns


@pytest.mark.parametrize("seed", range(80))
def test_any_table_in_any_dialect_reads_back_equal(seed, large):
    rng = np.random.default_rng(seed)
    columns, delimiter = random_table(rng), str(rng.choice(list(",;\t| ")))
    decimal = str(rng.choice(list(".,"))) if delimiter != "," else "."
    gap = str(rng.choice(["NA", "n/a", "NaN", "?"] + [""] * 3 * (delimiter != " ")))
    text = io.StringIO()
    quoting, ending = int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])), str(rng.choice(["\n", "\r\n"]))
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    text.write(str(rng.choice(["", "", "Survey results" + ending * 2, "# note" + ending])))
    writer.writerow(columns)
    for row in zip(*columns.values()):
        writer.writerow(
            c if isinstance(c, str) else gap if c != c else repr(float(c)).replace(".", decimal) for c in row
        )
    data = text.getvalue().encode(str(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))

    table = iec_tui.load(written(gzip.compress(data) if rng.random() < 0.3 else data))

    assert list(table.variables) == list(columns)
    for name, cells in columns.items():
        assert_array_equal(column(table, name), cells)


def test_mangled_files_are_read_or_refused_but_never_crash(rng):
    texts, outcomes = [text for text in TWINS.values() if isinstance(text, str)], set()
    for _ in range(150):
        text = list(texts[rng.integers(len(texts))])
        for place in rng.integers(len(text), size=rng.integers(1, 12)):
            text[place] = str(rng.choice([*',;\t| "\n\r#.-1e\0é{', "", "\n\n", "NA", "2024-01-31"]))
        try:
            outcomes.add(bool(iec_tui.load(written("".join(text[: rng.integers(2 * len(text))]))).variables))
        except IecError:
            outcomes.add("refused")
    assert {True, "refused"} <= outcomes


@pytest.mark.parametrize("align", "<>")
def test_a_blank_in_aligned_text_is_a_gap_in_its_own_column(align):
    rows = [("town", "a", "b"), ("Oslo", 1.25, 100), ("Rome", "", 7), ("New York", 3, 20), ("Lima", 10.5, 300)]
    lines = ["".join(f"{cell:{align}10}" for cell in row) for row in [*rows, rows[1], rows[4]]]
    table = iec_tui.load(written("\n".join(lines) + "\n"))
    assert column(table, "town")[:3] == ["Oslo", "Rome", "New York"]
    assert_array_equal([column(table, name)[:3] for name in "ab"], [[1.25, np.nan, 3], [100, 7, 20]])


@pytest.mark.parametrize("n_rows", [20, *range(1162, 1172), 5000])
def test_rows_that_sum_up_are_left_out_wherever_the_blocks_end(large, n_rows):
    rows, sums = "ab,2,3\n" * n_rows, f"{2 * n_rows},{3 * n_rows}\n"
    for text in (f"Total,{sums}{rows}", f"{rows},{sums}", f"{rows}Mean,2,3\nSD,0,0\nTotal,{sums}"):
        assert iec_tui.load(written("s,a,b\n" + text), cache=False).n_rows == n_rows
