import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import iec_tui
from iec_tui import IecError
from iec_tui.exploration import shelf
from tests.tables import blob_frame, written

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def run(rng):
    run = iec_tui.Exploration(iec_tui.load(written(blob_frame(rng))))
    run.rate(1, 10)
    run.breed()
    return run


def continued(seed=0, paper=False, number=None):
    """What the command line would go on with, the name of the file that it would write, and what it would say."""
    table, notes = iec_tui.load("table.csv"), []
    file = shelf.SaveFile(table.origin.inputs)
    saved = shelf.to_continue(file, seed, paper, None, number, notes)
    run = iec_tui.Exploration(table, seed, paper, state=saved and saved.state)
    name = file.write(run.snapshot).name
    file.release()
    return run, name, " ".join(notes)


def test_a_reopened_exploration_goes_on_exactly_as_the_original(run):
    again = iec_tui.reopen(iec_tui.save(run, "mine.json"), "table.csv")
    for each in (run, again):
        each.rate(4, 5)
        each.breed()
        each.set_mode("clusters")
    for mine, theirs in zip(run.panels, again.panels):
        assert (mine.coordinates() == theirs.coordinates()).all() and (mine.weights == theirs.weights).all()
    assert not Path("state").exists()


def test_another_seed_or_algorithm_starts_anew_and_each_resumes_its_own(run, cli):
    iec_tui.save(run)
    assert [continued(seed=1)[1], continued(paper=True)[1], continued()[1]] == ["2.json", "3.json", "1.json"]
    assert "Started a new exploration" in continued(seed=2)[2]
    assert continued(seed=5, number=1)[0].generation == 1
    assert "seed 0, 1 generation bred" in cli("saved", "table.csv")[0]


def test_appended_rows_keep_the_history_and_the_earlier_save(run):
    path = iec_tui.save(run)
    before = path.read_bytes()
    with Path("table.csv").open("a") as file:
        file.write("1,2,3,4,red\n")
    resumed, name, _ = continued()
    assert (resumed.generation, resumed.table.n_rows, name) == (1, 1501, "2.json")
    assert_allclose(resumed.panels[3].coordinates()[:-1], run.panels[3].coordinates())
    assert path.read_bytes() == before


def test_a_glance_in_another_instance_does_not_make_it_the_latest(run):
    inputs = run.table.origin.inputs
    idle, busy = shelf.SaveFile(inputs), shelf.SaveFile(inputs)
    os.utime(idle.write(run.snapshot), (1, 1))
    busy.write(run.snapshot)
    run.focus(5)
    idle.write(run.snapshot)
    assert shelf.saved_files(inputs)[0] == busy.path


def test_a_table_that_lost_a_column_cannot_resume(run, rng):
    with pytest.raises(IecError, match="needs c"):
        iec_tui.reopen(iec_tui.save(run, "mine.json"), blob_frame(rng).drop(columns="c"))


@pytest.mark.parametrize(
    "damage", [lambda text: text[:500], lambda text: text.replace('"position": 1', '"position": 7')]
)
def test_a_damaged_save_is_reported_and_left_alone(run, damage):
    path = iec_tui.save(run)
    path.write_text(damaged := damage(path.read_text()))
    assert continued()[1:] == ("2.json", f"Saved exploration 1 is damaged; it stays at {path}")
    assert path.read_text() == damaged


def test_a_save_from_a_newer_version_is_refused(run):
    path = iec_tui.save(run)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(IecError, match=r"newer iec-tui.*--new"):
        continued()


def test_format_1_still_opens_whole():
    run = iec_tui.reopen(FORMAT_1 / "exploration.json", FORMAT_1 / "table.csv")
    state = run.state
    rules = [partitioning.rule.TYPE for partitioning in state.setup.kept]
    assert rules == ["levels", "ranges", "conditions", "clumps", "centres", "gates"]
    assert {mode: len(history.generations) for mode, history in state.scope.histories.items()} == {
        "projections": 2,
        "clusters": 1,
    }
    assert (state.history.generations[0].fitness[2], len(state.scopes), state.bookmarks[0].name) == (10, 2, "kept")
    assert (state.setup.choices.transforms, run.table.origin.reading.missing) == ({"d": "asinh"}, ("-999",))

    iec_tui.export(run, "exported.csv")
    iec_tui.apply(FORMAT_1 / "model.json", shutil.copy(FORMAT_1 / "table.csv", "."), "applied.csv")
    for name in ("exported.csv", "applied.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(name), pd.read_csv(FORMAT_1 / "rows.csv"), atol=1e-5)
