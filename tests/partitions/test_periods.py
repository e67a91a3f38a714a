import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import iec_tui

ROWS, CUT = 600, 220
TIME = np.arange(ROWS)[:, None]


def frame_of(values):
    return pd.DataFrame(values).add_prefix("x")


def starts(source, column="row"):
    """The rows, from 0, at which the periods after the first begin."""
    table = iec_tui.load(source)
    periods = iec_tui.partition(table, periods=column)
    codes = np.concatenate([periods.codes(piece()) for piece in table.pieces])
    return (np.flatnonzero(np.diff(codes)) + 1).tolist()


@pytest.mark.parametrize(
    "change",
    {"level": lambda x: x + 3, "spread": lambda x: 4 * x, "dead sensor": lambda x: np.nan * x}.items(),
    ids=lambda change: change[0],
)
def test_a_change_in_one_variable_is_placed(rng, change):
    values = rng.normal(size=(ROWS, 4))
    values[CUT:, 1] = change[1](values[CUT:, 1])
    assert starts(frame_of(values)) == pytest.approx([CUT], abs=3)


DRIFTS = {
    "noise": lambda noise: noise,
    "long tails": lambda noise: np.sinh(noise),
    "memory": lambda noise: lfilter([1], [1, -0.95], noise, axis=0),
    "a random walk": lambda noise: noise.cumsum(axis=0),
    "a trend": lambda noise: noise + TIME / 100,
    "growth": lambda noise: np.exp(noise / 10 + TIME / 150),
    "a daily cycle": lambda noise: noise + 3 * np.sin(TIME * 2 * np.pi / 24),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_drift_alone_is_no_change(rng, drift):
    assert starts(frame_of(DRIFTS[drift](rng.normal(size=(ROWS, 4))))) == []


def test_rare_events_that_bunch_by_chance_are_no_change(rng):
    tables = (rng.lognormal(size=(300, 4)) * (rng.random((300, 4)) < 0.1) for _ in range(15))
    assert not any(starts(frame_of(values)) for values in tables)


def test_rare_events_that_grow_common_are_a_change(rng):
    values = rng.lognormal(size=(ROWS, 2)) * (rng.random((ROWS, 2)) < np.where(TIME < 450, 0.03, 0.5))
    assert starts(frame_of(values)) == pytest.approx([450], abs=10)


def test_steps_are_found_on_top_of_a_trend(rng):
    values = DRIFTS["a trend"](rng.normal(size=(ROWS, 3)))
    values[CUT:, 0] += 5
    values[450:, 2] -= 5
    assert starts(frame_of(values)) == pytest.approx([CUT, 450], abs=1)


def test_periods_go_by_the_time_and_not_the_order_of_the_file(rng):
    days = pd.date_range("2024-01-01", periods=300)
    frame = pd.DataFrame({"day": days, "x": rng.normal(size=300) + 8 * (days >= "2024-04-10"), "y": rng.random(300)})
    description = iec_tui.describe(frame.sample(frac=1, random_state=0), periods="day")
    assert description.names == ["2024-01-01 to 2024-04-09", "2024-04-10 to 2024-10-26"]
    assert {record["variable"] for record in description.records() if not record["chance"]} == {"x"}
    assert "The table changed once.\nOn 2024-04-10, x rose from a median of" in repr(description)


def test_a_cut_in_a_large_table_is_placed_to_the_row(rng, large):
    values = rng.normal(size=(9000, 2))
    values[3333:, 0] += 10
    frame_of(values).to_parquet("t.parquet")
    assert starts("t.parquet") == [3333]


def test_with_no_change_there_is_nothing_to_describe(rng, cli):
    frame_of(rng.normal(size=(200, 3))).to_csv("t.csv", index=False)
    out, err = cli("describe", "t.csv", "--periods", "row", "--format", "json")
    assert out.strip() == "[]" and "did not change" in err


def test_a_change_in_one_of_many_variables_is_found_and_slices_follow(rng):
    values = rng.normal(size=(200, 30))
    values[120:, 7] += 4
    periods = iec_tui.partition(pd.DataFrame(values).add_prefix("v"), periods="row")
    assert periods.names == ("rows 1 to 120", "rows 121 to 200") and periods.rule.n_groups > 2


def test_a_plain_step_in_two_years_of_months_is_mostly_found(rng):
    tables = (frame_of(rng.normal(size=(24, 2)) + np.outer(np.arange(24) >= 15, [10, 0])) for _ in range(20))
    assert sum(len(iec_tui.partition(table, periods="row").names) == 2 for table in tables) >= 16


def test_words_are_no_time(cli):
    assert "Find periods by row" in cli("describe", "--demo", "iris", "--periods", "species", fails=True)[1]
