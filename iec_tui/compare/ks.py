"""Exact Kolmogorov-Smirnov distances and medians, each side against the others, without sorting the table.

One pass counts every side in shared bins. The counts bound the gap between two cumulative curves inside each bin,
so only the few bins that could hold the largest gap, or a median, are looked at again. They are split until they are
small enough to gather, and in memory split again until they are small enough to sort.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from iec_tui.arrays import Codes, Floats, Ints
from iec_tui.compare import sweeps
from iec_tui.compare.sides import Sides
from iec_tui.compare.spacing import EVEN, Spacing, spacing_for
from iec_tui.compare.sparse import GatherNonzeros, Nonzeros, sparse_batches
from iec_tui.compare.tallies import Atoms, CellCounts, Gathered, Look, Scale, Tally, scale_for, sorted_atoms, values_of
from iec_tui.compute.reduction import run_length
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable

THUMBNAIL_BINS = 128
GATHER_BUDGET = 2**19  # Values of one variable in one pass.
_QUICKER_TO_SORT = 4096  # Values, than to bin.
_PASS_BYTES = 40 * 2**20
_SCALE_ROWS = 1000
_BITS = (5, 13)  # The least and the most: 2**bits cells to an octave.
_ROWS_TO_A_COUNT = 10  # In one task, so that making and merging its counts costs little beside counting.
_LEAST_SPLITS = 4
_SPLITS_IN_MEMORY = 16
_USUALLY_GATHERED = 1 / 8  # Of the rows.


@dataclass(frozen=True, eq=False)
class Curves:
    """One variable, summed up for every side. Each array's first axis is the side."""

    observed: Ints
    gaps: Floats  # (n, 2): the most by which the side's cumulative curve is above the others', and below.
    gaps_at: Floats  # (n, 2): the values just after which that happens. Only the larger gap is exact.
    medians: Floats  # (n, 2): of the side, and of the others.
    histograms: Ints  # (n, THUMBNAIL_BINS), from the least finite value to the greatest.
    spacing: Spacing  # Of those bins.
    at_least: int  # The rows of all sides that have the least value, or 0 if they share their bin with others.


@dataclass(frozen=True, eq=False)
class _Work:
    """A variable whose answer still depends on what is inside some bins."""

    variable: Variable
    n_sides: int
    look: Look
    settled: Atoms | None = None
    n_open: int = 0  # Rows in those bins.
    outline: tuple[Ints, Spacing, int] | None = None  # The last parts of Curves. Only the first look sees every bin.

    def after(self, cells: CellCounts) -> "_Work | Curves":
        """What is left to do once the open bins have been counted in these cells."""
        atoms = _interleaved(self.settled, cells.atoms())
        known = sweeps.swept(atoms, self.n_sides)
        if not len(places := np.flatnonzero(is_open := sweeps.open_atoms(atoms, known))):
            return self.curves(atoms, known)
        lows, firsts = np.unique(atoms.low[places], return_index=True)
        look = Look(self.look.origin, self.look.scale, lows, atoms.high[places[firsts]])
        settled, n_open = sweeps.settled(atoms, known, is_open), int(atoms.size[places].sum())
        return _Work(self.variable, self.n_sides, look, settled, n_open, self._outline(atoms))

    def curves(self, atoms: Atoms, known: sweeps.Swept | None = None) -> Curves:
        """From atoms of which none is open."""
        known, origin = known or sweeps.swept(atoms, self.n_sides), self.look.origin
        halves = np.append(atoms.low, np.nan).take(known.middles) / 2
        with np.errstate(invalid="ignore"):
            medians = halves[:, ::2] + halves[:, 1::2]
        return Curves(known.observed, known.gaps, known.gaps_at + origin, medians + origin, *self._outline(atoms))

    def _outline(self, atoms: Atoms) -> tuple[Ints, Spacing, int]:
        if self.outline is not None:
            return self.outline
        even, at_least = self._histograms(atoms, EVEN), int(atoms.size[atoms.high == atoms.low[:1]].sum())
        spacing = spacing_for(self.variable, even.sum(axis=0))
        return even if spacing is EVEN else self._histograms(atoms, spacing), spacing, at_least

    def _histograms(self, atoms: Atoms, spacing: Spacing) -> Ints:
        facts = self.variable.facts
        low, high = spacing.of(np.array([facts.low, facts.high]) - self.look.origin).tolist()
        spaced = atoms._replace(low=spacing.of(atoms.low), high=spacing.of(atoms.high))
        return sweeps.histograms(spaced, low, high, (self.n_sides, THUMBNAIL_BINS))


