"""JSON, ARFF, compressed files, and the formats that are refused."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import struct
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from tests.data.formats.reading import exported, kinds
from tests.tables import column, written

FRAME = pd.DataFrame({"x": [1.5, np.nan, 3.0], "g": ["a", "é}, {", "a"]})


def assert_is_the_frame(table):
    assert_array_equal(column(table, "x"), FRAME.x)
    assert column(table, "g") == exported(table)["g"].to_pylist() == [*FRAME.g]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_pzstd(data):
    frames = [pa.compress(part, "zstd", asbytes=True) for part in (data[:9], data[9:])]
    return b"".join(struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame for frame in frames)


PACKERS = {
    "bz2 in two streams": lambda data: bz2.compress(data[:9]) + bz2.compress(data[9:]),
    "xz": lzma.compress,
    "pzstd": as_pzstd,
    "zip": lambda data: zipped({"README.txt": "Hello", "in/t": data, "__MACOSX/in/._t": "\0"}),
    "gzip in a zip": lambda data: zipped({"t.gz": gzip.compress(data)}),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("content", [FRAME.to_csv(index=False).encode(), FRAME.to_parquet()], ids=["csv", "parquet"])
def test_a_packed_table_is_read_and_a_cut_one_is_refused(packer, content):
    packed = PACKERS[packer](content)
    assert_is_the_frame(iec_tui.load(written(packed)))
    with pytest.raises(IecError, match=r"whole|in full"):
        iec_tui.load(written(packed[:-9]))


def test_a_zip_of_several_tables_lists_them():
    path = written(zipped({"train.csv": "a\n1\n", "test.csv": FRAME.to_csv(index=False)}))
    with pytest.raises(IecError, match=r"train\.csv, test\.csv"):
        iec_tui.load(path)
    assert_is_the_frame(iec_tui.load(path, table="test.csv"))


RECORDS = json.loads(FRAME.to_json(orient="records"))
LAYOUTS = {orient: FRAME.to_json(orient=orient) for orient in ("records", "columns", "index", "split", "table")} | {
    "indented": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "UTF-16": json.dumps(RECORDS).encode("utf_16"),
    "one after another": "\n".join(json.dumps(row, indent=2) for row in RECORDS),
    "lists": json.dumps(FRAME.to_dict("list")),
    "wrapped": json.dumps({"count": 3, "links": [{"rel": "next"}], "result": {"items": RECORDS}}, indent=1),
    "names first": json.dumps([["x", "g"], *FRAME.to_numpy().tolist()]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_json_is_read_however_it_is_laid_out(layout):
    assert_is_the_frame(iec_tui.load(written(LAYOUTS[layout])))


@pytest.mark.parametrize("as_lines", [False, True])
def test_long_json_keeps_every_row_late_key_and_nested_value(large, monkeypatch, as_lines):
    monkeypatch.setattr("iec_tui.data.reading.formats.json_rows.BLOCK_BYTES", 1000)
    rows = [{"n": n, "pos": {"town": "Köln"}, "e": [n, 0.5], "ok": True} for n in range(600)]
    rows[-1] |= {"n": 0.5, "late": {"x": 2**70}}
    texts = [json.dumps(row, ensure_ascii=False) for row in rows]
    table = iec_tui.load(written("\n".join(texts) if as_lines else f"[{','.join(texts)}]"))
    assert table.entries == ("n", "pos.town", "e", "ok", "late.x")
    assert_array_equal([column(table, "n"), column(table, "e[0]")], [[*range(599), 0.5], range(600)])
    assert set(column(table, "pos.town")) == {"Köln"} and set(column(table, "ok")) == {"true"}
    last = exported(table).to_pylist()[-1]
    assert [last[key] for key in ("pos", "e", "late")] == [{"town": "Köln"}, [599, 0.5], {"x": str(2**70)}]


def test_a_json_array_that_is_cut_short_is_refused():
    with pytest.raises(IecError, match="cut short"):
        iec_tui.load(written(LAYOUTS["records"][:-12]))


ARFF = """% A comment, with commas
@RELATION test
@attribute 'the x' REAL
@ATTRIBUTE g {none, 'a, b', 'it\\'s'}
@attribute day date "yyyy-MM-dd"
@DATA
"""


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'a, b',2024-01-31\n% Another\n\n?, \"it's\" ,?,{2}\n0\tnone\t?\n",
        "{0 1.5, 1 'a, b', 2 2024-01-31}\n{0 ?,1 'it\\'s',2 ?}\n{2 ?}\n",
    ],
    ids=["dense", "sparse"],
)
def test_arff_has_its_own_quotes_comments_and_gaps(rows):
    table = iec_tui.load(written(ARFF + rows))
    assert kinds(table) == {"the x": "number", "g": "category", "day": "time"}
    assert_array_equal(column(table, "the x"), [1.5, np.nan, 0])
    assert column(table, "g") == ["a, b", "it's", "none"]


def test_long_arff_reads_as_scipy_does(large, rng):
    rows = "".join(f"{x:.4f},{'?' if x < 0.1 else 'yes'}\n" for x in rng.random(3000))
    path = written("@relation r\n@attribute x numeric\n@attribute g {yes,no}\n@data\n" + rows)
    expected, table = scipy.io.arff.loadarff(path)[0], iec_tui.load(path)
    assert_array_equal(column(table, "x"), expected["x"])
    assert column(table, "g") == [None if cell == b"?" else "yes" for cell in expected["g"]]


def as_tar(path):
    with tarfile.open(path, "w:gz") as archive:
        archive.add(written(FRAME))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("Matrix Market", lambda path: scipy.io.mmwrite(path.open("wb"), scipy.sparse.eye_array(3))),
        ("MATLAB", lambda path: scipy.io.savemat(path, {"x": np.eye(3)}, appendmat=False)),
        ("Stata", pd.DataFrame({"x": [1]}).to_stata),
        ("pickle", lambda path: path.write_bytes(pickle.dumps(FRAME))),
        ("HTML", FRAME.to_html),
        ("XML", lambda path: FRAME.to_xml(path, parser="etree")),
        ("XML", lambda path: FRAME.to_xml(path, parser="etree", xml_declaration=False)),
        ("YAML", lambda path: path.write_text("- a: 1\n  b: 2\n- a: 3\n  b: 4\n")),
        ("SQL", lambda path: path.write_text("-- rows\nINSERT INTO t VALUES (1, 2);\n")),
        ("tar archive", as_tar),
    ],
)
def test_other_well_known_formats_are_refused_by_name(home, name, write):
    write(home / "data")
    with pytest.raises(IecError, match=name):
        iec_tui.load("data")


@pytest.mark.parametrize(
    "first", ["ORCID", "root", "RDX2", "FEA1", "PAR1", "ARROW1", "[time]", "{id}", "<a>", "SIMPLE"]
)
def test_a_header_that_begins_as_another_format_does_is_still_text(first):
    assert list(iec_tui.load(written(f"{first},b\n1,2\n3,4\n")).variables) == [first, "b"]


def test_braces_inside_a_json_row_do_not_end_it(monkeypatch):
    monkeypatch.setattr("iec_tui.data.reading.formats.json_rows.BLOCK_BYTES", 97)
    rows = [{"pos": {"x": place}, "note": "a},{b", "n": place} for place in range(60)]
    assert exported(iec_tui.load(written(json.dumps(rows)), kinds={"note": "text"}))["pos"].to_pylist() == [
        row["pos"] for row in rows
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1, "b": 2}\n{"a": 2,\n{"a": 3, "b": 1}\n',
        "@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n2\n3,1\n",
    ],
)
def test_apply_gives_a_broken_line_its_row(cli, text):
    cli("export", path := written(text), "--where", "a > 2", "-o", "model.json")
    cli("apply", "model.json", path, "-o", "out.parquet")
    assert pd.read_parquet("out.parquet").iec_partition.isna().tolist() == [False, True, False]


@pytest.mark.parametrize("spell", [lambda row: str(row.tolist()), str], ids=["a list", "numpy's"])
def test_lists_written_in_a_csv_are_an_embedding_and_leave_as_they_came(rng, spell):
    rows = rng.normal(size=(30, 40)).round(4)
    frame = pd.DataFrame({"n": range(30), "e": [*map(spell, rows[:-1]), None]})
    table = iec_tui.load(path := written(frame))
    assert table.entries == ("n", "e")
    assert_array_equal(column(table, "e[39]"), [*rows[:-1, 39], np.nan])
    assert exported(table)["e"].to_pylist() == [*frame.e[:-1], None]
    assert kinds(iec_tui.load(path, kinds={"e": "text"}))["e"] == "text"
