import numpy as np
import pandas as pd
import pytest
from scipy import stats

import iec_tui
from iec_tui.compare.ks import curves_of
from iec_tui.compare.ranking import Comparison
from iec_tui.compute.threads import Threads
from iec_tui.data.table import Table


def described(*samples, **options):
    """The records of the first sample against the others."""
    frames = [pd.DataFrame(sample if isinstance(sample, dict) else {"v": sample}) for sample in samples]
    frame = pd.concat([frame.assign(side=f"s{place}") for place, frame in enumerate(frames)], ignore_index=True)
    return iec_tui.describe(frame, "side", partition="s0", **options)


@pytest.mark.parametrize(
    ("against", "expected"),
    [
        (None, {"petal length": 0.92, "petal width": 0.90, "sepal length": 0.64, "sepal width": 0.22}),
        ("versicolor", {"petal width": 0.88, "petal length": 0.86, "sepal length": 0.46, "sepal width": 0.26}),
    ],
)
def test_virginica_ranks_as_in_the_second_paper(against, expected):
    records = iec_tui.describe(iec_tui.load(demo="iris"), partition="virginica", against=against).records()
    assert [(record["variable"], round(record["distance"], 2)) for record in records] == list(expected.items())


def awkward_columns(rng, n, group):
    ulps = np.float64(1).view(np.int64) + rng.integers(40, size=n) + 2 * group
    return {
        "plain": rng.normal(size=n) + 0.05 * group,
        "ties": rng.poisson(2 + group / 4).astype(float),
        "zero inflated": np.where(rng.random(n) < 0.8, rng.choice([0.0, -0.0], n), rng.exponential(size=n)),
        "gaps": np.where(rng.random(n) < 0.3 + group / 10, np.nan, rng.normal(size=n)),
        "infinities": np.where(rng.random(n) < 0.2, rng.choice([np.inf, -np.inf], n), rng.normal(size=n)),
        "heavy": rng.standard_cauchy(n) ** 3,
        "vast": rng.choice([-1, 1], n) * np.exp(rng.uniform(-700, 709, n)),
        "ulps": ulps.view(np.float64),
        "ulps in a cloud": np.where(rng.random(n) < 0.5, ulps.view(np.float64), rng.normal(size=n)),
    }


