"""A short rule for a group: found on the sample, and scored on every row."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compare.clauses import Clauses
from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Comparison, Rankings
from iec_tui.compute.watch import checkpoint
from iec_tui.data.chunk import Chunk, Level
from iec_tui.data.table import Table
from iec_tui.data.variables import ANSWER, LABEL, Variable
from iec_tui.display import percent, roundest
from iec_tui.partitions.partitioning import Partitioning

MAX_CONDITIONS = 3
MOST_SUMMARISED = 50  # Groups that get a rule without being asked for by name.
_VARIABLES = 20
_ROWS_A_SIDE = 3000
_MOST_LEVELS = 5
# Rules are scored by Matthews's correlation. Unlike F1, it gives nothing for matching every row.
_WORTHWHILE = 0.015  # The gain that earns another condition its place.
_WORTH_GIVING = 0.3
_ROWS_TO_ROUND = 2000  # A round cut is worth one row in so many.


@dataclass(frozen=True)
class Summary:
    sql: str
    precision: float  # The share of the rows it matches that are in the group.
    recall: float  # The share of the group that it matches.

    @property
    def scores(self) -> str:
        return f"precision {percent(self.precision)}, recall {percent(self.recall)}"

    def __str__(self) -> str:
        return f"{self.sql}  ({self.scores})"


@dataclass(frozen=True, eq=False)
class _Test:
    """One clause of a rule. It keeps `levels`, or one side of a `cut`, or with neither the gaps or the other rows."""

    column: str
    sql: str
    is_above: bool = False
    cut: float | None = None
    levels: Sequence[Level] = ()

    def passes(self, chunk: Chunk) -> Mask:
        if self.levels:
            return chunk.places(self.column, self.levels) >= 0
        if self.cut is None:
            return chunk.gaps(self.column) != self.is_above
        values, cut = chunk.narrow(self.column), np.float64(self.cut)
        return values > cut if self.is_above else values <= cut


@dataclass(frozen=True, eq=False)
class _Column:
    """A variable's observed rows in order: of value, of how typical their level is, or with the gaps first."""

    clauses: Clauses
    values: Floats
    order: Ints
    levels: Sequence[Level] = ()
    is_of_gaps: bool = False


def summarise(rankings: Rankings, names: Sequence[str], without: Collection[str] = ()) -> dict[str, Summary]:
    """A rule for each named group that has one worth giving. None uses a column that defines the groups."""
    table, partitioning = rankings.table, rankings.comparison.partitioning
    codes, rules = rankings.sample_codes, {}
    without = {*without, *defining_columns(partitioning)}
    for name in names:
        checkpoint()
        usable = (d for d in rankings[name].real if d.name not in without and _is_usable(table, d))
        if tests := _best_tests(table, codes == rankings.side(name), list(islice(usable, _VARIABLES))):
            rules[name] = tests
    if not rules:
        return {}
    texts = tuple(" AND ".join(test.sql for test in tests) for tests in rules.values())
    hits, matched, sizes = table.reduce(_Score(Comparison(partitioning), rules), "Scoring rules").T.astype(float)
    is_good = _correlation(hits, matched, sizes, table.rows_counted) >= _WORTH_GIVING
    return {
        name: Summary(text, float(hits[place] / matched[place]), float(hits[place] / sizes[place]))
        for place, (name, text) in enumerate(zip(rules, texts))
        if is_good[place]
    }


def defining_columns(partitioning: Partitioning) -> tuple[str, ...]:
    """Those that the groups were asked for by, so that to answer with them would repeat the question."""
    return () if partitioning.is_fitted else partitioning.rule.variables


def _clauses(table: Table, variable: Variable) -> Clauses:
    return Clauses(variable, table.origin.reading.missing_in(variable.name))


def _is_usable(table: Table, difference: Difference) -> bool:
    variable = difference.variable
    is_answer = variable.undrawn in (ANSWER, LABEL)
    return not difference.is_embedding and not is_answer and _clauses(table, variable).is_possible


def _correlation(hits: Floats, matched: Floats, size: Floats | float, total: float) -> Floats:
    """Between being matched and being in the group."""
    spread = matched * (total - matched) * size * (total - size)
    return (hits * total - matched * size) / np.sqrt(np.maximum(spread, 1))


def _best_tests(table: Table, inside: Mask, differences: Sequence[Difference]) -> list[_Test]:
    """Add the test that raises the score most, then choose each earlier one again in the light of the others."""
    sides = [np.flatnonzero(side)[:_ROWS_A_SIDE] for side in (inside, ~inside)]
    if not all(map(len, sides)) or not differences:
        return []
    rows = np.concatenate(sides)
    good, bad = inside[rows] * inside.sum() / len(sides[0]), ~inside[rows] * (~inside).sum() / len(sides[1])
    few = table.sample.take(rows)
    columns = [_column(_clauses(table, d.variable), few, good, bad) for d in differences if d.evidence.values_differ]
    columns += [_gaps(_clauses(table, d.variable), few) for d in differences if d.evidence.gaps_differ]

    def best_beside(others: Sequence[_Test]) -> tuple[float, _Test | None]:
        passing = np.logical_and.reduce([np.ones(len(rows), bool), *(test.passes(few) for test in others)])
        cuts = [_best_cut(column, good * passing, bad * passing, good.sum(), len(inside)) for column in columns]
        best = max(range(len(cuts)), key=lambda place: cuts[place][0])
        score, place, is_above = cuts[best]
        return score, _test(columns[best], place, is_above) if score > 0 else None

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


