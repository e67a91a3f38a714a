import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import iec_tui
from iec_tui.compare.ks import curves_of
from iec_tui.compare.ranking import Comparison
from iec_tui.compute.threads import Threads
from iec_tui.data.load import read_table
from iec_tui.data.reading.inputs import Input, Stamp
from iec_tui.data.reading.options import Reading
from iec_tui.data.table import Origin
from iec_tui.partitions.rules import Ranges
from tests.data.test_columns import Counts


def curves(table, names, **options):
    return curves_of(table, Comparison(iec_tui.partition(table, "group")), names, **options)


def assert_exact(found, values, group):
    for side in range(group.max() + 1):
        own, rest = values[group == side], values[(group != side) & (group >= 0)]
        assert found.gaps[side].max() == pytest.approx(stats.ks_2samp(own, rest, method="asymp").statistic, abs=1e-15)
        assert found.medians[side].tolist() == pytest.approx([np.median(own), np.median(rest)])


@pytest.mark.parametrize("budget", [2**19, 2000])
def test_faint_differences_stay_exact_through_every_round_of_splitting(rng, budget):
    group = rng.integers(3, size=150_000)
    columns = {f"shift {shift}": rng.normal(size=len(group)) + shift * group for shift in (0, 0.02, 0.2)}
    found = curves(iec_tui.load(pd.DataFrame(columns).assign(group=group)), list(columns), budget=budget)
    for name, values in columns.items():
        assert_exact(found[name], values, group)


@pytest.mark.parametrize("budget", [2**19, 100])
def test_sparse_columns_rank_as_dense_ones_do(large, rng, budget):
    group = np.arange(2400) % 4 - 1
    is_seen = rng.random((2400, 12)) < np.linspace(0, 0.2, 12) * (2 + group[:, None])
    dense = rng.normal(1, 2, (2400, 12)).round(1).astype(np.float32) * is_seen
    source = Counts(dense)
    table = read_table(Origin((Input("counts", "", stamp=Stamp(0, 0, ""), data=source),), Reading(), Threads(2)))
    sides = Comparison(iec_tui.partition(table, where=[f"cell % 4 = {rest}" for rest in (1, 2, 3)]))
    assert table.columns["gene 0"].is_sparse
    for values, found in zip(dense.T.astype(float), curves_of(table, sides, source.matrix_names, budget).values()):
        assert_exact(found, values, group)
        assert found.histograms.sum(axis=1).tolist() == found.observed.tolist() == np.bincount(group + 1)[1:].tolist()


def test_the_rows_at_the_least_value_are_counted(rng):
    counts = rng.poisson(0.3, 20_000)
    table = iec_tui.load(pd.DataFrame({"count": counts, "group": rng.integers(2, size=20_000)}))
    assert curves(table, ["count"])["count"].at_least == np.count_nonzero(counts == 0)


def test_times_a_nanosecond_apart_are_told_apart():
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(100), "ns")
    table = iec_tui.load(pd.DataFrame({"when": when, "group": np.arange(100) // 50}))
    assert curves(table, ["when"])["when"].gaps.max(axis=1).tolist() == [1, 1]


def test_an_even_column_has_an_even_histogram():
    table = iec_tui.load(pd.DataFrame({"even": np.arange(12_800) / 7, "group": np.arange(12_800) % 2}))
    histogram = curves(table, ["even"])["even"].histograms.sum(axis=0)
    assert histogram.sum() == 12_800 and abs(histogram.astype(int) - 100).max() <= 5


def test_rows_are_labelled_once_for_a_ranking_and_its_rules(large, rng, monkeypatch):
    table = iec_tui.load(rng.normal(size=(6000, 2)) + np.arange(6000)[:, None] / 999)
    labelled, groups = [], Ranges.groups
    monkeypatch.setattr(Ranges, "groups", lambda rule, chunk: labelled.append(chunk.rows) or groups(rule, chunk))
    assert iec_tui.describe(table, iec_tui.partition(table, cuts=("x1", [3]))).rules()
    assert sum(len(rows) for rows in labelled if isinstance(rows, range)) == 6000


def test_a_sample_is_not_taken_for_the_table_and_labels_do_not_travel(rng):
    table = iec_tui.load(pd.DataFrame({"x": rng.normal(size=5000), "group": rng.integers(3, size=5000)}))
    sides, size = Comparison(iec_tui.partition(table, "group")), len(pickle.dumps(table.pieces[0]))
    for chunk in (table.pieces[0](), table.sample) * 2:
        np.testing.assert_array_equal(sides.codes(chunk), sides.partitioning.codes(chunk))
    assert len(pickle.dumps(table.pieces[0])) == size
