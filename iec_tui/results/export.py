"""Writing a result, of the kind that its extension names, without harming any other file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from iec_tui.compute.watch import current_watch
from iec_tui.data.load import column_names, read_table
from iec_tui.data.table import Origin, Table
from iec_tui.display import counted
from iec_tui.errors import IecError
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.files import atomically
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot.scatter import Colouring, Scatter
from iec_tui.results.description import Description, description_of
from iec_tui.results.figure import write_figure
from iec_tui.results.model import model_of, read_model
from iec_tui.results.report import report_of
from iec_tui.results.rows import check_unchanged, write_csv, write_parquet

KINDS = (
    ".csv or .parquet for rows, .json for the model, .png or .svg for a figure, .html for a report, .md for rankings"
)
_ROW_WRITERS = {".csv": write_csv, ".parquet": write_parquet}


class Exists(IecError):
    """The output would replace a file, and nobody said that it may."""


@dataclass(frozen=True, eq=False)
class Subject:
    """What an export is about."""

    snapshot: Snapshot
    scatter: Scatter
    partitioning: Partitioning
    only: str | None = None  # Just this partition's rows or ranking.

    @classmethod
    def of_panel(cls, snapshot: Snapshot, place: int | None = None, only: str | None = None) -> "Subject":
        panel = snapshot.focused if place is None else snapshot.panels[place]
        colouring = Colouring(panel.partitioning) if panel.colouring or len(panel.partitioning.names) > 1 else None
        return cls(snapshot, Scatter(panel.projection, colouring), panel.partitioning, only)


def export(subject: Subject, path: Path, overwrite: bool = False) -> str:
    """Write `path`, and say what it holds."""
    written, inside = _write(subject, path, overwrite), subject.snapshot.whereabouts
    return (
        f"{written}, with the partitions {inside}. Backspace in the app returns to the outer ones"
        if inside
        else written
    )


def _write(subject: Subject, path: Path, overwrite: bool) -> str:
    snapshot, kind = subject.snapshot, path.suffix.lower()
    if subject.only is not None:
        subject.partitioning.index(subject.only)
    if kind == ".md":
        return export_ranking(description_of(snapshot.table, subject.partitioning, subject.only, None), path, overwrite)
    if kind not in (*_ROW_WRITERS, ".json", ".png", ".svg", ".html"):
        raise IecError(f"The name {path.name} does not say what to write", f"End it in {KINDS}")
    model = model_of(snapshot.whole, subject.scatter.projection, snapshot.overall_of(subject.partitioning))
    with output(path, snapshot.whole, overwrite) as file:
        if kind in _ROW_WRITERS:
            return f"Wrote {counted(_ROW_WRITERS[kind](snapshot.whole, model, subject.only, file), 'row')} to {path}"
        if kind == ".json":
            file.write(model.json())
            return f"Wrote the model to {path}"
        if kind == ".html":
            file.write(report_of(snapshot, subject.scatter, model).encode())
            return f"Wrote the report to {path}"
        write_figure(snapshot.table, subject.scatter, kind[1:], file)
        return f"Wrote the figure to {path}"


def export_ranking(description: Description, path: Path, overwrite: bool = False) -> str:
    if path.suffix.lower() not in (".csv", ".md"):
        raise IecError(f"A ranking cannot be written as {path.name}", "End the name in .csv or .md")
    with output(path, description.rankings.table, overwrite) as file:
        file.write(description.csv() if path.suffix.lower() == ".csv" else description.markdown().encode())
    return f"Wrote the ranking to {path}"


def apply(model_path: Path, origin: Origin, path: Path, overwrite: bool = False) -> str:
    """Write the rows of `origin` with the coordinates and partitions that a saved model gives them."""
    if (writer := _ROW_WRITERS.get(path.suffix.lower())) is None:
        raise IecError(f"Rows cannot be written as {path.name}", "End the name in .csv or .parquet")
    _check_target(path, [model_path, *_input_paths(origin)], overwrite)
    model = read_model(model_path)
    reading = model.reading(origin.reading, column_names(origin))
    table = read_table(replace(origin, reading=reading, cache=False))
    for note in table.report.notes:
        current_watch().note(note)
    with output(path, table, overwrite) as file:
        return f"Wrote {counted(writer(table, model, None, file), 'row')} to {path}"


@contextmanager
def output(path: Path, table: Table, overwrite: bool, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file for a result of `table`, which appears whole, and only if the table's inputs are still as read."""
    if table.is_preview:
        raise IecError("The table is still being read", "Export when that is done")
    try:
        _check_target(path, _input_paths(table.origin), overwrite)
        check_unchanged(table)
        with atomically(path.resolve(), path.stat().st_mode & 0o777 if path.exists() else mode) as file:
            yield file
            check_unchanged(table)
            _check_target(path, (), overwrite)  # It may have appeared meanwhile.
    except OSError as error:
        raise IecError(f"Cannot write {path}: {error.strerror or error}", "Choose another place") from error


def _input_paths(origin: Origin) -> list[Path]:
    return [given.path for given in origin.inputs if given.path and given.is_file]


def _check_target(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    if not path.exists():
        return
    if any(given.exists() and path.samefile(given) for given in inputs):
        raise IecError(f"{path} is an input, and those are never changed", "Choose another name")
    if not path.is_file():
        raise IecError(f"{path} is not an ordinary file", "Choose another name")
    if not overwrite:
        raise Exists(f"{path} exists", "Choose another name, or add --force to replace it")
