"""An exploration at one moment: what workers are handed, and what screens and files are made from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.display import counted
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.state import Member, State
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.cutting import cut_of, nested
from iec_tui.partitions.making import by_column
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.partitions.regions import Regions
from iec_tui.view import View


@dataclass(frozen=True, eq=False)
class Panel:
    """One of the nine pictures. Both modes end here, as a view and a partitioning."""

    view: View
    clusters: Centres | None
    origin: str
    rating: int
    analysis: Analysis
    whole: Table
    drilled: tuple[Partition, ...] = ()
    given: Partitioning | None = None  # Its clusters, or the chosen groups or the label: shown in place of its own.
    recut: Partitioning | None = None  # In place of its tree's usual cut: the user's, or the odd rows that it shows.

    def __repr__(self) -> str:
        return f"<Panel {self.kind}, {self.title}, rated {self.rating}: {', '.join(list(self.heaviest)[:3])}>"

    @property
    def kind(self) -> str:
        return self.view.kind

    @property
    def projection(self) -> View:
        """The name that 0.1.0 has for `view`."""
        return self.view

    @property
    def table(self) -> Table:
        """The rows being explored."""
        return self.analysis.table

    @property
    def groups(self) -> Partitioning:
        """The view's own tree, cut where the evidence supports or where the user did."""
        return self.recut or self.analysis.groups_of(self.view)

    @property
    def colouring(self) -> Partitioning | None:
        """None for one cloud."""
        return self.given or (self.groups if len(self.groups.names) > 1 else None)

    @property
    def partitioning(self) -> Partitioning:
        """What Tab shows: its clusters, or else the chosen groups or the label, or else its own groups."""
        return self.analysis.with_suggestions(self.given or self.groups)

    @property
    def title(self) -> str:
        shown = self.given or self.groups
        if isinstance(shown.rule, Oddness):
            return "odd rows"
        if len(shown.names) == 1 and not self.given:
            return "one cloud"
        return counted(len(shown.names), "slice" if _only_slices(shown) else "group")

    @property
    def weights(self) -> Floats | None:
        """The distance's weight for each variable of `clusters.space`, in clusters mode."""
        return None if self.clusters is None else self.clusters.weights.copy()

    @property
    def heaviest(self) -> Mapping[str, float]:
        return self.clusters.space.by_variable(self.clusters.weights) if self.clusters else self.view.heaviest()

    def cut(self, groups: int) -> Partitioning:
        """The view's own tree, cut into that many."""
        own = self.groups if self.groups.tree else self.analysis.groups_of(self.view)
        return cut_of(own.title, own.rule, groups)

    def coordinates(self) -> Floats:
        """(rows, 2), for the whole table in file order."""
        return np.concatenate(self.whole.reduce(_EachRow(self.view.coordinates), "Placing"))

    def labels(self, groups: int | None = None) -> Codes:
        """(rows,): each row's place in `partitioning.names`, or -1, for the whole table in file order.

        With `groups`, its place among that many, cut from the view's own tree.
        """
        partitioning = (self.given or self.groups) if groups is None else self.cut(groups)
        return np.concatenate(self.whole.reduce(_EachRow(_Within(partitioning, self.drilled)), "Labelling"))


