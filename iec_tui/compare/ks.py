"""Exact Kolmogorov-Smirnov distances and medians, each side against the others, without sorting the table.

One pass counts every side in shared bins. The counts bound the gap between two cumulative curves inside each bin,
so only the few bins that could hold the largest gap, or a median, are looked at again: gathered when they are
small, and split when they are not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compare.tallies import Atoms, Cells, Gathered, Look, Scale, Sides, Tally, scale_for
from iec_tui.compute.kernel import kernel
from iec_tui.compute.reduction import run_length
from iec_tui.data.table import Table

THUMBNAIL_BINS = 128
GATHER_BUDGET = 2**19  # Values of one variable in one pass.
_SMALL_TABLE = 4096  # Rows that are quicker to sort than to bin.
_PASS_BYTES = 40 * 2**20


@dataclass(frozen=True, eq=False)
class Curves:
    """One variable, summed up for every side. Each array's first axis is the side."""

    observed: Ints
    gaps: Floats  # (n, 2): the most by which the side's cumulative curve is above the others', and below.
    gaps_at: Floats  # (n, 2): the values just after which that happens. Only the larger gap is exact.
    medians: Floats  # (n, 2): of the side, and of the others.
    histograms: Ints  # (n, THUMBNAIL_BINS), from the least finite value to the greatest.


@dataclass(frozen=True, eq=False)
class _Work:
    """A variable whose answer still depends on what is inside some bins."""

    name: str
    settled: Atoms
    look: Look


