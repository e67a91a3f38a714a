"""Where a table's explorations are kept, and which one a command continues.

Each set of files has a folder, and each exploration a numbered file in it. No file is ever written by two
processes, nor by any exploration but its own: whatever is in doubt continues in a new file.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import platformdirs

from iec_tui.data.reading.inputs import Input
from iec_tui.data.table import Table
from iec_tui.data.variables import Choices
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration import saving
from iec_tui.exploration.commands import flags_for
from iec_tui.exploration.saving import Saved, TooNew
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import State
from iec_tui.files import atomically, private_folder, try_lock


def folder_for(inputs: Sequence[Input]) -> Path:
    key = hashlib.sha256(json.dumps([given.identity for given in inputs]).encode()).hexdigest()[:20]
    return platformdirs.user_state_path("iec-tui") / "explorations" / key


def saved_files(inputs: Sequence[Input]) -> list[Path]:
    """The most recently changed first."""
    paths = [path for path in folder_for(inputs).glob("*.json") if path.stem.isdecimal()]
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, int(path.stem)), reverse=True)


def readable(inputs: Sequence[Input], number: int | None, notes: list[str]) -> Iterator[tuple[Path, Saved]]:
    """Saved explorations, latest first, or just the one with this `number`. Damaged ones are noted and left alone."""
    if number is not None:
        path = folder_for(inputs) / f"{number}.json"
        if not path.exists():
            raise IecError(f"There is no exploration {number} of this table", "`iec-tui saved FILE` lists them")
        yield path, saving.load(path)
        return
    for path in saved_files(inputs):
        try:
            yield path, saving.load(path)
        except TooNew as error:
            raise TooNew(error.message, "Upgrade to open it, or start another with --new") from None
        except IecError:
            notes.append(f"Saved exploration {path.stem} is damaged; it stays at {path}")


@dataclass(eq=False)
class SaveFile:
    """The file that this process saves to. It claims a new number when it first needs one."""

    inputs: Sequence[Input]
    flags: tuple[str, ...] = ()
    path: Path | None = None
    written: Snapshot | None = None
    _lock: BinaryIO | None = field(default=None, repr=False)

    def claim(self, path: Path) -> bool:
        with suppress(OSError):
            self._lock = try_lock(path.with_suffix(".lock"))
        self.path = path if self._lock else None
        return self._lock is not None

    def release(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = self.path = None

    def write(self, snapshot: Snapshot) -> Path:
        folder = folder_for(self.inputs)
        for level in (folder.parent.parent, folder.parent, folder):
            private_folder(level)
        number = max((int(path.stem) for path in saved_files(self.inputs)), default=0) if self.path is None else 0
        while self.path is None:
            number += 1
            self._lock = try_lock(folder / f"{number}.lock")
            if self._lock and not (folder / f"{number}.json").exists():
                self.path = folder / f"{number}.json"
        is_glance = self.written and _only_focus_differs(self.written, snapshot) and self.path.exists()
        before = self.path.stat() if is_glance else None
        with atomically(self.path) as file:
            file.write(saving.encoded(snapshot, self.flags))
        if before:  # The latest changed is the one that resumes, and a glance must not outrank work done elsewhere.
            os.utime(self.path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.written = snapshot
        return self.path


def _only_focus_differs(earlier: Snapshot, later: Snapshot) -> bool:
    return vars(replace(earlier.state, focus=later.state.focus)) == vars(later.state)


def to_continue(
    file: SaveFile, seed: int, paper: bool, sheet: str | None, number: int | None, notes: list[str]
) -> Saved | None:
    """The latest exploration begun with these settings, with `file` set to go on with it where that is safe."""
    passed_over = False
    for path, saved in readable(file.inputs, number, notes):
        settings = (saved.state.seed, saved.state.paper, saved.reading.sheet)
        if number is None and settings != (seed, paper, sheet or saved.reading.sheet):
            passed_over = True
        elif any(given.stamp != saved.files.get(given.identity) for given in file.inputs):
            notes.append(
                f"The data has changed. Going on in a copy of exploration {path.stem}, which is kept as it was"
            )
            return saved
        elif not file.claim(path):
            notes.append(f"Exploration {path.stem} is open elsewhere, so this goes on in a copy")
            return saved
        else:
            flags = listed(flags_for(saved.reading, replace(saved.state.setup.choices, label=None)), 2)
            notes.append(f"Resumed exploration {path.stem}{flags and f', with its {flags}'}; --new starts another")
            return saving.load(path)  # As it is now that nobody else can write it.
    if passed_over:
        notes.append("Started a new exploration for this --seed, --paper or --sheet; others are kept")
    return None


def state_on(saved: Saved, table: Table, asked: Choices) -> State:
    """The saved state with the choices `asked` for now, if the table still has the columns that it was made of."""
    if lost := lost_columns(saved, table):
        raise IecError(
            f"The saved exploration needs {listed(lost)}, which the data no longer has", "Start again with --new"
        )
    setup = saved.state.setup
    choices = merged(setup.choices, asked)
    chosen = setup.chosen if choices.label == setup.choices.label else None
    return replace(saved.state, setup=replace(setup, choices=choices, chosen=chosen))


def lost_columns(saved: Saved, table: Table) -> list[str]:
    """Those that the saved rules read, and that the table now lacks or holds in another form."""
    changed = {
        name for name, form in saved.forms.items() if name not in table.columns or table.columns[name].form != form
    }
    return sorted(changed & saved.state.columns)


def merged(earlier: Choices, asked: Choices) -> Choices:
    """What was asked for now wins, and the rest is remembered."""
    switched = {} if asked.only not in (None, earlier.only) else earlier.switched
    return Choices(
        asked.label or earlier.label,
        asked.only or earlier.only,
        switched | asked.switched,
        earlier.kinds | asked.kinds,
        earlier.transforms,
    )