@dataclass(frozen=True, eq=False)
class Snapshot:
    whole: Table
    analysis: Analysis
    state: State
    label: Partitioning | None

    @classmethod
    def of(cls, whole: Table, analysis: Analysis, state: State, before: "Snapshot | None" = None) -> "Snapshot":
        """Keeps the label's identity from `before`, by which screens know that nothing needs drawing again."""
        if before and before.whole is whole:
            return cls(whole, analysis, state, before.label)
        return cls(whole, analysis, state, by_column(whole, name) if (name := whole.choices.label) else None)

    @property
    def table(self) -> Table:
        """The whole, or the group that was drilled into."""
        return self.analysis.table

    @property
    def colouring(self) -> Partitioning | None:
        """The chosen partitions or the label, unless we are inside one of them and all rows would look alike."""
        inside = [(partition.partitioning.title, partition.partitioning.names) for partition in self.state.drilled]
        options = (self.state.setup.chosen, self.label)
        return next((option for option in options if option and (option.title, option.names) not in inside), None)

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        generation = self.state.history.current
        return tuple(map(self.panel_of, generation.members, generation.fitness))

    def panel_of(self, member: Member, rating: int = 0) -> Panel:
        rest = (member.origin, rating, self.analysis, self.whole, self.state.drilled)
        if not isinstance(member.rule, Centres):
            odd = self.analysis.odd_rows if member.shows_outliers and not self.colouring else None
            return Panel(member.rule, None, *rest, self.colouring, self._as_cut(member.rule) or odd)
        assert self.state.scope.shared
        return Panel(self.state.scope.shared, member.rule, *rest, self._as_named(member.rule) or member.clusters)

    @property
    def is_steered(self) -> bool:
        return self.state.setup.steered is not None

    @cached_property
    def focused(self) -> Panel:
        """The panel that Tab and exports mean. Steered, it keeps its groups unless the new view shows more."""
        panel, steered = self.panels[self.state.focus], self.state.setup.steered
        if steered is None or isinstance(steered.rule, Centres):
            return panel
        moved = replace(panel, view=steered.rule, origin=steered.origin, recut=self._as_cut(steered.rule))
        if panel.given or moved.recut or not panel.colouring:
            return moved
        keeps_groups = panel.recut or len(moved.groups.names) <= len(panel.groups.names)
        return replace(moved, recut=panel.groups) if keeps_groups else moved

    @property
    def overall(self) -> Partitioning:
        return self.overall_of(self.focused.partitioning)

    def overall_of(self, partitioning: Partitioning) -> Partitioning:
        """A partitioning of the rows being explored, as one of the whole table: inside the groups drilled into."""
        for outer in reversed(self.state.drilled):
            partitioning = self.inside(outer, partitioning)
        return partitioning

    def inside(self, outer: Partition, inner: Partitioning) -> Partitioning:
        if len(inner.names) == 1 and not inner.is_named(inner.names[0]):
            return outer.partitioning
        covers_all = isinstance(inner.rule, Centres | Regions)
        has_rest = not covers_all and self.table.reduce(_AnyUnassigned(inner), "Counting")
        return nested(outer, inner, has_rest)

    @property
    def whereabouts(self) -> str:
        """Says that only some of the rows are being explored, if that is so."""
        names = " > ".join(partition.name for partition in self.state.drilled)
        return names and f"inside {names} ({self.table.n_rows:,} of {self.whole.n_rows:,} rows)"

    def _as_named(self, rule: Centres) -> Partitioning | None:
        """The same clusters as the user last renamed or joined them."""
        return next((kept for kept in reversed(self.state.setup.kept) if rule.is_same_as(kept.rule)), None)

    def _as_cut(self, view: View) -> Partitioning | None:
        own = (kept for kept in reversed(self.state.setup.kept) if isinstance(kept.rule, Regions) and kept.tree)
        return next((kept for kept in own if isinstance(kept.rule, Regions) and kept.rule.view is view), None)


def _only_slices(partitioning: Partitioning) -> bool:
    return partitioning.are_slices and not any(split.is_supported for split in partitioning.tree)


@dataclass(frozen=True, eq=False)
class _Within:
    partitioning: Partitioning
    drilled: tuple[Partition, ...]

    def __call__(self, chunk: Chunk) -> Codes:
        codes = self.partitioning.codes(chunk)
        for partition in self.drilled:
            codes = np.where(partition(chunk), codes, np.int16(UNASSIGNED))
        return codes


@dataclass(frozen=True, eq=False)
class _AnyUnassigned:
    partitioning: Partitioning

    def of(self, chunk: Chunk) -> bool:
        return bool((self.partitioning.codes(chunk) == UNASSIGNED).any())

    def merge(self, earlier: bool, later: bool) -> bool:
        return earlier or later


@dataclass(frozen=True, eq=False)
class _EachRow:
    function: Callable[[Chunk], np.ndarray]

    def of(self, chunk: Chunk) -> list[np.ndarray]:
        return [self.function(chunk)]

    def merge(self, earlier: list[np.ndarray], later: list[np.ndarray]) -> list[np.ndarray]:
        return earlier + later
