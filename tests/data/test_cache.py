import errno
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from iec_tui.data import cache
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


def zero_the_middle(pack):
    with pack.open("r+b") as file:
        file.seek(pack.stat().st_size // 3)
        file.write(bytes(3000))


def cut_short(pack):
    os.truncate(pack, 100)


@pytest.mark.parametrize("damage", [zero_the_middle, cut_short])
@pytest.mark.parametrize("is_open", [False, True])
def test_a_damaged_copy_changes_no_result(source, damage, is_open):
    table = iec_tui.load(source, label="group")
    expected = iec_tui.describe(table).records()
    for pack in cache.entries()[0].folder.glob("*.pack"):
        damage(pack)
    assert iec_tui.describe(table if is_open else iec_tui.load(source, label="group")).records() == expected


def test_a_damaged_copy_is_mended_for_later_runs_too(source, monkeypatch):
    table = iec_tui.load(source)
    expected, extent = column(table, "a"), table.pieces[2].block.extent
    with (cache.entries()[0].folder / extent.pack).open("r+b") as file:
        file.seek(extent.offsets[0] + 1000)
        file.write(b"garbage")
    assert_array_equal(column(table, "a"), expected)
    refuse_to_read(monkeypatch)
    assert_array_equal(column(iec_tui.load(source), "a"), expected)


def test_a_damaged_copy_of_a_changed_file_is_named(source, rng):
    table = iec_tui.load(source)
    written(blob_frame(rng, 4500))
    cut_short(cache.entries()[0].folder / table.pieces[-1].block.extent.pack)
    with pytest.raises(IecError, match=r"damaged.*changed"):
        column(table, "a")


def test_an_altered_fact_in_the_index_is_not_believed(source):
    iec_tui.load(source)
    [index] = cache.entries()[0].folder.glob("index*")
    index.write_text(altered := index.read_text().replace('"missing": 0', '"missing": 7'))
    assert '"missing": 7' in altered
    assert iec_tui.load(source).facts["a"].missing == 0


def test_the_cache_works_on_a_file_system_with_no_locks(source, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    with cache.draft() as in_use:
        abandoned = Path(shutil.copytree(in_use, cache.root() / "draft-old"))
        for path in (*abandoned.iterdir(), abandoned):
            os.utime(path, (0, 0))
        expected = column(iec_tui.load(source), "a")
        assert in_use.exists() and not abandoned.exists()
    refuse_to_read(monkeypatch)
    assert_array_equal(column(iec_tui.load(source), "a"), expected)


def test_the_cache_is_no_larger_than_the_values(large, rng, monkeypatch):
    monkeypatch.setattr("iec_tui.data.reading.convert.chunk_rows", lambda _: 50_000)
    rows = 200_000
    values = pa.table(
        {
            "tiny": pa.array(rng.integers(-100, 100, rows, np.int8), mask=rng.random(rows) < 0.1),
            "single": rng.normal(size=rows).astype(np.float32),
            "rounded": rng.normal(size=rows).round(2).astype(np.float32),
            "day": rng.integers(15_000, 20_000, rows).astype("datetime64[D]"),
            "level": pa.DictionaryArray.from_arrays(rng.integers(3, size=rows, dtype=np.int8), ["x" * 500, "y", "z"]),
        }
    )
    pyarrow.parquet.write_table(values, "narrow.parquet")
    iec_tui.load("narrow.parquet")
    assert cache.entries()[0].size < 1.02 * values.nbytes
