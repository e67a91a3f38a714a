"""Writing a result, of the kind that its extension names."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from iec_tui.compute.threads import serial_blas
from iec_tui.compute.watch import current_watch
from iec_tui.data.load import column_names, read_table
from iec_tui.data.table import Origin, Table
from iec_tui.display import counted
from iec_tui.errors import IecError
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.division import Divided
from iec_tui.exploration.requested_views import principal_view
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.partitions.partitioning import INSIDE, Partition, Partitioning
from iec_tui.plot.scatter import Scatter
from iec_tui.results.description import Description, description_of
from iec_tui.results.model import Model, model_of, read_model
from iec_tui.results.output import Exists, check_target, output
from iec_tui.results.row_files import write_csv, write_parquet
from iec_tui.view import View

__all__ = ["KINDS", "Exists", "Subject", "apply", "export", "export_ranking", "is_picture", "kind_of"]

KINDS = (
    ".csv or .parquet for rows, .json for the model, .png or .svg for a figure, .html for a report, .md for rankings"
)
_ROW_WRITERS = {".csv": write_csv, ".parquet": write_parquet}
_PICTURES = (".png", ".svg", ".html")


@dataclass(frozen=True, eq=False)
class Subject:
    """What an export is about."""

    divided: Divided
    only: str | None = None  # Just this group's rows or ranking.
    outcome: str | None = None
    high: bool = False
    scatter: Scatter | None = None  # The picture as it is on screen, in place of the panel's own.

    @classmethod
    def of_panel(cls, snapshot: Snapshot, only: str | None = None, scatter: Scatter | None = None) -> "Subject":
        """The focused one."""
        panel, setup = snapshot.focused, snapshot.state.setup
        divided = Divided(snapshot.table, panel.partitioning, snapshot, panel)
        return cls(divided, only, setup.outcome, setup.high, scatter)


def kind_of(path: Path) -> str:
    if (kind := path.suffix.lower()) not in (*_ROW_WRITERS, *_PICTURES, ".json", ".md"):
        raise IecError(f"The name {path.name} does not say what to write", f"End it in {KINDS}")
    return kind


def is_picture(path: Path) -> bool:
    """Whether it shows a view, so that its subject is better for a panel."""
    return kind_of(path) in _PICTURES


def export(subject: Subject, path: Path, overwrite: bool = False) -> str:
    """Write `path`, and say what it holds."""
    divided, snapshot, kind = subject.divided, subject.divided.snapshot, kind_of(path)
    if subject.only is not None:
        divided.partitioning.groups_named(subject.only)
    if kind == ".md":
        about = divided.table, divided.partitioning, subject.only
        return export_ranking(description_of(*about, outcome=subject.outcome, high=subject.high), path, overwrite)
    whole = snapshot.whole if snapshot else divided.table
    overall = snapshot.overall_of(divided.partitioning) if snapshot else divided.partitioning
    model = model_of(whole, _view_of(subject), overall)
    with output(path, whole, overwrite) as file:
        if kind in _ROW_WRITERS:
            what = counted(_ROW_WRITERS[kind](whole, model, _only(subject, overall), file), "row")
        elif kind == ".json":
            file.write(model.json())
            what = "the model, which holds rows of the table for its map," if model.holds_rows else "the model"
        elif kind == ".html":
            _write_report(subject, whole, model, file)
            what = "the report"
        else:
            _write_figure(subject, model, kind, file)
            what = "the figure"
    return f"Wrote {what} to {path}"


def _write_report(subject: Subject, whole: Table, model: Model, file: BinaryIO) -> None:
    from iec_tui.results.report import report_of

    scatter, snapshot = _scatter_of(subject, model), subject.divided.snapshot
    file.write(report_of(whole, snapshot, scatter, model, outcome=subject.outcome, high=subject.high).encode())


def _write_figure(subject: Subject, model: Model, kind: str, file: BinaryIO) -> None:
    from iec_tui.results.figure import write_figure
    from iec_tui.results.telling_plots import telling_plot

    table, partitioning, scatter = subject.divided.table, subject.divided.partitioning, _scatter_of(subject, model)
    if not subject.scatter:
        scatter = telling_plot(table, partitioning) or scatter
    if scatter is None:
        raise IecError("A figure needs two variables that vary", "`iec-tui info` shows how each column was read")
    write_figure(table, scatter, kind[1:], file)


def _scatter_of(subject: Subject, model: Model) -> Scatter | None:
    if subject.scatter or model.view is None:
        return subject.scatter
    partitioning = subject.divided.partitioning
    return Scatter.coloured(model.view, partitioning if len(partitioning.names) > 1 else None)


def _view_of(subject: Subject) -> View | None:
    """With no panel it is the principal plane, which needs no search, if there is enough to draw one."""
    if subject.scatter:
        return subject.scatter.view
    if subject.divided.panel:
        return subject.divided.panel.view
    try:
        with serial_blas():
            return principal_view(Analysis(subject.divided.table, seed=0, paper=False))
    except IecError:
        return None


def _only(subject: Subject, overall: Partitioning) -> Partition | None:
    """The one group to write, under the name that it has in the whole table."""
    if subject.only is None:
        return None
    snapshot = subject.divided.snapshot
    outer = [partition.name for partition in snapshot.state.drilled] if snapshot else []
    name = INSIDE.join([*outer, subject.only])
    is_kept = any(other == name or other.startswith(name + INSIDE) for other in overall.names)
    return Partition(overall, name if is_kept else INSIDE.join(outer))  # One cloud in a drill adds no name.


def export_ranking(description: Description, path: Path, overwrite: bool = False) -> str:
    if path.suffix.lower() not in (".csv", ".md"):
        raise IecError(f"A ranking cannot be written as {path.name}", "End the name in .csv or .md")
    with output(path, description.rankings.table, overwrite) as file:
        file.write(description.csv() if path.suffix.lower() == ".csv" else description.markdown().encode())
    return f"Wrote the ranking to {path}"


def apply(model_path: Path, origin: Origin, path: Path, overwrite: bool = False) -> str:
    """Write every row of `origin`, with the coordinates and groups that a saved model gives them."""
    if (writer := _ROW_WRITERS.get(path.suffix.lower())) is None:
        raise IecError(f"Rows cannot be written as {path.name}", "End the name in .csv or .parquet")
    check_target(path, origin, overwrite, [model_path])
    model = read_model(model_path)
    table = _table_for(model, origin)
    for note in table.report.notes:
        current_watch().note(note)
    with output(path, table, overwrite) as file:
        count = writer(table, model, None, file)
    return f"Wrote {counted(count, 'row')} to {path}"


def _table_for(model: Model, origin: Origin) -> Table:
    """With no row left out, so that the output lines up with the input."""
    reading = replace(model.reading(origin.reading, column_names(origin)), keep_totals=True, keep_empty=True)
    return read_table(replace(origin, reading=reading, cache=False))
