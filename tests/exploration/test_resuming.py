import errno
import fcntl
import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import iec_tui
from iec_tui import IecError
from iec_tui.data.reading.options import Reading
from iec_tui.exploration.resuming import latest, to_continue
from iec_tui.exploration.save_files import SaveFile
from tests.tables import blob_frame, written


@pytest.fixture
def run(rng):
    run = iec_tui.Exploration(iec_tui.load(written(blob_frame(rng))), views="planes")
    run.rate(1, 10)
    run.breed()
    return run


def continued(seed=0, paper=False, number=None):
    """What the command line would go on with, the name of the file that it would write, and what it would say."""
    table, notes = iec_tui.load("table.csv"), []
    file = SaveFile(table.origin.inputs)
    saved = to_continue(file, seed, paper, Reading(), number, notes)
    run = iec_tui.Exploration(table, seed, paper, views="planes", state=saved and saved.state)
    name = file.write(run.snapshot).name
    file.release()
    return run, name, " ".join(notes)


def test_another_seed_or_algorithm_starts_anew_and_each_resumes_its_own(run, cli):
    iec_tui.save(run)
    assert [continued(seed=1)[1], continued(paper=True)[1], continued()[1]] == ["2.json", "3.json", "1.json"]
    assert "Started a new exploration" in continued(seed=2)[2]
    assert continued(seed=5, number=1)[0].generation == 1
    assert "seed 0, planes, 1 generation bred" in cli("saved", "table.csv")[0]


def test_appended_rows_keep_the_history_and_the_earlier_save(run):
    path = iec_tui.save(run)
    before = path.read_bytes()
    with Path("table.csv").open("a") as file:
        file.write("1,2,3,4,red\n")
    resumed, name, _ = continued()
    assert (resumed.generation, resumed.table.n_rows, name) == (1, 1501, "2.json")
    assert_allclose(resumed.panels[3].coordinates()[:-1], run.panels[3].coordinates())
    assert path.read_bytes() == before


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
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    with pytest.raises(IecError, match=r"newer iec-tui.*--new"):
        continued()


def test_moving_the_focus_is_kept_without_writing_the_save_again(run):
    file = SaveFile(run.table.origin.inputs)
    before = file.write(run.snapshot).stat()
    run.focus(5)
    after = file.write(run.snapshot).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert latest(run.table.origin, None, None, []).state.focus == 5
    run.rate(2, 5)
    file.write(run.snapshot)
    assert latest(run.table.origin, None, None, []).state.focus == 2


def test_without_locks_it_resumes_and_two_instances_lose_nothing(run, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    iec_tui.save(run)
    files = [SaveFile(run.table.origin.inputs) for _ in range(2)]
    assert all(to_continue(file, 0, False, Reading(), None, []) for file in files)
    for panel, file in enumerate(files):
        run.rate(panel, 7)
        file.write(run.snapshot)
    assert [file.path.name for file in files] == ["1.json", "2.json"]
    assert [latest(run.table.origin, None, number, []).state.history.current.fitness[1] for number in (1, 2)] == [0, 7]