@pytest.mark.parametrize("seed", range(12))
def test_distances_and_medians_are_exact_for_any_chunking(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    n, chunk, budget = int(rng.integers(200, 9000)), int(rng.integers(150, 5000)), int(rng.choice([3, 100, 2**18]))
    monkeypatch.setattr("iec_tui.data.reading.convert.chunk_rows", lambda _: chunk)
    group = rng.integers(-1, rng.integers(2, 6), size=n)
    columns = awkward_columns(rng, n, group)
    table = iec_tui.load(pd.DataFrame(columns).assign(group=np.where(group < 0, np.nan, group)))

    curves = curves_of(table, Comparison(iec_tui.partition(table, "group")), list(columns), budget)

    for name, values in columns.items():
        for side in range(group.max() + 1):
            own, rest = (values[rows & ~np.isnan(values)] for rows in (group == side, (group != side) & (group >= 0)))
            gaps, places = curves[name].gaps[side], curves[name].gaps_at[side]
            assert gaps.max() == pytest.approx(stats.ks_2samp(own, rest, method="asymp").statistic, abs=1e-15), name
            at = places[gaps.argmax()]
            assert abs((own <= at).mean() - (rest <= at).mean()) == pytest.approx(gaps.max(), abs=1e-15)
            assert curves[name].medians[side].tolist() == pytest.approx([np.median(own), np.median(rest)], rel=1e-15)


def test_the_number_of_threads_changes_nothing(large, rng):
    values = np.c_[rng.normal(size=(6000, 3)), rng.integers(3, size=6000)]
    tables: list[Table] = [iec_tui.load(values, label="x4", threads=threads) for threads in (1, 5)]
    assert [table.runner for table in tables] == [Threads(1), Threads(5)]
    assert iec_tui.describe(tables[0]).records() == iec_tui.describe(tables[1]).records()
    np.testing.assert_array_equal(*(iec_tui.Exploration(table).densities(30, 20) for table in tables))


def test_ties_are_compared_after_all_equal_values():
    assert described([0, 0, 0, 1], [0, 0, 1, 1]).records()[0]["distance"] == 0.25
    assert described([3, 3], [3, 3]).records()[0]["distance"] == 0


def test_large_samples_are_ordered_by_distance_though_p_underflows(rng):
    shifts = {"small": 0.2, "large": 3, "middling": 1}
    sides = [{name: rng.normal(size=100_000) + side * shift for name, shift in shifts.items()} for side in (1, 0)]
    records = described(*sides).records()
    assert [(r["variable"], r["p"] == 0) for r in records] == [("large", True), ("middling", True), ("small", False)]


@pytest.mark.parametrize("sizes", [(1, 4), (3, 3), (20, 55), (150, 200), (400, 900), (2, 30_000)])
def test_p_values_agree_with_scipys_exact_ones(rng, sizes):
    own, others = rng.normal(0.2, size=sizes[0]), rng.normal(size=sizes[1])
    tolerance = 1e-9 if np.prod(sizes) <= 40_000 else 0.15
    assert described(own, others).records()[0]["p"] == pytest.approx(
        stats.ks_2samp(own, others, method="exact").pvalue, rel=tolerance
    )


def test_a_partition_of_one_row_is_marked_and_disturbs_no_other():
    [lone] = described([10], [1, 2, 3, 4]).records()
    assert (lone["distance"], lone["n"], lone["chance"]) == (1, 1, True)
    assert "(n = 1)" in repr(described([10], [1, 2, 3, 4]))
    assert described([1, 2], [3, 4], [10], against="s1").records()[0]["distance"] == 1


def test_a_category_ranks_by_total_variation_with_chi_squared():
    [record] = described(list("a" * 5 + "b" * 5), list("a" * 8 + "b" * 3 + "c" * 5)).records()
    expected = stats.chi2_contingency([[5, 5, 0], [8, 3, 5]], correction=False)
    assert (record["distance"], record["degrees_of_freedom"], record["over"], record["under"]) == (
        0.3125,
        2,
        ["b"],
        ["c"],
    )
    assert (record["chi_squared"], record["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert record["chi_squared"] == pytest.approx(5.078, abs=1e-3)


def test_what_cannot_be_ranked_has_a_reason():
    [ranking] = described({"who": list("abc"), "x": [1.0, 3, 5]}, {"who": list("def"), "x": [1.0, 2, 4]})
    assert "too many different values" in ranking.unranked["who"]


def test_the_best_of_many_noise_variables_reads_as_chance(rng):
    assert all(record["chance"] for record in iec_tui.describe(rng.normal(size=(12, 500)), where="row <= 6").records())


def test_spread_and_gaps_are_named_as_such(rng):
    wide = {"spread": rng.normal(0, 3, 2000), "gappy": np.where(rng.random(2000) < 0.4, np.nan, rng.normal(size=2000))}
    description = described(wide, {name: rng.normal(size=2000) for name in wide})
    gappy, spread = description.records()
    assert (gappy["direction"], spread["direction"]) == ("missing", "wider")
    assert gappy["words"] == f"missing {np.isnan(wide['gappy']).mean():.0%} against 0%"


def test_there_is_no_p_value_where_the_partition_came_from_the_variable(rng):
    table = iec_tui.load(rng.normal(size=(400, 2)))
    assert {r["p"] for r in iec_tui.describe(iec_tui.Exploration(table, mode="clusters", k=2)).records()} == {None}
    has_p = {r["variable"]: r["p"] is not None for r in iec_tui.describe(table, where="x1 > 0").records()}
    assert has_p == {"x1": False, "x2": True}


def test_a_rule_is_sql_whose_precision_and_recall_hold_over_all_rows(large, rng):
    frame = pd.DataFrame(
        {"a b": rng.normal(size=5000), "select": rng.choice(["it's", "x", "y"], 5000), "c": rng.random(5000)}
    )
    inside = (frame["a b"] > 0.5) & (frame["select"] == "it's") ^ (rng.random(5000) < 0.02)
    table = iec_tui.load(frame.assign(side=inside), label="side")
    rule = iec_tui.describe(table).rules()["true"]
    matched = (
        np.concatenate([iec_tui.partition(table, where=rule["sql"]).codes(piece()) for piece in table.pieces]) == 0
    )
    assert rule["sql"].count("AND") == 1 and rule["precision"] > 0.9
    assert (rule["precision"], rule["recall"]) == pytest.approx((inside[matched].mean(), matched[inside].mean()))


def test_a_rule_can_be_about_time(rng):
    when = pd.date_range("2024-01-01", periods=2000, freq="h")
    frame = pd.DataFrame({"when": when, "noise": rng.random(2000), "month": when.month_name()})
    rule = iec_tui.describe(frame, "month").rules()["February"]
    assert (rule["precision"], rule["recall"]) == pytest.approx((1, 1), abs=0.005)
    assert next(iter(iec_tui.describe(frame, where=rule["sql"]))).sizes[0] == pytest.approx(29 * 24, abs=3)
