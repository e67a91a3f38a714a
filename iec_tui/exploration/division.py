"""How a command or a call divides the rows: the one place that knows the ways, and which of them comes first."""

import operator
import re
from dataclasses import dataclass, fields
from typing import Any

from iec_tui.data.asking import as_list
from iec_tui.data.table import Table
from iec_tui.errors import IecError, matching
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Panel, Snapshot
from iec_tui.exploration.state import Setup, Views
from iec_tui.partitions import making
from iec_tui.partitions.odd_rows import by_oddness
from iec_tui.partitions.partitioning import INSIDE, Partitioning
from iec_tui.partitions.periods import by_periods
from iec_tui.search.ordering import clearest


@dataclass(frozen=True)
class Division:
    """At most one way to divide the rows, as the user gave it."""

    label: str | Partitioning | None = None
    where: Any = None
    quantiles: tuple[str, int] | None = None
    cuts: tuple[str, object] | None = None
    groups: int | None = None
    periods: str | None = None
    odd: bool = False

    def __post_init__(self) -> None:
        if len(ways := self._ways) > 1:
            raise IecError(f"The rows can be divided by {ways[0]} or by {ways[1]}, not both", "Give one of them")
        if self.groups is not None and not (hasattr(self.groups, "__index__") and self.groups >= 1):
            raise IecError(f"The number of groups cannot be {self.groups}", "Give a whole number from 1")

    @property
    def _ways(self) -> list[str]:
        values = {field.name: getattr(self, field.name) for field in fields(self)} | {"odd": self.odd or None}
        return [way for way, value in values.items() if value is not None]

    @property
    def is_direct(self) -> bool:
        """Whether it needs the table alone, and no view of it."""
        return self._ways not in ([], ["groups"])

    def directly(self, table: Table) -> Partitioning:
        if isinstance(self.label, Partitioning):
            return self.label
        if self.where is not None:
            return making.by_conditions(table, [*map(str, as_list(self.where))])
        if self.quantiles is not None:
            return making.by_quantiles(table, _column(table, self.quantiles[0]), self.quantiles[1])
        if self.cuts is not None:
            return making.by_cuts(table, _column(table, self.cuts[0]), [*map(str, as_list(self.cuts[1]))])
        if self.periods is not None:
            return by_periods(table, _column(table, self.periods))
        if self.odd:
            return by_oddness(table)
        return making.by_column(table, table.variable(str(self.label)).name)


@dataclass(frozen=True, eq=False)
class Divided:
    """Some rows and their groups, with the exploration and panel that show them if there is one."""

    table: Table
    partitioning: Partitioning
    snapshot: Snapshot | None = None
    panel: Panel | None = None

    def group(self, typed: str | int | None) -> str | None:
        """The group that a user means by its name, in any case, or by its number. It may be one that holds others."""
        if typed is None:
            return None
        names = self.partitioning.names
        if self.snapshot and typed not in names:  # Inside a drill, an export shows each name after the outer ones.
            typed = str(typed).removeprefix("".join(outer.name + INSIDE for outer in self.snapshot.state.drilled))
        by_number = {str(self.partitioning.number(name)): name for name in names} if self.partitioning.is_fitted else {}
        number = re.fullmatch(r"(?:group |cluster |clump )?(\d+)", str(typed))
        if number and number[1] in by_number and str(typed) not in names:
            return by_number[number[1]]
        paths = (name.split(INSIDE) for name in names)
        outers = (INSIDE.join(path[:depth]) for path in paths for depth in range(1, len(path)))
        return matching("group", str(typed), dict.fromkeys([*names, *outers]))

    def emphasis(self, outcome: str | None, high: bool) -> tuple[str | None, bool]:
        """The outcome to show and whether to rank just what is high: as asked, or else as the exploration was left."""
        setup = self.snapshot.state.setup if self.snapshot else Setup(self.table.choices)
        return setup.outcome if outcome is None else str(outcome), high or setup.high


def divide(
    table: Table,
    division: Division,
    snapshot: Snapshot | None = None,
    *,
    place: int | None = None,
    views: Views = "both",
    is_pictured: bool = False,
) -> Divided:
    """By `division` if it says how, else as the exploration does, else by the table's label, else by a first panel.

    A search for `views` is made only if the groups need a panel, or a picture does. `place` is by default the focus.
    """
    partitioning = None
    if division.is_direct:
        partitioning = division.directly(table)
    elif snapshot is None and division.groups is None and table.choices.label is not None:
        partitioning = making.by_column(table, table.choices.label)
    if snapshot is None:
        wants_panel = is_pictured and division.periods is None and len(table.drawn) >= 2  # Periods are drawn over time.
        if partitioning and not wants_panel and place is None:
            return Divided(table, partitioning)
        snapshot = Exploration(table, views=views).snapshot
        if partitioning and place is None:
            place = clearest([panel.view for panel in snapshot.panels], table.sample, partitioning)
    panel = snapshot.focused if place in (None, snapshot.state.focus) else snapshot.panels[place or 0]
    if division.groups is not None:
        partitioning = snapshot.analysis.with_suggestions(panel.cut(operator.index(division.groups)))
    return Divided(table, partitioning or panel.partitioning, snapshot, panel)


def _column(table: Table, typed: object) -> str:
    """A column's real name, or "row" for the row number."""
    return matching("column", str(typed), dict.fromkeys([*table.variables, making.ROW]))
