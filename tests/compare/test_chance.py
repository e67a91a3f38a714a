import numpy as np
import pandas as pd
import pytest
from scipy import stats

import iec_tui
from iec_tui.compare.significance import expected_share_gaps, share_p_values

GROUPS, TABLES = 40, 5
MOST_ALARMS = stats.binom.ppf(0.99, GROUPS * TABLES, 0.05)


def levels(rng, n, count, skew):
    shares = 1 / np.arange(1, count + 1) ** skew
    return rng.choice([f"k{level}" for level in range(count)], n, p=shares / shares.sum())


NOISE = {
    "numbers": lambda rng, n: rng.normal(size=n),
    "ties": lambda rng, n: rng.poisson(1, n),
    "mostly zeros": lambda rng, n: rng.random(n) * (rng.random(n) < rng.uniform(0.01, 0.4)),
    "flags": lambda rng, n: rng.random(n) < 0.5,
    "rare flags": lambda rng, n: (rng.random(n) < 0.02).astype(int),
    "a few levels": lambda rng, n: levels(rng, n, 3, 0),
    "rare levels": lambda rng, n: levels(rng, n, 300, 1.2),
    "many levels": lambda rng, n: levels(rng, n, 250, 0),
    "gaps": lambda rng, n: np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
    "embeddings": lambda rng, n: list(rng.normal(size=(n, 32))),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_raises_an_alarm_for_at_most_one_group_in_twenty(kind, rng):
    alarms = 0
    for rows in np.geomspace(800, 4000, TABLES).astype(int):
        frame = pd.DataFrame({f"c{column}": NOISE[kind](rng, rows) for column in range(4)})
        rankings = list(iec_tui.describe(frame.assign(g=np.arange(rows) % GROUPS), "g"))
        assert {len(ranking.differences) for ranking in rankings} == {4}
        alarms += sum(bool(ranking.real) for ranking in rankings)
    assert alarms <= MOST_ALARMS


def halves(rows, **columns):
    """The records of the second half of the rows, by variable."""
    description = iec_tui.describe(pd.DataFrame(columns).assign(g=np.arange(rows) >= rows // 2), "g", partition="true")
    return {record["variable"]: record for record in description.records()}


def test_a_true_effect_outranks_a_larger_distance_that_chance_gives(rng):
    records = halves(600, city=levels(rng, 600, 250, 0), x=rng.normal(size=600) + np.repeat([0, 0.7], 300))
    assert list(records) == ["x", "city"]
    assert records["city"]["distance"] > records["x"]["distance"]
    assert records["city"]["words"] == "chance"


def test_rare_levels_hide_neither_one_large_difference_nor_many_small_ones(rng):
    one = levels(rng, 2000, 300, 1.2)
    one[-150:] = "k299"
    records = halves(2000, one=one, many=[f"k{row // 4}" for row in range(2000)])
    assert not records["one"]["chance"] and not records["many"]["chance"]
    assert records["one"]["words"].startswith("k299 15% against 0")


def test_gaps_that_differ_lead_and_leave_the_distance_as_it_is(rng):
    y = np.where((np.arange(1000) >= 500) & (np.arange(1000) % 10 > 0), np.nan, rng.normal(size=1000))
    records = halves(1000, x=rng.normal(size=1000) + np.repeat([0, 1], 500), y=y)
    assert list(records) == ["y", "x"]
    assert (records["y"]["words"], records["y"]["chance"]) == ("missing 90% against 0%", False)
    assert records["y"]["distance"] == pytest.approx(stats.ks_2samp(y[:500], y[500::10]).statistic)


@pytest.mark.parametrize("values", [np.arange(100.0), ["a", "b", "c", "d"] * 25, [0, 1] * 50])
def test_a_dead_sensor_is_ranked_by_its_gaps(values, rng):
    records = halves(200, noise=rng.normal(size=200), sensor=[*values, *[None] * 100])
    first = next(iter(records.values()))
    assert (first["variable"], first["distance"], first["n"]) == ("sensor", 1, 0)
    assert first["words"] == "missing 100% against 0%"


def test_peaks_in_several_places_are_listed_and_not_called_low(rng):
    peaks = np.where(np.isin(np.arange(1, 13), [6, 7, 12]), 2.0, 1) * np.where(np.arange(1, 13) <= 7, 1.2, 1)
    month = np.r_[rng.integers(1, 13, 5000), rng.choice(np.arange(1, 13), 5000, p=peaks / peaks.sum())]
    assert halves(10_000, month=month)["month"]["words"] == "concentrated (6 to 7, 12)"


def test_a_plain_shift_is_still_high_or_low(rng):
    shifts = {f"x{place}": shift for place, shift in enumerate([-3, -1, -0.3, 0.3, 1, 3])}
    records = halves(4000, **{name: rng.normal(size=4000) + np.repeat([0, by], 2000) for name, by in shifts.items()})
    assert [records[name]["direction"] for name in shifts] == ["low"] * 3 + ["high"] * 3


def test_an_embedding_is_one_record_measured_on_rows_that_did_not_find_its_line(rng):
    shift = np.repeat([0, 1.0], 2000)[:, None] * np.full(64, 2 / 8)  # Two standard deviations in all.
    records = halves(4000, real=list(rng.normal(size=(4000, 64)) + shift), noise=list(rng.normal(size=(4000, 200))))
    assert [(name, r["kind"], r["n"], r["chance"]) for name, r in records.items()] == [
        ("real", "embedding", 2000, False),
        ("noise", "embedding", 2000, True),
    ]
    assert records["real"]["distance"] == pytest.approx(2 * stats.norm.cdf(1) - 1, abs=0.04)


@pytest.mark.parametrize("table", [(5, 0, 5, 5), (3, 10, 20, 1980), (130, 80, 400, 400), (0, 40, 50, 200)])
def test_the_test_of_shares_is_fishers_or_a_little_stricter(table):
    hits, other_hits, own, others = table
    cells = [[hits, own - hits], [other_hits, others - other_hits]]
    fisher = 2 * min(stats.fisher_exact(cells, side).pvalue for side in ("less", "greater"))
    assert fisher * 0.999 <= share_p_values(*map(np.array, table)) <= fisher * 1.15


@pytest.mark.parametrize("marked", [0, 1, 7, 50, 100])
def test_the_expected_gap_in_shares_is_the_hypergeometric_one(marked):
    hits = np.arange(31)
    expected = stats.hypergeom.pmf(hits, 100, marked, 30) @ abs(hits / 30 - (marked - hits) / 70)
    assert expected_share_gaps(np.array(marked), 30, 70) == pytest.approx(expected, abs=1e-12)


def test_drift_is_no_difference_between_periods(rng):
    from scipy.signal import lfilter

    alarms = 0
    for _ in range(20):
        series = lfilter([1], [1, -0.95], rng.normal(size=(1200, 12)), axis=0)[200:]
        series[500:, 0] += 15
        table = iec_tui.load(series)
        [ranking] = iec_tui.describe(table, iec_tui.partition(table, cuts=("row", 501)), partition="row >= 501")
        assert ranking.real[0].name == "x1"
        alarms += len(ranking.real) > 1
    assert alarms <= 3


def test_a_gene_that_a_tenth_of_one_group_expresses_is_no_chance(rng):
    genes = np.where(rng.random((1000, 50)) < 0.002, rng.random((1000, 50)), 0)
    genes[:10, 7] = rng.random(10)
    [ranking] = iec_tui.describe(np.c_[genes, np.arange(1000) < 100], "x51", partition="1")
    assert [(difference.name, difference.direction) for difference in ranking.real] == [("x8", "high")]
