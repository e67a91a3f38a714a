"""An exploration at one moment: what workers are handed, and what screens and files are made from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Codes, Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.exploration.state import State
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.making import by_clumps, by_column, with_all_levels
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.rules import Levels
from iec_tui.projection import Projection, by_weight


@dataclass(frozen=True, eq=False)
class Panel:
    """One of the nine pictures. Both modes end here, as a projection and perhaps a partitioning."""

    projection: Projection
    colouring: Partitioning | None
    clusters: Centres | None
    origin: str
    rating: int
    table: Table  # The rows being explored.
    whole: Table

    def __repr__(self) -> str:
        return f"<Panel {self.origin}, rated {self.rating}: {', '.join(list(self.heaviest)[:3])}>"

    @cached_property
    def partitioning(self) -> Partitioning:
        """What describes it: its clusters, or else the chosen partitions or label, or else its clumps."""
        return self.colouring or by_clumps(self.table, self.projection)

    @property
    def weights(self) -> Floats | None:
        """The distance's weight for each variable of `clusters.space`, in clusters mode."""
        return None if self.clusters is None else self.clusters.weights.copy()

    @property
    def heaviest(self) -> Mapping[str, float]:
        return by_weight(self.clusters.space, self.clusters.weights) if self.clusters else self.projection.heaviest()

    def coordinates(self) -> Floats:
        """(rows, 2), for the whole table in file order."""
        return np.concatenate(self.whole.reduce(_EachRow(self.projection.coordinates), "Projecting"))

    def labels(self) -> Codes:
        """(rows,): each row's place in `partitioning.names`, or -1, for the whole table in file order."""
        return np.concatenate(self.whole.reduce(_EachRow(self.partitioning.codes), "Labelling"))


@dataclass(frozen=True, eq=False)
class Snapshot:
    whole: Table
    table: Table  # The whole, or the partition that was drilled into.
    state: State
    label: Partitioning | None

    @classmethod
    def of(cls, whole: Table, table: Table, state: State, before: "Snapshot | None" = None) -> "Snapshot":
        """Keeps the label's identity from `before`, by which screens know that nothing needs drawing again."""
        if before and before.whole is whole:
            return cls(whole, table, state, before.label)
        return cls(whole, table, state, by_column(whole, name) if (name := whole.choices.label) else None)

    @property
    def colouring(self) -> Partitioning | None:
        """The chosen partitions or the label, unless we are inside one of them and all rows would look alike."""
        inside = [(partition.partitioning.title, partition.partitioning.names) for partition in self.state.drilled]
        options = (self.state.setup.chosen, self.label)
        return next((option for option in options if option and (option.title, option.names) not in inside), None)

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        generation, shared, panels = self.state.history.current, self.state.scope.shared, []
        for member, rating in zip(generation.members, generation.fitness):
            if isinstance(member.rule, Projection):
                parts = (member.rule, self.colouring, None)
                panels.append(Panel(*parts, member.origin, rating, self.table, self.whole))
            elif shared:
                clusters = self._as_named(member.rule) or member.clusters
                panels.append(Panel(shared, clusters, member.rule, member.origin, rating, self.table, self.whole))
        return tuple(panels)

    def caught_up(self, partitioning: Partitioning) -> Partitioning:
        """What has become of a partitioning of the preview: a column's now has the levels of the whole table."""
        if not isinstance(partitioning.rule, Levels):
            return partitioning
        grown = with_all_levels(partitioning, self.whole)
        known = (other for other in (*self.state.setup.kept, self.label) if other)
        return next((other for other in known if (other.title, other.names) == (grown.title, grown.names)), grown)

    def _as_named(self, rule: Centres) -> Partitioning | None:
        """The same clusters as the user last renamed or joined them."""
        return next((kept for kept in reversed(self.state.setup.kept) if rule.is_same_as(kept.rule)), None)

    @property
    def whereabouts(self) -> str:
        """Says that only some of the rows are being explored, if that is so."""
        names = " > ".join(partition.name for partition in self.state.drilled)
        return names and f"inside {names} ({self.table.n_rows:,} of {self.whole.n_rows:,} rows)"

    @property
    def focused(self) -> Panel:
        return self.panels[self.state.focus]


@dataclass(frozen=True, eq=False)
class _EachRow:
    function: Callable[[Chunk], np.ndarray]

    def of(self, chunk: Chunk) -> list[np.ndarray]:
        return [self.function(chunk)]

    def merge(self, earlier: list[np.ndarray], later: list[np.ndarray]) -> list[np.ndarray]:
        return earlier + later
