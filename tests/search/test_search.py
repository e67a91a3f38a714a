"""The assisted search, judged by simulated users."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale

import iec_tui
from benchmarks import puzzles
from iec_tui import IecError, Partition
from iec_tui.projection import Projection
from tests.tables import blobs


def likeness(first, second):
    """The mean squared canonical correlation of two views."""
    bases = [np.linalg.qr(view - view.mean(axis=0))[0] for view in (first, second)]
    return ((bases[0].T @ bases[1]) ** 2).sum() / 2


def pca_of(demo):
    run = iec_tui.Exploration(iec_tui.load(demo=demo), views="planes")
    return next(panel for panel in run.panels if panel.origin == "PCA")


def crispness(view):
    points = view / view.std(axis=0)
    return max(silhouette_score(points, KMeans(k, random_state=0).fit_predict(points)) for k in (2, 3))


@pytest.mark.parametrize("name", puzzles.PUZZLES)
def test_planted_structure_is_on_screen_within_a_few_generations(name):
    puzzle = puzzles.PUZZLES[name](np.random.default_rng(3))
    ceiling = 0.99 if puzzle.planted is None else puzzles.legibility(puzzle.planted, puzzle.groups)
    assert puzzles.solve(puzzle, seed=3)[-1] > ceiling - (0.08 if puzzle.generations > 3 else 0.03)


def test_the_start_has_pca_the_label_and_outliers(rng):
    values, truth = blobs(rng, noise=5)
    values[:3, 4] = 25
    run = iec_tui.Exploration(iec_tui.load(np.c_[values, truth], label="x8"))
    assert {"PCA", "label", "outliers"} <= {panel.origin.split()[0] for panel in run.panels}
    iris = pca_of("iris")
    scaled = iris.view.space.standardise(iris.table.pieces[0]()).T
    assert likeness(iris.coordinates(), PCA(2).fit_transform(scaled)) > 0.9999


def test_nearly_constant_pixels_take_over_neither_pca_nor_the_rest():
    digits = load_digits()
    run = iec_tui.Exploration(iec_tui.load(digits.data), views="planes")
    by_pca = puzzles.legibility(PCA(2).fit_transform(scale(digits.data)), digits.target)
    found = puzzles.scores(run, digits.target)
    assert found[[panel.origin for panel in run.panels].index("PCA")] > by_pca - 0.02
    assert found.max() > by_pca + 0.03


def test_a_variable_of_three_values_does_not_stripe_the_pca_view():
    assert "year" not in pca_of("penguins").heaviest


def test_a_rated_view_comes_back_sharper_and_facing_the_same_way(rng):
    values, truth = blobs(rng, 4000, noise=6)
    run = iec_tui.Exploration(iec_tui.load(values), views="planes")
    axes = np.array([[0.6, 0.6, 0.5, 0, 0, 0, 0, 0], [0.6, -0.6, 0, 0.5, 0, 0, 0, 0]])
    run.add_parent(Projection(run.analysis.space, axes))
    parent = run.snapshot.focused.coordinates()
    run.breed()
    child = run.panels[0].coordinates()
    assert puzzles.legibility(child, truth) > puzzles.legibility(parent, truth) + 0.02
    assert min(np.corrcoef(parent[:, axis], child[:, axis])[0, 1] for axis in (0, 1)) > 0.8
    views = [panel.coordinates() for panel in run.panels]
    assert np.median([likeness(*pair) for pair in combinations(views, 2)]) < 0.9


@pytest.mark.parametrize("demo", ["wine", "iris"])
def test_no_panel_but_the_elite_comes_straight_back(demo):
    run = iec_tui.Exploration(iec_tui.load(demo=demo))
    for _ in range(5):
        before = {counts.tobytes() for counts in run.densities(100, 50)}
        run.rate(2, 5)
        run.rate(6, 10)
        run.breed()
        assert [counts.tobytes() in before for counts in run.densities(100, 50)] == [place == 6 for place in range(9)]


def test_two_users_each_get_their_own_plane_and_a_change_of_mind_is_followed(rng):
    values = rng.normal(size=(3000, 6))
    wishes = [(values[:, pair] > 0) @ [1, 2] for pair in ([0, 1], [2, 3])]
    run = iec_tui.Exploration(iec_tui.load(values @ np.linalg.qr(rng.normal(size=(6, 6)))[0]))
    for groups in wishes:
        scores = puzzles.play(run, groups, 9, rng)
        assert scores[0] < 0.7 and scores[-1] > 0.85


def test_children_of_a_plane_on_a_wide_table_resemble_it():
    run = iec_tui.Exploration(iec_tui.load(demo="digits"), views="planes")
    parent = run.panels[0].coordinates()
    run.rate(0, 10)
    run.breed()
    assert sum(likeness(parent, panel.coordinates()) > 0.4 for panel in run.panels[1:]) >= 6


def test_something_new_is_unlike_all_that_was_seen(rng):
    run = iec_tui.Exploration(iec_tui.load(blobs(rng, noise=10)[0]), views="planes")
    seen = [panel.coordinates() for panel in run.panels]
    run.something_new()
    assert max(likeness(panel.coordinates(), old) for panel in run.panels for old in seen) < 0.75


def test_simplifying_leaves_only_the_real_variables_and_the_same_picture(rng):
    run = iec_tui.Exploration(iec_tui.load(blobs(rng, 5000, count=5, noise=48)[0]), views="planes")
    axes = np.eye(2, 50) + rng.normal(0, 0.01, (2, 50))
    run.add_parent(Projection(run.analysis.space, axes))
    before = run.panels[8].coordinates()
    run.simplify()
    assert set(run.panels[8].heaviest) == {"x1", "x2"}
    assert likeness(before, run.panels[8].coordinates()) > 0.97


def test_a_partition_can_be_pulled_apart_or_looked_into(rng):
    values = rng.normal(size=(4000, 8))
    part, inner = values[:, :4].sum(axis=1) > 2.5, rng.integers(2, size=4000)
    values[part, 7] = (0.2 * values[:, 7] + 1.8 * inner - 0.9)[part]
    table = iec_tui.load(pd.DataFrame(values).assign(part=part))
    run, partition = iec_tui.Exploration(table), Partition(iec_tui.partition(table, "part"), "true")
    run.pull_apart(partition)
    assert min(puzzles.legibility(panel.coordinates(), part * 1) for panel in run.panels) > 0.9
    run.look_inside(partition)
    assert max(puzzles.legibility(panel.coordinates()[part], inner[part]) for panel in run.panels) > 0.98


@pytest.mark.parametrize("count", [2, 4, 7])
def test_k_is_suggested_and_noise_weighs_nothing(rng, count):
    values = np.c_[blobs(rng, 3000, count, noise=8, radius=7)[0], rng.random((3000, 8))]
    run = iec_tui.Exploration(iec_tui.load(values), mode="clusters")
    assert run.state.k == count
    assert any(not panel.weights[2:].any() for panel in run.panels)


@pytest.mark.parametrize("shape", [(100, 4), (150, 13), (300, 8)])
def test_no_crowd_of_clusters_is_suggested_for_a_little_noise(rng, shape):
    assert iec_tui.Exploration(iec_tui.load(rng.normal(size=shape)), mode="clusters").state.k == 2


@pytest.mark.parametrize(
    ("shape", "gaps", "labelled"),
    [((150, 60), 0, False), ((40, 2000), 0, False), ((150, 60), 0, True), ((400, 12), 0.3, False)],
)
def test_noise_looks_like_noise_even_to_a_user_who_hunts_for_groups(rng, shape, gaps, labelled):
    frame = pd.DataFrame(np.where(rng.random(shape) < gaps, np.nan, rng.normal(size=shape)))
    label = rng.integers(2, size=shape[0])
    run = iec_tui.Exploration(
        iec_tui.load(frame.assign(label=label), label="label") if labelled else iec_tui.load(frame), views="planes"
    )
    by_luck = max(crispness(rng.normal(size=(shape[0], 2))) for _ in range(27))
    for _ in range(3):
        views = [panel.coordinates() for panel in run.panels]
        assert max(map(crispness, views)) < by_luck + 0.06
        assert max(puzzles.legibility(view, label) for view in views) < 0.62
        run.rate(int(np.argmax([*map(crispness, views)])), 10)
        run.breed()
    if labelled:
        with pytest.raises(IecError, match=r"held-out accuracy \d+%, chance 50%"):
            run.pull_apart(Partition(run.snapshot.label, "1"))
