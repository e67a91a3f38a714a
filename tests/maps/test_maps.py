"""Neighbours, layouts, and placing rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

import iec_tui
from iec_tui.maps.layout import laid_out
from iec_tui.maps.neighbours import nearest_neighbours
from iec_tui.maps.placing import lookup_for, placed
from tests.tables import blob_frame, written


@pytest.fixture(scope="module")
def digits():
    return load_digits().data.T.astype(np.float32)


@pytest.mark.parametrize(("rows", "recall"), [(200, 0.995), (3000, 0.96)])
def test_neighbours_are_nearly_all_those_of_scikit_learn(rng, rows, recall):
    points = rng.normal(100, 1, (10, rows))
    exact = NearestNeighbors(n_neighbors=12).fit(points.T).kneighbors(return_distance=False)
    found = nearest_neighbours(points, 12)
    assert np.mean([len(set(ours) & set(theirs)) for ours, theirs in zip(found, exact)]) / 12 > recall
    assert (found != np.arange(rows)[:, None]).all()


def test_a_layout_keeps_neighbours_together(digits, rng):
    layout = laid_out(nearest_neighbours(digits, 12), rng.normal(size=(2, digits.shape[1])), rng)
    assert trustworthiness(digits.T, layout.T) > 0.97


def test_a_reference_row_lands_on_its_place_and_a_new_one_among_its_kind(digits, rng):
    known, new, truth = digits[:, ::2], digits[:, 1::2], load_digits().target
    layout = laid_out(nearest_neighbours(known, 12), known[20:22], rng)
    lookup = lookup_for(known, layout)
    assert np.allclose(placed(known, lookup), layout.T, atol=1e-3)
    nearest = NearestNeighbors(n_neighbors=1).fit(layout.T).kneighbors(placed(new, lookup))[1][:, 0]
    assert (truth[::2][nearest] == truth[1::2]).mean() > 0.95


def test_a_row_lands_in_the_same_place_whatever_its_batch(rng):
    frame = blob_frame(rng, 900).round(3)
    frame.loc[::7, "a"] = np.nan
    run = iec_tui.Exploration(iec_tui.load(written(frame)), views="maps")
    iec_tui.export(run, "model.json")
    iec_tui.export(run, "all.csv")
    new = pd.concat([frame, frame.assign(b=frame.b + 0.1)], ignore_index=True)
    iec_tui.apply("model.json", written(new, "new.csv"), "many.csv")
    iec_tui.apply("model.json", written(new[::-90], "few.csv"), "some.csv")
    added = ["iec_x", "iec_y", "iec_partition"]
    every, many, some = (pd.read_csv(name)[added] for name in ("all.csv", "many.csv", "some.csv"))
    assert many[:900].equals(every)
    assert many[::-90].reset_index(drop=True).equals(some)
