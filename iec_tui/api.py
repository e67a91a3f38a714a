"""The Python interface. Nothing here saves an exploration unless it is asked to."""

import inspect
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from iec_tui.data.asking import choices_of, inputs_of, origin_of, reading_of
from iec_tui.data.demos import LABELS, demo_input
from iec_tui.data.load import read_table
from iec_tui.data.table import Table
from iec_tui.errors import IecError, unknown
from iec_tui.evolution.breeding import POPULATION
from iec_tui.exploration import saving
from iec_tui.exploration.division import Divided, Division, divide
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.opening import Request
from iec_tui.exploration.resuming import merged
from iec_tui.exploration.save_files import SaveFile, load_saved
from iec_tui.exploration.state import Views
from iec_tui.files import PRIVATE, user_path
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.results import export as exporting
from iec_tui.results.description import Description, description_of
from iec_tui.results.output import output

__all__ = ["Exploration", "Partition", "apply", "describe", "explore", "export", "load", "partition", "reopen", "save"]

PathLike = str | os.PathLike[str]


def load(
    source: Any = None,
    label: str | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    *,
    demo: str | None = None,
    kinds: Mapping[str, str] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    **reading: Any,
) -> Table:
    """Read a path, several paths, a folder, a database, a pandas or polars frame, an array, or a `demo`.

    `reading` takes the command line's overrides: delimiter, header, decimal, dates, encoding, sheet, missing,
    table, query and keep_totals.
    """
    if isinstance(source, Table):
        return source.choosing(merged(source.choices, choices_of(label, columns, exclude, kinds)))
    if (source is None) == (demo is None):
        raise IecError("There must be one thing to load", "Give a source or a demo")
    for name in reading.keys() - inspect.signature(reading_of).parameters:
        raise unknown("option", name, inspect.signature(reading_of).parameters)
    inputs = (demo_input(demo),) if demo else inputs_of(source)
    table = read_table(origin_of(inputs, reading_of(kinds=kinds, **reading), threads, scheduler, cache))
    if demo and label is None and not reading.get("query"):
        label = LABELS[demo]
    return table.choosing(choices_of(label, columns, exclude, kinds))


def partition(
    table: Table | Exploration | Any,
    label: str | None = None,
    *,
    where: str | Sequence[str] | None = None,
    quantiles: tuple[str, int] | None = None,
    cuts: tuple[str, object] | None = None,
    groups: int | None = None,
    periods: str | None = None,
    odd: bool = False,
) -> Partitioning:
    """Divide the rows in one way.

    That is by a column, conditions, quantiles of a variable, cuts in it or in "row", a number of groups to find, the
    periods of a time column or of "row", or oddness. With none, it is as an exploration's Tab would show, or else by
    the table's label, or else into the groups of its first panel.
    """
    return _divided(table, Division(label, where, quantiles, cuts, groups, periods, odd)).partitioning


def describe(
    table: Table | Exploration | Any,
    label: str | Partitioning | None = None,
    *,
    where: str | Sequence[str] | None = None,
    groups: int | None = None,
    periods: str | None = None,
    odd: bool = False,
    partition: str | None = None,
    against: str | None = None,
    outcome: str | None = None,
    high: bool = False,
) -> Description:
    """Rank the variables for each group. The rows are divided as by `partition`, or by a partitioning."""
    divided = _divided(table, Division(label, where, groups=groups, periods=periods, odd=odd))
    outcome, high = divided.emphasis(outcome, high)
    sides = divided.group(partition), divided.group(against)
    return description_of(divided.table, divided.partitioning, *sides, outcome=outcome, high=high)


def explore(
    source: Any = None, *, seed: int = 0, paper: bool = False, views: Views = "both", **options: Any
) -> Exploration:
    """Open the app on an exploration, or on anything that `load` takes, and return the exploration on quitting."""
    from iec_tui.tui.launch import run_app, terminal

    with terminal():
        is_running = isinstance(source, Exploration)
        run = source if is_running else Exploration(load(source, **options), seed, paper, views=views)
        run_app(run)
    return run


def export(
    run: Exploration | Description | Table | Any,
    path: PathLike,
    *,
    label: str | Partitioning | None = None,
    where: str | Sequence[str] | None = None,
    groups: int | None = None,
    periods: str | None = None,
    odd: bool = False,
    panel: int | None = None,
    partition: str | None = None,
    outcome: str | None = None,
    high: bool = False,
    overwrite: bool = False,
) -> None:
    """Write rows, a model, a figure, a report or rankings, as the name of `path` says. Rows divide as in `describe`."""
    target = user_path(path)
    if isinstance(run, Description):
        exporting.export_ranking(run, target, overwrite)
        return
    if panel is not None and panel not in range(POPULATION):
        raise IecError(f"There is no panel {panel}", f"Give 0 to {POPULATION - 1}")
    division = Division(label, where, groups=groups, periods=periods, odd=odd)
    divided = _divided(run, division, panel, exporting.is_picture(target))
    subject = exporting.Subject(divided, divided.group(partition), *divided.emphasis(outcome, high))
    exporting.export(subject, target, overwrite)


def _divided(source: Any, division: Division, place: int | None = None, is_pictured: bool = False) -> Divided:
    if isinstance(source, Exploration):
        return divide(source.table, division, source.snapshot, place=place)
    return divide(source if isinstance(source, Table) else load(source), division, place=place, is_pictured=is_pictured)


def apply(model: PathLike, source: Any, path: PathLike, *, overwrite: bool = False, **reading: Any) -> None:
    """Write the rows of `source` to `path` with the coordinates and partitions that an exported model gives them."""
    origin = origin_of(inputs_of(source), reading_of(**reading), None, None, False)
    exporting.apply(user_path(model), origin, user_path(path), overwrite)


def save(run: Exploration, path: PathLike | None = None, *, overwrite: bool = False) -> Path:
    """Save to `path`, or else where the command line will find and resume it."""
    if path is not None:
        with output(user_path(path), run.snapshot.whole, overwrite, PRIVATE) as file:
            file.write(saving.encoded(run.snapshot))
        return user_path(path)
    save_file = SaveFile(run.table.origin.inputs)
    if not all(given.identity for given in save_file.inputs):
        raise IecError("A frame has no file to be saved under", "Give a path")
    try:
        return save_file.write(run.snapshot)
    finally:
        save_file.release()


def reopen(path: PathLike, source: Any) -> Exploration:
    """A saved exploration, on a table or on anything that `load` takes."""
    saved = load_saved(user_path(path))
    if isinstance(source, Table):
        return Request(source.origin, choices_of()).explore(source, saved)
    request = Request(origin_of(inputs_of(source), reading_of(), None, None, True), choices_of())
    return request.explore(request.read(saved), saved)