def curves_of(table: Table, sides: Sides, names: Sequence[str], budget: int = GATHER_BUDGET) -> dict[str, Curves]:
    # Chance alone makes gaps of about 1 / sqrt(n), and bins must be finer than that, yet few beside a task's rows.
    task_rows = min(table.rows_counted, table.pieces[0].block.n_rows * run_length(len(table.pieces)))
    bits = int(np.clip(np.log2(min(table.rows_counted**0.5 / 2, task_rows / (sides.count + 4) / 40)), 3, 13))
    everything = (np.array([-np.inf]), np.array([np.inf])) if table.rows_counted <= min(_SMALL_TABLE, budget) else ()
    nothing = Atoms(np.empty(0), np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))
    n_cells = Scale(0, 1, bits).n_cells
    per_pass = max(1, _PASS_BYTES // max(n_cells * (4 * sides.count + 16), 4 * min(table.rows_counted // 8, budget)))
    done: dict[str, Curves] = {}
    for batch in _batches(names, per_pass):
        todo = [_Work(name, nothing, Look(scale_for(table.sample[name][:1000], bits), *everything)) for name in batch]
        while todo:
            found = table.reduce(Tally(sides, {work.name: work.look for work in todo}), "Ranking")
            advanced = list(table.origin.threads.map(partial(_advance, table, sides.count, budget), zip(todo, found)))
            done |= {work.name: result for work, result in zip(todo, advanced) if isinstance(result, Curves)}
            todo = [result for result in advanced if isinstance(result, _Work)]
    return done


def _batches(names: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (names[start : start + size] for start in range(0, len(names), size))


def _advance(table: Table, n_sides: int, budget: int, step: tuple[_Work, Cells | Gathered]) -> _Work | Curves:
    work, found = step
    atoms = _interleaved(work.settled, found.atoms())
    observed = np.bincount(atoms.side, atoms.size, n_sides).astype(np.int64)
    gaps, gaps_at, middles = np.zeros((n_sides, 2)), np.full((n_sides, 2), np.nan), np.full((n_sides, 4), -1)
    _sweep(atoms, observed, gaps, gaps_at, middles)
    is_open = np.zeros(len(atoms.low), bool)
    _mark_open(atoms, observed, gaps.max(axis=1), np.sort(middles.ravel()), is_open)
    if is_open.any():
        lows, firsts = np.unique(atoms.low[is_open], return_index=True)
        small = atoms.size[is_open].sum() <= budget
        splits = 0 if small else max(4, work.look.scale.n_cells // len(lows))
        return _Work(work.name, atoms.where(~is_open), Look(work.look.scale, lows, atoms.high[is_open][firsts], splits))
    with np.errstate(invalid="ignore"):
        medians = (np.append(atoms.low, np.nan)[middles] / 2).reshape(n_sides, 2, 2).sum(axis=2)
    facts, histograms = table.facts[work.name], np.zeros((n_sides, THUMBNAIL_BINS), np.uint32)
    _histogram(atoms, facts.low, facts.high, histograms)
    return Curves(observed, gaps, gaps_at, medians, histograms)


def _interleaved(some: Atoms, more: Atoms) -> Atoms:
    if not len(some.low):
        return more
    order = np.argsort(np.concatenate([some.low, more.low]), kind="stable")  # Two sorted runs, so one merge.
    return Atoms._make(np.concatenate(parts)[order] for parts in zip(some, more))


@kernel
def _next_bin(atoms: Atoms, start: int, inside: Ints) -> tuple[int, int]:
    """Where the bin at `start` ends and how many rows it has. Adds its rows of each side to `inside`."""
    end, size = start, 0
    while end < len(atoms.low) and atoms.low[end] == atoms.low[start]:
        inside[atoms.side[end]] += atoms.size[end]
        size += atoms.size[end]
        end += 1
    return end, size


@kernel
def _sweep(atoms: Atoms, observed: Ints, gaps: Floats, gaps_at: Floats, middles: Ints) -> None:
    """The largest gaps at the edges of bins, and the bins of the two middle values of each side and its rest.

    A side's curve gains on the others only in a bin where it has rows, so only those bins need a look.
    """
    total, passed, start = observed.sum(), 0, 0
    below, inside = np.zeros_like(observed), np.zeros_like(observed)
    earliest, latest = (total - observed.max() - 1) // 2, (total + observed.max()) // 2 + 1
    while start < len(atoms.low):
        end, size = _next_bin(atoms, start, inside)
        for side in range(len(observed) if earliest < passed + size and passed <= latest else 0):
            for middle in range(2):
                rank = (total - observed[side] - 1 + middle) // 2
                if passed - below[side] <= rank < passed + size - below[side] - inside[side]:
                    middles[side, 2 + middle] = start
        for side in atoms.side[start:end]:
            own, others = observed[side], total - observed[side]
            for middle in range(2):
                if below[side] <= (own - 1 + middle) // 2 < below[side] + inside[side]:
                    middles[side, middle] = start
            if others and inside[side]:
                behind = (passed - below[side]) / others - below[side] / own
                ahead = (below[side] + inside[side]) / own - (passed + size - below[side] - inside[side]) / others
                if ahead > gaps[side, 0]:
                    gaps[side, 0], gaps_at[side, 0] = ahead, atoms.high[start]
                if behind > gaps[side, 1]:
                    gaps[side, 1], gaps_at[side, 1] = behind, atoms.high[start - 1]
            below[side] += inside[side]
            inside[side] = 0
        passed, start = passed + size, end


@kernel
def _mark_open(atoms: Atoms, observed: Ints, best: Floats, middles: Ints, is_open: Mask) -> None:
    """Mark the bins of more than one value that hold a median, or could hold a gap larger than `best`."""
    total, passed, start, middle = observed.sum(), 0, 0, 0
    below, inside = np.zeros_like(observed), np.zeros_like(observed)
    while start < len(atoms.low):
        end, size = _next_bin(atoms, start, inside)
        while middle < len(middles) and middles[middle] < start:
            middle += 1
        wanted = middle < len(middles) and middles[middle] == start
        for side in atoms.side[start:end]:
            own, others = observed[side], total - observed[side]
            if others and inside[side]:
                ahead = (below[side] + inside[side]) / own - (passed - below[side]) / others
                behind = (passed + size - below[side] - inside[side]) / others - below[side] / own
                wanted |= max(ahead, behind) > best[side]
            below[side] += inside[side]
            inside[side] = 0
        for atom in range(start, end):
            is_open[atom] = wanted and atoms.low[start] < atoms.high[start]
        passed, start = passed + size, end


@kernel
def _histogram(atoms: Atoms, low: float, high: float, out: Ints) -> None:
    for atom in range(len(atoms.low)):
        share = (atoms.low[atom] / 4 + atoms.high[atom] / 4 - low / 2) / (high / 2 - low / 2)
        place = 0.5 if np.isnan(share) else min(max(share, 0.0), 1 - 1e-9)
        out[atoms.side[atom], int(place * out.shape[1])] += atoms.size[atom]
