"""What each command does."""

import math
import os
import shutil
import sys
import time
from argparse import Namespace
from dataclasses import replace
from typing import Any

from iec_tui.cli.output import Stderr, show, show_json
from iec_tui.compute.watch import current_watch, watching
from iec_tui.data import cache
from iec_tui.data.asking import choices_of, inputs_of, origin_of, reading_of
from iec_tui.data.demos import LABELS, demo_input
from iec_tui.data.reading.inputs import Input
from iec_tui.data.reading.options import Reading
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable
from iec_tui.display import byte_size, counted, exact, listed, printable
from iec_tui.errors import IecError
from iec_tui.exploration import saving, shelf
from iec_tui.exploration.commands import input_words
from iec_tui.exploration.opening import Request
from iec_tui.exploration.resuming import check_same_data, latest
from iec_tui.exploration.saving import Saved
from iec_tui.files import user_path
from iec_tui.partitions.making import by_conditions, by_label
from iec_tui.plot.inks import Inks
from iec_tui.plot.tables import plain, variables_table
from iec_tui.results import export as exporting
from iec_tui.results.description import description_of, unranked_lines


def run(options: Namespace) -> int:
    watch = Stderr()
    try:
        with watching(watch):
            return _COMMANDS[options.command](options) or 0
    finally:
        watch.clear()


def _explore(options: Namespace) -> int:
    from iec_tui.cli.exploring import ending_with_terminal, explore

    with ending_with_terminal():  # A pipe may take any time to end.
        _say(["Reading standard input"] * ("-" in options.files and sys.stderr.isatty() and not os.isatty(0)))
        request = replace(_request(options), seed=options.seed, paper=options.paper)
    return explore(request, options.new, options.resume, options.where, options.glyphs)


def _info(options: Namespace) -> None:
    request = _request(options)
    table = request.chosen(request.read())
    notes = _notes_on(table)
    if options.format == "json":
        _say(notes)
        show_json({"rows": table.n_rows, "columns": [*map(_column_record, table.variables.values())], "notes": notes})
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 160
    summary = f"{table.origin.title}: {counted(table.n_rows, 'row')}, {counted(len(table.variables), 'column')}"
    show(plain(summary), variables_table(table, list(table.variables.values()), width, Inks()))
    for note in notes:
        print(f"- {printable(note)}")


def _describe(options: Namespace) -> None:
    request, is_told = _request(options), options.label is not None or options.where is not None
    if options.label is not None and options.where is not None:
        raise IecError("The rows can be divided by --label or by --where, not both", "Give one of them")
    saved = _saved(request, options.resume, needed=not is_told)
    table = request.read(saved)
    _say(_notes_on(table))
    if saved and not is_told:
        snapshot = request.explore(table, saved).snapshot
        table, partitioning = snapshot.table, snapshot.focused.partitioning
        _say([f"Describing the saved exploration's partitions: {partitioning.title}"])
        if inside := snapshot.whereabouts:
            _say([f"It was left {inside}. Backspace in the app returns to the outer partitions"])
    else:
        table = request.chosen(table)
        partitioning = by_conditions(table, options.where) if options.where else by_label(table)
    description = description_of(table, partitioning, options.partition, options.against)
    _say(description.notes())
    if options.format == "table":
        show(description)
        return
    _say(unranked_lines(*description))
    if options.format == "json":
        show_json(description.records())
    elif sys.stdout.isatty():
        print(*map(printable, description.csv().decode().split("\n")[:-1]), sep="\n")
    else:
        sys.stdout.buffer.write(description.csv())


def _export(options: Namespace) -> None:
    request = _request(options)
    if (saved := _saved(request, options.resume, needed=True)) is None:
        raise IecError(
            "There is no saved exploration of this table", f"Run `iec-tui {input_words(request.origin)}` first"
        )
    check_same_data(request.origin, saved)
    snapshot = request.explore(request.read(saved), saved).snapshot
    subject = exporting.Subject.of_panel(snapshot, options.panel and options.panel - 1, options.partition)
    _say([exporting.export(subject, user_path(options.output), options.force)])


