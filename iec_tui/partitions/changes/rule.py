"""Periods, as a rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iec_tui import display
from iec_tui.arrays import Codes
from iec_tui.data.chunk import Chunk, Form
from iec_tui.partitions.rules import Ranges
from iec_tui.partitions.trees import Tree, check_tree

_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Periods:
    """Ranges of a column, or of the row number from 1 if it is None, with a tree that says which cuts matter most."""

    TYPE: ClassVar[str] = "periods"
    column: str | None
    form: Form
    firsts: tuple[float, ...]  # The earliest time in each range. All but the first are cuts.
    lasts: tuple[float, ...]  # The latest, which serves only to name it.
    tree: Tree
    moved: tuple[tuple[str, ...], ...]  # For each range, the columns that changed at its start, clearest first.

    def __post_init__(self) -> None:
        if not 0 < len(self.firsts) == len(self.lasts) == len(self.moved):
            raise ValueError("each period needs a start and an end")
        check_tree(self.tree, self.n_groups)

    @property
    def ranges(self) -> Ranges:
        return Ranges(self.column, self.firsts[1:])

    @property
    def n_groups(self) -> int:
        return len(self.firsts)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.ranges.variables

    def groups(self, chunk: Chunk) -> Codes:
        return self.ranges.groups(chunk)

    def name(self, groups: Sequence[int]) -> str:
        """Such as "rows 161 to 960", or "2015-02-05 07:38 to 18:04"."""
        starts = [group for group in groups if group - 1 not in groups]
        stops = [group for group in groups if group + 1 not in groups]
        spans = " and ".join(self._span(*run) for run in zip(starts, stops))
        if self.form != "number":
            return spans
        return f"rows {spans}" if self.column is None else f"{self.column} {spans}"

    def _span(self, start: int, stop: int) -> str:
        first, last = self._shown(self.firsts[start]), self._shown(self.lasts[stop])
        if self.form == "time":
            if all(time % _DAY == 0 for time in (self.firsts[start], *self.firsts[stop + 1 : stop + 2])):
                last = last.partition(" ")[0]
            if " " in first:
                last = last.removeprefix(first.partition(" ")[0] + " ")
        return first if first == last else f"{first} to {last}"

    def _shown(self, time: float) -> str:
        if self.form == "number":
            shortest = min(last - first for first, last in zip(self.firsts, self.lasts))
            return display.number(time, shortest) if time % 1 and shortest else display.exact(time)
        text = display.moment(time) if self.form == "time" else display.clock(time)
        return text.removesuffix(":00")
