import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import iec_tui
from iec_tui.compare.drift import rows_per_observation


def autoregressive(rng, memory, shape):
    return lfilter([1], [1, -memory], rng.normal(size=shape), axis=0)


def beyond_chance(source, **division):
    table = iec_tui.load(source)
    periods = iec_tui.partition(table, **division)
    return [
        r["variable"] for r in iec_tui.describe(table, periods, partition=periods.names[0]).records() if not r["chance"]
    ]


def test_rows_count_for_as_little_as_theory_says(rng):
    table = iec_tui.load(np.c_[rng.normal(size=20_000), autoregressive(rng, 0.9, 20_000)])
    factors = rows_per_observation(table, iec_tui.partition(table, where="row > 7000"))
    assert factors == pytest.approx({"x1": 1, "x2": (1 + 0.9) / (1 - 0.9)}, rel=0.3)


@pytest.mark.parametrize("memory", [0.9, 1])
def test_drift_alone_seldom_sets_periods_apart(rng, memory):
    alarms = [beyond_chance(autoregressive(rng, memory, (500, 5)), cuts=("row", 200)) for _ in range(15)]
    assert sum(map(bool, alarms)) <= 2


def test_a_step_in_a_drifting_variable_is_beyond_chance_in_a_file_of_any_order(rng):
    frame = pd.DataFrame(autoregressive(rng, 0.97, (1000, 4)), columns=list("abcd"))
    frame = frame.assign(b=frame.b + 12 * (frame.index >= 500), day=pd.date_range("2020-01-01", periods=1000))
    found = beyond_chance(frame.sample(frac=1, random_state=0, ignore_index=True), where=f"day >= '{frame.day[500]}'")
    assert set(found) == {"b", "day"}


def test_other_groups_count_every_row(rng):
    table = iec_tui.load(autoregressive(rng, 0.99, (500, 2)))
    for condition in ("x1 > 0", "row % 2 = 0"):
        assert rows_per_observation(table, iec_tui.partition(table, where=condition)) == {}
