"""Clusters, the groups of a view, and gates."""

import numpy as np
import pytest
from matplotlib.path import Path
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import iec_tui
from iec_tui import IecError
from iec_tui.data.space import space_of
from iec_tui.exploration.analysis import Analysis
from iec_tui.partitions.gates import Gate
from iec_tui.partitions.kmeans import kmeans
from iec_tui.projection import plane_of
from tests.tables import blobs


def groups_of(values):
    table = iec_tui.load(values)
    return Analysis(table, 0, False).groups_of(plane_of(space_of(table), 0, 1)).codes(table.pieces[0]())


@pytest.mark.parametrize("k", [2, 5, 12])
def test_kmeans_is_within_a_percent_of_scikit_learn(rng, k):
    values, weights = blobs(rng, 6000, count=7, noise=3)[0], rng.dirichlet(np.ones(5))
    fit = kmeans(np.ascontiguousarray(values.T, np.float32), weights, k)
    inertia = ((values - fit.centres[fit.labels]) ** 2 @ weights).sum()
    assert inertia < 1.01 * KMeans(k, n_init=10, random_state=0).fit(values * np.sqrt(weights)).inertia_


def test_every_row_goes_to_its_nearest_centre_in_the_weighted_distance(rng):
    values = blobs(rng)[0] * [1, 10, 3, 1]
    for panel in iec_tui.Exploration(iec_tui.load(values), paper=True, mode="clusters", k=4).panels:
        centres = panel.clusters.centres + panel.clusters.space.centres
        assert (panel.labels() == ((values[:, None] - centres) ** 2 @ panel.weights).argmin(axis=1)).all()


def test_a_cluster_keeps_its_number_across_panels_and_generations(rng):
    run = iec_tui.Exploration(iec_tui.load(blobs(rng, noise=0)[0]), mode="clusters", k=3)
    first = run.panels[0].labels()
    run.rate(0, 10)
    run.breed()
    alike = [panel.labels() for panel in run.panels if adjusted_rand_score(first, panel.labels()) > 0.9]
    assert len(alike) > 4
    assert all((labels == first).mean() > 0.9 for labels in alike)


@pytest.mark.parametrize("rows", [1000, 5000])
@pytest.mark.parametrize(
    "shape",
    [
        lambda rows: make_moons(rows, noise=0.06, random_state=0),
        lambda rows: make_circles(rows, noise=0.04, factor=0.4, random_state=0),
        lambda rows: blobs(np.random.default_rng(0), rows, count=5, radius=7),
    ],
    ids=["moons", "rings", "blobs"],
)
def test_groups_are_the_shapes_that_the_eye_sees(shape, rows):
    values, truth = shape(rows)
    assert adjusted_rand_score(truth, groups_of(values)) > 0.95


@pytest.mark.parametrize("rows", [30, 300, 20_000])
def test_one_heap_is_one_cloud_whatever_its_shape_or_gaps(rng, rows):
    gappy = np.where(rng.random((rows, 2)) < 0.3, np.nan, rng.normal(size=(rows, 2)))
    for values in (rng.normal(size=(rows, 2)), rng.random((rows, 2)), rng.lognormal(size=(rows, 2)), gappy):
        assert groups_of(values).max() == 0


def test_the_steps_of_a_discrete_column_are_no_groups(rng):
    assert groups_of(np.c_[rng.integers(3, size=2000), rng.normal(size=2000)]).max() == 0


@pytest.mark.parametrize("corners", [[(0, 0), (np.nan, 1)], [(0, 0), (1, np.inf)], [(0, 0), (1,)], [], "box"])
def test_a_gate_needs_finite_corners(rng, corners):
    run = iec_tui.Exploration(iec_tui.load(rng.normal(size=(50, 2))), paper=True)
    with pytest.raises(IecError, match="finite numbers"):
        run.gate(run.panels[0].view, corners)
    assert not run.state.setup.kept


def test_a_gate_holds_the_rows_inside_its_polygon(rng):
    table, corners = iec_tui.load(rng.normal(size=(2000, 2))), rng.normal(size=(7, 2))
    corners = corners[np.argsort(np.arctan2(*corners.T))]
    projection = plane_of(space_of(table), 0, 1)
    inside = Path(corners).contains_points(projection.coordinates(table.sample))
    assert inside.any()
    assert (Gate(projection, corners).holds(table.sample) == inside).all()
