"""Finding the groups of a view. The picture proposes them, and the data must bear each one out."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.partitions.basins import Basins, basins_of
from iec_tui.partitions.density import blurred, grid_cells, grid_counts
from iec_tui.partitions.valleys import FEWEST_ROWS, NO_VALLEY, Steps, Valley, drop_between, valley_between
from iec_tui.projection import Window

GRID = 96


class Standard(NamedTuple):
    """One way for two heaps to count as two groups. The plainer one kind of evidence, the less the other must add."""

    highest_pass: float  # Between them on screen, as a share of the lower peak.
    least_depth: float  # Of the valley in the data.
    least_significance: float


# Set on real tables, and on planted groups of 50 to 1,000 rows, of which these cut about one in fifty needlessly.
CLEAR_DEPTH = 0.4
STANDARDS = (
    Standard(0.85, 0.5, 4.0),
    Standard(0.6, CLEAR_DEPTH, 2.7),
    Standard(0.3, 0.85, 2.3),
    Standard(0.15, 0.25, 2.7),
)
# A view has groups at all only if some valley has a clear depth, and a significance beyond what one cloud gives.
LUCK, LUCK_ROWS, LUCK_GROWTH = 2.9, 400, 0.35
SURE_PASS = 4.5  # Standard errors. A plane shows the data itself, so a pass this low needs no straight line.
EMPTY_PASS, LONG_BORDER_ROWS = 0.15, 100  # Nor does one that is all but empty beside so many rows.
# Seen along a line, any uneven piece of a ring or a sheet has a valley. So on a plane, the pass must also stay below
# this share of the lower peak under a blur of this many of a side's standard deviations.
BRIDGE, BRIDGE_BLUR = 0.65, 0.45
NEARBY, FEWEST_NEARBY = 2, 40  # A small group is also held against the nearest rows of a large one: twice its own.
LEAST_SHARE = 0.002  # Of the rows, in a group.


@dataclass(frozen=True, eq=False)
class ViewedRows:
    """Different rows in random order, as a view shows them and as its distance measures them."""

    places: Floats  # (n, 2)
    window: Window
    components: Floats  # (n, n_components)
    steps: Steps
    is_plane: bool

    @property
    def luck(self) -> float:
        """A bound on the significance of the best valley in one cloud. More rows make more basins to choose from."""
        return LUCK + LUCK_GROWTH * np.log(max(len(self.places) / LUCK_ROWS, 1))


@dataclass(frozen=True, eq=False)
class Grouping:
    evidence: ViewedRows
    grid: Ints  # Each cell's group, the largest first.
    counts: Floats  # Of the rows in each cell.
    labels: Ints  # Of the rows.
    depths: Floats  # (n_groups, n_groups): of the valley between two, or 1 if they do not touch.
    significance: float  # Of the best valley.

    @property
    def n_groups(self) -> int:
        return len(self.depths)

    def groups_at(self, places: Floats) -> Ints:
        return self.grid.ravel()[grid_cells(places, self.evidence.window, GRID, clamped=True)]

    @cached_property
    def information(self) -> float:
        """The entropy of the groups, each counted as far as it stands apart. It is 0 for one cloud."""
        shares = np.bincount(self.labels, minlength=self.n_groups) / len(self.labels)
        return float((-shares * np.log(shares.clip(1e-12)) * self.depths.min(axis=1)).sum())


def grouping_of(evidence: ViewedRows) -> Grouping:
    cells = grid_cells(evidence.places, evidence.window, GRID, clamped=True)
    counts = grid_counts(cells, GRID)
    basins = basins_of(counts)
    merger = _Merger(evidence, basins, cells)
    merger.merge_all()
    significance = max((v.significance for v in merger.valleys.values() if v.depth > CLEAR_DEPTH), default=0)
    if significance < evidence.luck:
        return Grouping(
            evidence, np.zeros_like(basins.grid), counts, np.zeros(len(cells), int), np.ones((1, 1)), significance
        )

    heads = sorted(merger.rows, key=lambda head: -len(merger.rows[head]))
    number_of = np.zeros(len(basins.peaks), int)
    number_of[heads] = np.arange(len(heads))
    depths = np.ones((len(heads), len(heads)))
    for (one, other), valley in merger.valleys.items():
        depths[number_of[one], number_of[other]] = depths[number_of[other], number_of[one]] = valley.depth
    grid = number_of[merger.heads][basins.grid]
    return Grouping(evidence, grid, counts, grid.ravel()[cells], depths, significance)


class _Merger:
    """Joins touching basins, those with the most contact first, until every two that touch have a valley between."""

    def __init__(self, evidence: ViewedRows, basins: Basins, cells: Ints) -> None:
        self.evidence, self.blur, self.grid, self.cells = evidence, basins.blur, basins.grid, cells
        labels = basins.grid.ravel()[cells]
        self.peaks, self.passes, self.contacts = basins.peaks.copy(), basins.passes.copy(), basins.contacts.copy()
        self.heads = np.arange(len(self.peaks))  # The basin that stands for each one's group.
        self.sizes = np.bincount(labels, minlength=len(self.peaks))
        self.rows = dict(enumerate(np.split(np.argsort(labels, kind="stable"), np.cumsum(self.sizes)[:-1])))
        self.valleys: dict[tuple[int, int], Valley] = {}

    def merge_all(self) -> None:
        urges = np.array([self._urges(head) for head in self.rows])
        while urges.any():
            one, other = sorted(map(int, np.unravel_index(np.argmax(urges), urges.shape)))
            if valley := self._valley(one, other):
                self.valleys[one, other] = valley
                urges[one, other] = urges[other, one] = 0
            else:
                self._merge(one, other)
                urges[one] = urges[:, one] = self._urges(one)
                urges[other] = urges[:, other] = 0

    def _urges(self, head: int) -> Floats:
        return self.contacts[head] / np.sqrt(np.minimum(self.sizes[head], self.sizes) + 0.1)

    def _merge(self, kept: int, gone: int) -> None:
        self.rows[kept] = np.sort(np.concatenate([self.rows[kept], self.rows.pop(gone)]))
        self.heads[self.heads == gone] = kept
        self.sizes[kept], self.peaks[kept] = len(self.rows[kept]), max(self.peaks[kept], self.peaks[gone])
        for borders, combine in ((self.passes, np.maximum), (self.contacts, np.add)):
            borders[kept] = borders[:, kept] = combine(borders[kept], borders[gone])
            borders[gone] = borders[:, gone] = borders[kept, kept] = 0
        self.valleys = {pair: valley for pair, valley in self.valleys.items() if not {kept, gone} & set(pair)}

    def _valley(self, one: int, other: int) -> Valley | None:
        small, large = sorted((self.rows[one], self.rows[other]), key=len)
        peak, floor = min(self.peaks[one], self.peaks[other]), self.passes[one, other]
        standards = [standard for standard in STANDARDS if floor <= standard.highest_pass * peak]
        if not standards or len(small) < max(FEWEST_ROWS, LEAST_SHARE * len(self.evidence.places)):
            return None
        rows, steps = self.evidence.components, self.evidence.steps

        def is_real(valley: Valley) -> bool:
            return any(valley.depth > s.least_depth and valley.significance > s.least_significance for s in standards)

        valley = valley_between(rows[small], rows[large], steps)
        if self.evidence.is_plane:
            if not is_real(valley) or self._is_bridged(one, other):
                valley = self._seen_valley(peak, floor, len(small))
        elif not is_real(valley) and len(large) > (NEARBY + 1) * len(small):
            distances = ((rows[large] - rows[small].mean(axis=0)) ** 2).sum(axis=1)
            near = large[np.sort(np.argsort(distances)[: max(NEARBY * len(small), FEWEST_NEARBY)])]
            valley = valley_between(rows[small], rows[near], steps)
        return valley if is_real(valley) else None

    def _is_bridged(self, one: int, other: int) -> bool:
        """Whether the pass fills up under a blur that suits the two sides' own width."""
        cells = [self.cells[self.rows[side]] for side in (one, other)]
        narrowest = min(np.linalg.eigvalsh(np.cov(np.divmod(side, GRID)))[0] for side in cells)
        blur = max(round(BRIDGE_BLUR * max(narrowest, 0) ** 0.5 * 2) / 2, self.blur)
        heights, heads = blurred(grid_counts(np.concatenate(cells), GRID), blur), self.heads[self.grid]
        peak = min(heights[heads == side].max() for side in (one, other))
        beside = np.pad(heads == other, 1)
        is_border = (heads == one) & (beside[2:, 1:-1] | beside[:-2, 1:-1] | beside[1:-1, 2:] | beside[1:-1, :-2])
        return bool(heights[is_border].max() > BRIDGE * peak)

    def _seen_valley(self, peak: float, floor: float, n_rows: int) -> Valley:
        """For rings and crescents, unless the steps of a column could have drawn it."""
        steps, cell = self.evidence.steps, self.evidence.window.size / GRID
        is_smooth = all(steps.blur_along(axis) < self.blur for axis in np.diag(1 / cell))
        drop = float(drop_between(np.array(peak), np.array(floor)))
        is_sure = drop > SURE_PASS or (floor < EMPTY_PASS * peak and n_rows >= LONG_BORDER_ROWS)
        return Valley(1 - floor / peak, drop) if is_smooth and is_sure else NO_VALLEY
