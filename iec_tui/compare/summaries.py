"""A short rule for a partition: found on the sample, and scored on every row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compare.ranking import Rankings
from iec_tui.compute.watch import checkpoint
from iec_tui.data import sql
from iec_tui.data.chunk import Chunk, Level
from iec_tui.data.variables import Variable
from iec_tui.display import exact, roundest
from iec_tui.partitions.conditions import Conditions, name_in_sql
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.rules import Levels

MAX_CONDITIONS = 3
MOST_SUMMARISED = 50  # Partitions that get a rule without being asked for by name.
_VARIABLES = 20
_ROWS_A_SIDE = 3000
_WORTHWHILE = 0.01  # The gain in F1 that earns another condition its place.
_MOST_LEVELS = 5


@dataclass(frozen=True)
class Summary:
    sql: str
    precision: float  # The share of the rows it matches that are in the partition.
    recall: float  # The share of the partition that it matches.

    def __str__(self) -> str:
        return f"{self.sql}  (precision {self.precision:.0%}, recall {self.recall:.0%})"


@dataclass(frozen=True, eq=False)
class _Test:
    column: str
    sql: str
    passes: Mask


@dataclass(frozen=True, eq=False)
class _Column:
    """A variable's observed rows in order: of value, or for a category, of how typical their level is."""

    variable: Variable
    values: Floats
    order: Ints
    levels: Sequence[str] = ()


def summarise(rankings: Rankings, names: Sequence[str]) -> dict[str, Summary]:
    """A rule for each named partition for which the sample supports one."""
    table, partitioning = rankings.table, rankings.comparison.partitioning
    codes, rules = partitioning.codes(table.sample), {}
    for name in names:
        checkpoint()
        variables = [d.variable for d in rankings[name].differences]
        if tests := _best_tests(table.sample, codes == partitioning.index(name), variables[:_VARIABLES]):
            rules[name] = tests
    if not rules:
        return {}
    texts = tuple(" AND ".join(test.sql for test in tests) for tests in rules.values())
    conditions = Conditions(texts, tuple({test.column: None for tests in rules.values() for test in tests}))
    counts = table.reduce(_Score(partitioning, tuple(rules), conditions), "Scoring rules")
    return {
        name: Summary(text, hits / max(matched, 1), hits / size)
        for name, text, (hits, matched, size) in zip(rules, texts, counts.tolist())
    }


def _best_tests(sample: Chunk, inside: Mask, variables: Sequence[Variable]) -> list[_Test]:
    """Add the test that raises F1 most, then choose each earlier one again in the light of the others."""
    sides = [np.flatnonzero(side)[:_ROWS_A_SIDE] for side in (inside, ~inside)]
    if not all(map(len, sides)):
        return []
    rows = np.concatenate(sides)
    good, bad = inside[rows] * inside.sum() / len(sides[0]), ~inside[rows] * (~inside).sum() / len(sides[1])
    few = sample.take(rows)
    columns = [_column(variable, few, good, bad) for variable in variables]

    def best_beside(others: Sequence[_Test]) -> tuple[float, _Test | None]:
        passing = np.logical_and.reduce([np.ones(len(rows), bool), *(test.passes for test in others)])
        cuts = [_best_cut(column, good * passing, bad * passing, good.sum()) for column in columns]
        best = max(range(len(cuts)), key=lambda place: cuts[place][0], default=None)
        return (
            (0, None) if best is None or not cuts[best][0] else (cuts[best][0], _test(columns[best], *cuts[best][1:]))
        )

    tests, score = list[_Test](), 0.0
    while len(tests) < MAX_CONDITIONS:
        better, test = best_beside(tests)
        if test is None or better < score + _WORTHWHILE:
            break
        tests, score = [*tests, test], better
        for place in range(len(tests) - 1):
            better, test = best_beside(tests[:place] + tests[place + 1 :])
            if test and better > score:
                tests[place], score = test, better
    return tests


def _column(variable: Variable, chunk: Chunk, good: Floats, bad: Floats) -> _Column:
    values, levels = chunk[variable.name], []
    if variable.kind == "category" and variable.levels:
        groups, size = Levels(variable.name, variable.levels).groups(chunk) + 1, len(variable.levels) + 1
        purity = np.bincount(groups, good, size) / (np.bincount(groups, good + bad, size) + 1)
        order = np.argsort(-purity[1:], kind="stable")
        values = np.append(np.nan, np.argsort(order))[groups]
        levels = [_literal(variable, variable.levels[place]) for place in order[:_MOST_LEVELS]]
    return _Column(variable, values, np.argsort(values)[: np.count_nonzero(~np.isnan(values))], levels)


def _best_cut(column: _Column, good: Floats, bad: Floats, wanted: float) -> tuple[float, int, bool]:
    """The best F1, the place in the order after which to cut for it, and whether to keep the rows above."""
    ordered = column.values[column.order]
    hits, misses = np.cumsum(good[column.order]), np.cumsum(bad[column.order])
    places = np.flatnonzero((ordered[:-1] < ordered[1:]) & np.isfinite(ordered[:-1]) & np.isfinite(ordered[1:]))
    places = places[ordered[places] < _MOST_LEVELS] if column.levels else places
    if not len(places):
        return 0.0, 0, False
    below = 2 * hits[places] / (hits[places] + misses[places] + wanted)
    above = 2 * (hits[-1] - hits[places]) / (hits[-1] - hits[places] + misses[-1] - misses[places] + wanted)
    keep_above = not column.levels and above.max() > below.max()
    scores = above if keep_above else below
    tied = places[scores == scores.max()]
    return float(scores.max()), int(tied[len(tied) // 2]), keep_above


def _test(column: _Column, place: int, keep_above: bool) -> _Test:
    name, ordered = column.variable.name, column.values[column.order]
    if column.levels:
        levels = column.levels[: int(ordered[place]) + 1]
        choice = f"= {levels[0]}" if len(levels) == 1 else f"IN ({', '.join(sorted(levels))})"
        return _Test(name, f"{name_in_sql(name)} {choice}", column.values <= ordered[place])
    slack, finite = len(ordered) // 2000, ordered[np.isfinite(ordered)]
    low, high = np.clip(
        ordered[np.clip([place - slack, place + 1 + slack], 0, len(ordered) - 1)], finite[0], finite[-1]
    )
    cut = _round_cut(column.variable, float(low), float(high))
    passes = column.values > cut if keep_above else column.values <= cut
    return _Test(name, f"{name_in_sql(name)} {'>' if keep_above else '<='} {_literal(column.variable, cut)}", passes)


def _round_cut(variable: Variable, low: float, high: float) -> float:
    if variable.form == "number":
        return roundest(low, high)
    whole = (math.ceil(low / seconds) * seconds for seconds in (86_400, 3600, 60, 1))
    return next((cut for cut in whole if cut < high), low)


def _literal(variable: Variable, value: Level) -> str:
    return exact(float(value)) if variable.form == "number" else sql.literal(variable.show(value))


@dataclass(frozen=True, eq=False)
class _Score:
    """For each rule: the rows that it rightly matches, all that it matches, and its partition's size."""

    partitioning: Partitioning
    names: tuple[str, ...]
    conditions: Conditions

    def of(self, chunk: Chunk) -> Ints:
        codes = self.partitioning.codes(chunk)
        members = (codes == self.partitioning.index(name) for name in self.names)
        pairs = zip(members, self.conditions.matches(chunk))
        return np.array([[*map(np.count_nonzero, (inside & matched, matched, inside))] for inside, matched in pairs])

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return earlier + later
