"""Counting a variable's values by side, in bins that can be made finer where it matters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from iec_tui.arrays import Codes, Floats, Int, Ints
from iec_tui.compare.sides import Sides
from iec_tui.compute.kernel import inner_kernel, kernel
from iec_tui.compute.machine import CACHE_LINE, pointer, prefetch, use_widest_vectors
from iec_tui.data.chunk import Chunk

_STEP = 512  # Rows whose cells are worked out together, in vectors. The next so many are fetched meanwhile.
_AHEAD = 24  # Rows.
_SIGN = np.uint64(1 << 63)
_BITS_OF_ONE = np.float32(1).view(np.uint32)
_OCTAVES = 5  # Each side of the centre. Beyond them lies one cell.


class Scale(NamedTuple):
    """A monotone map from values to cells: even near the centre, and logarithmic far from it."""

    centre: float
    factor: float
    bits: int  # 2**bits cells to an octave.

    @property
    def n_cells(self) -> int:
        return 2 * (_OCTAVES << self.bits) + 2


def scale_for(sampled: Floats, bits: int) -> Scale:
    finite = np.sort(sampled[np.isfinite(sampled)]).astype(float)
    if not len(finite):
        return Scale(0.0, 1.0, bits)
    halves = finite / 2  # So that no difference overflows.
    width = halves[-1 - len(finite) // 10] - halves[len(finite) // 10] or halves[-1] - halves[0]
    return Scale(float(finite[len(finite) // 2]), 1 / width if width > 1e-300 else 1.0, bits)


class Atoms(NamedTuple):
    """`size` rows of one `side`, all within [low, high]. Atoms with one `low` make a bin; bins never overlap."""

    low: Floats
    high: Floats
    side: Ints
    size: Ints

    def where(self, kept: np.ndarray) -> "Atoms":
        return Atoms(*(part[kept] for part in self))


def sorted_atoms(values: Floats, codes: Codes) -> Atoms:
    order = np.argsort(values)
    values = values.take(order)
    return Atoms(values, values, codes.take(order).astype(np.int64), np.ones(len(values), np.int64))


@dataclass(eq=False)
class CellCounts:
    counts: Ints  # (n_cells, n_sides)
    ends: Floats  # (n_cells, 2): the least and greatest value in each.

    @classmethod
    def empty(cls, n_cells: int, n_sides: int) -> "CellCounts":
        return cls(
            np.zeros((n_cells, n_sides), np.uint32),
            np.full(n_cells, complex(np.inf, -np.inf)).view(float).reshape(-1, 2),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Most cells are far out and empty, and need not come back from a worker."""
        used = np.flatnonzero(self.ends[:, 0] <= self.ends[:, 1])
        counts = self.counts.take(used, axis=0)
        counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
        return CellCounts._of_used, (len(self.ends), used.astype(np.int32), counts, self.ends.take(used, axis=0))

    @classmethod
    def _of_used(cls, n_cells: int, used: Ints, counts: Ints, ends: Floats) -> "CellCounts":
        cells = cls.empty(n_cells, counts.shape[1])
        cells.counts[used], cells.ends[used] = counts, ends
        return cells

    def absorb(self, other: "CellCounts") -> "CellCounts":
        self.counts += other.counts
        _merge_ends(self.ends, other.ends)
        return self

    def atoms(self) -> Atoms:
        filled = np.flatnonzero(self.counts > 0)
        cell = filled // self.counts.shape[1]
        low, high = (self.ends.take(2 * cell + end) for end in range(2))
        return Atoms(low, high, filled - cell * self.counts.shape[1], self.counts.take(filled).astype(np.int64))


@dataclass(eq=False)
class Gathered:
    values: list[Floats]
    sides: list[Codes]

    def absorb(self, other: "Gathered") -> "Gathered":
        return Gathered(self.values + other.values, self.sides + other.sides)


