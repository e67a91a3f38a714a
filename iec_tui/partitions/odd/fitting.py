"""Sorting a table's numbers into blocks, and fitting each one to the sample."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.features import Feature, value_of
from iec_tui.data.survey import Facts
from iec_tui.data.table import Table
from iec_tui.data.transforms import Transform
from iec_tui.data.variables import SPARSE, Variable
from iec_tui.partitions.odd.column_blocks import END_SHARES, ColumnBlock, Scaled, Shifts, points_of
from iec_tui.partitions.odd.mixtures import Mixture, best_mixture, independent, single_criterion
from iec_tui.partitions.odd.pairings import RARE_EXCEPTION
from iec_tui.partitions.odd.tails import tail_of
from iec_tui.partitions.rules import Levels

MOST_COLUMNS = 1000
_FITTED_ROWS = 6000
_FITTED_CELLS = 2**19
_FEWEST_VALUES = 12
_WIDEST_BLOCK = 16
_ROWS_FOR_A_COLUMN = 12  # Of a block. With fewer, a row would fit well only for having been fitted to.
_RELATED = 0.2  # A correlation, and it must be beyond chance too.
_BEYOND_CHANCE = 4.5  # Standard errors.
_NARROWEST = 0.003  # Of a column's spread: no relation is trusted to be more exact.
_RESTING_SHARE = 0.4  # A column with so many rows at one value is judged by how far the others lie from it.
_BEYOND_SPREAD, _BEYOND_FAR = 0.32, 0.03  # The shares of the rows beyond two distances from the middle.
_SPARED = 2  # More rows beyond the farther, so that an outlier in a small table does not set it.
_LONG_TAILS = 3.0  # The farther of those distances over the nearer. A normal's is 2.2.
_TAIL_DOUBT = 8.0  # Over the root of the rows: by how much a few of them overstate that.
_MIDDLE, _LEAST_SKEW = (0.05, 0.5, 0.95), 1.3  # The upper of the two spans between those quantiles, over the lower.
_ELONGATED = 6.0  # A component's longest axis over its shortest, on a curve.
_STEPS_FROM_ZERO, _WIDEST_FALL = 3, 50  # The least positive value is so many roundings, and fiftieths of the median.
_LEVEL_ROWS = 8
_LEAST_JUDGED = 0.8  # Of the rows, that must have a category's common levels for it to shift a block.
_MOST_CATEGORIES = 30
_WORTH_SHIFTING = 0.15  # Of a column's variance.


def _usable(table: Table) -> list[Variable]:
    return [variable for variable in table.variables.values() if variable.undrawn in ("", SPARSE)]


def categories_of(table: Table) -> list[Levels]:
    discrete = [variable for variable in _usable(table) if variable.is_discrete and variable.form != "time"]
    return [Levels(variable.name, variable.levels or ()) for variable in discrete[:_MOST_CATEGORIES]]


def blocks_of(table: Table) -> tuple[ColumnBlock, ...]:
    numbers = [variable for variable in _usable(table) if variable.form == "number" and not variable.is_discrete]
    if len(numbers) > MOST_COLUMNS:
        numbers = sorted(numbers, key=lambda v: -len(np.unique(table.sample[v.name][:1000])))[:MOST_COLUMNS]
    rows = table.sample.head(min(_FITTED_ROWS, max(_FITTED_CELLS // max(len(numbers), 1), 1000)))
    columns = [column for variable in numbers if (column := _scaled(_feature_of(variable), variable.facts, rows))]
    if not columns:
        return ()
    points = points_of(tuple(columns), None, rows)
    categories = [_common_levels(category, rows) for category in categories_of(table)]
    explaining = [_most_explaining(column, categories, rows) for column in points.T]
    widest = int(np.clip(len(rows) // _ROWS_FOR_A_COLUMN, 2, _WIDEST_BLOCK))
    blocks, alone = [], dict[bool, list[Scaled]]()
    for places in _related(points, widest):
        category = max((explaining[place] for place in places), key=lambda pair: pair[0])[1]
        if len(places) > 1 or category or _has_clusters(points[:, places[0]]):
            related = _straightest(tuple(columns[place] for place in places), table, rows)
            blocks.append(_related_block(related, category, rows, table.sample))
        else:
            column = columns[places[0]]
            if _is_positive_by_nature(variable := table.variables[column.feature.column]):
                column = _scaled(value_of(variable, "log"), variable.facts, rows) or column
            is_wild = column.is_pulled_in or _rests(points[:, places[0]])
            alone.setdefault(is_wild, []).append(replace(column, is_pulled_in=False))
    # Columns that are related to nothing share blocks, since one each would be slow.
    for is_wild, some in alone.items():
        for start in range(0, len(some), widest):
            blocks.append(_plain_block(tuple(some[start : start + widest]), is_wild, rows, table.sample))
    return tuple(blocks)


def _feature_of(variable: Variable) -> Feature:
    """Under its transform, unless it is only outliers that make it look skewed: a log would hide them."""
    if variable.chosen_transform or variable.transform == "none":
        return value_of(variable)
    low, middle, high = np.quantile(variable.sampled[np.isfinite(variable.sampled)] / 2, _MIDDLE)
    return value_of(variable, "none" if high - middle < _LEAST_SKEW * (middle - low) else None)


def _scaled(feature: Feature, facts: Facts, rows: Chunk) -> Scaled | None:
    column = Scaled(feature, 0.0, 1.0, False, facts.low, facts.high, facts.whole)
    values = column.transformed(rows)
    values = values[np.isfinite(values)] / 4  # So that no difference overflows.
    if len(values) < _FEWEST_VALUES or not np.ptp(values):
        return None
    centre = np.median(values)
    offsets = np.sort(abs(values[values != centre] - centre))[::-1]
    spread = offsets[int(_BEYOND_SPREAD * len(offsets))]
    far = offsets[min(int(_BEYOND_FAR * len(offsets)) + _SPARED, len(offsets) - 1)]
    return replace(
        column,
        centre=float(4 * centre),
        spread=float(4 * spread),
        is_pulled_in=bool(far > (_LONG_TAILS + _TAIL_DOUBT / len(values) ** 0.5) * spread),
    )


def _is_positive_by_nature(variable: Variable) -> bool:
    """Whether a few values are at or below zero, and the others end well short of it. In logs, those few stand out."""
    values = np.sort(variable.sampled[np.isfinite(variable.sampled)])
    positive = values[values > 0]
    if variable.facts.low > 0 or variable.chosen_transform or len(positive) < (1 - RARE_EXCEPTION) * len(values):
        return False
    steps = np.diff(np.unique(positive))
    return bool(len(steps) and positive[0] > _STEPS_FROM_ZERO * max(steps.min(), np.median(positive) / _WIDEST_FALL))


def _rests(values: Floats) -> bool:
    """Whether a column mostly rests at one value, so that only its other values say how far it goes."""
    return bool(np.count_nonzero(values == 0) > _RESTING_SHARE * np.count_nonzero(~np.isnan(values)))


def _floor(values: Floats) -> float:
    """The narrowest spread that a column can have: one step of a count or a rounding is never odd."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 2 or _rests(values):
        return 0.5
    steps = np.diff(distinct)[np.minimum(counts[1:], counts[:-1]) > 1]
    return max(float(np.median(steps)) / 3 if len(steps) > 1 else 0.0, _NARROWEST)


