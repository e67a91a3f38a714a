"""Walking along a variable's bins in order, with every side's cumulative curve."""

from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compare.tallies import Atoms
from iec_tui.compute.kernel import inner_kernel, kernel


class Swept(NamedTuple):
    """What is known at the edges of the bins. Each array's first axis is the side."""

    observed: Ints
    gaps: Floats  # (n, 2): the most by which the side's curve is above the others', and below.
    gaps_at: Floats
    middles: Ints  # (n, 4): the first atoms of the bins with its two middle values, and the others'. -1 for none.


def swept(atoms: Atoms, n_sides: int) -> Swept:
    observed = np.bincount(atoms.side, atoms.size, n_sides).astype(np.int64)
    out = Swept(observed, np.zeros((n_sides, 2)), np.full((n_sides, 2), np.nan), np.full((n_sides, 4), -1))
    below, inside = np.zeros((2, n_sides), np.int64)
    _sweep(atoms, int(observed.sum()), int(observed.max()), below, inside, out)
    return out


def open_atoms(atoms: Atoms, known: Swept) -> Mask:
    """Those in bins of more than one value that hold a median, or could hold a larger gap than is known."""
    is_open = np.zeros(len(atoms.low), bool)
    is_open[known.middles[known.middles >= 0]] = True
    below, inside = np.zeros((2, len(known.observed)), np.int64)
    _mark_open(atoms, known.observed, int(known.observed.sum()), known.gaps.max(axis=1), below, inside, is_open)
    return is_open


def settled(atoms: Atoms, known: Swept, is_open: Mask) -> Atoms:
    """The atoms that are not open, with each run of them that holds no median or largest gap moved to its end."""
    n_sides, medians = len(known.observed), atoms.low[known.middles[known.middles >= 0]]
    starts = np.concatenate(
        [
            [0],
            np.flatnonzero(is_open[1:] != is_open[:-1]) + 1,
            np.searchsorted(atoms.low, medians),
            np.searchsorted(atoms.low, np.append(medians, known.gaps_at), "right"),
        ]
    )
    edges = np.unique(np.append(starts, len(is_open)))
    if len(edges) * n_sides > len(is_open):
        return atoms.where(~is_open)
    cells = np.repeat(np.arange(len(edges) - 1) * n_sides, np.diff(edges)) + atoms.side
    sizes = np.bincount(cells, atoms.size, (len(edges) - 1) * n_sides).astype(np.int64).reshape(-1, n_sides)
    run, side = np.divmod(np.flatnonzero(sizes * ~is_open[edges[:-1], None]), n_sides)
    ends = atoms.high[edges[1:] - 1][run]
    return Atoms(ends, ends, side, sizes[run, side])


def histograms(atoms: Atoms, low: float, high: float, shape: tuple[int, int]) -> Ints:
    out = np.zeros(shape, np.uint32)
    _histogram(atoms, low, high, out)
    return out


@inner_kernel
def _next_bin(atoms: Atoms, start: int, inside: Ints) -> tuple[int, int]:
    """Where the bin at `start` ends and how many rows it has. Adds its rows of each side to `inside`."""
    end, size = start, 0
    while end < len(atoms.low) and atoms.low[end] == atoms.low[start]:
        inside[atoms.side[end]] += atoms.size[end]
        size += atoms.size[end]
        end += 1
    return end, size


@kernel
def _sweep(atoms: Atoms, total: int, largest: int, below: Ints, inside: Ints, out: Swept) -> None:
    """A side's curve gains on the others only in a bin where it has rows, so only those bins need a look."""
    observed, gaps, gaps_at, middles = out
    passed = start = int(np.int64(0))  # A bare 0 would have `_next_bin` compiled once more, for that literal.
    earliest, latest = (total - largest - 1) // 2, (total + largest) // 2 + 1
    while start < len(atoms.low):
        end, size = _next_bin(atoms, start, inside)
        for side in range(len(observed) if earliest < passed + size and passed <= latest else 0):
            for middle in range(2):
                rank = (total - observed[side] - 1 + middle) >> 1
                if passed - below[side] <= rank < passed + size - below[side] - inside[side]:
                    middles[side, 2 + middle] = start
        for atom in range(start, end):
            side = atoms.side[atom]
            own, before, within = observed[side], below[side], inside[side]
            for middle in range(2):
                if before <= (own - 1 + middle) >> 1 < before + within:
                    middles[side, middle] = start
            if own < total and within:
                behind = (passed - before) / (total - own) - before / own
                ahead = (before + within) / own - (passed + size - before - within) / (total - own)
                if ahead > gaps[side, 0]:
                    gaps[side, 0], gaps_at[side, 0] = ahead, atoms.high[start]
                if behind > gaps[side, 1]:
                    gaps[side, 1], gaps_at[side, 1] = behind, atoms.high[start - 1]
            below[side], inside[side] = before + within, 0
        passed, start = passed + size, end


@kernel
def _mark_open(
    atoms: Atoms, observed: Ints, total: int, best: Floats, below: Ints, inside: Ints, is_open: Mask
) -> None:
    """`is_open` comes with the first atom marked of each bin that holds a median."""
    passed = start = int(np.int64(0))
    while start < len(atoms.low):
        end, size = _next_bin(atoms, start, inside)
        wanted = is_open[start]
        for atom in range(start, end):
            side = atoms.side[atom]
            own, before, within = observed[side], below[side], inside[side]
            if own < total and within:
                ahead = (before + within) / own - (passed - before) / (total - own)
                behind = (passed + size - before - within) / (total - own) - before / own
                wanted |= max(ahead, behind) > best[side]
            below[side], inside[side] = before + within, 0
        for atom in range(start, end):
            is_open[atom] = wanted and atoms.low[start] < atoms.high[start]
        passed, start = passed + size, end


@kernel
def _histogram(atoms: Atoms, low: float, high: float, out: Ints) -> None:
    """Each atom's rows are spread evenly over its width."""
    for atom in range(len(atoms.low)):
        first, last = _place(atoms.low[atom], low, high, out), _place(atoms.high[atom], low, high, out)
        spread = 0
        for place in range(int(first), int(last)):
            more = int(atoms.size[atom] * (place + 1 - first) / (last - first) + 0.5) - spread
            out[atoms.side[atom], place] += more
            spread += more
        out[atoms.side[atom], int(last)] += atoms.size[atom] - spread


@inner_kernel
def _place(value: float, low: float, high: float, histograms: Ints) -> float:
    share = (value / 2 - low / 2) / (high / 2 - low / 2)
    return (0.5 if np.isnan(share) else min(max(share, 0.0), 1 - 1e-9)) * histograms.shape[1]
