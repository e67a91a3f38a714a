"""The commands that work on a table's groups: explore, describe, export and apply."""

import os
import shlex
import sys
from argparse import Namespace
from dataclasses import replace

from iec_tui.cli.flags import choices_in, columns_asked, default_label, notes_on, origin_in
from iec_tui.cli.streams import say, show, show_json, write
from iec_tui.data.table import Table
from iec_tui.data.variables import Choices
from iec_tui.display import counted, printable
from iec_tui.errors import IecError
from iec_tui.exploration.command_lines import flags_for
from iec_tui.exploration.division import Division, divide
from iec_tui.exploration.opening import Request
from iec_tui.exploration.resuming import check_same_data, latest
from iec_tui.exploration.saving import Saved
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.files import user_path
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.results import export as exporting
from iec_tui.results.description import description_of, unranked_lines
from iec_tui.results.findings import unlisted_note
from iec_tui.results.output import check_target


def explore(options: Namespace) -> int:
    from iec_tui.cli import exploring

    with exploring.ending_with_terminal():  # A pipe may take any time to end.
        if "-" in options.files and sys.stderr.isatty() and not os.isatty(0):
            say(["Reading standard input"])
        request = replace(_request(options), seed=options.seed, paper=options.paper)
    return exploring.explore(request, options.new, options.resume, options.where, options.glyphs)


def describe(options: Namespace) -> None:
    request, division = _request(options, columns_asked(options)), _division(options)
    saved = _saved(request, division, options)
    table = _read(request, saved)
    if saved and not division.is_direct:
        snapshot = request.explore(table, saved).snapshot
        divided = divide(snapshot.table, division, snapshot)
        say([f"Describing the saved exploration: {divided.partitioning.title}; --new does without it"])
        if snapshot.whereabouts:
            say([f"It was left {snapshot.whereabouts}. Backspace in the app returns to the outer groups"])
    else:
        divided = divide(request.chosen(table), division, views=request.views or "both")
    groups = divided.group(options.partition), divided.group(options.against)
    outcome, high = divided.emphasis(options.outcome, options.high)
    description = description_of(divided.table, divided.partitioning, *groups, outcome=outcome, high=high)
    say(description.notes())
    if options.format == "table":
        if description.names:
            show(description)
        return
    say(unranked_lines(*description))
    if options.format == "json":
        show_json(description.records())
    elif sys.stdout.isatty():
        write("\n".join(map(printable, description.csv().decode().split("\n"))))
    else:
        write(description.csv())


def export(options: Namespace) -> None:
    request, division, path = _request(options, columns_asked(options)), _division(options), user_path(options.output)
    is_pictured, place = exporting.is_picture(path), None if options.panel is None else options.panel - 1
    check_target(path, request.origin, options.force)
    saved = _saved(request, division, options)
    snapshot: Snapshot | None
    if saved and not division.is_direct:
        check_same_data(request.origin, saved)
        snapshot = request.explore(_read(request, saved), saved).snapshot
        table = snapshot.table
        say(["Exporting the saved exploration; --new does without it"])
    else:
        table = _read(request, saved)
        snapshot = _lent_view(request, table, saved, insists=options.resume is not None or place is not None)
        table = request.chosen(table)
    divided = divide(table, division, snapshot, place=place, views=request.views or "both", is_pictured=is_pictured)
    outcome, high = divided.emphasis(options.outcome, options.high)
    subject = exporting.Subject(divided, divided.group(options.partition), outcome, high)
    say([exporting.export(subject, path, options.force), *_found(divided.partitioning)])


def apply(options: Namespace) -> None:
    say([exporting.apply(user_path(options.model), origin_in(options), user_path(options.output), options.force)])


def _found(partitioning: Partitioning) -> list[str]:
    """Nobody has seen groups that were found unattended, so say what they are."""
    if not partitioning.is_fitted:
        return []
    if isinstance(partitioning.rule, Oddness):
        return [f"Found {counted(partitioning.rule.found, 'odd row')}", *filter(None, [unlisted_note(partitioning)])]
    if len(partitioning.names) == 1:
        return ["There is nothing to divide, so all the rows are one group"]
    slices = ["Some of these are slices, cut past the evidence for separate groups"] if partitioning.are_slices else []
    return [f"The groups: {'; '.join(partitioning.names)}", *slices]


def _request(options: Namespace, in_use: tuple[str, ...] | None = None) -> Request:
    origin = replace(origin_in(options), in_use=in_use)
    return Request(origin, choices_in(options), views=options.views, default_label=default_label(options))


def _division(options: Namespace) -> Division:
    return Division(options.label, options.where, groups=options.groups, periods=options.periods, odd=options.odd)


def _saved(request: Request, division: Division, options: Namespace) -> Saved | None:
    """One that cannot be opened stops the command only if the groups were to come from it."""
    notes: list[str] = []
    try:
        saved = None if options.new else latest(request.origin, request.views, options.resume, notes)
    except IecError:
        if not division.is_direct or options.resume is not None:
            raise
        return None
    if saved and (flags := flags_for(saved.reading, Choices())):
        notes.append(f"Reading the table as its saved exploration did, with {shlex.join(flags)}")
    say(notes)
    return saved


def _read(request: Request, saved: Saved | None) -> Table:
    table = request.read(saved)
    say(notes_on(table))
    return table


def _lent_view(request: Request, table: Table, saved: Saved | None, insists: bool) -> Snapshot | None:
    """The saved exploration on all the rows, to show groups that come from elsewhere, if it still fits the table."""
    if saved is None:
        return None
    try:
        check_same_data(request.origin, saved)
        run = request.explore(table, saved)
    except IecError:
        if insists:
            raise
        return None
    while run.state.drilled:
        run.come_back()
    return run.snapshot