def _has_clusters(values: Floats) -> bool:
    """Whether a column has empty ground inside its range, where a value would be odd."""
    marks = np.nanquantile(values, np.linspace(0.02, 0.98, 25))
    return bool(len(np.unique(marks)) == len(marks) and np.diff(marks)[1:-1].max() > np.ptp(marks) / 4)


def _related(points: Floats, widest: int) -> list[list[int]]:
    """The columns in sets of at most `widest`, joined strongest link first. Curves count as links too."""
    size, is_known = points.shape[1], ~np.isnan(points)
    ranks = np.array([np.searchsorted(np.sort(column), column) for column in points.T]).T / is_known.sum(axis=0)
    shapes = []
    for turns in (1, 2, 3):  # Cosines of the ranks: a slope, a U and an S. A U that goes with a slope is a parabola.
        shape = np.where(is_known, np.cos(np.pi * turns * ranks), 0)
        shape = (shape - shape.sum(axis=0) / is_known.sum(axis=0)) * is_known
        shapes.append((shape / (np.linalg.norm(shape, axis=0) + 1e-12)).astype(np.float32))
    links = np.max([abs(shapes[i].T @ shapes[j]) for i, j in ((0, 0), (0, 1), (0, 2), (1, 1))], axis=0)
    links = np.triu(np.maximum(links, links.T), 1)
    firsts, seconds = np.nonzero(links > max(_RELATED, _BEYOND_CHANCE / len(points) ** 0.5))
    sets = [[place] for place in range(size)]
    for link in np.argsort(-links[firsts, seconds], kind="stable"):
        one, other = sets[firsts[link]], sets[seconds[link]]
        if one is not other and len(one) + len(other) <= widest:
            one += other
            for place in other:
                sets[place] = one
    return [sorted(places) for place, places in enumerate(sets) if min(places) == place]


