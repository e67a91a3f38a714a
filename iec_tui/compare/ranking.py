"""Ranking the variables by how well each tells a partition from the rest, or from one other partition."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Ints
from iec_tui.compare.differences import Difference, category_difference, numeric_difference
from iec_tui.compare.ks import Curves, curves_of
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.rules import Levels

_MAX_CROSSED_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every partition against the others, or just a `pair` against each other."""

    partitioning: Partitioning
    pair: tuple[str, str] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.pair or self.partitioning.names

    @property
    def count(self) -> int:
        return len(self.names)

    def codes(self, chunk: Chunk) -> Codes:
        codes = self.partitioning.codes(chunk)
        if self.pair is None:
            return codes
        sides = np.full(len(self.partitioning.names) + 1, UNASSIGNED, np.int16)
        sides[[self.partitioning.index(name) for name in self.pair]] = (0, 1)
        return sides[codes]


@dataclass(frozen=True, eq=False)
class Ranking:
    partition: str
    against: str | None  # None for the rest.
    sizes: tuple[int, int]
    differences: tuple[Difference, ...]  # Largest distance first.
    unranked: Mapping[str, str]  # The other variables, each with the reason.


@dataclass(frozen=True, eq=False)
class Rankings:
    """All that was counted for a comparison. A partition's ranking is put together when it is first asked for."""

    table: Table
    comparison: Comparison
    sizes: Ints
    counted: Mapping[str, Curves | Ints]
    left_out: Mapping[str, str]
    _made: dict[str, Ranking] = field(default_factory=dict)

    @property
    def unassigned(self) -> int:
        return self.table.rows_counted - int(self.sizes.sum())

    @property
    def names(self) -> list[str]:
        """The partitions that have rows."""
        return [name for name, size in zip(self.comparison.names, self.sizes) if size]

    def __getitem__(self, name: str) -> Ranking:
        if name not in self._made:
            self._made[name] = self._ranking(name)
        return self._made[name]

    def _ranking(self, name: str) -> Ranking:
        partitioning, pair = self.comparison.partitioning, self.comparison.pair
        side = pair.index(name) if pair else partitioning.index(name)
        sizes = (int(self.sizes[side]), int(self.sizes.sum() - self.sizes[side]))
        made_from, differences, unranked = set(partitioning.rule.variables), [], dict(self.left_out)
        for column, counted in self.counted.items():
            observed = counted.observed if isinstance(counted, Curves) else counted.sum(axis=1)
            variable = self.table.variables[column]
            details = (side, sizes, len(self.counted), not partitioning.is_fitted and column not in made_from)
            if not 0 < observed[side] < observed.sum():
                unranked[column] = "no values on the other side" if observed[side] else "no values in this partition"
            elif isinstance(counted, Curves):
                differences.append(numeric_difference(variable, counted, *details))
            else:
                differences.append(category_difference(variable, counted, *details))
        differences.sort(key=lambda difference: -round(difference.distance, 14))
        return Ranking(name, pair[1 - side] if pair else None, sizes, tuple(differences), unranked)


def rank(table: Table, partitioning: Partitioning, pair: tuple[str, str] | None = None) -> Rankings:
    """Compare on every row of the table. Unassigned rows are on neither side."""
    if pair and partitioning.index(pair[0]) == partitioning.index(pair[1]):
        raise IecError(f"'{pair[0]}' cannot be compared with itself", "Name two different partitions")
    comparison, rule = Comparison(partitioning, pair), partitioning.rule
    left_out = {name: variable.unranked for name, variable in table.variables.items() if variable.unranked}
    if isinstance(rule, Levels):
        left_out[rule.column] = "it makes the partitions"
    categories = {}
    for name, variable in table.variables.items():
        if variable.kind == "category" and name not in left_out:
            levels = variable.levels or ()
            if len(levels) * comparison.count > _MAX_CROSSED_CELLS:
                left_out[name] = "too many levels for this many partitions"
            else:
                categories[name] = Levels(name, levels)
    sizes, *crossed = table.reduce(_CrossCounts(comparison, tuple(categories.values())), "Ranking")
    ranked = [name for name in table.variables if name not in left_out]
    curves = curves_of(table, comparison, [name for name in ranked if name not in categories])
    counted: dict[str, Curves | Ints] = {**curves, **dict(zip(categories, crossed))}
    return Rankings(table, comparison, sizes, {name: counted[name] for name in ranked}, left_out)


@dataclass(frozen=True, eq=False)
class _CrossCounts:
    """Each side's size, then for each category its (n_sides, n_levels) counts."""

    comparison: Comparison
    categories: tuple[Levels, ...]

    def of(self, chunk: Chunk) -> list[Ints]:
        sides, n_sides = self.comparison.codes(chunk).astype(np.int64) + 1, self.comparison.count + 1
        counts: list[Ints] = [np.bincount(sides, minlength=n_sides)[1:]]
        for levels in self.categories:
            width = levels.n_groups + 1
            cells = np.bincount(sides * width + levels.groups(chunk) + 1, minlength=n_sides * width)
            counts.append(cells.reshape(n_sides, width)[1:, 1:])
        return counts

    def merge(self, earlier: list[Ints], later: list[Ints]) -> list[Ints]:
        return [some + more for some, more in zip(earlier, later)]
