"""Cutting, naming and drilling into the tree of groups."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui import IecError
from iec_tui.partitions.cutting import outline
from iec_tui.projection import plane_of
from tests.tables import blobs


@pytest.fixture
def run(rng):
    return iec_tui.Exploration(iec_tui.load(blobs(rng, 900, count=4, radius=8)[0]), views="planes")


def shown(run):
    return run.snapshot.focused.partitioning


def numbers(run):
    return {name: shown(run).number(name) for name in shown(run).names}


def exported(run):
    iec_tui.export(run, "rows.csv", overwrite=True)
    return pd.read_csv("rows.csv")


def test_each_finer_cut_divides_one_group_of_the_last(run):
    cuts = [run.panels[0].labels(groups=count) for count in range(1, 12)]
    for count, (coarse, fine) in enumerate(pairwise(cuts), 2):
        assert len(set(fine)) == len(set(zip(coarse, fine))) == count
    assert (cuts[3] == run.panels[0].labels()).all()
    with pytest.raises(IecError, match="Ask for 1 to 60"):
        run.panels[0].labels(groups=61)


def test_a_cut_stays_with_its_panel_and_a_name_spreads_to_all(run):
    titles = [panel.title for panel in run.panels]
    run.more_groups()
    assert [panel.title for panel in run.panels] == ["5 groups", *titles[1:]] and shown(run).are_slices
    run.fewer_groups()
    assert not shown(run).are_slices and min(map(shown(run).clarity, shown(run).names)) > 0.8
    run.rename(shown(run).names[0], "mine")
    assert all("mine" in panel.partitioning.names for panel in run.panels)


def test_a_named_group_is_split_inside_its_name_and_put_together_again(run):
    run.rename(shown(run).names[2], "mine")
    before = numbers(run)
    run.split("mine")
    assert sum(name.startswith("mine > ") for name in shown(run).names) == 2
    assert before.items() - numbers(run).items() == {("mine", 3)}
    run.fewer_groups()
    assert numbers(run) == before


def test_joining_renumbers_no_other_group(run):
    before, names = numbers(run), shown(run).names
    run.join(names[0], names[2])
    assert numbers(run) == {name: before[name] for name in names[1:]}


def test_any_edits_leave_each_row_in_one_group_and_each_group_once_in_the_outline(run, rng):
    for step in range(60):
        one, other = map(str, rng.choice(shown(run).names, 2))
        edits = (run.more_groups, run.fewer_groups, run.split, run.join, run.rename)
        arguments = ((), (), (one,), (one, other), (one, f"name {step}"))
        try:
            edits[choice := rng.integers(5)](*arguments[choice])
        except IecError:
            continue
        assert set(run.panels[0].labels()) == set(range(len(shown(run).names)))
        assert sorted(name for node in outline(shown(run)) for name in node.names) == sorted(shown(run).names)
        assert len(set(numbers(run).values())) == len(shown(run).names)


def test_names_given_inside_drills_become_part_of_the_whole(run):
    run.use(iec_tui.partition(run.table, where="x1 < 0"))
    run.rename("x1 < 0", "left")
    run.rename("rest", "right")
    for outer, condition in (("right", "x2 > 0"), ("left", "x3 > 0")):
        run.drill(outer)
        run.use(iec_tui.partition(run.table, where=condition))
        run.rename(condition, "top")
        inside = exported(run).iec_partition
        assert iec_tui.describe(run, partition=f"{outer} > top").names == ["top"]
        run.come_back()
        assert exported(run).iec_partition.equals(inside)
    rows = exported(run)
    is_top = np.where(rows.x1 < 0, rows.x3 > 0, rows.x2 > 0)
    assert (rows.iec_partition == np.where(rows.x1 < 0, "left > ", "right > ") + np.where(is_top, "top", "rest")).all()
    assert [node.label for node in outline(shown(run))] == ["right", "left"]

    run.drill("right")
    run.rename("top", "summit")
    run.come_back()
    assert set(shown(run).names) == {"left > top", "left > rest", "right > summit", "right > rest"}
    again = iec_tui.reopen(iec_tui.save(run, "save.json"), run.table)
    assert exported(again).equals(exported(run))


def test_neither_undo_nor_labels_take_an_inner_rule_to_the_other_rows(run):
    outer = run.panels[0].labels()
    run.drill(shown(run).names[0])
    run.use(iec_tui.partition(run.table, where="x3 > 0"))
    run.use(iec_tui.partition(run.table, where="x4 > 0"))
    assert ((run.panels[0].labels() >= 0) == (outer == 0)).all()
    run.come_back()
    assert all(kept.names[0] != "x3 > 0" for kept in run.state.setup.kept)
    run.undo()
    assert run.table.n_rows == (outer == 0).sum()


def test_a_steered_view_is_the_one_exported_until_the_focus_moves(run):
    run.steer(plane_of(run.analysis.space, 2, 3))
    rows = exported(run)
    assert np.corrcoef(rows.iec_x, rows.x3)[0, 1] > 0.9999
    run.focus(1)
    assert not run.snapshot.is_steered
    with pytest.raises(IecError, match="nothing to undo"):
        run.undo()


def test_clusters_take_their_view_and_k_from_the_focus_and_k_follows_the_history(run):
    view = run.panels[0].view
    run.set_mode("clusters")
    assert (run.panels[5].view, run.state.k) == (view, 4)
    run.rate(0, 10)
    run.breed()
    run.set_k(3)
    run.go_to(0)
    assert run.state.k == 4
