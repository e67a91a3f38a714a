"""An embedding is ranked as one variable: by D along the difference of the two sides' means.

In hundreds of dimensions that line would part even random groups, so one half of the rows finds it and the other half
measures it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compare.sides import Sides
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table

_BINS = 4096  # D is read at their edges, which costs it less than a thousandth.
_ROWS_FOR_RANGE = 2000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each array's first axis is the side."""

    observed: Ints  # Rows that have every part.
    histograms: Ints  # (n, 2, _BINS): the held-out rows of the side and of the others, along the side's line.

    @property
    def measured(self) -> Ints:
        return self.histograms.sum(axis=2)

    @property
    def distances(self) -> Floats:
        shares = np.cumsum(self.histograms, axis=2) / np.maximum(self.measured, 1)[..., None]
        return abs(shares[:, 0] - shares[:, 1]).max(axis=1)


def held_out_of(table: Table, sides: Sides, parts: Sequence[str]) -> HeldOut:
    sums, counts, observed = table.reduce(_Sums(sides, tuple(parts)), "Ranking")
    other_sums, other_counts = sums.sum(axis=0) - sums, counts.sum() - counts
    lines = sums / np.maximum(counts, 1)[:, None] - other_sums / np.maximum(other_counts, 1)[:, None]
    points = vectors_of(table.sample.head(_ROWS_FOR_RANGE), parts)
    scores = lines @ np.nan_to_num(points, posinf=0, neginf=0)
    # The means widen the range to reach a group too rare for those rows.
    scores = np.c_[scores, np.einsum("ij,ij->i", lines, sums) / np.maximum(counts, 1)]
    low, high = scores.min(axis=1), scores.max(axis=1)
    factors = _BINS / np.where(high > low, high - low, 1)
    job = _Histograms(sides, tuple(parts), lines * factors[:, None], low * factors)
    return HeldOut(observed, table.reduce(job, "Ranking"))


def vectors_of(chunk: Chunk, parts: Sequence[str]) -> Floats:
    """(n_parts, n_rows)"""
    return np.array([chunk[name] for name in parts])


def _is_held_out(chunk: Chunk) -> Mask:
    """Half of the rows, by a hash of their number, so that no pattern in the file decides which."""
    mixed = (chunk.row_numbers().astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed >> np.uint64(63) == 1


def _usable(chunk: Chunk, sides: Sides, parts: Sequence[str]) -> tuple[Floats, Ints, Mask]:
    points, codes = vectors_of(chunk, parts), sides.codes(chunk)
    return points, codes, (codes >= 0) & np.isfinite(points).all(axis=0)


@dataclass(frozen=True, eq=False)
class _Sums:
    """By side: the sum and the count of the rows that find the lines, and the count of all the rows."""

    sides: Sides
    parts: tuple[str, ...]

    def of(self, chunk: Chunk) -> list[np.ndarray]:
        points, codes, usable = _usable(chunk, self.sides, self.parts)
        finding = usable & ~_is_held_out(chunk)
        members = codes[finding] == np.arange(self.sides.count)[:, None]
        observed = np.bincount(codes[usable], minlength=self.sides.count)
        return [members @ points[:, finding].T, members.sum(axis=1), observed]

    def merge(self, earlier: list[np.ndarray], later: list[np.ndarray]) -> list[np.ndarray]:
        return [some + more for some, more in zip(earlier, later)]


@dataclass(frozen=True, eq=False)
class _Histograms:
    sides: Sides
    parts: tuple[str, ...]
    lines: Floats  # (n_sides, n_parts), scaled to bins.
    starts: Floats

    def of(self, chunk: Chunk) -> Ints:
        points, codes, usable = _usable(chunk, self.sides, self.parts)
        measuring = usable & _is_held_out(chunk)
        bins = np.clip(self.lines @ points[:, measuring] - self.starts[:, None], 0, _BINS - 1).astype(np.int64)
        side = np.arange(self.sides.count)[:, None]
        cells = (2 * side + (codes[measuring] != side)) * _BINS + bins
        return np.bincount(cells.ravel(), minlength=self.sides.count * 2 * _BINS).reshape(-1, 2, _BINS)

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return earlier + later
