import numpy as np
import pandas as pd
import pytest

import iec_tui

ROWS = 3000
TYPOS = np.arange(100, ROWS, 600)


def reasons_in(values):
    """By row, for those that are odd."""
    table = iec_tui.load(values if isinstance(values, pd.DataFrame) else pd.DataFrame(values).add_prefix("x"))
    rule = iec_tui.partition(table, odd=True).rule
    reasons = [reason for piece in table.pieces for reason in rule.reasons(piece())]
    return {row: reason for row, reason in enumerate(reasons) if reason}


def ring(rng):
    angles = rng.uniform(0, 2 * np.pi, ROWS)
    return np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.04, (ROWS, 2))


def with_total(parts):
    return np.c_[parts, parts.sum(axis=1)].round(2)


def places(rng):
    cities = rng.integers(6, size=ROWS)
    return pd.DataFrame({"city": np.take(list("abcdef"), cities), "country": np.take(list("XYZ"), cities // 2)})


CLEAN = {
    "correlated": lambda rng: rng.normal(size=(ROWS, 6)) @ rng.normal(size=(6, 6)),
    "uniform": lambda rng: rng.random((ROWS, 4)),
    "skewed": lambda rng: rng.lognormal(size=(ROWS, 4)),
    "long tails": lambda rng: rng.standard_t(3, (ROWS, 4)),
    "counts": lambda rng: rng.poisson([0.1, 1, 6, 50], (ROWS, 4)),
    "mostly zero": lambda rng: rng.lognormal(size=(ROWS, 4)) * (rng.random((ROWS, 4)) < 0.2),
    "rounded to zero": lambda rng: rng.gamma(3, size=(ROWS, 4)).round(),
    "clusters": lambda rng: rng.normal(size=(ROWS, 4)) + 12 * np.eye(4)[rng.choice(4, ROWS, p=[0.6, 0.3, 0.08, 0.02])],
    "a ring": ring,
    "a total": lambda rng: with_total(rng.gamma(2, size=(ROWS, 3))),
    "gaps": lambda rng: np.where(rng.random((ROWS, 4)) < 0.2, np.nan, rng.normal(size=(ROWS, 4)).cumsum(axis=1)),
    "nested levels": places,
    "rare levels": lambda rng: np.char.add("k", rng.zipf(3, (ROWS, 4)).astype(str)),
    "a few rows": lambda rng: rng.normal(size=(25, 3)),
}


@pytest.mark.parametrize("shape", CLEAN)
def test_clean_data_has_no_odd_row(rng, shape):
    assert reasons_in(CLEAN[shape](rng)) == {}


def test_a_value_that_is_ordinary_alone_is_wrong_for_its_row(rng):
    size = rng.uniform(4, 9, ROWS)
    size[TYPOS] = 8
    stones = pd.DataFrame(np.outer(size, [1, 1, 0.6]) * rng.normal(1, 0.01, (ROWS, 3)), columns=list("xyz"))
    stones.loc[TYPOS, "z"] = 3.2
    reasons = reasons_in(stones)
    assert list(reasons) == list(TYPOS)
    for reason in reasons.values():
        assert float(reason.removeprefix("z is 3.2, where rows like it have ")) == pytest.approx(4.8, abs=0.15)


def test_a_row_off_a_curve_is_odd(rng):
    points = ring(rng)
    points[TYPOS] *= 0.2
    assert list(reasons_in(points)) == list(TYPOS)


def test_a_value_may_be_wrong_for_its_level(rng):
    kinds = np.arange(ROWS) % 3
    mass = np.take([5, 30, 400], kinds) * rng.lognormal(0, 0.1, ROWS)
    mass[TYPOS] = 400
    assert list(reasons_in(pd.DataFrame({"kind": np.take(["cat", "dog", "cow"], kinds), "mass": mass}))) == list(TYPOS)


def test_a_level_may_be_wrong_for_its_row(rng):
    frame = places(rng)
    frame.loc[TYPOS] = ["a", "Z"]
    assert reasons_in(frame) == dict.fromkeys(TYPOS, "country is Z, where rows with city a have X")


def test_a_few_negatives_among_amounts_are_odd(rng):
    amounts = rng.lognormal(3, 0.5, (ROWS, 3))
    amounts[TYPOS, 1] = -1
    assert list(reasons_in(amounts)) == list(TYPOS)


def test_a_crowd_is_odd_even_if_none_of_it_would_be_alone(rng):
    values = rng.normal(size=(100_000, 3))
    values[:200] = rng.normal([4, -3, 3], 0.1, (200, 3))
    odd = np.array(list(reasons_in(values)))
    assert (odd < 200).sum() >= 180 and (odd >= 200).sum() <= 20


def test_only_the_worst_row_in_250_is_listed(rng):
    values = rng.normal(size=(ROWS, 3))
    values[:60, 1] = np.geomspace(1000, 20, 60)
    assert list(reasons_in(values)) == list(range(ROWS // 250))


def test_rows_too_many_to_list_are_not_called_clean(rng):
    values = rng.normal(size=ROWS)
    values[:30] = 9999
    [note] = iec_tui.describe(pd.DataFrame({"x": values}), odd=True).notes()
    assert "leaves 30 equally odd rows" in note


def test_an_export_gives_reasons_and_its_model_finds_the_same_rows(rng, cli):
    frame = places(rng).assign(x=rng.normal(size=ROWS))
    frame.loc[5, "x"], frame.loc[9, ["city", "country"]] = 40, ["a", "Z"]
    frame.to_csv("t.csv", index=False)
    assert "Found 2 odd rows" in cli("export", "t.csv", "--odd", "-o", "rows.csv")[1]
    cli("export", "t.csv", "--odd", "-o", "model.json")
    cli("apply", "model.json", "t.csv", "-o", "again.csv")
    for rows in map(pd.read_csv, ("rows.csv", "again.csv")):
        assert list(rows.index[rows.iec_partition == "odd"]) == list(rows.iec_reason.dropna().index) == [5, 9]
    assert "row 6: x is 40, where rows like it have 0" in cli("describe", "t.csv", "--odd")[0]
