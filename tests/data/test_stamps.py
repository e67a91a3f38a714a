"""Telling an edit of an input from a touch, a chmod or a copy."""

import hashlib
import os
import shutil
import time
from pathlib import Path

import pytest

from iec_tui.data.reading import stamps
from iec_tui.data.reading.inputs import file_input
from iec_tui.data.reading.stamps import Stamp, looks_current


@pytest.fixture(params=["file", "folder"])
def explored(request, monkeypatch):
    """A large input as it was when an exploration was saved, and its file of rows."""
    monkeypatch.setattr(stamps, "WHOLE_BYTES", 1000)
    monkeypatch.setattr(stamps, "_PART_BYTES", 10)
    Path("folder").mkdir()
    path = Path("file" if request.param == "file" else "folder/part-0.csv")
    path.write_text("a,b\n" + "1,2\n" * 1000)
    given = file_input(request.param)
    stamps.remember(given.path, given.stamp)
    time.sleep(0.02)  # File times move in ticks.
    return given, path


def test_an_edit_that_keeps_the_size_and_time_is_seen(explored):
    given, path = explored
    before = path.stat()
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), b"9", 100)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    now = file_input(given.name)
    assert given.has_changed and not looks_current(given.path, given.stamp)
    assert not now.is_as(given.stamp) and not now.extends(given.stamp)


@pytest.mark.parametrize("act", [Path.touch, lambda p: p.chmod(0o400), lambda p: Path(shutil.copy(p, "c")).replace(p)])
def test_a_touch_a_chmod_or_a_copy_is_no_change(explored, act):
    given, path = explored
    act(path)
    now = file_input(given.name)
    assert not given.has_changed and now.is_as(given.stamp) and now.extends(given.stamp)


def test_more_rows_or_parts_extend_an_input_but_change_it(explored):
    given, path = explored
    with path.open("a") as file:
        file.write("3,4\n")
    Path("folder/part-1.csv").write_text("a,b\n5,6\n")
    now = file_input(given.name)
    assert now.extends(given.stamp) and not now.is_as(given.stamp) and given.has_changed


def test_a_stamp_of_the_first_release_still_fits_an_unchanged_large_file():
    with Path("big.csv").open("wb") as file:
        file.truncate(size := 2**25 + 16)
    earlier = Stamp(size, Path("big.csv").stat().st_mtime_ns, hashlib.sha256(bytes(17 * 2**16)).hexdigest())
    assert file_input("big.csv").is_as(earlier)
    os.utime("big.csv", (0, 0))
    assert file_input("big.csv").extends(earlier)
