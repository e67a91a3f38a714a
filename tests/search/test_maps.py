"""Maps in the grid, and the groups that they find and do not find."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_mutual_info_score as agreement

import iec_tui
from benchmarks.puzzles import legibility
from iec_tui.compute.watch import Watch, watching
from iec_tui.exploration.division import Division, divide
from tests.tables import blobs


@pytest.fixture(scope="module")
def digits():
    return iec_tui.load(demo="digits")


def kinds(run):
    return [panel.kind for panel in run.panels]


def test_the_first_panel_finds_the_digits_without_their_answer(digits):
    run, truth = iec_tui.Exploration(digits), load_digits().target
    first = run.panels[0]
    assert (first.kind, set(kinds(run))) == ("map", {"map", "plane"})
    assert first.title == f"{len(first.partitioning.names)} groups"
    assert agreement(truth, first.labels()) > 0.85
    assert len(set(first.labels(groups=10))) == 10 and agreement(truth, first.labels(groups=10)) > 0.82
    assert not any("true digit" in panel.view.space.columns for panel in run.panels)


def test_planes_are_handed_over_early_and_keep_their_places(digits):
    class Listener(Watch):
        def early(self, views):
            self.panels = views

    with watching(listener := Listener()):
        run = iec_tui.Exploration(digits)
        for _ in range(2):
            assert sum(panel.kind == "plane" for panel in listener.panels.values()) >= 2
            assert all(run.panels[place].view is panel.view for place, panel in listener.panels.items())
            run.rate(0, 10)
            run.breed()


def test_a_rated_map_breeds_maps_like_it_and_a_plane_breeds_planes(digits):
    run = iec_tui.Exploration(digits)
    parent, plane = run.panels[0].coordinates(), kinds(run).index("plane")
    run.rate(0, 10)
    run.breed()
    children = [panel.coordinates() for panel in run.panels[1:] if panel.kind == "map"]
    assert len(children) == 6 and "groups of 1" in [panel.origin for panel in run.panels]
    assert np.median([np.corrcoef(parent.ravel(), child.ravel())[0, 1] for child in children]) > 0.8

    run.go_to(0)
    run.rate(0, 0)
    run.rate(plane, 10)
    run.breed()
    assert kinds(run).count("plane") >= 8


def test_each_of_two_unrelated_tables_gets_a_map(rng):
    digits, wine, rows = load_digits(), load_wine(), rng.integers(178, size=1797)
    jittered = wine.data[rows] * rng.normal(1, 0.03, (1797, 13))
    run = iec_tui.Exploration(iec_tui.load(np.c_[digits.data, jittered, rng.normal(size=(1797, 60))]))
    for truth, least in ((digits.target, 0.8), (wine.target[rows], 0.55)):
        assert max(agreement(truth, panel.labels()) for panel in run.panels) > least


def test_a_table_of_nothing_but_categories_shows_its_groups(rng):
    truth = rng.integers(3, size=900)
    answers = np.where(rng.random((900, 12)) < 0.85, truth[:, None], rng.integers(3, size=(900, 12)))
    run = iec_tui.Exploration(iec_tui.load(pd.DataFrame(np.array(["no", "maybe", "yes"])[answers])))
    assert agreement(truth, run.panels[0].labels()) > 0.9


def test_a_category_that_goes_with_nothing_makes_no_islands(rng):
    values, truth = blobs(rng, 900)
    run = iec_tui.Exploration(
        iec_tui.load(pd.DataFrame(values).assign(site=rng.choice(list("abcd"), 900))), views="maps"
    )
    assert agreement(truth, run.panels[0].labels()) > 0.95
    assert not any("site" in panel.heaviest for panel in run.panels)


def test_simplifying_a_map_keeps_its_groups_with_fewer_variables(digits):
    run = iec_tui.Exploration(digits, views="maps")
    before = run.panels[0]
    run.simplify()
    assert len(run.panels[0].heaviest) < 0.6 * len(before.heaviest)
    assert agreement(before.labels(), run.panels[0].labels()) > 0.75


NOISE = {
    "long": lambda rng: rng.normal(size=(800, 1)) * 3 + rng.normal(size=(800, 8)),
    "cube": lambda rng: rng.random((1000, 3)),
    "repeats": lambda rng: rng.normal(size=(150, 4)).repeat(5, axis=0),
    "shares": lambda rng: rng.dirichlet(np.ones(4), 600),
    "levels": lambda rng: rng.choice(list("abcd"), (600, 4)),
    "zeros": lambda rng: rng.lognormal(size=(800, 5)) * (rng.random((800, 5)) < 0.5),
    "counts": lambda rng: rng.poisson(rng.random(100), (300, 100)),
    "gaps": lambda rng: np.where(rng.random((600, 1)) < [0.4, 0.4, 0.4, 0, 0], np.nan, rng.normal(size=(600, 5))),
}


@pytest.mark.parametrize("name", NOISE)
def test_one_cloud_is_called_one_cloud_and_its_cuts_are_slices(rng, name):
    run = iec_tui.Exploration(iec_tui.load(pd.DataFrame(NOISE[name](rng))))
    assert {panel.title for panel in run.panels} == {"one cloud"}
    run.cut(3)
    assert (run.panels[0].title, len(set(run.panels[0].labels()))) == ("3 slices", 3)


def test_a_lone_category_is_not_what_the_first_maps_show(rng):
    values = rng.normal(size=(600, 1)) + rng.normal(size=(600, 6))
    frame = pd.DataFrame(values).assign(band=pd.qcut(values.sum(axis=1), 4, labels=list("abcd")))
    assert "band" not in iec_tui.Exploration(iec_tui.load(frame), views="maps").panels[0].heaviest


def test_a_table_that_is_mostly_categories_has_them_in_its_planes(rng):
    truth = rng.integers(2, size=600)
    answers = np.where(rng.random((600, 8)) < 0.9, truth[:, None], 1 - truth[:, None])
    frame = pd.DataFrame(np.array(["no", "yes"])[answers]).assign(age=rng.random(600), spend=rng.random(600))
    assert agreement(truth, iec_tui.Exploration(iec_tui.load(frame), views="planes").panels[0].labels()) > 0.9


def test_given_groups_are_pictured_in_the_view_that_shows_them_best(rng):
    table = iec_tui.load(np.c_[blobs(rng, 900, count=5, noise=3, radius=8)[0], rng.normal(size=900)])
    divided = divide(table, Division(where="x6 > 0"), is_pictured=True)
    groups = divided.partitioning.codes(table.pieces[0]())
    scores = [legibility(panel.coordinates(), groups) for panel in divided.snapshot.panels]
    assert legibility(divided.panel.coordinates(), groups) > max(scores) - 0.05 > scores[0]
