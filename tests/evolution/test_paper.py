"""The genetic algorithm as published."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

import iec_tui
from iec_tui.data.demos import paper_table
from iec_tui.evolution.operators import cross, draw_by_rank, mutate


@pytest.fixture(params=["projections", "clusters"])
def run(request, rng):
    return iec_tui.Exploration(iec_tui.load(rng.normal(size=(200, 5))), paper=True, mode=request.param, k=3)


def genes(run):
    return np.array([panel.weights if panel.clusters else panel.projection.axes.ravel() for panel in run.panels])


def bred(run, ratings):
    for panel, fitness in ratings.items():
        run.rate(panel, fitness)
    run.breed()
    return Counter(panel.origin.split()[0] for panel in run.panels)


@pytest.mark.parametrize(
    ("ratings", "elites", "crosses", "mutants"),
    [
        ({2: 5, 6: 10}, [6], 4, 4),
        ({2: 5, 6: 3}, [2], 4, 4),
        ({0: 10, 8: 10}, [0, 8], 3, 4),
        ({0: 10, 4: 10, 8: 10}, [0, 4, 8], 3, 3),
        ({4: 5}, [4], 0, 8),
    ],
)
def test_elites_keep_their_places_and_all_nine_differ(run, ratings, elites, crosses, mutants):
    before = genes(run)
    assert bred(run, ratings) == Counter(kept=len(elites), cross=crosses, mutant=mutants)
    assert (genes(run)[elites] == before[elites]).all()
    assert len(np.unique(genes(run).round(9), axis=0)) == 9


def test_genes_stay_on_their_constraints(run, rng):
    for _ in range(15):
        bred(run, {int(panel): int(rng.integers(1, 11)) for panel in rng.integers(9, size=3)})
        if run.state.mode == "clusters":
            assert_allclose(genes(run).sum(axis=1), 1)
            assert genes(run).min() >= 0
        else:
            assert_allclose(np.linalg.norm(genes(run).reshape(18, 5), axis=1), 1)


def test_parents_are_drawn_by_rank_from_those_rated(rng):
    drawn = np.bincount([draw_by_rank([0, 1, 10, 2], 1, rng)[0] for _ in range(3000)])
    assert drawn / 3000 == pytest.approx([0, 1 / 6, 3 / 6, 2 / 6], abs=0.03)


def test_crossover_has_a_single_point(rng):
    for _ in range(50):
        first, second = cross(np.zeros(6), np.ones(6), rng)
        assert np.diff(first).tolist().count(1) == 1 and (first + second == 1).all() and first[0] < first[-1]


def test_mutation_moves_one_gene_by_a_third_of_its_range(rng):
    children = np.array([mutate(np.zeros(4), (-1, 1), rng) for _ in range(3000)])
    assert ((children != 0).sum(axis=1) == 1).all()
    mirrored = np.arcsin(np.sin(rng.normal(0, 2 / 3, 3000) * np.pi / 2)) * 2 / np.pi
    assert stats.ks_2samp(children.sum(axis=1), mirrored).pvalue > 0.01


def test_projections_are_of_raw_values(rng):
    values = rng.normal(size=(100, 3)) * [1, 100, 0.1]
    panel = iec_tui.Exploration(iec_tui.load(values), paper=True).panels[0]
    assert np.ptp(panel.coordinates() - values @ panel.projection.axes.T, axis=0).max() < 1e-3


def test_immigrants_take_the_unrated_places(run):
    run.rate(3, 5)
    before = genes(run)
    run.immigrate()
    assert (genes(run) == before).all(axis=1).tolist() == [place == 3 for place in range(9)]
    assert run.panels[3].rating == 5


def test_the_papers_own_projection_separates_the_demo(rng):
    frame = paper_table(rng).to_pandas()
    view = (
        frame.iloc[:, :5].to_numpy() @ np.array([[0.02, -0.04, 0.6, 0.08, -0.05], [-0.11, -0.15, -0.35, 0.74, 0.26]]).T
    )
    truth = frame["true cluster"]
    assert len(frame) == 24_000
    assert QuadraticDiscriminantAnalysis().fit(view, truth).score(view, truth) == pytest.approx(0.977, abs=0.005)