@dataclass(frozen=True, eq=False)
class Look:
    """What a pass wants of one variable: everything, or what lies in the bins from `lows` to `highs`."""

    origin: int  # What is taken from each value first.
    scale: Scale
    lows: Floats | None = None
    highs: Floats | None = None
    splits: int = 0  # Cells for each of those bins, or 0 to gather the values themselves.

    @property
    def n_bins(self) -> int:
        return 0 if self.lows is None else len(self.lows)

    def nothing(self, n_sides: int) -> CellCounts | Gathered:
        if self.lows is None:
            return CellCounts.empty(self.scale.n_cells, n_sides)
        return CellCounts.empty(self.n_bins * self.splits, n_sides) if self.splits else Gathered([], [])

    def add(self, total: CellCounts | Gathered, values: Floats, codes: Codes) -> None:
        if isinstance(total, Gathered):
            values, codes, _ = self.inside(values, codes)
            total.values.append(values.copy())  # Or each would keep room for the whole chunk.
            total.sides.append(codes.copy())
        elif self.lows is None:
            _count(values, codes, self.scale, np.empty(_STEP, np.uint32), total.counts, total.ends)
        else:
            _split(*self.inside(values, codes), *self._steps, self.splits, total.counts, total.ends)

    def inside(self, values: Floats, codes: Codes) -> tuple[Floats, Codes, Ints]:
        """The values and codes of the assigned rows that fall in one of the bins, and which."""
        values = values.view()
        values.flags.writeable = False  # As a column is, so that the kernel compiles once.
        found, sides, bins = np.empty(len(values)), np.empty(len(values), np.int16), np.empty(len(values), np.int32)
        (lows, highs), (cells, near) = self._bounds, np.empty((2, _STEP + 1), np.uint32)
        count = _find(values, codes, self.scale, self._first_bins, lows, highs, cells, near, found, sides, bins)
        return found[:count], sides[:count], bins[:count]

    @property
    def _bounds(self) -> tuple[Floats, Floats]:
        assert self.lows is not None and self.highs is not None
        return self.lows, self.highs

    @cached_property
    def _first_bins(self) -> Ints:
        """For each cell, the first of the bins that reach into it, or -1."""
        bins = np.full(self.scale.n_cells, -1, np.int32)
        _mark_bins(self.scale, *self._bounds, bins)
        return bins

    @cached_property
    def _steps(self) -> tuple[Ints, Floats]:
        """Where each bin starts among all floats, and how many of its cells there are to a float."""
        bits = (np.array(self._bounds) + 0.0).view(np.uint64)
        starts, stops = np.where(bits >= _SIGN, ~bits, bits | _SIGN)
        return starts, self.splits / ((stops - starts).astype(float) + 1)


def values_of(chunk: Chunk, name: str, origin: int) -> Floats:
    """float32 where that is exact. The kernels widen each value as they come to it."""
    return chunk.since(name, origin) if origin else chunk.narrow(name)


@dataclass(frozen=True, eq=False)
class Tally:
    """The reduction that takes a look at each of several variables."""

    sides: Sides
    looks: Mapping[str, Look]

    def of(self, chunk: Chunk) -> list:
        return self.add([look.nothing(self.sides.count) for look in self.looks.values()], chunk)

    def add(self, totals: list, chunk: Chunk) -> list:
        codes = np.array(self.sides.codes(chunk))
        for total, (name, look) in zip(totals, self.looks.items()):
            look.add(total, values_of(chunk, name, look.origin), codes)
        return totals

    def merge(self, earlier: list, later: list) -> list:
        return [some.absorb(more) for some, more in zip(earlier, later)]


@inner_kernel
def _cell(value: float, scale: Scale) -> Int:
    """The bits of a float count evenly within an octave and logarithmically across them, at no cost."""
    distance = np.float32((value - scale.centre) * scale.factor)
    far, farthest = abs(distance) + np.float32(1), np.float32(2**_OCTAVES)
    bits = np.float32(far if far < farthest else farthest).view(np.uint32)
    # Held to 32 bits, of which a vector takes twice as many.
    steps = np.uint32(np.uint32(bits - _BITS_OF_ONE) >> np.uint32((23 - scale.bits) & 31))
    return np.int32(np.uint32((_OCTAVES << scale.bits) + 1) + (np.uint32(~steps) if distance < 0 else steps))


