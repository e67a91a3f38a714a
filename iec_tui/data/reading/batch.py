"""What every source hands over: cells by column, and word of the rows that did not fit."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pyarrow as pa

from iec_tui.display import counted, listed

_LINES_KEPT = 5


@dataclass
class Oddities:
    """For each way in which lines were odd: how many, and the first few line numbers."""

    found: dict[str, tuple[int, tuple[int, ...]]] = field(default_factory=dict)

    def add(self, what: str, *lines: int, count: int = 1) -> None:
        so_far, known = self.found.get(what, (0, ()))
        self.found[what] = (so_far + count, (known + lines)[:_LINES_KEPT])

    def extend(self, other: "Oddities") -> None:
        for what, (count, lines) in other.found.items():
            self.add(what, *lines, count=count)

    def notes(self) -> list[str]:
        notes = []
        for what, (count, lines) in self.found.items():
            where = f" (line{'s' * (count > 1)} {listed([*map(str, lines)], _LINES_KEPT)}{', ...' * (count > 5)})"
            notes.append(what.format(rows=counted(count, "row")) + (where if lines else ""))
        return notes


@dataclass(frozen=True)
class Batch:
    cells: pa.RecordBatch
    share: float  # How far through its source this batch ends.
    oddities: Oddities = field(default_factory=Oddities)


class Source(Protocol):
    """One file or frame, looked at but not yet read."""

    names: tuple[str, ...]
    unnamed: frozenset[str]  # The names that we made up.
    notes: tuple[str, ...]  # What was decided about the layout.
    typed: bool  # False when every cell is text that still has to be interpreted.
    marks: str  # The decimal marks to expect, likeliest first. If there is just one, no cell can argue.
    is_large: bool

    def batches(self) -> Iterator[Callable[[], Batch]]:
        """The rows in order. Each callable does the work of one batch, on any thread."""


def first_batch(source: Source) -> Batch | None:
    """The first that has any rows."""
    return next((batch for work in source.batches() if len((batch := work()).cells)), None)


def distinct_names(header: Sequence[str]) -> tuple[tuple[str, ...], frozenset[str], tuple[str, ...]]:
    """Names that tell the columns apart, which of them are made up for blanks, and a note on repeats."""
    header = [unicodedata.normalize("NFC", name) for name in header]  # As a keyboard types it.
    taken, names, unnamed, renamed = set(header), dict[str, None](), set(), []
    for place, given in enumerate(header, 1):
        name = given
        if not given or given in names:
            stem = name = given or f"x{place}"
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem}_{copy}"
            renamed.append(name) if given else unnamed.add(name)
        taken.add(name)
        names[name] = None
    notes = (f"repeated column names were numbered: {listed(renamed)}",) if renamed else ()
    return tuple(names), frozenset(unnamed), notes
