"""Folders of parts, as Spark, Hive, pandas and DuckDB write them."""

import datetime as dt
import gzip
import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from iec_tui.data import cache
from iec_tui.data.asking import inputs_of, origin_of
from iec_tui.data.load import read_table
from iec_tui.data.reading.options import Reading
from tests.data.formats.reading import drawn, exported, kinds
from tests.tables import column, written

FRAME = pd.DataFrame({"x": np.arange(12) / 2, "town": ["a/b", "São Paulo", None] * 4, "month": [2, 10] * 6})


def put(name, content=b""):
    (path := Path("table", name)).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(content), path) if isinstance(content, dict) else path.write_bytes(content)
    return path


def by_duckdb(kind):
    duckdb.from_df(FRAME).query("rows", f"COPY rows TO 'table' (FORMAT {kind}, PARTITION_BY (town, month))")


WRITERS = {
    "pandas": lambda: FRAME.to_parquet("table", partition_cols=["town", "month"]),
    "duckdb": lambda: by_duckdb("parquet"),
    "csv": lambda: by_duckdb("csv"),
    "csv.gz": lambda: by_duckdb("csv, COMPRESSION gzip"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_keys_in_paths_are_columns_in_tables_and_exports(writer):
    WRITERS[writer]()
    for name in ("_SUCCESS", "._SUCCESS.crc", "_temporary/0/part-0.parquet", "town=a_$folder$"):
        put(name, b"no table")
    put("month=3/part-9.parquet")
    table = iec_tui.load("table")
    assert kinds(table) == {"x": "number", "town": "category", "month": "number"} and not table.report.notes
    rows = sorted(zip(*(column(table, name) for name in FRAME)))
    assert rows == [*FRAME.astype(object).where(FRAME.notna(), None).itertuples(index=False, name=None)]
    assert sorted(zip(*exported(table).to_pydict().values())) == rows


@pytest.mark.parametrize("writer", ["duckdb", "csv"])
@pytest.mark.parametrize("pattern", ["*", "*/*/*"])
def test_keys_are_columns_when_the_parts_are_named(writer, pattern):
    WRITERS[writer]()
    put("_SUCCESS")
    table = iec_tui.load(sorted(Path("table").glob(pattern)))
    assert dict(zip(column(table, "x"), column(table, "month"))) == dict(zip(FRAME.x, FRAME.month))
    assert exported(table)["town"].to_pylist() == column(table, "town")


def test_keys_have_a_type_only_where_it_changes_no_spelling():
    put("day=2024-01-31/zip=00501/n=2/f=0.5/at=2024-01-31 10%3A00%3A00/part-0.parquet", {"x": [1]})
    put("day=2024-01-31/zip=00501/n=10/f=1.0/at=__HIVE_DEFAULT_PARTITION__/part-0.parquet", {"x": [2]})
    assert exported(iec_tui.load("table")).to_pylist() == [
        {"x": 1, "day": dt.date(2024, 1, 31), "zip": "00501", "n": 2, "f": 0.5, "at": dt.datetime(2024, 1, 31, 10)},
        {"x": 2, "day": dt.date(2024, 1, 31), "zip": "00501", "n": 10, "f": 1.0, "at": None},
    ]


def test_parts_may_differ_in_columns_and_types():
    put("part-0.parquet", {"a": pa.array([], pa.string())})
    put("part-1.parquet", {"a": [1], "b": [None], "pos": [{"x": 1}], "code": [7]})
    put("part-2.parquet", {"b": ["yes"], "a": [2.5], "late": [True], "pos": [{"x": 2, "y": 3}], "code": ["x"]})
    table = iec_tui.load("table")
    assert_array_equal([column(table, "a"), column(table, "pos.y")], [[1, 2.5], [np.nan, 3]])
    assert [column(table, name) for name in ("b", "late", "code")] == [[None, "yes"], [None, "true"], ["7", "x"]]
    assert table.report.notes[-1] == "1 part had no column late, so those cells are gaps"
    assert exported(table)["pos"].to_pylist() == [{"x": 1, "y": None}, {"x": 2, "y": 3}]


def test_files_with_names_of_their_own_are_told_apart():
    put("red.csv", b"a,b\n1,2\n3,4\n")
    put("old/white.csv", b"b;a\n6;5\n")
    put("README.md", b"# Wines")
    table = iec_tui.load("table")
    assert column(table, "file") == ["old/white.csv", "red.csv", "red.csv"] and drawn(table) == ["b", "a"]
    assert_array_equal(column(table, "a"), [5, 1, 3])
    assert "passed over README.md" in table.report.notes


def test_hives_orc_and_sparks_json_parts():
    for number, x in enumerate(([1, 2], [2.5])):
        pyarrow.orc.write_table(pa.table({"x": x}), put(f"orc/n={number}/000000_0"))
    put("json/n=0/part-00000-c000.json", b'{"x":1}\n{"x":2,"pos":{"y":1}}\n')
    put("json/n=1/part-00000-c000.json", b'{"x":2.5}\n')
    for folder in ("table/orc", "table/json"):
        assert exported(iec_tui.load(folder)).select(["x", "n"]).to_pydict() == {"x": [1, 2, 2.5], "n": [0, 0, 1]}


def test_a_folder_of_many_parts_is_previewed_from_all_over_and_then_read_whole():
    for number in range(250):
        put(f"n={number}/part-0.parquet", {"x": [number, number]} | ({"rare": [1, 2]} if number == 101 else {}))
    previews = []
    table = read_table(origin_of(inputs_of("table"), Reading(), 2, None, True), previews.append)
    assert previews[0].n_rows < 100 and previews[0].facts["n"].high > 200
    assert_array_equal([column(table, "x"), column(table, "n")], [np.repeat(range(250), 2)] * 2)
    assert table.facts["rare"].missing == 498


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("_delta_log/0.json", b"{}", "Delta Lake"),
        ("metadata/v1.metadata.json", b"{}", "Iceberg"),
        ("other.csv", b"a\n1\n", "both .csv and .parquet"),
        ("part-1.parquet", b"PAR1 and no more", "part-1.parquet cannot be read"),
        ("staff.parquet", {"name": ["x"]}, "no column name in common"),
    ],
)
def test_a_folder_that_is_not_one_table_is_refused_with_the_cause(name, content, cause):
    put("part-0.parquet", {"a": [1]})
    put(name, content)
    with pytest.raises(IecError, match=cause):
        iec_tui.load("table")


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (["c,w,\n", "a,u,1\nb,v,2\n", ""], ["x1", "x2", "x3"]),
        (["g,2020,2021\nc,3,4\n", "g,2020,2021\na,1.5,2.5\nb,2.5,3\n", "\n"], ["g", "2020", "2021"]),
    ],
)
def test_a_small_part_is_laid_out_as_the_largest_and_an_empty_one_is_passed_over(texts, names):
    Path("table").mkdir()
    for number, text in enumerate(texts):
        written(gzip.compress(text.encode()), f"table/part-{number:05}.csv.gz")
    table = iec_tui.load("table")
    assert (list(table.variables), column(table, names[0])) == (names, ["c", "a", "b"])


def test_only_the_columns_in_use_are_read_from_parts_of_any_columnar_format(large, cli):
    rows = pa.table({name: np.arange(3000.0) % 997 for name in "abc"})
    for day in (1, 2):
        Path(f"table/day={day}").mkdir(parents=True)
        pyarrow.orc.write_table(rows, f"table/day={day}/part-0.orc")
    out = cli("describe", "table", "--columns", "b", "--label", "day", "--format", "json")[0]
    assert {(record["variable"], record["n"]) for record in json.loads(out)} == {("b", 3000)}
    assert "c" not in cache.read_index(cache.entries()[0].folder).columns