def _common_levels(category: Levels, rows: Chunk) -> Levels:
    counts = np.bincount(category.groups(rows) + 1, minlength=category.n_groups + 1)[1:]
    return Levels(category.column, tuple(compress(category.levels, counts >= _LEVEL_ROWS)))


def _most_explaining(values: Floats, categories: Sequence[Levels], rows: Chunk) -> tuple[float, Levels | None]:
    """The category that explains most of a column's variance, with that share, if it is worth having."""
    best: tuple[float, Levels | None] = (0.0, None)
    values = np.clip(values, -4, 4)
    for category in categories:
        groups = category.groups(rows)
        is_known = (groups >= 0) & ~np.isnan(values)
        if category.n_groups > 1 and is_known.sum() > _LEAST_JUDGED * np.count_nonzero(~np.isnan(values)):
            groups, known = groups[is_known], values[is_known] - values[is_known].mean()
            between = (np.bincount(groups, known) ** 2 / np.maximum(np.bincount(groups), 1)).sum()
            share = between / (known @ known + 1e-12) - category.n_groups / len(known)
            best = (share, category) if share > max(best[0], _WORTH_SHIFTING) else best
    return best


def _straightest(columns: tuple[Scaled, ...], table: Table, rows: Chunk) -> tuple[Scaled, ...]:
    """Related columns as they are, all raw, or all in logs, whichever one normal fits best.

    A sum is straight in raw units and a product in logs, whatever suits each column alone.
    """

    def under(transform: Transform, column: Scaled) -> Scaled:
        variable = table.variables[column.feature.column]
        if variable.chosen_transform or _rests(column.of(rows)) or (transform == "log" and column.low <= 0):
            return column
        return replace(_scaled(value_of(variable, transform), variable.facts, rows) or column, is_pulled_in=False)

    def cost(offered: tuple[Scaled, ...]) -> float:
        points = points_of(offered, None, rows)
        stretching = sum(np.ma.masked_invalid(column.log_slopes(rows)).sum() for column in offered)
        return single_criterion(points, np.array([_floor(column) for column in points.T])) - 2 * stretching

    raw, logs = (tuple(under(transform, column) for column in columns) for transform in ("none", "log"))
    return min(dict.fromkeys([raw, columns, logs]), key=cost)


def _related_block(columns: tuple[Scaled, ...], category: Levels | None, rows: Chunk, sample: Chunk) -> ColumnBlock:
    points, rng = points_of(columns, None, rows), np.random.default_rng(0)
    floors = np.array([_floor(column) for column in points.T])
    shifts, (mixture, cost) = None, best_mixture(points, floors, rng)
    if category is not None:
        groups, known = category.groups(rows), np.ma.masked_invalid(points)
        medians = [np.ma.median(known[groups == group], axis=0) for group in range(category.n_groups)]
        offered = Shifts(category, np.ma.array(medians).filled(0.0))
        shifted = (points - offered.of(rows))[groups >= 0]
        shifted_mixture, shifted_cost = best_mixture(shifted, floors, rng)
        if shifted_cost / len(shifted) < cost / len(points):
            shifts, mixture = offered, shifted_mixture
    axes = np.linalg.eigvalsh(mixture.precisions) ** 0.5
    is_curve = len(axes) > 1 and (axes[:, -1] > _ELONGATED * axes[:, 0]).any()
    ends = np.nanquantile(points_of(columns, shifts, rows), END_SHARES, axis=0) + np.outer([-1, 0, 0, 1], floors)
    return ColumnBlock(columns, shifts, mixture, ends[: 4 if is_curve else 0], _tails(columns, shifts, mixture, sample))


def _plain_block(columns: tuple[Scaled, ...], is_wild: bool, rows: Chunk, sample: Chunk) -> ColumnBlock:
    points = points_of(columns, None, rows)
    mixture = independent(points, np.array([_floor(column) for column in points.T]))
    tails = _tails(columns, None, mixture, sample)
    if is_wild:
        tails[-1] = 0  # The distance would only repeat the farthest of them, and hide the other blocks' in the sum.
    return ColumnBlock(columns, None, mixture, np.empty((0, len(columns))), tails)


def _tails(columns: tuple[Scaled, ...], shifts: Shifts | None, mixture: Mixture, sample: Chunk) -> Floats:
    *deviations, distances = mixture.place(points_of(columns, shifts, sample)).scores.T
    tails = []
    for values, scores in zip(points_of(columns, None, sample).T, deviations):
        tails.append(tail_of(scores[values != 0] if _rests(values) else scores))
    return np.array([*tails, tail_of(distances, usual=len(columns) ** 0.5 - 1)])
