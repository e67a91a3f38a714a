"""The transforms that columns get unasked."""

import pandas as pd
import pytest

import iec_tui
from iec_tui.data.space import space_of
from iec_tui.data.variables import Choices

ROWS = 3000
COLUMNS = {
    "bell": ("none", lambda rng: rng.normal(50, 5, ROWS)),
    "two heaps": ("none", lambda rng: rng.normal(size=ROWS) + 6 * rng.choice([-1, 1], ROWS)),
    "scale": ("none", lambda rng: rng.geometric(0.5, ROWS)),
    "income": ("log", lambda rng: rng.lognormal(10, 1, ROWS)),
    "waits": ("asinh", lambda rng: rng.exponential(size=ROWS)),
    "rain": ("asinh", lambda rng: rng.lognormal(size=ROWS) * (rng.random(ROWS) < 0.3)),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_gets_the_transform_that_fits(rng, name):
    wanted, make = COLUMNS[name]
    assert iec_tui.load(pd.DataFrame({name: make(rng)})).variable(name).transform == wanted


def test_noise_around_zero_stays_one_group_under_asinh(rng):
    is_bright = rng.random((ROWS, 1)) < 0.3
    run = iec_tui.Exploration(
        iec_tui.load(rng.normal(0, 100, (ROWS, 3)) + is_bright * rng.lognormal(9, 0.5, (ROWS, 3)))
    )
    assert run.panels[0].view.space.transforms == ("asinh",) * 3
    assert (run.panels[0].labels() == is_bright[:, 0]).mean() > 0.99


def test_a_transform_can_be_reversed_and_the_paper_takes_none(rng):
    table = iec_tui.load(rng.lognormal(size=(500, 2)))
    assert space_of(table).transforms == ("log", "log")
    assert space_of(table.choosing(Choices(transforms={"x1": "none"}))).transforms == ("none", "log")
    assert space_of(table, raw=True).transforms == ("none", "none")
