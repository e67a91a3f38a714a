import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui.compute.threads import Threads
from iec_tui.data.chunk import join
from iec_tui.data.columns import joined, narrowed, numbers_of
from iec_tui.data.load import read_table
from iec_tui.data.reading.batch import Batch, Source
from iec_tui.data.reading.inputs import Input
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.stamps import Stamp
from iec_tui.data.space import space_of
from iec_tui.data.table import Origin
from iec_tui.partitions.rules import Levels
from tests.tables import written

AWKWARD = [0.0, -0.0, 1, -1, 127, 128, 255, 256, 2**31, 2**53, 1e300, 0.5, 0.1, np.nan, np.inf, -np.inf]


def whole_chunk(table):
    return join([piece() for piece in table.pieces])


def test_narrowing_and_joining_give_back_every_bit(rng):
    for _ in range(300):
        parts = [rng.choice(rng.choice(AWKWARD, rng.integers(1, 4)), 70) for _ in range(2)]
        again, expected = joined([narrowed(part) for part in parts]).floats().astype(float), np.concatenate(parts)
        assert_array_equal(again, expected)
        assert_array_equal(np.signbit(again), np.signbit(expected))


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int16, np.int32, np.uint32, np.int64, np.uint64])
def test_integers_keep_their_extremes_beside_a_gap(kind):
    limits = np.iinfo(kind)
    numbers = numbers_of(pa.array([limits.min, None, limits.max], pa.from_numpy_dtype(kind)))
    assert_array_equal(numbers.floats(), [float(limits.min), np.nan, float(limits.max)])
    assert numbers.places([float(limits.max), "word", 5.0]).tolist() == [-1, -1, 0]


def test_short_decimals_come_back_from_float32_as_they_were_typed(rng):
    typed = np.r_[[float(f"{value:.5g}") for value in rng.lognormal(0, 4, 999)], -0.7, 0, np.nan]
    assert_array_equal(whole_chunk(iec_tui.load({"x": typed.astype(np.float32)}))["x"], typed)


def test_nanoseconds_stay_apart(large):
    second = 1_700_000_000
    ticks = pa.array([*range(second * 10**9, second * 10**9 + 4999), None], pa.timestamp("ns"))
    pyarrow.parquet.write_table(pa.table({"t": ticks}), "ticks.parquet")
    assert_array_equal(whole_chunk(iec_tui.load("ticks.parquet")).since("t", second), [*np.arange(4999) / 1e9, np.nan])


def test_a_row_lands_in_the_same_place_whatever_width_it_was_stored_at(rng):
    values = np.c_[rng.integers(100, size=400), rng.normal(size=(400, 2)).astype(np.float32)]
    values[rng.random(values.shape) < 0.2] = np.nan
    narrow, wide = iec_tui.load(values), iec_tui.load(np.r_[values, [[0.1, 0.1, 0.1]]])
    assert narrow.sample.narrow("x1").dtype != wide.sample.narrow("x1").dtype
    space = space_of(narrow)
    assert_array_equal(space.standardise(whole_chunk(narrow)), space.standardise(whole_chunk(wide))[:, :400])


def test_levels_are_found_among_any_number_of_others(rng):
    labels = [f"level {number}" for number in range(12_000)] + ["caf\u00e9", "caf\u00e9 ", None]
    chunk = whole_chunk(iec_tui.load(written(pd.DataFrame({"label": labels, "x": 1.0}))))
    groups = Levels("label", ("level 7", "caf\u00e9", "absent")).groups(chunk)
    assert {row: group for row, group in enumerate(groups) if group >= 0} == {7: 0, 12_000: 1, 12_001: 1}


def test_repeated_long_strings_are_held_once(rng):
    notes = pa.DictionaryArray.from_arrays(rng.integers(3, size=5000), [letter * 10_000 for letter in "abc"])
    pyarrow.parquet.write_table(pa.table({"note": notes, "x": rng.normal(size=5000)}), "t.parquet", store_schema=False)
    table = iec_tui.load("t.parquet")
    assert table.sample.block.nbytes + sum(piece.block.nbytes for piece in table.pieces) < 200_000
    assert whole_chunk(table).head(20).text("note") == notes[:20].dictionary_decode()


def test_a_few_rows_travel_without_the_rest_of_their_block(rng):
    chunk = iec_tui.load({"x": rng.normal(size=20_000), "id": [f"row {row}" for row in range(20_000)]}).pieces[0]()
    sent = pickle.dumps(chunk.take(np.array([5, 3])))
    assert len(sent) < 2000
    assert pickle.loads(sent).text("id").to_pylist() == ["row 5", "row 3"]


class Counts(Source):
    typed = is_large = True

    def __init__(self, values):
        self.matrix_names = tuple(f"gene {place}" for place in range(values.shape[1]))
        self.names, self._values = ("cell", *self.matrix_names), values

    def batches(self):
        for start in range(0, len(self._values), 400):
            cells = pa.record_batch({"cell": np.arange(start, start + 400)})
            batch = Batch(cells, 1.0, matrix=scipy.sparse.csr_array(self._values[start : start + 400]))
            yield lambda batch=batch: batch


@pytest.mark.parametrize("size", [0, 10**9], ids=["in memory", "on disk"])
def test_a_sparse_matrix_reads_like_a_dense_one(large, rng, monkeypatch, size):
    monkeypatch.setattr("iec_tui.data.reading.ingest.MATRIX_WIDTH", 4)
    values = rng.poisson(0.1, (2400, 10)).astype(np.float32)
    values[:, 2], values[:, 5], values[7, 8:] = 0, rng.random(2400) + 1, (np.nan, -np.inf)
    given = Input("counts", "", stamp=Stamp(size, 0, ""), data=Counts(values))
    table = read_table(Origin((given,), Reading(), Threads(2)))
    dense, chunk = iec_tui.load(values), whole_chunk(table)
    for place in range(10):
        name, expected = f"gene {place}", dense.facts[f"x{place + 1}"]
        assert_array_equal(chunk[name], values[:, place])
        assert_array_equal(table.sample[name], values[table.sample.row_numbers(), place])
        assert_array_equal(chunk.nonzeros(name)[0], np.flatnonzero(values[:, place]))
        for fact in ("missing", "infinite", "low", "high", "whole"):
            assert getattr(table.facts[name], fact) == getattr(expected, fact)
