"""Parquet as other programs write it, and nested columns."""

import datetime as dt
import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from iec_tui.data import cache
from iec_tui.data.reading.arrow_types import as_json
from iec_tui.data.reading.inputs import file_input, open_source
from iec_tui.data.reading.options import Reading
from tests.data.formats.reading import drawn, exported, kinds
from tests.tables import column


def saved(columns, **options):
    pq.write_table(pa.table(columns), "t.parquet", **options)
    return "t.parquet"


def test_sparks_far_dates_keep_their_year():
    times = [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1), dt.datetime(2021, 1, 1, 0, 0, 0, 7)]
    table = iec_tui.load(saved({"until": times}, use_deprecated_int96_timestamps=True, store_schema=False))
    assert column(table, "until")[0] == 253402214400
    assert exported(table)["until"].to_pylist() == times


@pytest.mark.parametrize(
    ("index", "name"), [(pd.RangeIndex(1960, 2020, 2, name="year"), "year"), (pd.RangeIndex(100, 130), "index")]
)
def test_an_index_kept_only_in_metadata_is_a_column(index, name):
    pd.DataFrame({"a": np.arange(30.0)}, index).to_parquet("t.parquet", row_group_size=7)
    table = iec_tui.load("t.parquet")
    assert_array_equal(column(table, name), index)
    assert exported(table)[name].to_pylist() == list(index)


def test_metadata_of_other_rows_makes_no_index():
    whole = pa.Table.from_pandas(pd.DataFrame({"a": np.arange(30.0)}, pd.RangeIndex(5, 35, name="year")))
    assert list(iec_tui.load(saved(whole[10:])).variables) == ["a"]


@pytest.mark.parametrize("group_rows", [100, 5000, 50_000])
def test_rows_keep_their_order_in_row_groups_of_any_size(large, group_rows):
    path = saved({"n": np.arange(50_000), "g": ["a", "b"] * 25_000}, row_group_size=group_rows)
    table = iec_tui.load(path)
    assert_array_equal(column(table, "n"), np.arange(50_000))
    assert exported(table).schema == pq.read_schema(path)
    works = open_source(file_input(path), Reading()).scattered(640)
    scattered = np.concatenate([pickle.loads(pickle.dumps(work))().cells["n"] for work in works])
    assert (np.diff(scattered) > 0).all() and scattered[-1] > 40_000 and len(scattered) <= 640


def test_struct_fields_are_columns_and_exports_give_the_struct_back():
    rows = [{"lat": 1.5, "at": {"town": "Oslo"}}, None, {"lat": None, "at": {"town": "Rome"}}]
    table = iec_tui.load(saved({"pos": rows, "pos.lat": [7, 8, 9]}))
    assert kinds(table) == {"pos.lat_2": "number", "pos.at.town": "category", "pos.lat": "number"}
    assert_array_equal(column(table, "pos.lat_2"), [1.5, np.nan, np.nan])
    assert column(table, "pos.at.town") == ["Oslo", None, "Rome"]
    assert exported(table).to_pydict() == {"pos": rows, "pos.lat": [7, 8, 9]}


def test_far_dates_inside_structs_and_lists_load():
    far = pa.array([2**60, 0], pa.timestamp("us"))
    nested = {"s": pa.StructArray.from_arrays([far], ["at"]), "l": pa.ListArray.from_arrays([0, 1, 2], far)}
    table = iec_tui.load(saved(nested))
    assert_array_equal(column(table, "s.at"), [2**60 / 1e6, 0])
    assert column(table, "l")[1].startswith('["1970-01-01')


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.large_list(pa.int8()), pa.list_(pa.float16(), 3)])
def test_lists_of_one_length_are_an_embedding(kind):
    vectors = pa.array([[1, 2, 3], None, [4, None, 6]], pa.list_(pa.float32())).cast(kind)
    table = iec_tui.load(pa.table({"id": list("abc"), "e": vectors}))
    assert table.entries == ("id", "e") and table.embeddings == {"e": ("e[0]", "e[1]", "e[2]")}
    assert_array_equal(
        [column(table, name) for name in table.embeddings["e"]], [[1, np.nan, 4], [2, np.nan, np.nan], [3, np.nan, 6]]
    )