def curves_of(table: Table, sides: Sides, names: Sequence[str], budget: int = GATHER_BUDGET) -> dict[str, Curves]:
    done: dict[str, Curves] = {}
    for batch in sparse_batches(table, names, budget):
        nonzeros = table.reduce(GatherNonzeros(sides, batch), "Ranking").together()
        shares = np.array_split(np.arange(len(batch)), table.origin.threads.count)
        for some in table.origin.threads.map(partial(_of_nonzeros, table, nonzeros, batch), shares):
            done |= some
    scale = Scale(0.0, 1.0, _bits(table, sides))
    cell_bytes, gathered_bytes = 4 * sides.count + 16, 4 * min(table.rows_counted * _USUALLY_GATHERED, budget)
    per_pass = max(1, int(_PASS_BYTES / max(scale.n_cells * cell_bytes, gathered_bytes)))
    few_rows = table.sample.head(_SCALE_ROWS)
    is_small = table.rows_counted <= min(_QUICKER_TO_SORT, budget)
    for batch in _batches([name for name in names if name not in done], per_pass):
        todo = {}
        for name in batch:
            origin = _origin(table, name)
            if is_small:
                look = Look(origin, scale, np.array([-np.inf]), np.array([np.inf]))
            else:
                look = Look(origin, scale_for(values_of(few_rows, name, origin), scale.bits))
            todo[name] = _Work(table.variables[name], sides.count, look)
        while todo:
            found = table.reduce(Tally(sides, {name: work.look for name, work in todo.items()}), "Ranking")
            advanced = dict(zip(todo, table.origin.threads.map(partial(_advance, budget), zip(todo.values(), found))))
            done |= {name: result for name, result in advanced.items() if isinstance(result, Curves)}
            todo = {name: result for name, result in advanced.items() if isinstance(result, _Work)}
    return {name: done[name] for name in names}


def _bits(table: Table, sides: Sides) -> int:
    """Chance alone makes gaps of about 1 / sqrt(n), and bins must be finer than that, yet few beside a task's rows."""
    task_rows = min(table.rows_counted, table.pieces[0].n_rows * run_length(len(table.pieces)))
    cells = min(2 * table.rows_counted**0.5, task_rows / (sides.count + 4) / _ROWS_TO_A_COUNT)
    return int(np.clip(np.log2(cells), *_BITS))


def _origin(table: Table, name: str) -> int:
    """Times are counted from near their start, since seconds from 1970 would round away nanoseconds."""
    low = table.facts[name].low
    return int(low) if table.columns[name].form == "time" and np.isfinite(low) else 0


def _batches(names: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (names[start : start + size] for start in range(0, len(names), size))


def _of_nonzeros(table: Table, nonzeros: Nonzeros, names: Sequence[str], places: Ints) -> dict[str, Curves]:
    look, n_sides = Look(0, Scale(0.0, 1.0, 0)), len(nonzeros.sizes)
    works = (_Work(table.variables[names[place]], n_sides, look) for place in places)
    return {names[place]: work.curves(nonzeros.atoms(place)) for place, work in zip(places, works)}


def _advance(budget: int, step: tuple[_Work, CellCounts | Gathered]) -> _Work | Curves:
    work, found = step
    if isinstance(found, Gathered):
        return _resolved(work, np.concatenate(found.values), np.concatenate(found.sides))
    result = work.after(found)
    if isinstance(result, Curves) or result.n_open <= budget:
        return result
    splits = max(_LEAST_SPLITS, result.look.scale.n_cells // result.look.n_bins)
    return replace(result, look=replace(result.look, splits=splits))


def _resolved(work: _Work, values: Floats, codes: Codes) -> Curves:
    """The answer, given the values in the bins that are still open."""
    while len(values) > max(_QUICKER_TO_SORT, _SPLITS_IN_MEMORY * work.look.n_bins * work.n_sides):
        cells = CellCounts.empty(work.look.n_bins * _SPLITS_IN_MEMORY, work.n_sides)
        replace(work.look, splits=_SPLITS_IN_MEMORY).add(cells, values, codes)
        if isinstance(result := work.after(cells), Curves):
            return result
        work = result
        values, codes, _ = work.look.inside(values, codes)
    return work.curves(_interleaved(work.settled, sorted_atoms(values, codes)))


def _interleaved(some: Atoms | None, more: Atoms) -> Atoms:
    if some is None:
        return more
    order = np.argsort(np.concatenate([some.low, more.low]), kind="stable")  # Two sorted runs, so one merge.
    return Atoms._make(np.concatenate(parts).take(order) for parts in zip(some, more))
