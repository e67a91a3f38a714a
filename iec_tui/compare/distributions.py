"""One variable's distribution on the two sides of a comparison, finely enough to chart."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compare.differences import Difference, NumberDifference
from iec_tui.compare.ranking import Comparison, Rankings
from iec_tui.compare.spacing import EVEN, Spacing
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import bulk_range

BINS = 480  # Divides into many smaller numbers of bars.


@dataclass(frozen=True, eq=False)
class Distributions:
    edges: Floats  # (BINS + 1,), spaced as the thumbnail's bins are.
    counts: Ints  # (2, BINS + 2): the partition's and the other side's, with those below first and those above last.


def distributions_of(rankings: Rankings, partition: str, difference: Difference) -> Distributions:
    name, facts = difference.variable.name, difference.variable.facts
    values = rankings.table.sample[name]
    values = values[np.isfinite(values)]
    low, high = bulk_range(values) if len(values) else np.nan_to_num([facts.low, facts.high])
    if np.isfinite(difference.location):
        low, high = min(low, difference.location), max(high, difference.location)
    spacing = difference.curves.spacing if isinstance(difference, NumberDifference) else EVEN
    margin = ((high / 100 - low / 100) or max(abs(high) / 100, 0.5)) if spacing == EVEN else abs(low) / 100
    edges = spacing.edges(max(low - margin, -1e300), min(high + margin, 1e300), BINS)
    job = _Count(rankings.comparison, rankings.side(partition), name, spacing, *spacing.of(edges[[0, -1]]))
    return Distributions(edges, rankings.table.reduce(job, "Counting"))


@dataclass(frozen=True, eq=False)
class _Count:
    comparison: Comparison
    side: int
    name: str
    spacing: Spacing
    low: float  # As spaced.
    high: float

    def of(self, chunk: Chunk) -> Ints:
        codes, values = self.comparison.codes(chunk), self.spacing.of(chunk[self.name])
        counted = (codes >= 0) & ~np.isnan(values)
        with np.errstate(all="ignore"):
            bins = np.clip(np.nan_to_num((values[counted] - self.low) / (self.high - self.low)) * BINS + 1, 0, BINS + 1)
        places = bins.astype(int) + (BINS + 2) * (codes[counted] != self.side)
        return np.bincount(places, minlength=2 * (BINS + 2)).reshape(2, -1)

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return earlier + later
