"""A table as a short series: its rows put in bins by time, in one pass and in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.data.chunk import Chunk, Level, key_of
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable

MAX_BINS = 2000
_SAMPLED_ROWS_IN_A_BIN = 25  # Where edges come from the sample. Fewer would make bins too unequal.
_COMMON_LEVELS = 8
_CLIPPED_SHARE = 0.001  # At each end. Values that lie far beyond are clipped, so that one cannot move its bin.


@dataclass(frozen=True)
class Measure:
    """A number for each row: its value in a column, or whether that is a gap, or a certain level."""

    column: str
    kind: Literal["value", "gap", "level"]
    level: Level = ""
    low: float = 0.0  # Values are clipped to these, and scaled to run from 0 to 1.
    high: float = 1.0

    def of(self, chunk: Chunk) -> Floats:
        values = chunk[self.column]
        if self.kind == "value":
            return values
        return (
            np.isnan(values) * 1.0
            if self.kind == "gap"
            else np.where(np.isnan(values), np.nan, values == key_of(self.level))
        )


@dataclass(frozen=True, eq=False)
class Series:
    """The bins that have rows, in order of time. Two-dimensional arrays are (n_measures, n_bins)."""

    firsts: Floats  # The earliest time in each bin.
    lasts: Floats
    sizes: Ints
    counts: Floats  # The rows that have a value.
    means: Floats  # NaN where none has.
    variances: Floats

    def __len__(self) -> int:
        return len(self.firsts)

    def of(self, measures: Sequence[int]) -> "Series":
        measured = (part[list(measures)] for part in (self.counts, self.means, self.variances))
        return Series(self.firsts, self.lasts, self.sizes, *measured)

    def within(self, first: float, last: float) -> "Series":
        bins = (first <= self.firsts) & (self.firsts <= last)
        return Series(*(part[..., bins] for part in vars(self).values()))


def times_in(chunk: Chunk, clock: str | None) -> Floats:
    """Each row's value of the column `clock`, or its number from 1 if that is None."""
    return chunk.row_numbers() + 1.0 if clock is None else chunk[clock]


def measures_of(table: Table, variable: Variable) -> list[Measure]:
    """What can change in a variable: its value or the shares of its common levels, and its share of gaps."""
    name, sampled = variable.name, table.sample[variable.name]
    measures = [Measure(name, "gap")] if variable.facts.missing else []
    if variable.kind == "category":
        levels = {key_of(level): level for level in variable.levels or ()}
        keys, counts = np.unique(sampled[~np.isnan(sampled)], return_counts=True)
        common = keys[np.argsort(-counts, kind="stable")][: _COMMON_LEVELS if len(levels) > 2 else 1]
        return [Measure(name, "level", levels[key]) for key in common] + measures
    finite = np.sort(sampled[np.isfinite(sampled)])
    spare = int(_CLIPPED_SHARE * len(finite))
    low, high = finite[[spare, -1 - spare]] if len(finite) else (0, 0)
    reach = float(high) - float(low) or np.inf
    low, high = max(float(low) - reach, variable.facts.low), min(float(high) + reach, variable.facts.high)
    return [Measure(name, "value", low=float(low), high=float(high)), *measures] if low < high else measures


def even_edges(table: Table, clock: str | None, most: int = MAX_BINS) -> Floats:
    """Edges of at most about `most` bins of like size. Rows of one time always share a bin."""
    times = times_in(table.sample, clock)
    times = np.sort(times[np.isfinite(times)])
    if table.rows_counted > len(table.sample):
        if clock is None and table.pieces[0].kept is None:
            return np.r_[np.arange(1.0, table.n_rows + 1, -(-table.n_rows // most)), np.inf]
        most = min(most, len(table.sample) // _SAMPLED_ROWS_IN_A_BIN)
    distinct = np.unique(times)
    starts = distinct if len(distinct) <= most else np.unique(times[:: -(-len(times) // most)])
    return np.r_[np.finfo(float).min, starts[1:], np.inf]


def series_of(table: Table, clock: str | None, edges: Floats, measures: Sequence[Measure]) -> Series:
    """Rows outside `edges`, and those with no time, are left out."""
    ends, sizes, sums = table.reduce(_Binning(clock, edges, tuple(measures)), "Following the rows in time")
    counts, totals, squares = sums[:, sizes > 0].transpose(2, 0, 1)
    with np.errstate(invalid="ignore"):
        means = totals / counts
        variances = np.maximum(squares / counts - means**2, 0)
    return Series(ends[sizes > 0, 0], ends[sizes > 0, 1], sizes[sizes > 0], counts, means, variances)


_Sums = tuple[Floats, Ints, Floats]


@dataclass(frozen=True, eq=False)
class _Binning:
    clock: str | None
    edges: Floats
    measures: tuple[Measure, ...]

    def of(self, chunk: Chunk) -> _Sums:
        n_bins = len(self.edges) - 1
        ends = np.tile([np.inf, -np.inf], (n_bins, 1))
        return self.add((ends, np.zeros(n_bins, np.int64), np.zeros((len(self.measures), n_bins, 3))), chunk)

    def add(self, total: _Sums, chunk: Chunk) -> _Sums:
        ends, sizes, sums = total
        bins = np.empty(len(chunk), np.int32)
        if _place(_read_only(times_in(chunk, self.clock)), self.edges, bins, ends, sizes):
            for measure, out in zip(self.measures, sums):
                _sum(_read_only(measure.of(chunk)), bins, measure.low, measure.high, out)
        return total

    def merge(self, earlier: _Sums, later: _Sums) -> _Sums:
        ends = np.c_[np.minimum(earlier[0], later[0])[:, 0], np.maximum(earlier[0], later[0])[:, 1]]
        return ends, earlier[1] + later[1], earlier[2] + later[2]


def _read_only(values: Floats) -> Floats:
    """Like a stored column, so that each kernel compiles once."""
    values = values.view()
    values.flags.writeable = False
    return values


@kernel
def _place(times: Floats, edges: Floats, bins: Ints, ends: Floats, sizes: Ints) -> bool:
    """Give each row its bin, or -1, and say whether any has one."""
    place, found = 0, False
    for row in range(len(times)):
        time, bins[row] = times[row], -1
        if edges[0] <= time < edges[-1]:
            if not edges[place] <= time < edges[place + 1]:  # In a sorted file it mostly is.
                place, beyond = 0, len(edges) - 1
                while beyond - place > 1:
                    middle = (place + beyond) // 2
                    place, beyond = (middle, beyond) if edges[middle] <= time else (place, middle)
            bins[row], found = place, True
            ends[place, 0], ends[place, 1] = min(ends[place, 0], time), max(ends[place, 1], time)
            sizes[place] += 1
    return found


@kernel
def _sum(values: Floats, bins: Ints, low: float, high: float, out: Floats) -> None:
    factor = 1 / (high / 2 - low / 2)  # Halved, so that no difference overflows.
    for row in range(len(values)):
        if bins[row] >= 0 and not np.isnan(values[row]):
            value = (min(max(values[row], low), high) / 2 - low / 2) * factor
            out[bins[row], 0] += 1
            out[bins[row], 1] += value
            out[bins[row], 2] += value * value
