"""Opening a file for a result, so that no other file is harmed and nobody reads what they could not before."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from iec_tui.data.table import Origin, Table
from iec_tui.errors import IecError
from iec_tui.files import atomically, mode_within


class Exists(IecError):
    """The output would replace a file, and nobody said that it may."""


@contextmanager
def output(path: Path, table: Table, overwrite: bool, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file for a result of `table`, which appears whole, and only if the table's inputs are still as read.

    It is no more open than `mode`, the umask, the file that it replaces, or any that it is made from.
    """
    if table.is_preview:
        raise IecError("The table is still being read", "Export when that is done")
    check_target(path, table.origin, overwrite)
    _check_unchanged(table)
    with _explained(path):
        target = path.resolve()
        mode &= mode_within(_paths(table.origin), target)
        with atomically(target, mode & target.stat().st_mode if target.exists() else mode) as file:
            yield file
            _check_unchanged(table)
            check_target(path, table.origin, overwrite)  # It may have appeared meanwhile.


def check_target(path: Path, origin: Origin, overwrite: bool, others_read: Sequence[Path] = ()) -> None:
    """Refuse a place that may not be written. It is quick, so that a command can ask before it reads anything."""
    with _explained(path):
        target, inputs = Path(os.path.realpath(path)), [*_paths(origin), *others_read]
        if any(given in target.parents for given in inputs):
            raise IecError(f"{path} would become part of the folder that is read", "Choose a place outside it")
        if not target.parent.is_dir():
            raise IecError(f"Cannot write {path}: there is no such folder", "Make it, or choose another place")
        if not os.access(target.parent, os.W_OK | os.X_OK):
            raise IecError(f"Cannot write {path}: its folder is not writable", "Choose another place")
        if not os.path.lexists(target):
            return
        if any(given.exists() and target.samefile(given) for given in inputs):
            raise IecError(f"{path} is an input, and those are never changed", "Choose another name")
        if not target.is_file():
            raise IecError(f"{path} is not an ordinary file", "Choose another name")
        if not overwrite:
            raise Exists(f"{path} exists", "Choose another name, or add --force to replace it")


def _paths(origin: Origin) -> list[Path]:
    return [given.path for given in origin.inputs if given.path and given.is_file]


def _check_unchanged(table: Table) -> None:
    for given in table.origin.inputs:
        if given.has_changed:
            raise IecError(f"{given.name} has changed since it was read", "Open it again, and then export")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise IecError(f"Cannot write {path}: {error.strerror or error}", "Choose another place") from error