@inner_kernel
def _cells(values: Floats, scale: Scale, out: Ints) -> None:
    """It also starts fetching as many of the values that follow."""
    use_widest_vectors()
    size = values.itemsize * len(values)
    for line in range(size // CACHE_LINE):
        prefetch(np.int64(values.ctypes.data) + size + CACHE_LINE * line)
    for row in range(len(values)):
        out[row] = _cell(values[row], scale)


@inner_kernel
def _tally(value: float, side: Int, cell: Int, n_sides: Int, counts: Ints, ends: Floats) -> None:
    """`counts` and `ends` are pointers."""
    low, high = ends[2 * cell], ends[2 * cell + 1]
    counts[cell * n_sides + side] += np.uint32(1)
    ends[2 * cell], ends[2 * cell + 1] = (value if value < low else low), (value if value > high else high)


@kernel
def _count(values: Floats, codes: Codes, scale: Scale, cells: Ints, counts: Ints, ends: Floats) -> None:
    totals = counts.shape[1], pointer(counts.ctypes.data, np.uint32), pointer(ends.ctypes.data, np.float64)
    for start in range(0, len(values), _STEP):
        some, sides = values[start : start + _STEP], codes[start : start + _STEP]
        _cells(some, scale, cells)
        for row in range(len(some)):
            if sides[row] >= 0 and some[row] == some[row]:
                _tally(np.float64(some[row]), np.int64(sides[row]), np.int64(cells[row]), *totals)


@kernel
def _mark_bins(scale: Scale, lows: Floats, highs: Floats, first_bins: Ints) -> None:
    for place in range(len(lows) - 1, -1, -1):
        for cell in range(_cell(lows[place], scale), _cell(highs[place], scale) + 1):
            first_bins[cell] = place


@kernel
def _find(
    values: Floats,
    codes: Codes,
    scale: Scale,
    first_bins: Ints,
    lows: Floats,
    highs: Floats,
    cells: Ints,
    near: Ints,
    found_values: Floats,
    found_codes: Codes,
    found_bins: Ints,
) -> int:
    found, last = np.uint64(0), np.uint64(len(lows) - 1)
    for start in range(0, len(values), _STEP):
        some, sides, n_near = values[start : start + _STEP], codes[start : start + _STEP], np.uint64(0)
        _cells(some, scale, cells)
        for row in range(len(some)):  # Without a branch, which would be mispredicted at every hit.
            near[n_near] = row
            n_near += np.uint64(first_bins[cells[row]] >= 0)
        for hit in range(n_near):
            value, side, place = some[near[hit]], sides[near[hit]], np.uint64(first_bins[cells[near[hit]]])
            while value > highs[place] and place < last:
                place += np.uint64(1)
            found_values[found], found_codes[found], found_bins[found] = value, side, place
            found += np.uint64((side >= 0) & (lows[place] <= value) & (value <= highs[place]))
    return int(found)


@kernel
def _split(
    values: Floats, codes: Codes, bins: Ints, starts: Ints, rates: Floats, splits: int, counts: Ints, ends: Floats
) -> None:
    """Count in even steps of rank among floats, so that a few rounds part even values one ulp apart.

    `bins` become the cells first, so that the counts of later rows can be fetched ahead.
    """
    for row in range(len(values)):
        value, place = values[row], np.uint64(bins[row])
        bits = np.float64(value + 0.0).view(np.uint64)
        rank = bits ^ (np.uint64(np.int64(bits) >> 63) | _SIGN)
        half_steps = np.int64((rank - starts[place]) >> np.uint64(1))  # Signed, which converts in one instruction.
        steps = 2.0 * half_steps + np.int64((rank - starts[place]) & np.uint64(1))
        bins[row] = bins[row] * splits + min(int(steps * rates[place]), splits - 1)
    totals = counts.shape[1], pointer(counts.ctypes.data, np.uint32), pointer(ends.ctypes.data, np.float64)
    for row in range(len(values)):
        later = bins[np.uint64(min(row + _AHEAD, len(values) - 1))]
        prefetch(np.int64(counts.ctypes.data) + later * counts.strides[0])
        prefetch(np.int64(ends.ctypes.data) + later * ends.strides[0])
        _tally(values[row], np.int64(codes[row]), np.int64(bins[row]), *totals)


@kernel
def _merge_ends(ends: Floats, more_ends: Floats) -> None:
    for cell in range(len(ends)):
        ends[cell, 0], ends[cell, 1] = min(ends[cell, 0], more_ends[cell, 0]), max(ends[cell, 1], more_ends[cell, 1])
