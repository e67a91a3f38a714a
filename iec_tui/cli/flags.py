"""What a command's options ask to have read."""

from argparse import Namespace

from iec_tui.data.asking import choices_of, inputs_of, origin_of, reading_of
from iec_tui.data.demos import LABELS, demo_input
from iec_tui.data.reading.inputs import Input
from iec_tui.data.table import Origin, Table
from iec_tui.data.variables import Choices
from iec_tui.display import exact, listed
from iec_tui.errors import IecError

_READING = ("delimiter", "header", "decimal", "dates", "encoding", "sheet", "missing", "table", "query", "keep_totals")


def inputs_in(options: Namespace) -> tuple[Input, ...]:
    if options.demo and options.files:
        raise IecError("--demo stands in for the files", "Give one or the other")
    if not (options.demo or options.files) and len(getattr(options, "where", None) or ()) > 1:
        raise IecError("No file was named", "Name it before --where, which takes all the words that follow")
    return (demo_input(options.demo),) if options.demo else inputs_of(options.files)


def origin_in(options: Namespace) -> Origin:
    reading = reading_of(kinds=dict(options.kind or ()), **{name: getattr(options, name) for name in _READING})
    return origin_of(inputs_in(options), reading, options.threads, options.scheduler, not options.no_cache)


def choices_in(options: Namespace) -> Choices:
    return choices_of(options.label, options.columns, options.exclude, dict(options.kind or ()))


def columns_asked(options: Namespace) -> tuple[str, ...] | None:
    """The words by which `describe` or `export` names columns, if `--columns` means that it needs no others."""
    words = (*(options.exclude or ()), *(options.where or ()), options.label, options.periods, options.outcome)
    return (*options.columns, *filter(None, words)) if options.columns else None


def default_label(options: Namespace) -> str | None:
    return None if options.query else LABELS.get(options.demo)


def notes_on(table: Table) -> list[str]:
    """What reading decided or left out, and what the user may want to override."""
    by_code: dict[str, list[str]] = {}
    for name, code in table.suspected_codes.items():
        by_code.setdefault(exact(code), []).append(name)
    suspicions = [
        f"{code} looks like a code for missing in {listed(names, 3)} (--missing {code})"
        for code, names in by_code.items()
    ]
    return [*table.report.notes, *suspicions]
