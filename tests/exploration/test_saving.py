import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import iec_tui
from iec_tui import IecError
from tests.tables import blob_frame, written

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def run(rng):
    run = iec_tui.Exploration(iec_tui.load(written(blob_frame(rng))))
    run.rate(1, 10)
    run.breed()
    return run


def test_a_reopened_exploration_goes_on_exactly_as_the_original(run):
    again = iec_tui.reopen(iec_tui.save(run, "mine.json"), "table.csv")
    for each in (run, again):
        each.rate(4, 5)
        each.breed()
        each.set_mode("clusters")
    for mine, theirs in zip(run.panels, again.panels):
        assert (mine.coordinates() == theirs.coordinates()).all() and (mine.weights == theirs.weights).all()
    assert not Path("state").exists()


def test_a_table_that_lost_a_column_cannot_resume(run, rng):
    with pytest.raises(IecError, match="needs c"):
        iec_tui.reopen(iec_tui.save(run, "mine.json"), blob_frame(rng).drop(columns="c"))


def test_format_1_still_opens_whole():
    run = iec_tui.reopen(FORMAT_1 / "exploration.json", FORMAT_1 / "table.csv")
    state = run.state
    rules = [partitioning.rule.TYPE for partitioning in state.setup.kept]
    assert rules == ["levels", "ranges", "conditions", "regions", "centres", "gates"]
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


def test_a_save_holds_its_reference_rows_once_and_reopens_without_fitting(rng, monkeypatch):
    table = iec_tui.load(blob_frame(rng, 400))
    run = iec_tui.Exploration(table, views="maps")
    for _ in range(2):
        run.rate(0, 10)
        run.breed()
        before, path = run.panels, iec_tui.save(run, "maps.json", overwrite=True)
        with monkeypatch.context() as patched:
            patched.delattr("iec_tui.maps.building.laid_out")
            run = iec_tui.reopen(path, table)
            for old, new in zip(before, run.panels):
                assert (old.coordinates() == new.coordinates()).all() and (old.labels() == new.labels()).all()
    assert sum("rows" in value for value in json.loads(path.read_text())["shared"]) == 1
    assert path.stat().st_mode & 0o777 == 0o600


def test_columns_are_read_as_they_were_by_the_release_that_saved(rng):
    path = written(blob_frame(rng).assign(date=lambda frame: 20231201 + rng.integers(0, 28, len(frame))))
    run = iec_tui.Exploration(iec_tui.load(path, kinds={"date": "number"}), views="planes")
    save = iec_tui.save(run, "mine.json")
    document = json.loads(save.read_text())
    document["reading"]["kinds"], document["state"]["setup"]["choices"]["kinds"] = [], {}  # 0.1.0 needed no telling.
    save.write_text(json.dumps(document))

    assert iec_tui.load(path).columns["date"].form == "time"
    assert (iec_tui.reopen(save, path).panels[0].coordinates() == run.panels[0].coordinates()).all()


def test_groups_made_in_a_drill_of_format_1_stay_inside_it(run):
    run.use(iec_tui.partition(run.table, where="row <= 100"))
    run.drill("rest")
    run.use(iec_tui.partition(run.table, where="row > 150"))
    scopes = tuple(replace(scope, left=None) for scope in run.state.scopes)

    old = iec_tui.Exploration(run.snapshot.whole, state=replace(run.state, scopes=scopes))
    old.come_back()
    assert old.panels[0].partitioning.names == ("row <= 100", "rest > row > 150", "rest > rest")
