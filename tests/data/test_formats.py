"""Formats other than delimited text, and several files as one table."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import iec_tui
from iec_tui import IecError
from tests.tables import column, written

FRAME = pd.DataFrame(
    {
        "size": [1.25, np.nan, 0.1234567890123],
        "count": [3, 1, 2],
        "colour": ["red", None, "red"],
        "when": pd.to_datetime(["2024-01-31 10:00", "2024-02-01 00:00", None]),
    }
)
WRITERS = {
    "parquet": FRAME.to_parquet,
    "feather": FRAME.astype({"colour": "category"}).to_feather,
    "arrow stream": pl.from_pandas(FRAME).write_ipc_stream,
    "json lines": lambda path: FRAME.to_json(
        path, orient="records", lines=True, date_format="iso", double_precision=15
    ),
    "xlsx": lambda path: FRAME.to_excel(path + ".xlsx", index=False, startrow=2, startcol=1) or path + ".xlsx",
}


def assert_is_the_frame(table):
    kinds = {name: variable.kind for name, variable in table.variables.items()}
    assert kinds == {"size": "number", "count": "number", "colour": "category", "when": "time"}
    assert_allclose(column(table, "size"), FRAME["size"], rtol=1e-14)
    assert column(table, "colour") == ["red", None, "red"]
    assert_array_equal(column(table, "when"), [1706695200, 1706745600, np.nan])


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_known_by_its_content(name):
    assert_is_the_frame(iec_tui.load(WRITERS[name]("data") or "data"))


@pytest.mark.parametrize("convert", [pd.DataFrame, pd.DataFrame.convert_dtypes, pl.from_pandas, pa.table])
def test_frames_load_as_files_do(convert):
    assert_is_the_frame(iec_tui.load(convert(FRAME)))


def test_arrays_load_with_numbered_columns(rng):
    values = rng.normal(size=(30, 2)).astype(">f4")
    np.save("values.npy", values)
    for source in (values, np.asfortranarray(values), values.tolist(), "values.npy"):
        assert_array_equal(column(iec_tui.load(source), "x2"), values[:, 1])


def test_unusual_column_types_load():
    columns = {
        "money": [decimal.Decimal("0.10"), None],
        "yes": [True, False],
        "day": [datetime.date(1970, 1, 2), None],
        "hour": [datetime.time(1), None],
        "span": [datetime.timedelta(minutes=1), None],
        "list": [[1], [2]],
        "nothing": [None, None],
    }
    table = iec_tui.load(pa.table(columns))
    assert [column(table, name)[0] for name in list(columns)[:-1]] == [0.1, "true", 86400, 3600, 60, "[1]"]


def test_a_sheet_is_chosen_by_name_or_number():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"read me": []}).to_excel(book, sheet_name="notes", index=False)
        FRAME.to_excel(book, sheet_name="first", index=False)
        FRAME[:2].to_excel(book, sheet_name="second", index=False)
    assert [iec_tui.load("book.xlsx", sheet=sheet).n_rows for sheet in (None, "second", 3)] == [3, 2, 2]
    assert "read sheet 'first'" in iec_tui.load("book.xlsx").report.notes[0]


def test_json_keys_may_come_late_and_broken_lines_are_reported(large):
    table = iec_tui.load(written('{"a": 1}\n' * 3000 + '{"a": 2, "b": "x"}\n{"a": 3, "b"'))
    assert column(table, "b")[-2:] == [None, "x"]
    assert "left out 1 row with no whole JSON object (line 3002)" in table.report.notes


def test_several_files_are_matched_by_name_with_the_file_as_a_category():
    first, second = written("a,b,c\n1,2,\n3,4,\n", "first.csv"), written("c;a\nx;0,5\ny;7\n", "second.csv")
    table = iec_tui.load([first, second], label="file")
    assert_array_equal(column(table, "a"), [1, 3, 0.5, 7])
    assert_array_equal(column(table, "b"), [2, 4, np.nan, np.nan])
    assert column(table, "c") == [None, None, "x", "y"]
    assert column(table, "file") == ["first.csv"] * 2 + ["second.csv"] * 2
    assert any("second.csv: has no column b" in note for note in table.report.notes)


def test_a_name_is_never_taken_as_a_pattern():
    written("a,b\n1,2\n", "run1.csv")
    assert column(iec_tui.load(written("a,b\n3,4\n", "run[1].csv")), "a") == [3]


@pytest.mark.parametrize(
    ("source", "cause"), [(".", "holds no table"), ("absent.csv", "no such file"), (np.zeros((2, 2, 2)), "3 dim")]
)
def test_what_cannot_be_loaded_says_why(source, cause):
    with pytest.raises(IecError, match=cause):
        iec_tui.load(source)


def test_short_decimals_in_float32_are_those_of_their_text_twin(large, rng):
    decimals = np.array([float(f"{value:.6g}") for value in rng.normal(size=5000) * 10.0 ** rng.integers(-9, 6, 5000)])
    assert_array_equal(column(iec_tui.load(decimals.astype(np.float32)), "x1"), decimals)
    assert (column(iec_tui.load(np.float32([1 / 3] + [0.7] * 9000)), "x1")[1:] == 0.7).all()
    narrow = pd.DataFrame({"f": [0.7, 0.7, 0.1, np.nan, np.inf], "g": range(5)}, dtype=np.float32)
    assert next(iter(iec_tui.describe(narrow, where="f = 0.7"))).sizes == (2, 2)
    assert iec_tui.partition(narrow[:3], "f").names == ("0.1", "0.7")


@pytest.mark.parametrize("length", ["Y", "Q", "M", "W", "D", "h", "min"])
def test_periods_are_the_times_that_they_start(length):
    periods = pd.Series(pd.to_datetime(["2024-05-17 10:30", None, "1960-02-29 00:00"])).dt.to_period(length)
    starts = (periods.dt.start_time - pd.Timestamp(0)).dt.total_seconds()
    array, key = pa.array(periods), b"ARROW:extension:"
    unregistered = {key + b"name": b"pandas.period", key + b"metadata": array.type.__arrow_ext_serialize__()}
    bare = pa.table([array.storage], schema=pa.schema([pa.field("p", pa.int64(), metadata=unregistered)]))
    for source in (periods.to_frame("p"), bare):
        assert_array_equal(column(iec_tui.load(source), "p"), starts)


def test_intervals_and_vector_fields_load():
    bins = pd.DataFrame({"bin": pd.cut([1, 5, np.nan], [0, 2, 9])})
    assert column(iec_tui.load(bins), "bin") == ["(0, 2]", "(2, 9]", None]
    assert list(iec_tui.load(np.zeros(3, [("m", "f8"), ("v", "f4", 2)])).variables) == ["m", "v_1", "v_2"]


def test_a_saved_index_is_not_drawn_and_a_named_one_is_a_column(rng):
    frame = pd.DataFrame({"a": rng.random(200), "b": rng.random(200), "g": ["x", "y"] * 100})
    frame.sample(60, random_state=0).to_parquet("some.parquet")
    frame.sample(60, random_state=0).to_csv("some.csv")
    for source in ("some.parquet", "some.csv"):
        assert [variable.name for variable in iec_tui.load(source).drawn] == ["a", "b", "g"]
    assert iec_tui.partition(frame.set_index("g"), "g").names == ("x", "y")
