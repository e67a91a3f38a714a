"""An export gives back every value that came in."""

import datetime
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import iec_tui
from tests.tables import written


def exported(source, name="rows.parquet", **options):
    iec_tui.export(iec_tui.load(source, **options), name, where="row > 1", overwrite=True)
    if name.endswith(".csv"):
        return pd.read_csv(name, dtype=str, keep_default_na=False).to_dict("list")
    return pq.read_table(name).to_pydict()


def column_of(cells, delimiter=","):
    lines = [delimiter.join([f'"{cell}"', str(row % 7)]) for row, cell in enumerate(cells)]
    return written("\n".join([f"v{delimiter}other", *lines, ""]))


@pytest.mark.parametrize(
    ("cells", "delimiter", "in_csv", "in_parquet"),
    [
        (["9,007,199,254,740,993", "1,200", "-5"], ",", ["9007199254740993", "1200", "-5"], [2**53 + 1, 1200, -5]),
        (["9.007.199.254.740.993", "1.200.000"], ";", ["9007199254740993", "1200000"], [2**53 + 1, 1_200_000]),
        (["-9007199254740993", "", "7"], ",", ["-9007199254740993", "", "7"], [-(2**53) - 1, None, 7]),
        (["9,007,199,254,740,993", "1,200.50"], ",", ["9007199254740993", "1200.5"], ["9007199254740993", "1200.5"]),
        (["99,999,999,999,999,999,999", "1,000"], ",", ["9" * 20, "1000"], ["9" * 20, "1000"]),
        (["6.02e23", "1.5"], ",", ["6.02e23", "1.5"], [6.02e23, 1.5]),
        (["0,12345678901234567891", "2,5"], ";", ["0.12345678901234567891", "2.5"], [0.12345678901234568, 2.5]),
        (["1.5", "NA", "-", "?", "2.5"], ",", ["1.5", "NA", "-", "?", "2.5"], [1.5, None, None, None, 2.5]),
        (["1.5", "unknown", "", "2.5"], ",", ["1.5", "unknown", "", "2.5"], ["1.5", "unknown", None, "2.5"]),
        (["1,5", "none", "2,5"], ";", ["1.5", "none", "2.5"], ["1.5", "none", "2.5"]),
        (["(5)", "7", "8"], ",", ["(5)", "7", "8"], [-5, 7, 8]),
    ],
)
def test_no_digit_or_word_is_lost(cells, delimiter, in_csv, in_parquet):
    source = column_of(cells, delimiter)
    assert exported(source, "rows.csv")["v"] == in_csv
    assert exported(source)["v"] == in_parquet


def test_a_word_late_in_a_large_file_is_kept_and_other_columns_stay_numbers(large):
    rows = exported(column_of([f"{row / 4}" for row in range(5000)] + ["unknown", "1.5"]))
    assert (rows["v"][-2:], rows["other"][:2], len(rows["v"])) == (["unknown", "1.5"], [0, 1], 5002)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pa.array([1, 2]), pa.array([0.5, 3]), [1, 2, 0.5, 3]),
        (pa.array([2**53 + 1, 2]), pa.array([0.5, 3]), [str(2**53 + 1), "2", "0.5", "3"]),
        (pa.array([2**64 - 1, 2], pa.uint64()), pa.array([-1, 3]), [str(2**64 - 1), "2", "-1", "3"]),
        (pa.array(["a", "b"]).dictionary_encode(), pa.array(["c", "d"], pa.large_string()), ["a", "b", "c", "d"]),
        (pa.array([True, False]), pa.array([5, 6]), ["true", "false", "5", "6"]),
        (pa.nulls(2), pa.array([3, 4]), [None, None, 3, 4]),
    ],
)
def test_files_that_load_together_export_together(first, second, expected):
    for name, cells in (("one.parquet", first), ("two.parquet", second)):
        pq.write_table(pa.table({"v": cells, "x": [1.5, 2.5]}), name)
    assert exported(["one.parquet", "two.parquet"])["v"] == expected
    assert len(exported(["one.parquet", "two.parquet"], "rows.csv")["v"]) == 4


def test_a_far_date_survives_a_file_of_nanoseconds_beside_it():
    for name, unit, year in (("one.parquet", "ns", 2020), ("two.parquet", "us", 9999)):
        pq.write_table(pa.table({"t": pa.array([datetime.datetime(year, 12, 31)] * 2, pa.timestamp(unit))}), name)
    assert [str(cell)[:10] for cell in exported(["one.parquet", "two.parquet"])["t"][1:3]] == [
        "2020-12-31",
        "9999-12-31",
    ]


def test_text_beside_parquet_exports_as_numbers():
    pq.write_table(pa.table({"v": [2**53 + 1, 2], "other": [0.5, 1]}), "one.parquet")
    rows = exported(["one.parquet", column_of(["3", "4"])])
    assert (rows["v"], rows["other"]) == ([2**53 + 1, 2, 3, 4], [0.5, 1, 0, 1])


def test_nested_columns_leave_as_they_came():
    table = pa.table(
        {"pos": [{"lat": row / 2, "tag": "a,b"} for row in range(9)], "vector": [[1.5, row] for row in range(9)]}
    )
    pq.write_table(table, "table.parquet")
    rows = exported("table.parquet")
    assert {name: rows[name] for name in table.column_names} == table.to_pydict()
    rows = exported("table.parquet", "rows.csv")
    assert {name: [*map(json.loads, rows[name])] for name in table.column_names} == table.to_pydict()