def _apply(options: Namespace) -> None:
    _say(
        [exporting.apply(user_path(options.model), _request(options).origin, user_path(options.output), options.force)]
    )


def _list_saved(options: Namespace) -> None:
    inputs = _inputs(options)
    for path in (paths := shelf.saved_files(inputs)):
        try:
            state = saving.load(path).state
            bred = sum(len(history.generations) - 1 for scope in state.scopes for history in scope.histories.values())
            holds = f"seed {state.seed}{', paper' * state.paper}, {counted(bred, 'generation')} bred, "
            holds += f"{counted(len(state.setup.kept), 'partitioning')}, {counted(len(state.bookmarks), 'bookmark')}"
        except IecError as error:
            holds = error.message
        print(f"{path.stem:>3}  {_when(path.stat().st_mtime)}  {printable(holds)}")
    _say([f"In {shelf.folder_for(inputs)}; --resume N reopens one" if paths else "None is saved for this table"])


def _cache(options: Namespace) -> None:
    before = sum(entry.size for entry in cache.entries())
    cache.clear() if options.clear else cache.tidy()
    entries = cache.entries()
    for entry in entries:
        print(f"{byte_size(entry.size):>9}  {_when(entry.used)}  {printable(listed(list(entry.sources), 3))}")
    size = sum(entry.size for entry in entries)
    print(f"{byte_size(size)} in {printable(str(cache.root()))}, of at most {byte_size(cache.limit_bytes())}")
    _say([f"Removed {byte_size(before - size)}"] * (before > size))


_COMMANDS = {
    "explore": _explore,
    "info": _info,
    "describe": _describe,
    "export": _export,
    "apply": _apply,
    "saved": _list_saved,
    "cache": _cache,
}


def _inputs(options: Namespace) -> tuple[Input, ...]:
    if options.demo and options.files:
        raise IecError("--demo stands in for the files", "Give one or the other")
    return (demo_input(options.demo),) if options.demo else inputs_of(options.files)


def _request(options: Namespace) -> Request:
    given, kinds = vars(options), dict(options.kind or ())
    overrides = {
        name: given[name] for name in ("delimiter", "header", "decimal", "dates", "encoding", "sheet", "missing")
    }
    reading = reading_of(kinds=kinds, **overrides)
    origin = origin_of(_inputs(options), reading, options.threads, options.scheduler, not options.no_cache)
    choices = choices_of(given.get("label"), given.get("columns"), given.get("exclude"), kinds)
    return Request(origin, choices, default_label=LABELS.get(options.demo))


def _saved(request: Request, number: int | None, needed: bool) -> Saved | None:
    notes: list[str] = []
    try:
        saved = latest(request.origin, number, notes)
    except IecError:
        if needed or number is not None:
            raise
        return None
    if saved and saved.reading != Reading():
        notes.append("Reading the table as its saved exploration did")
    _say(notes)
    return saved


def _notes_on(table: Table) -> list[str]:
    by_code: dict[str, list[str]] = {}
    for name, code in table.suspected_codes.items():
        by_code.setdefault(exact(code), []).append(name)
    suspicions = [
        f"{code} looks like a code for missing in {listed(names, 3)} (--missing {code})"
        for code, names in by_code.items()
    ]
    return [*table.report.notes, *suspicions]


def _column_record(variable: Variable) -> dict[str, Any]:
    facts, is_ordered = variable.facts, variable.form != "string"
    ends = [end if is_ordered and math.isfinite(end) else None for end in (facts.low, facts.high)]
    low, high = (end if end is None or variable.form == "number" else variable.show(end) for end in ends)
    return {
        "name": variable.name,
        "kind": variable.kind,
        "missing": facts.missing,
        "min": low,
        "max": high,
        "levels": len(variable.levels or ()) if variable.kind == "category" else None,
        "infinite": facts.infinite,
        "unreadable": variable.report.unreadable,
        "drawn": not variable.undrawn,
        "reason": variable.undrawn or None,
    }


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _say(notes: list[str]) -> None:
    for note in notes:
        current_watch().note(note)
