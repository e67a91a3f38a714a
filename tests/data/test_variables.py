"""Which variables are drawn and ranked, and how they are scaled."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

import iec_tui
from iec_tui import IecError
from tests.tables import blobs


@pytest.fixture
def survey(rng):
    return pd.DataFrame(
        {
            "id": np.arange(1000),
            "site": np.repeat([1, 5, 7, 8], 250),
            "price": rng.permutation(1000) * 7 + 100,
            "height": rng.normal(size=1000),
            "customerID": rng.integers(10**6, size=1000),
            "heat index": rng.integers(900, size=1000),
            "smoker": rng.integers(2, size=1000),
            "same": 4.0,
            "nothing": np.nan,
            "rare": np.where(rng.random(1000) < 0.2, rng.normal(size=1000), np.nan),
            "when": pd.date_range("2024-01-01", periods=1000),
        }
    )


def test_what_stays_out_of_projections_has_a_reason(survey):
    reasons = {name: variable.undrawn for name, variable in iec_tui.load(survey, label="site").variables.items()}
    assert reasons == {
        **dict.fromkeys(["price", "height", "heat index"], ""),
        "id": "row counter",
        "site": "the label",
        "customerID": "id",
        "smoker": "",
        "same": "constant",
        "nothing": "empty",
        "rare": "mostly empty",
        "when": "a time",
    }


def test_ids_are_not_ranked_and_a_constant_ranks_at_zero(survey):
    distances = {r["variable"]: r["distance"] for r in iec_tui.describe(survey, "site", partition=5).records()}
    assert set(survey) - set(distances) == {"id", "site", "customerID", "nothing"}
    assert distances["same"] == 0


def test_a_variable_that_is_asked_for_is_always_used(survey):
    table = iec_tui.load(survey, label="site", columns=["id", "smoker"])
    assert [variable.name for variable in table.drawn] == ["id", "smoker"]
    assert iec_tui.describe(table).records()[0]["variable"] == "id"


def test_flags_are_drawn_when_there_is_little_else(survey):
    assert len(iec_tui.load(survey[["height", "smoker", "id"]]).drawn) == 2


def test_one_numeric_column_can_be_described_but_not_drawn(survey):
    assert iec_tui.describe(survey[["height"]], where="height > 0").records()[0]["distance"] == 1
    with pytest.raises(IecError, match="two variables that vary"):
        iec_tui.Exploration(iec_tui.load(survey[["height"]]))
    with pytest.raises(IecError, match="one row"):
        iec_tui.Exploration(iec_tui.load(survey[:1]))


def test_rows_with_gaps_are_all_drawn(rng):
    values = np.where(rng.random((1000, 50)) < 0.05, np.nan, rng.normal(size=(1000, 50)))
    run = iec_tui.Exploration(iec_tui.load(values))
    assert all(np.isfinite(panel.coordinates()).all() for panel in run.panels)
    assert run.densities(40, 20).sum(axis=(1, 2)).min() >= 997


@pytest.mark.parametrize("wild", [1e6, np.inf])
def test_one_wild_value_crushes_nothing_and_claims_no_cluster(rng, app, wild):
    values, truth = blobs(rng, 600, count=2, noise=0, radius=3)
    values[7, 0] = wild
    user = app(values)
    assert "1 row beyond the frame" in user.press("right").words()
    assert adjusted_rand_score(truth, user.run.panels[0].labels()) > 0.9
    clusters = iec_tui.Exploration(iec_tui.load(values), mode="clusters", k=2)
    assert adjusted_rand_score(truth, clusters.panels[0].labels()) > 0.95


def test_a_large_offset_changes_nothing(rng):
    truth = rng.integers(2, size=500)
    values = np.c_[30 * truth + rng.integers(1024, size=500) / 256, rng.normal(size=(500, 2))]
    near, far = (
        iec_tui.Exploration(iec_tui.load(values + np.array([offset, 0, 0])), mode="clusters", k=2)
        for offset in (0, 1.7e9)
    )
    assert_allclose(near.panels[0].coordinates(), far.panels[0].coordinates(), atol=1e-4)
    assert adjusted_rand_score(truth, far.panels[0].labels()) == 1
    assert iec_tui.describe(far).records()[0]["distance"] == 1
