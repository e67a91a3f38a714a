"""One pass that learns the facts of every column and draws the sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.reduction import Runner, reduce
from iec_tui.data.chunk import Chunk, Column, MemoryBlock, join
from iec_tui.data.columns import Numbers, Sparse, Stored, Strings, key_of
from iec_tui.data.store import Piece

SAMPLE_ROWS = 25_000
SAMPLE_CELLS = 2**23
LEAST_SAMPLE_ROWS = 2000
MAX_PARTITIONS = 1000  # Also the most distinct numbers that are remembered as a column's levels.
_TRIAL_ROWS = 1500  # Enough to see that a column of measurements is not whole, and has too many values to list.
_GAPS, _INFINITE, _FRACTIONAL, _STEPS, _LOW, _HIGH, _FIRST, _LAST = range(8)


@dataclass(frozen=True)
class Facts:
    """What all the rows say about one column."""

    missing: int
    infinite: int
    low: float  # Of the finite values; NaN when there are none.
    high: float
    whole: bool  # Every finite value is an integer.
    counting: int  # Rows that are one more than the row before, if it is whole.
    values: tuple[float, ...] | None  # The distinct values in order, unless there are too many or it is sparse.


@dataclass
class _Found:
    totals: Floats  # (n_columns, 8), in the order of the cells in a block.
    distinct: list[Floats | None]
    sampled: list[Chunk]


@dataclass(frozen=True, eq=False)
class _Survey:
    picks: Ints

    def of(self, chunk: Chunk) -> _Found:
        start, stop = np.searchsorted(self.picks, [chunk.start, chunk.start + len(chunk)])
        places = self.picks[start:stop] - chunk.start
        totals, distinct, sampled = [], [], []
        for cells in map(chunk.block.cells, range(chunk.block.width)):
            some_totals, some_distinct = _summary(cells)
            totals.append(some_totals)
            distinct += some_distinct
            sampled.append(cells.take(places))
        rows = chunk.take(places).rows
        return _Found(np.vstack(totals), distinct, [Chunk(chunk.columns, MemoryBlock(sampled), rows)])

    def merge(self, earlier: _Found, later: _Found) -> _Found:
        totals = earlier.totals
        totals[:, :_LOW] += later.totals[:, :_LOW]
        totals[:, _STEPS] += later.totals[:, _FIRST] == totals[:, _LAST] + 1
        totals[:, _LOW] = np.minimum(totals[:, _LOW], later.totals[:, _LOW])
        totals[:, _HIGH] = np.maximum(totals[:, _HIGH], later.totals[:, _HIGH])
        totals[:, _LAST] = later.totals[:, _LAST]
        distinct = [
            None if some is None or more is None else _distinct(np.concatenate([some, more]))
            for some, more in zip(earlier.distinct, later.distinct)
        ]
        return _Found(totals, distinct, earlier.sampled + later.sampled)


def survey(
    pieces: Sequence[Piece], columns: Mapping[str, Column], n_rows: int, runner: Runner
) -> tuple[dict[str, Facts], Chunk]:
    """The facts by column, and a sample in random order, so that its first rows are a sample too."""
    rng = np.random.default_rng(0)
    size = min(SAMPLE_ROWS, max(SAMPLE_CELLS // len(columns), LEAST_SAMPLE_ROWS))
    picks = np.arange(n_rows) if n_rows <= 4 * size else np.sort(rng.choice(n_rows, size, replace=False))
    found = reduce(_Survey(picks), pieces, runner, "Surveying")
    in_blocks = sorted(columns, key=lambda name: (columns[name].index, columns[name].place))
    by_name = dict(zip(in_blocks, map(_facts, found.totals.tolist(), found.distinct), strict=True))
    facts = {name: by_name[name] for name in columns}
    # Drawing from rows sorted by content gives a modest table the same sample in any row order.
    pool = join(found.sampled)
    telling = sorted(facts, key=lambda name: (facts[name].whole, facts[name].values is not None))[:3]
    order = np.lexsort([pool[name] for name in reversed(telling)])
    return facts, join([pool.take(order[rng.permutation(len(pool))[:size]])])


def _facts(totals: list[float], distinct: Floats | None) -> Facts:
    gaps, infinite, fractional, steps, low, high = totals[:_FIRST]
    low, high = (low, high) if low <= high else (np.nan, np.nan)
    values = None if distinct is None else tuple(distinct.tolist())
    return Facts(int(gaps), int(infinite), low, high, not fractional, 0 if fractional else int(steps), values)


def _summary(cells: Stored) -> tuple[Floats, list[Floats | None]]:
    """The totals and the distinct values of each column in `cells`."""
    if isinstance(cells, Sparse):
        return _sparse_totals(cells), [None] * cells.matrix.shape[1]
    totals, distinct = _of_numbers(cells) if isinstance(cells, Numbers) else _of_strings(cells)
    return np.array(totals, float), [distinct]


def _of_numbers(cells: Numbers) -> tuple[list[float], Floats | None]:
    values = cells.floats()
    low, high, gaps, infinite = np.fmin.reduce(values), np.fmax.reduce(values), 0, 0
    if np.isnan(values.max()):
        gaps = int(np.count_nonzero(np.isnan(values)))
    if not (np.isfinite(low) and np.isfinite(high)):
        finite = values[np.isfinite(values)]
        low, high, infinite = finite.min(initial=np.inf), finite.max(initial=-np.inf), len(values) - len(finite) - gaps
    fractional = _has_fractions(values[:_TRIAL_ROWS]) or _has_fractions(values)
    with np.errstate(invalid="ignore", over="ignore"):
        steps = 0 if fractional else int(np.count_nonzero(values[1:] - values[:-1] == 1))
    distinct = None if _distinct(values[:_TRIAL_ROWS]) is None else _distinct(values)
    return [gaps, infinite, fractional, steps, low, high, values[0], values[-1]], distinct


def _of_strings(cells: Strings) -> tuple[list[float], Floats | None]:
    """A string's number is its key, and those are worked out only while they are few."""
    is_used = np.zeros(len(cells.levels) + 1, bool)
    is_used[cells.codes] = True
    used, keys = np.flatnonzero(is_used[:-1]), None
    if len(used) <= MAX_PARTITIONS:
        keys = np.unique([key_of(level) for level in cells.levels.take(used).to_pylist()])
    low, high = (0, 0) if keys is None else (keys.min(initial=np.inf), keys.max(initial=-np.inf))
    return [int(np.count_nonzero(cells.gaps())), 0, 0, 0, low, high, np.nan, np.nan], keys


