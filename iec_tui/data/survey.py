"""One pass that learns the facts of every column and draws the sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.compute.reduction import Runner, reduce
from iec_tui.data.chunk import Chunk, Column, join
from iec_tui.data.store import Piece

SAMPLE_ROWS = 25_000
SAMPLE_CELLS = 2**23
MAX_PARTITIONS = 1000  # Also the most distinct numbers that are remembered as a column's levels.
_GAPS, _INFINITE, _FRACTIONAL, _STEPS, _LOW, _HIGH = range(6)


@dataclass(frozen=True)
class Facts:
    """What all the rows say about one column."""

    missing: int
    infinite: int
    low: float  # Of the finite values; NaN when there are none.
    high: float
    whole: bool  # Every finite value is an integer.
    counting: int  # Rows that are one more than the row before.
    values: tuple[float, ...] | None  # The distinct values in order, unless there are too many.


@dataclass
class _Found:
    totals: Floats  # (n_columns, 6)
    first: Floats
    last: Floats
    distinct: list[Floats | None]
    sampled: list[Chunk]


@dataclass(frozen=True, eq=False)
class _Survey:
    picks: Ints

    def of(self, chunk: Chunk) -> _Found:
        totals = np.empty((len(chunk.values), 6))
        _total(chunk.values, totals)
        start, stop = np.searchsorted(self.picks, [chunk.start, chunk.start + len(chunk)])
        sampled = chunk.take(self.picks[start:stop] - chunk.start)
        distinct = [_distinct(column) if _distinct(column[:1500]) is not None else None for column in chunk.values]
        return _Found(totals, chunk.values[:, 0].copy(), chunk.values[:, -1].copy(), distinct, [sampled])

    def merge(self, earlier: _Found, later: _Found) -> _Found:
        totals = earlier.totals
        totals[:, :_LOW] += later.totals[:, :_LOW]
        totals[:, _STEPS] += later.first == earlier.last + 1
        totals[:, _LOW] = np.minimum(totals[:, _LOW], later.totals[:, _LOW])
        totals[:, _HIGH] = np.maximum(totals[:, _HIGH], later.totals[:, _HIGH])
        distinct = [
            None if some is None or more is None else _distinct(np.concatenate([some, more]))
            for some, more in zip(earlier.distinct, later.distinct)
        ]
        return _Found(totals, earlier.first, later.last, distinct, earlier.sampled + later.sampled)


def survey(
    pieces: Sequence[Piece], columns: Mapping[str, Column], n_rows: int, runner: Runner
) -> tuple[dict[str, Facts], Chunk]:
    """The facts by column, and a sample in random order, so that its first rows are a sample too."""
    rng = np.random.default_rng(0)
    size = min(SAMPLE_ROWS, max(SAMPLE_CELLS // len(columns), 2000))
    picks = np.arange(n_rows) if n_rows <= 4 * size else np.sort(rng.choice(n_rows, size, replace=False))
    found = reduce(_Survey(picks), pieces, runner, "Surveying")
    facts = {}
    for name, column in columns.items():
        gaps, infinite, fractional, steps, low, high = found.totals[column.index].tolist()
        low, high = (low, high) if low <= high else (np.nan, np.nan)
        distinct = found.distinct[column.index]
        values = None if distinct is None else tuple(distinct.tolist())
        facts[name] = Facts(int(gaps), int(infinite), low, high, not fractional, int(steps), values)
    # Drawing from rows sorted by content gives a modest table the same sample in any row order.
    pool = join(found.sampled)
    telling = sorted(facts, key=lambda name: (facts[name].whole, facts[name].values is not None))[:3]
    order = np.lexsort([pool[name] for name in reversed(telling)])
    return facts, pool.take(order[rng.permutation(len(pool))[:size]])


def _distinct(values: Floats) -> Floats | None:
    distinct = np.unique(values + 0.0)
    distinct = distinct[~np.isnan(distinct)]
    return distinct if len(distinct) <= MAX_PARTITIONS else None


@kernel
def _total(values: Floats, out: Floats) -> None:
    for column in range(values.shape[0]):
        gaps = infinite = fractional = steps = 0
        low, high, before = np.inf, -np.inf, np.nan
        for value in values[column]:
            if np.isfinite(value):
                low, high = min(low, value), max(high, value)
                fractional += value != np.floor(value)
                steps += value - before == 1
            elif np.isnan(value):
                gaps += 1
            else:
                infinite += 1
            before = value
        for place, total in enumerate((float(gaps), float(infinite), float(fractional), float(steps), low, high)):
            out[column, place] = total
