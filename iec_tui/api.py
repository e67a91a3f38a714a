"""The Python interface. Nothing here saves an exploration unless it is asked to."""

import inspect
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from iec_tui.data.asking import as_list, choices_of, inputs_of, origin_of, reading_of
from iec_tui.data.demos import LABELS, demo_input
from iec_tui.data.load import read_table
from iec_tui.data.table import Table
from iec_tui.errors import IecError, unknown
from iec_tui.evolution.breeding import POPULATION
from iec_tui.exploration import saving, shelf
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.opening import Request
from iec_tui.files import user_path
from iec_tui.partitions import making
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.results import export as exporting
from iec_tui.results.description import Description, description_of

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
    """Read a path, several paths, a pandas or polars frame, an array, or a `demo`.

    `reading` takes the command line's overrides: delimiter, header, decimal, dates, encoding, sheet and missing.
    """
    if isinstance(source, Table):
        return source.choosing(shelf.merged(source.choices, choices_of(label, columns, exclude, kinds)))
    if (source is None) == (demo is None):
        raise IecError("There must be one thing to load", "Give a source or a demo")
    for name in reading.keys() - inspect.signature(reading_of).parameters:
        raise unknown("option", name, inspect.signature(reading_of).parameters)
    inputs = (demo_input(demo),) if demo else inputs_of(source)
    table = read_table(origin_of(inputs, reading_of(kinds=kinds, **reading), threads, scheduler, cache))
    return table.choosing(choices_of(LABELS[demo] if demo and label is None else label, columns, exclude, kinds))


def partition(
    table: Table | Any,
    label: str | None = None,
    *,
    where: str | Sequence[str] | None = None,
    quantiles: tuple[str, int] | None = None,
    cuts: tuple[str, object] | None = None,
) -> Partitioning:
    """Divide the rows by one of: a column, conditions, quantiles of a variable, or cuts in it or in "row"."""
    if sum(way is not None for way in (label, where, quantiles, cuts)) > 1:
        raise IecError("The rows can be divided in only one way at a time", "Give one of them")
    table = _table_of(table)
    if where is not None:
        return making.by_conditions(table, [where] if isinstance(where, str) else where)
    if quantiles is not None:
        return making.by_quantiles(table, *quantiles)
    if cuts is not None:
        return making.by_cuts(table, cuts[0], [*map(str, as_list(cuts[1]))])
    return making.by_label(table, None if label is None else str(label))


def describe(
    table: Table | Exploration | Any,
    label: str | Partitioning | None = None,
    *,
    where: str | Sequence[str] | None = None,
    partition: str | None = None,
    against: str | None = None,
) -> Description:
    """Rank the variables for each partition of a label, a partitioning or conditions.

    With none of those, an exploration is described as Tab would describe it, and a table by its label.
    """
    if isinstance(table, Exploration):
        label = table.snapshot.focused.partitioning if label is None and where is None else label
    table = _table_of(table)
    divided = label if isinstance(label, Partitioning) else _partition(table, label, where=where)
    return description_of(table, divided, *(None if name is None else str(name) for name in (partition, against)))


_partition = partition


def _table_of(source: Any) -> Table:
    return source.table if isinstance(source, Exploration) else source if isinstance(source, Table) else load(source)


def explore(source: Any = None, *, seed: int = 0, paper: bool = False, **options: Any) -> Exploration:
    """Open the app on an exploration, or on anything that `load` takes, and return the exploration on quitting."""
    from iec_tui.tui.launch import run_app, terminal

    with terminal():
        run = source if isinstance(source, Exploration) else Exploration(load(source, **options), seed, paper)
        run_app(run)
    return run


def export(
    run: Exploration | Description,
    path: PathLike,
    *,
    panel: int | None = None,
    partition: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write the rows, model, figure, report or rankings of a panel, by default the focused one, or a description."""
    if isinstance(run, Description):
        exporting.export_ranking(run, user_path(path), overwrite)
    elif not isinstance(run, Exploration):
        raise IecError(f"A {type(run).__name__} has no results to export", "Give an Exploration, or a description")
    elif panel is not None and panel not in range(POPULATION):
        raise IecError(f"There is no panel {panel}", f"Give 0 to {POPULATION - 1}")
    else:
        exporting.export(exporting.Subject.of_panel(run.snapshot, panel, partition), user_path(path), overwrite)


def apply(model: PathLike, source: Any, path: PathLike, *, overwrite: bool = False, **reading: Any) -> None:
    """Write the rows of `source` to `path` with the coordinates and partitions that an exported model gives them."""
    origin = origin_of(inputs_of(source), reading_of(**reading), None, None, False)
    exporting.apply(user_path(model), origin, user_path(path), overwrite)


def save(run: Exploration, path: PathLike | None = None, *, overwrite: bool = False) -> Path:
    """Save to `path`, or else where the command line will find and resume it."""
    if path is not None:
        with exporting.output(user_path(path), run.snapshot.whole, overwrite, 0o600) as file:
            file.write(saving.encoded(run.snapshot))
        return user_path(path)
    shelved = shelf.SaveFile(run.table.origin.inputs)
    if not all(given.identity for given in shelved.inputs):
        raise IecError("A frame has no file to be saved under", "Give a path")
    try:
        return shelved.write(run.snapshot)
    finally:
        shelved.release()


def reopen(path: PathLike, source: Any) -> Exploration:
    """A saved exploration, on a table or on anything that `load` takes."""
    saved = saving.load(user_path(path))
    origin = (
        source.origin if isinstance(source, Table) else origin_of(inputs_of(source), reading_of(), None, None, True)
    )
    request = Request(origin, choices_of())
    return request.explore(source if isinstance(source, Table) else request.read(saved), saved)
