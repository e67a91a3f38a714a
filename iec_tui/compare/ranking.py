"""Ranking the variables by how well each tells a group from the rest, or from one other group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Ints
from iec_tui.compare.differences import Difference, EmbeddingDifference, Evidence, NumberDifference
from iec_tui.compare.drift import rows_per_observation
from iec_tui.compare.embeddings import HeldOut, held_out_of
from iec_tui.compare.evidence import Counted, Counts
from iec_tui.compare.ks import Curves, curves_of
from iec_tui.compare.levels import LevelDifference, has_levels, level_names
from iec_tui.compare.sides import Sides
from iec_tui.compute.watch import part_of_task
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable
from iec_tui.errors import IecError
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.periods import Periods
from iec_tui.partitions.rules import Levels

_MAX_CROSSED_CELLS = 2**21
LACK = 0.8  # People know a group by what it has, sooner than by what it lacks.
_FIRST_PASS = 0.1  # Its part of the progress bar.


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every group against the others, or just a `pair` against each other."""

    partitioning: Partitioning
    pair: tuple[str, str] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.pair or self.partitioning.names

    @property
    def count(self) -> int:
        return len(self.names)

    def codes(self, chunk: Chunk) -> Codes:
        """Labelling by a map takes longer than any pass of a ranking, so it is done once for them all."""
        rule = self.partitioning.rule
        codes = self.partitioning.merged(chunk.remembered(rule, rule.groups))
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
    differences: tuple[Difference, ...]  # By how far each exceeds what chance gives it.
    unranked: Mapping[str, str]  # The other variables, each with the reason.

    @cached_property
    def real(self) -> tuple[Difference, ...]:
        """Those beyond chance."""
        return tuple(difference for difference in self.differences if not difference.is_chance)

    @cached_property
    def telling(self) -> tuple[Difference, ...]:
        """Those beyond chance, in the order in which to mention a few of them."""
        return tuple(sorted(self.real, key=lambda d: -d.evidence.excess * (LACK if d.direction == "low" else 1)))

    @cached_property
    def by_name(self) -> Mapping[str, Difference]:
        return {difference.name: difference for difference in self.differences}

    def only_high(self) -> "Ranking":
        """Just what the group has more of, as marker genes are listed."""
        return replace(self, differences=tuple(d for d in self.differences if d.is_high and not d.evidence.gaps_lead))


@dataclass(frozen=True, eq=False)
class Rankings:
    """All that was counted for a comparison. A group's ranking is put together when it is first asked for."""

    table: Table
    comparison: Comparison
    counts: Counts
    variables: Sequence[Variable]  # In the order of `counts`. An embedding is one.
    left_out: Mapping[str, str]
    _made: dict[str, Ranking] = field(default_factory=dict)
    _level_names: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def sizes(self) -> Ints:
        return self.counts.sizes

    @property
    def unassigned(self) -> int:
        return self.table.rows_counted - int(self.sizes.sum())

    @property
    def names(self) -> list[str]:
        """The groups that have rows."""
        return [name for name, size in zip(self.comparison.names, self.sizes) if size]

    @cached_property
    def sample_codes(self) -> Codes:
        """The side of each sampled row."""
        return self.comparison.codes(self.table.sample)

    def renamed(self, partitioning: Partitioning) -> "Rankings":
        """The same counts, under a partitioning that differs only in its names."""
        old, pair = self.comparison.partitioning, self.comparison.pair
        pair = pair and (partitioning.names[old.index(pair[0])], partitioning.names[old.index(pair[1])])
        return replace(self, comparison=Comparison(partitioning, pair), _made={})

    def side(self, name: str) -> int:
        pair = self.comparison.pair
        return pair.index(name) if pair else self.comparison.partitioning.index(name)

    def __getitem__(self, name: str) -> Ranking:
        if name not in self._made:
            self._made[name] = self._ranking(name)
        return self._made[name]

    def _ranking(self, name: str) -> Ranking:
        side, pair = self.side(name), self.comparison.pair
        sizes = (int(self.sizes[side]), int(self.sizes.sum() - self.sizes[side]))
        weighed = dict(self.counts.weighed(side))
        differences = tuple(self._difference(place, side, weighed[place]) for place in weighed)
        lacking = {v.name: "too few values" for place, v in enumerate(self.variables) if place not in weighed}
        return Ranking(name, pair[1 - side] if pair else None, sizes, differences, {**self.left_out, **lacking})

    def _difference(self, place: int, side: int, evidence: Evidence) -> Difference:
        variable, total = self.variables[place], self.counts.totals[place]
        counted = self.counts.by_name[variable.name]
        if isinstance(counted, Curves):
            return NumberDifference(variable, evidence, counted, side, total)
        if isinstance(counted, HeldOut):
            return EmbeddingDifference(variable, evidence, counted.histograms[side])
        if variable.name not in self._level_names:
            self._level_names[variable.name] = level_names(variable)
        return LevelDifference(variable, evidence, counted[side], total, self._level_names[variable.name])