def _column(clauses: Clauses, chunk: Chunk, good: Floats, bad: Floats) -> _Column:
    variable = clauses.variable
    is_whole_flag = variable.is_discrete and variable.facts.whole and not variable.facts.infinite
    if (variable.kind == "category" or is_whole_flag) and (levels := variable.levels):
        groups, size = chunk.places(variable.name, levels) + 1, len(levels) + 1
        purity = np.bincount(groups, good, size) / (np.bincount(groups, good + bad, size) + 1)
        order = np.argsort(-purity[1:], kind="stable")
        values = np.append(np.nan, np.argsort(order))[groups]
        return _Column(clauses, values, _in_order(values), [levels[place] for place in order[:_MOST_LEVELS]])
    values = chunk[variable.name]
    return _Column(clauses, values, _in_order(values))


def _gaps(clauses: Clauses, chunk: Chunk) -> _Column:
    values = 1.0 - np.isnan(chunk[clauses.variable.name])
    return _Column(clauses, values, _in_order(values), is_of_gaps=True)


def _in_order(values: Floats) -> Ints:
    return np.argsort(values)[: np.count_nonzero(~np.isnan(values))]


def _best_cut(column: _Column, good: Floats, bad: Floats, size: float, total: int) -> tuple[float, int, bool]:
    """The best score, the place in the order after which to cut for it, and whether to keep the rows above."""
    ordered = column.values[column.order]
    hits, matched = np.cumsum(good[column.order]), np.cumsum((good + bad)[column.order])
    places = np.flatnonzero((ordered[:-1] < ordered[1:]) & np.isfinite(ordered[:-1]) & np.isfinite(ordered[1:]))
    places = places[ordered[places] < _MOST_LEVELS] if column.levels else places
    if not len(places):
        return 0.0, 0, False
    below = _correlation(hits[places], matched[places], size, total)
    above = _correlation(hits[-1] - hits[places], matched[-1] - matched[places], size, total)
    is_above = not column.levels and above.max() > below.max()
    scores = above if is_above else below
    tied = places[scores == scores.max()]
    return float(scores.max()), int(tied[len(tied) // 2]), is_above


def _test(column: _Column, place: int, is_above: bool) -> _Test:
    clauses, ordered = column.clauses, column.values[column.order]
    name = clauses.variable.name
    if column.is_of_gaps:
        return _Test(name, f"{'NOT ' if is_above else ''}{clauses.is_missing()}", is_above)
    if column.levels:
        levels = column.levels[: int(ordered[place]) + 1]
        return _Test(name, clauses.one_of(levels), levels=levels)
    slack, finite = len(ordered) // _ROWS_TO_ROUND, ordered[np.isfinite(ordered)]
    ends = ordered[np.clip([place - slack, place + 1 + slack], 0, len(ordered) - 1)]
    cut = _round_cut(clauses.variable, *np.clip(ends, finite[0], finite[-1]).tolist())
    return _Test(name, clauses.beyond(cut, is_above), is_above, cut)


def _round_cut(variable: Variable, low: float, high: float) -> float:
    if variable.form == "number":
        # An engine compares a float32 column in float32, where a cut just under `high` would round up to it.
        cut = roundest(low, high)
        with np.errstate(over="ignore"):
            return roundest(low, low / 2 + high / 2) if np.float32(cut) == high else cut
    whole = (math.ceil(low / seconds) * seconds for seconds in (86_400, 3600, 60, 1))
    # Short of a second, stay clear of both rows: a literal ends at microseconds, and a row may not.
    fine = (round(low / 2 + high / 2, digits) for digits in (3, 6))
    return next(chain((cut for cut in whole if cut < high), (cut for cut in fine if low < cut < high)), low)


@dataclass(frozen=True, eq=False)
class _Score:
    """For each rule: the rows that it rightly matches, all that it matches, and its group's size."""

    groups: Comparison
    rules: Mapping[str, Sequence[_Test]]

    def of(self, chunk: Chunk) -> Ints:
        codes, scores = self.groups.codes(chunk), []
        for name, tests in self.rules.items():
            inside = codes == self.groups.partitioning.index(name)
            matched = reduce(np.logical_and, (test.passes(chunk) for test in tests))
            scores.append([*map(np.count_nonzero, (inside & matched, matched, inside))])
        return np.array(scores)

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return earlier + later
