"""Where a table's explorations are kept.

Each set of inputs has a folder, and each exploration a numbered file in it. No file is written by any exploration but
its own: whatever is in doubt continues in a new file. Beside `1.json`, `1.lock` is held by the process that writes it,
and `1.focus` has the focus if that alone has moved since.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import BinaryIO

import platformdirs

from iec_tui.data.reading.inputs import Input
from iec_tui.exploration import saving
from iec_tui.exploration.saving import Saved
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.files import atomically, create, private_folder, try_lock


def folder_for(inputs: Sequence[Input]) -> Path:
    key = hashlib.sha256(json.dumps([given.identity for given in inputs]).encode()).hexdigest()[:20]
    return platformdirs.user_state_path("iec-tui") / "explorations" / key


def saved_files(inputs: Sequence[Input]) -> list[Path]:
    """The most recently changed first."""
    paths = [path for path in folder_for(inputs).glob("*.json") if path.stem.isdecimal()]
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, int(path.stem)), reverse=True)


def load_saved(path: Path) -> Saved:
    """The exploration in `path`, with the focus where it was left."""
    saved = saving.load(path)
    with suppress(OSError, ValueError):
        return replace(saved, state=replace(saved.state, focus=int(path.with_suffix(".focus").read_bytes())))
    return saved


@dataclass(eq=False)
class SaveFile:
    """The file that this process saves to. It claims a new number when it first needs one."""

    inputs: Sequence[Input]
    flags: tuple[str, ...] = ()
    path: Path | None = None
    written: Snapshot | None = None
    _lock: BinaryIO | None = field(default=None, repr=False)
    _version: tuple[int, int] | None = field(default=None, repr=False)  # Of `path`, as we last left it.

    def claim(self, path: Path) -> bool:
        """Go on in `path`, unless another process has it."""
        self.release()
        with suppress(OSError):
            self._lock = try_lock(path.with_suffix(".lock"), assume_free=True)
        if self._lock:
            self.path, self._version = path, _version_of(path)
        return self._lock is not None

    def release(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = self.path = self._version = None

    def write(self, snapshot: Snapshot) -> Path:
        folder = folder_for(self.inputs)
        for level in (folder.parent.parent, folder.parent, folder):
            private_folder(level)
        version = _version_of(self.path) if self.path else None
        if self.path is None or version not in (None, self._version):  # Without locks, another may have written it.
            self.path, version = self._new_path(folder), None
        focus = self.path.with_suffix(".focus")
        focus.unlink(missing_ok=True)
        if version and self.written and _only_focus_differs(self.written, snapshot):
            # The save keeps its time too, so that a look around does not outrank work done in another exploration.
            with create(focus) as file:
                file.write(b"%d" % snapshot.state.focus)
        else:
            for given in self.inputs:
                given.remember()
            with atomically(self.path) as file:
                file.write(saving.encoded(snapshot, self.flags))
            self._version = _version_of(self.path)
        self.written = snapshot
        return self.path

    def _new_path(self, folder: Path) -> Path:
        """Whoever creates a number's lock file has that number, which holds with or without locks."""
        self.release()
        for number in count(max((int(path.stem) for path in saved_files(self.inputs)), default=0) + 1):
            with suppress(FileExistsError):
                create(lock := folder / f"{number}.lock").close()
                break
        self._lock = try_lock(lock, assume_free=True)
        return lock.with_suffix(".json")


def _version_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def _only_focus_differs(earlier: Snapshot, later: Snapshot) -> bool:
    return earlier.whole is later.whole and vars(replace(earlier.state, focus=later.state.focus)) == vars(later.state)