def test_an_embedding_may_begin_late_and_a_stray_length_is_a_noted_gap(large):
    vectors = [None] * 6000 + [[0.5, 1.5]] * 6000 + [[1.0]]
    table = iec_tui.load(saved({"e": vectors}))
    assert_array_equal(column(table, "e[1]")[-2:], [1.5, np.nan])
    assert "e: 1 row without a list of 2 numbers, now gaps" in table.report.notes
    assert exported(table)["e"].to_pylist() == vectors


def test_spark_vectors_are_embeddings_whether_dense_or_sparse():
    rows = [
        {"type": 1, "size": None, "indices": None, "values": [1.0, 2.0, 3.0]},
        None,
        {"type": 0, "size": 3, "indices": [2], "values": [9.0]},
    ]
    table = iec_tui.load(saved({"features": rows}))
    assert_array_equal(
        [column(table, name) for name in table.embeddings["features"]], [[1, np.nan, 0], [2, np.nan, 0], [3, np.nan, 9]]
    )


def test_other_nested_cells_are_json():
    rows = [{"a": [1.5, None], "b": 'say "é"', "c": [{"d": True}]}, None, {"a": [], "b": None, "c": None}]
    assert [cell and json.loads(cell) for cell in as_json(pa.array(rows * 2)[3:]).to_pylist()] == rows
    pairs = pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int8()))
    assert column(iec_tui.load(saved({"m": pairs})), "m") == ['{"k": 1}', "{}", None]


def test_only_the_columns_asked_for_are_read():
    path = saved({"a": [1], "pos": [{"x": 2, "y": 3}], "e": [[4.0, 5.0]]})
    source = open_source(file_input(path), Reading()).only(["e[1]", "pos.y"])
    assert next(source.batches())().cells.to_pydict() == {"pos.y": [3], "e[1]": [5.0]}
    assert source.inner.names == ("pos", "e")


def test_a_command_loads_only_the_columns_in_use_and_still_exports_all(large, cli):
    path = saved({name: np.arange(5000) for name in ("a1", "a2", "b", "c d", "unused")})
    for _ in range(2):  # The second comes from the cache.
        cli("export", path, "--columns", "a?", "--where", '"C D" > b + row', "-o", "out.parquet", "--force")
        assert pq.read_table("out.parquet").select(range(5)) == pq.read_table(path)
    [entry] = cache.entries()
    assert list(cache.read_index(entry.folder).columns) == ["a1", "a2", "b", "c d"]
    assert "'unused'" in cli("describe", path, "--columns", "a1,unusd", "--where", "b > 9", fails=True)[1]


def test_columns_are_chosen_by_pattern_by_embedding_and_by_struct(rng):
    columns = {name: rng.normal(size=20) for name in ("CD4", "CD45", "cd8", "x*", "xy", "size [mm]")}
    nested = {"e": rng.normal(size=(20, 2)).tolist(), "pos": [{"a": a, "b": b} for a, b in rng.normal(size=(20, 2))]}
    table = iec_tui.load(pa.table(columns | nested))
    for typed, meant in {
        "CD*": ["CD4", "CD45", "cd8"],
        "cd?": ["CD4", "cd8"],
        "x*": ["x*"],
        "*[mm]": ["size [mm]"],
        "E": ["e[0]", "e[1]"],
        "pos": ["pos.a", "pos.b"],
    }.items():
        assert drawn(iec_tui.load(table, columns=[typed])) == meant
        assert drawn(iec_tui.load(table, exclude=[typed])) == [name for name in drawn(table) if name not in meant]
    with pytest.raises(IecError, match="No column's name fits 'z"):
        iec_tui.load(table, columns=["z*"])
    with pytest.raises(IecError, match="'e' is an embedding"):
        iec_tui.load(table, label="e")


def test_a_frames_unnamed_index_goes_into_exports_as_the_row_key():
    table = iec_tui.load(pd.DataFrame({"a": [1.0, 2.0]}, ["first", "second"]))
    assert list(table.variables) == ["a"]
    assert exported(table)["index"].to_pylist() == ["first", "second"]