def _sparse_totals(cells: Sparse) -> Floats:
    values, sizes = cells.matrix.data, np.diff(cells.matrix.indptr)
    totals, is_filled = np.zeros((len(sizes), _LAST + 1)), sizes > 0
    totals[:, _FIRST:] = np.nan
    totals[sizes == len(cells), _LOW : _HIGH + 1] = np.inf, -np.inf  # These have no 0.
    starts, finite = cells.matrix.indptr[:-1][is_filled], np.isfinite(values)
    for total, parts, combine in (
        (_GAPS, np.isnan(values), np.add),
        (_INFINITE, np.isinf(values), np.add),
        (_FRACTIONAL, values > np.floor(values), np.add),
        (_LOW, np.where(finite, values, np.inf), np.minimum),
        (_HIGH, np.where(finite, values, -np.inf), np.maximum),
    ):
        totals[is_filled, total] = combine(totals[is_filled, total], combine.reduceat(parts, starts))
    return totals


def _has_fractions(values: Floats) -> bool:
    return bool((values > np.floor(values)).any())


def _distinct(values: Floats) -> Floats | None:
    distinct = np.unique(values)
    distinct = distinct[~np.isnan(distinct)].astype(np.float64) + 0.0  # Adding turns -0 to 0.
    return distinct if len(distinct) <= MAX_PARTITIONS else None
