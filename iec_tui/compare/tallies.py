"""Counting a variable's values by partition, in bins that can be made finer where it matters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from iec_tui.arrays import Codes, Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.data.chunk import Chunk

_STEP = 1024
_OCTAVES = 8  # Each side of the centre. Beyond them lies one cell.


class Sides(Protocol):
    """Which side of a comparison each row is on."""

    @property
    def count(self) -> int: ...

    def codes(self, chunk: Chunk) -> Codes: ...


class Scale(NamedTuple):
    """A monotone map from values to cells: even near the centre, and logarithmic far from it."""

    centre: float
    factor: float
    bits: int  # 2**bits cells to an octave.

    @property
    def n_cells(self) -> int:
        return 2 * (_OCTAVES << self.bits) + 2


def scale_for(sampled: Floats, bits: int) -> Scale:
    finite = np.sort(sampled[np.isfinite(sampled)])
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


@dataclass(eq=False)
class Cells:
    counts: Ints  # (n_cells, n_sides)
    ends: Floats  # (n_cells, 2): the least and greatest value in each.

    @classmethod
    def empty(cls, n_cells: int, n_sides: int) -> "Cells":
        return cls(np.zeros((n_cells, n_sides), np.uint32), np.tile([np.inf, -np.inf], (n_cells, 1)))

    def absorb(self, other: "Cells") -> "Cells":
        _absorb(self.counts, self.ends, other.counts, other.ends)
        return self

    def atoms(self) -> Atoms:
        cell, side = np.nonzero(self.counts)
        return Atoms(self.ends[cell, 0], self.ends[cell, 1], side, self.counts[cell, side].astype(np.int64))


@dataclass(eq=False)
class Gathered:
    values: list[Floats]
    sides: list[Codes]

    def absorb(self, other: "Gathered") -> "Gathered":
        return Gathered(self.values + other.values, self.sides + other.sides)

    def atoms(self) -> Atoms:
        values = np.concatenate(self.values)
        order = np.argsort(values)
        values, sides = values[order], np.concatenate(self.sides)[order]
        return Atoms(values, values, sides.astype(np.int64), np.ones(len(values), np.int64))


@dataclass(frozen=True, eq=False)
class Look:
    """What a pass wants of one variable: everything, or what lies in the bins from `lows` to `highs`."""

    scale: Scale
    lows: Floats | None = None
    highs: Floats | None = None
    splits: int = 0  # Cells for each of those bins, or 0 to gather the values themselves.

    def nothing(self, n_sides: int) -> Cells | Gathered:
        if self.lows is None:
            return Cells.empty(self.scale.n_cells, n_sides)
        return Cells.empty(len(self.lows) * self.splits, n_sides) if self.splits else Gathered([], [])

    def add(self, total: Cells | Gathered, values: Floats, codes: Codes, scratch: Ints) -> None:
        if self.lows is None or self.highs is None:
            assert isinstance(total, Cells)
            _count(values, codes, self.scale, total.counts, total.ends)
            return
        rows, bins = scratch
        rows = rows[: _find(values, codes, self.scale, self.scale.n_cells, self.lows, self.highs, rows, bins)]
        if isinstance(total, Cells):
            _split(values, codes, rows, bins, self.lows, self.highs, self.splits, total.counts, total.ends)
        else:
            total.values.append(values[rows])
            total.sides.append(codes[rows])


@dataclass(frozen=True, eq=False)
class Tally:
    """The reduction that takes a look at each of several variables."""

    sides: Sides
    looks: Mapping[str, Look]

    def of(self, chunk: Chunk) -> list:
        return self.add([look.nothing(self.sides.count) for look in self.looks.values()], chunk)

    def add(self, totals: list, chunk: Chunk) -> list:
        codes, scratch = np.array(self.sides.codes(chunk)), np.empty((2, len(chunk)), np.int32)
        for total, (name, look) in zip(totals, self.looks.items()):
            look.add(total, chunk[name], codes, scratch)
        return totals

    def merge(self, earlier: list, later: list) -> list:
        return [some.absorb(more) for some, more in zip(earlier, later)]


@kernel
def _cell(value: float, scale: Scale) -> int:
    """The bits of a float count evenly within an octave and logarithmically across them, at no cost."""
    distance = np.float32((value - scale.centre) * scale.factor)
    steps = int(np.float32(abs(distance) + np.float32(1)).view(np.int32) - np.int32(0x3F800000)) >> (23 - scale.bits)
    middle = _OCTAVES << scale.bits
    steps = min(max(steps, 0), middle)
    return middle - steps if distance < 0 else middle + 1 + steps


@kernel
def _cells(values: Floats, scale: Scale, out: Ints) -> None:
    for row in range(len(values)):
        out[row] = _cell(values[row], scale)


@kernel
def _count(values: Floats, codes: Codes, scale: Scale, counts: Ints, ends: Floats) -> None:
    cells, flat, limits, n_sides = np.empty(_STEP, np.uint32), counts.ravel(), ends.ravel(), np.uint64(counts.shape[1])
    for start in range(0, len(values), _STEP):
        some, sides = values[start : start + _STEP], codes[start : start + _STEP]
        _cells(some, scale, cells)
        for row in range(len(some)):
            value, cell = some[row], np.uint64(cells[row])
            if sides[row] >= 0 and value == value:
                flat[cell * n_sides + np.uint64(sides[row])] += np.uint32(1)
                low, high = cell + cell, cell + cell + np.uint64(1)
                limits[low], limits[high] = min(limits[low], value), max(limits[high], value)


@kernel
def _find(
    values: Floats, codes: Codes, scale: Scale, n_cells: int, lows: Floats, highs: Floats, rows: Ints, bins: Ints
) -> int:
    """List the rows that fall in one of the bins, and which."""
    first_bin = np.full(n_cells, -1, np.int32)  # Of those that reach into each cell.
    for place in range(len(lows) - 1, -1, -1):
        for cell in range(_cell(lows[place], scale), _cell(highs[place], scale) + 1):
            first_bin[cell] = place
    cells, near, found = np.empty(_STEP, np.uint32), np.empty(_STEP + 1, np.uint32), 0
    for start in range(0, len(values), _STEP):
        some, n_near = values[start : start + _STEP], np.uint64(0)
        _cells(some, scale, cells)
        for row in range(len(some)):  # Without a branch, which would be mispredicted at every hit.
            near[n_near] = row
            n_near += np.uint64(first_bin[cells[row]] >= 0)
        for row in near[:n_near]:
            value, place = some[row], first_bin[cells[row]]
            while place < len(lows) - 1 and value > highs[place]:
                place += 1
            if codes[start + row] >= 0 and lows[place] <= value <= highs[place]:
                rows[found], bins[found] = start + row, place
                found += 1
    return found


@kernel
def _rank(value: float) -> np.uint64:
    """A float's place among all floats."""
    bits = np.float64(value + 0.0).view(np.uint64)
    return ~bits if value < 0 else bits | np.uint64(1 << 63)


@kernel
def _split(
    values: Floats,
    codes: Codes,
    rows: Ints,
    bins: Ints,
    lows: Floats,
    highs: Floats,
    splits: int,
    counts: Ints,
    ends: Floats,
) -> None:
    """Count in even steps of rank among floats, so that a few rounds part even values one ulp apart."""
    for place in range(len(rows)):
        value, low = values[rows[place]], _rank(lows[bins[place]])
        width = (_rank(highs[bins[place]]) - low) // np.uint64(splits) + np.uint64(1)
        cell = bins[place] * splits + np.int64((_rank(value) - low) // width)
        counts[cell, codes[rows[place]]] += 1
        ends[cell, 0], ends[cell, 1] = min(ends[cell, 0], value), max(ends[cell, 1], value)


@kernel
def _absorb(counts: Ints, ends: Floats, more_counts: Ints, more_ends: Floats) -> None:
    flat, more = counts.ravel(), more_counts.ravel()
    for place in range(len(flat)):
        flat[place] += more[place]
    for cell in range(len(ends)):
        ends[cell, 0], ends[cell, 1] = min(ends[cell, 0], more_ends[cell, 0]), max(ends[cell, 1], more_ends[cell, 1])
