import errno
import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from iec_tui.data import cache
from iec_tui.data.load import read_table
from tests.tables import blob_frame, column, written


@pytest.fixture
def source(large, rng):
    return written(blob_frame(rng, 4500))


def cached_files():
    return [path for path in Path("cache").rglob("*") if path.is_file()]


def refuse_to_read(monkeypatch):
    monkeypatch.setattr("iec_tui.data.load.ingest", lambda *_, **__: pytest.fail("the file was read again"))


def test_a_small_file_leaves_no_cache(rng):
    iec_tui.load(written(blob_frame(rng)))
    assert not Path("cache").exists()


def test_reopening_reads_nothing_even_after_the_cache_is_moved(source, monkeypatch, home):
    first = iec_tui.describe(source, "group").records()
    shutil.move("cache", "elsewhere")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "elsewhere"))
    refuse_to_read(monkeypatch)
    assert iec_tui.describe(source, "group").records() == first


def test_the_cache_is_announced_private_listed_and_cleared(source, cli):
    assert f"in {cache.root()}\nThe cached copy takes 0 MB" in cli("info", source)[1]
    assert not any(path.stat().st_mode & 0o077 for path in Path("cache/iec-tui").rglob("*"))
    assert "table.csv" in cli("cache")[0]
    table = iec_tui.load(source)
    cli("cache", "--clear")
    assert not cached_files()
    assert len(column(table, "a")) == 4500


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_the_size_of_the_cache_is_foretold(large, rng, cli, monkeypatch, name):
    monkeypatch.setattr("iec_tui.data.load.byte_size", lambda size: f"<{size}>")
    frame = pd.DataFrame(rng.normal(size=(20_000, 4)), columns=list("abcd"))
    frame.to_csv(name, index=False) if name.endswith("csv") else frame.to_parquet(name)
    foretold, taken = map(float, re.findall("<(.*?)>", cli("info", name)[1]))
    assert foretold == pytest.approx(taken, rel=0.1)


def test_a_changed_source_is_read_again_and_a_deleted_one_is_dropped(source, rng, cli):
    iec_tui.load(source)
    written(changed := blob_frame(rng, 4500))
    assert_array_equal(column(iec_tui.load(source), "a"), changed["a"])
    assert len(cache.entries()) == 1
    source.unlink()
    cli("cache")
    assert not cached_files()


def test_a_damaged_entry_and_an_abandoned_draft_are_replaced(source):
    expected = column(iec_tui.load(source), "a").copy()
    [entry] = cache.entries()
    draft = Path(shutil.copytree(entry.folder, cache.root() / "draft-killed"))
    os.truncate(max(entry.folder.glob("*.pack"), key=os.path.getsize), 100)
    assert_array_equal(column(iec_tui.load(source), "a"), expected)
    assert not draft.exists()


def test_two_readers_at_once_both_succeed_and_leave_one_entry(source, monkeypatch):
    publish, others = cache.publish, []

    def publish_second(*arguments):
        monkeypatch.setattr(cache, "publish", publish)
        others.append(iec_tui.load(source))
        return publish(*arguments)

    monkeypatch.setattr(cache, "publish", publish_second)
    assert_array_equal(column(iec_tui.load(source), "a"), column(others[0], "a"))
    assert len(list(cache.root().iterdir())) == 1


def test_nothing_is_kept_without_the_cache_or_over_its_limit(source, monkeypatch):
    assert len(column(iec_tui.load(source, cache=False), "a")) == 4500
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "0.0001")
    assert len(column(iec_tui.load(source), "a")) == 4500
    assert not cached_files()


def test_the_least_recently_used_entry_makes_room(source, monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "0.0003")
    iec_tui.load(source)
    iec_tui.load(shutil.copy(source, "other.csv"))
    assert [Path(path).name for entry in cache.entries() for path in entry.sources] == ["other.csv"]


def test_a_full_disk_is_named_and_leaves_nothing(source, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("iec_tui.data.load.write_block", full)
    with pytest.raises(IecError, match=r"no room.*XDG_CACHE_HOME"):
        iec_tui.load(source)
    assert not cached_files()


def test_the_preview_gives_way_to_a_sample_of_the_whole_table(large, rng):
    frame = pd.DataFrame(rng.normal(size=(20_000, 4)), columns=list("abcd"))
    frame[-200:] += 8
    previews = []
    whole = read_table(iec_tui.load(written(frame), cache=False).origin, previews.append)
    run = iec_tui.Exploration(previews[0])
    assert run.table.is_preview and run.table.n_rows < 1000
    run.rate(0, 5)
    run.adopt(whole)
    run.breed()
    assert run.table.n_rows == 20_000
    assert any(
        (labels[-200:] == 1).mean() > 0.7 and 1 not in labels[:-200] for labels in (p.labels() for p in run.panels)
    )


def test_a_column_that_turns_to_words_after_the_preview_drops_out(large, rng):
    frame = pd.DataFrame(rng.normal(size=(5000, 4)), columns=list("abcd")).astype({"d": object})
    frame.loc[1000:, "d"] = rng.choice([*"pqrstuvw"], 4000)
    previews = []
    whole = read_table(iec_tui.load(written(frame), cache=False).origin, previews.append)
    run = iec_tui.Exploration(previews[0])
    run.rate(0, 10)
    run.use(iec_tui.partition(run.table, where="d > 0"))
    run.adopt(whole)
    assert run.snapshot.colouring is None
    assert run.panels[0].rating == 10
    assert not any("d" in panel.heaviest or "d" in panel.projection.formula(0) for panel in run.panels)
    assert all(abs(panel.coordinates()).max() < 10 for panel in run.panels)
    run.breed()
    assert "d" not in run.panels[1].projection.space.names


@pytest.mark.parametrize("key", ["tab", "z"])
def test_a_screen_opened_on_the_preview_gains_the_levels_that_come_late(large, rng, app, key):
    frame = blob_frame(rng, 5000).assign(group=["early"] * 4000 + ["late"] * 1000)
    previews = []
    whole = read_table(iec_tui.load(written(frame), cache=False).origin, previews.append)
    user = app(previews[0], label="group").press("p").answer("quantiles").answer("a")
    assert "Quantiles need every row" in user.words()
    user.press(key).desk.workers.change(lambda run: run.adopt(whole))
    assert "late" in user.wait().words() and "unassigned" not in user.words()