def rank(table: Table, partitioning: Partitioning, pair: tuple[str, str] | None = None) -> Rankings:
    """Compare on every row of the table. Unassigned rows are on neither side."""
    if pair and partitioning.index(pair[0]) == partitioning.index(pair[1]):
        raise IecError(f"'{pair[0]}' cannot be compared with itself", "Name two different groups")
    comparison = Comparison(partitioning, pair)
    variables, embeddings, left_out = _ranked(table, comparison)
    categories = [v for name, v in variables.items() if name not in embeddings and has_levels(v)]
    job = CrossCounts(comparison, tuple(Levels(variable.name, variable.levels or ()) for variable in categories))
    with part_of_task(0, _FIRST_PASS):
        sizes, *crossed = table.reduce(job, "Ranking")
    counted: dict[str, Counted] = {variable.name: counts for variable, counts in zip(categories, crossed)}
    counted |= {name: held_out_of(table, comparison, parts) for name, parts in embeddings.items()}
    with part_of_task(_FIRST_PASS, 1):
        counted |= curves_of(table, comparison, [name for name in variables if name not in counted])
    drift, made_from = rows_per_observation(table, partitioning), set(partitioning.rule.variables)
    counts = Counts(
        {name: counted[name] for name in variables},
        sizes,
        np.array([max(drift.get(part, 1.0) for part in embeddings.get(name, [name])) for name in variables]),
        np.array([not partitioning.is_fitted and name not in made_from for name in variables], bool),
    )
    return Rankings(table, comparison, counts, tuple(variables.values()), left_out)


def _ranked(table: Table, comparison: Comparison) -> tuple[dict[str, Variable], dict[str, list[str]], dict[str, str]]:
    """The variables to rank, the parts of those that are embeddings, and why each of the others is left out."""
    rule = comparison.partitioning.rule
    variables: dict[str, Variable] = {}
    embeddings: dict[str, list[str]] = {}
    left_out: dict[str, str] = {}
    for name, variable in table.variables.items():
        if isinstance(rule, Levels | Periods) and name == rule.column:
            left_out[name] = "it makes the groups"
        elif variable.unranked:
            left_out[variable.embedding or name] = variable.unranked
        elif variable.embedding:
            embeddings.setdefault(variable.embedding, []).append(name)
            variables.setdefault(variable.embedding, replace(variable, name=variable.embedding))
        elif variable.kind == "category" and len(variable.levels or ()) * comparison.count > _MAX_CROSSED_CELLS:
            left_out[name] = "too many levels for this many groups"
        else:
            variables[name] = variable
    return variables, embeddings, {name: why for name, why in left_out.items() if name not in variables}


@dataclass(frozen=True, eq=False)
class CrossCounts:
    """Each side's size, then for each category its (n_sides, n_levels) counts."""

    sides: Sides
    categories: tuple[Levels, ...]

    def of(self, chunk: Chunk) -> list[Ints]:
        sides, n_sides = self.sides.codes(chunk).astype(np.int64) + 1, self.sides.count + 1
        counts: list[Ints] = [np.bincount(sides, minlength=n_sides)[1:]]
        for levels in self.categories:
            width = levels.n_groups + 1
            cells = np.bincount(sides * width + levels.groups(chunk) + 1, minlength=n_sides * width)
            counts.append(cells.reshape(n_sides, width)[1:, 1:])
        return counts

    def merge(self, earlier: list[Ints], later: list[Ints]) -> list[Ints]:
        return [some + more for some, more in zip(earlier, later)]
