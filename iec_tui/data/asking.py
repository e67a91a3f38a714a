"""Checking what a user asked to load, whether on the command line or in Python."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast, get_args

from iec_tui.compute.cluster import Cluster
from iec_tui.compute.threads import Threads, allowed_cores
from iec_tui.data.reading.frames import held
from iec_tui.data.reading.inputs import Input, file_input
from iec_tui.data.reading.options import Kind, Reading
from iec_tui.data.table import Origin
from iec_tui.data.variables import Choices
from iec_tui.errors import IecError, unknown

# What a shell's * finds beside the parts of a table.
_WRITERS_MARK = re.compile(r"(^|/)_(SUCCESS|temporary|(common_)?metadata|(started|committed)_\d+)$|\.crc$")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


def inputs_of(source: Any) -> tuple[Input, ...]:
    """Inputs for a path, several paths, or anything else as a frame."""
    paths = source if isinstance(source, list | tuple) else [source]
    if not paths:
        raise IecError("No file was named", "Name one, or try --demo paper")
    if all(isinstance(path, str | os.PathLike) for path in paths):
        names = list(dict.fromkeys(map(os.fsdecode, paths)))
        inputs = [*map(file_input, [name for name in names if not _WRITERS_MARK.search(name)] or names)]
        return tuple({given.identity: given for given in inputs}.values())
    return (Input("the data", "", data=held(source)),)


def origin_of(
    inputs: tuple[Input, ...], reading: Reading, threads: int | None, scheduler: str | None, cache: bool
) -> Origin:
    if threads is not None and threads < 1:
        raise IecError(f"{threads} threads cannot do the work", "Ask for 1 or more")
    cluster = Cluster(scheduler) if scheduler else None
    return Origin(inputs, reading, Threads(threads or allowed_cores()), cluster, cache)


def reading_of(
    delimiter: str | None = None,
    header: int | None = None,
    decimal: Any = None,
    dates: Any = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    missing: Any = None,
    kinds: Mapping[str, str] | None = None,
    table: str | None = None,
    query: str | None = None,
    keep_totals: bool = False,
) -> Reading:
    delimiter = delimiter and _DELIMITER_NAMES.get(delimiter, delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise IecError(f"'{delimiter}' cannot be a delimiter", "Give one character, or tab or space")
    if header is not None and header < 0:
        raise IecError(f"There is no line {header}", "Give the header's line from 1, or 0 for none")
    for what, value, allowed in (("decimal mark", decimal, ".,"), ("order of dates", dates, ("dmy", "mdy"))):
        if value not in (None, *allowed):
            raise unknown(what, str(value), allowed)
    try:
        if encoding is not None:
            "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise IecError(f"There is no encoding '{encoding}'", "Try utf-8, utf-16 or cp1252") from None
    if query is not None and not (query := str(query).strip()):
        raise IecError("The query is empty", "Give a SELECT, in which a file is the table `data`")
    return Reading(
        delimiter,
        header,
        decimal,
        dates,
        encoding,
        sheet=None if sheet is None else str(sheet),
        missing=tuple(map(str, as_list(missing))),
        kinds=tuple(_checked_kinds(kinds).items()),
        table=None if table is None else str(table),
        query=query,
        keep_totals=bool(keep_totals),
    )


def choices_of(
    label: Any = None, columns: Any = None, exclude: Any = None, kinds: Mapping[str, str] | None = None
) -> Choices:
    if not isinstance(label, str | int | None):
        raise IecError("A label is the name of a column", "Add the values to the table, and give that column's name")
    only = None if columns is None else tuple(map(str, as_list(columns)))
    switched = {str(name): False for name in as_list(exclude)}
    return Choices(None if label is None else str(label), only, switched, _checked_kinds(kinds))


def _checked_kinds(kinds: Mapping[str, str] | None) -> dict[str, Kind]:
    for kind in (kinds or {}).values():
        if kind not in get_args(Kind):
            raise unknown("kind", kind, get_args(Kind))
    return cast(dict[str, Kind], dict(kinds or {}))


def as_list(value: Any) -> Sequence[Any]:
    """One value may stand for a list of just that."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]
