"""The commands that list what is kept between runs: explorations, and copies of large tables."""

import time
from argparse import Namespace
from pathlib import Path

from iec_tui.cli.flags import inputs_in
from iec_tui.cli.streams import say, write
from iec_tui.data import cache
from iec_tui.data.reading.options import Reading
from iec_tui.display import byte_size, counted, listed, printable
from iec_tui.errors import IecError


def saved(options: Namespace) -> None:
    from iec_tui.exploration.save_files import folder_for, saved_files

    inputs, asked = inputs_in(options), Reading(table=options.table, query=options.query)
    lines = [
        f"{path.stem:>3}  {_when(path.stat().st_mtime)}  {printable(contents)}\n"
        for path in saved_files(inputs)
        if (contents := _contents(path, asked))
    ]
    write("".join(lines))
    say([f"In {folder_for(inputs)}; --resume N reopens one" if lines else "None is saved for this table"])


def _contents(path: Path, asked: Reading) -> str:
    """Empty if the exploration is of another table in the same file."""
    from iec_tui.exploration import resuming, saving

    try:
        found = saving.load(path)
    except IecError as error:
        return error.message
    if not resuming.is_same_table(found.reading, asked):
        return ""
    state, reading = found.state, found.reading
    bred = sum(len(history.generations) - 1 for scope in state.scopes for history in scope.histories.values())
    parts = [
        f"seed {state.seed}",
        "paper" if state.paper else "" if state.views == "both" else state.views,
        f"{counted(bred, 'generation')} bred",
        counted(len(state.setup.kept), "grouping"),
        counted(len(state.bookmarks), "bookmark"),
        *(f"{flag} {value}" for flag in ("sheet", "table", "query") if (value := getattr(reading, flag))),
    ]
    return ", ".join(filter(None, parts))


def cached(options: Namespace) -> None:
    before = sum(entry.size for entry in cache.entries())
    if options.clear:
        cache.clear()
    else:
        cache.tidy()
    entries = cache.entries()
    for entry in entries:
        write(f"{byte_size(entry.size):>9}  {_when(entry.used)}  {printable(listed(list(entry.sources), 3))}\n")
    size = sum(entry.size for entry in entries)
    write(f"{byte_size(size)} in {printable(str(cache.root()))}, of at most {byte_size(cache.limit_bytes())}\n")
    if before > size:
        say([f"Removed {byte_size(before - size)}"])


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
