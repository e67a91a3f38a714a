import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import iec_tui
from iec_tui.data.blocks import LIMIT
from iec_tui.data.features import Feature
from iec_tui.data.space import Space, space_of


def feature_of(values, transform, centre=0.0):
    chunk = iec_tui.load({"x": values}).pieces[0]()
    filling = np.full((1, 3), -1), np.zeros((1, 3)), np.ones((1, 4))
    return Space((Feature("x", transform),), np.array([centre]), np.ones(1), *filling).standardise(chunk)[0]


def test_logs_and_asinh_match_numpys_at_every_size(rng):
    values = 10 ** rng.uniform(-290, 300, 3000)
    assert_allclose(feature_of(values, "log"), np.log(values), rtol=2e-7)
    values = np.r_[values[values > 1e-30], -values[values > 1e-30], rng.normal(size=1000), 0]
    assert_allclose(feature_of(values, "asinh"), np.arcsinh(values), rtol=2e-7)


def test_a_log_keeps_small_differences_between_large_values(rng):
    steps = rng.random(500)
    assert_allclose(feature_of(1e9 + steps, "log", np.log(1e9)), steps / 1e9, atol=1e-14)


@pytest.mark.parametrize("transform", ["none", "asinh"])
def test_infinite_values_stop_at_the_limit(transform):
    assert_array_equal(feature_of([np.inf, 0, -np.inf], transform), np.float32([LIMIT, 0, -LIMIT]))


def test_weighted_sums_match_numpys_and_are_the_same_in_any_batch(rng):
    values = np.where(rng.random((1000, 23)) < 0.1, np.nan, rng.normal(size=(1000, 23)))
    table, weights = iec_tui.load(values), rng.normal(size=(7, 23))
    space, rows = space_of(table), rng.permutation(1000)[:300]
    sums = space.combine(table.sample, weights)
    assert_allclose(sums, weights @ space.standardise(table.sample), atol=1e-5)
    assert_array_equal(space.combine(table.sample.take(rows), weights), sums[:, rows])
