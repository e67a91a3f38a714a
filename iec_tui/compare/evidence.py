"""Weighing every variable's difference against chance, for one side of a comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compare import significance
from iec_tui.compare.differences import Evidence
from iec_tui.compare.embeddings import HeldOut
from iec_tui.compare.ks import Curves

Counted = Curves | HeldOut | Ints  # The last is (n_sides, n_levels).
_LEAST_GAP_SAID = 0.02  # In the shares that are missing. A smaller one is not worth words beside a real difference.


@dataclass(frozen=True, eq=False)
class Counts:
    """All that the passes counted, by variable. Each array's first axis follows `by_name`."""

    by_name: Mapping[str, Counted]
    sizes: Ints  # Of the sides.
    rows_per_observation: Floats  # Over 1 where neighbouring rows drift together, and so count for less.
    is_testable: Mask  # The groups were not made from it.

    @cached_property
    def observed(self) -> Ints:
        """(n_variables, n_sides)"""
        each = [c.sum(axis=1) if isinstance(c, np.ndarray) else c.observed for c in self.by_name.values()]
        return np.array(each, np.int64).reshape(-1, len(self.sizes))

    @cached_property
    def totals(self) -> list[Ints]:
        """Each variable's bins or levels, over all the sides."""
        each = (c if isinstance(c, np.ndarray) else c.histograms for c in self.by_name.values())
        return [counts.sum(axis=0) for counts in each]

    @cached_property
    def _ks_distances(self) -> Floats:
        """(n_variables, n_sides), with 0 for categories."""
        nothing = np.zeros(len(self.sizes))
        each = [
            c.gaps.max(axis=1) if isinstance(c, Curves) else c.distances if isinstance(c, HeldOut) else nothing
            for c in self.by_name.values()
        ]
        return np.array(each).reshape(-1, len(self.sizes))

    @cached_property
    def _untied(self) -> Floats:
        """The share of each variable's values that are above its least."""
        tied = [c.at_least if isinstance(c, Curves) else 0 for c in self.by_name.values()]
        return 1 - np.array(tied) / np.maximum(self.observed.sum(axis=1), 1)

    @cached_property
    def _not_numbers(self) -> list[tuple[int, HeldOut | Ints]]:
        return [(place, c) for place, c in enumerate(self.by_name.values()) if not isinstance(c, Curves)]

    def weighed(self, side: int) -> Iterator[tuple[int, Evidence]]:
        """The place and evidence of each variable that has any, by how far it exceeds chance. Real ones come first."""
        sizes = np.array([self.sizes[side], self.sizes.sum() - self.sizes[side]])
        if not sizes.all():
            return
        observed = np.array([self.observed[:, side], self.observed.sum(axis=1) - self.observed[:, side]])
        distances, expected, p, has_values = self._of_values(side, observed)
        missing, has_gaps = 1 - observed / sizes[:, None], (observed < sizes[:, None]).any(axis=0)
        gap_distances = abs(missing[0] - missing[1])
        gap_expected, gap_p = self._of_gaps(missing, sizes)
        limit = significance.FALSE_ALARMS / max(has_values.sum() + has_gaps.sum(), 1)
        values_differ = has_values & (p <= limit)
        gaps_differ = (gap_p <= limit) & (~values_differ | (gap_distances >= _LEAST_GAP_SAID))
        excess, gap_excess = distances - expected, gap_distances - gap_expected
        gaps_lead = ~has_values | (gaps_differ & (~values_differ | (gap_excess > excess)))
        strength = np.where(gaps_lead, gap_excess, excess).round(14)
        order = np.lexsort((-strength, ~(values_differ | gaps_differ)))
        is_one_sided = (observed[0] == 0) != (observed[1] == 0)
        order = order[(has_values | is_one_sided)[order]]
        p_shown = np.where(gaps_lead, gap_p, p)[order].tolist()
        columns = (
            np.where(has_values, distances, gap_distances)[order].tolist(),
            zip(*observed[:, order].tolist()),
            zip(*missing[:, order].tolist()),
            [p if is_testable else None for p, is_testable in zip(p_shown, self.is_testable[order])],
            *(part[order].tolist() for part in (values_differ, gaps_differ, gaps_lead, strength)),
        )
        yield from zip(order.tolist(), map(Evidence, *columns))

    def _of_values(self, side: int, observed: Ints) -> tuple[Floats, Floats, Floats, Mask]:
        """The distances, what chance gives on average, the p-values, and which have values on both sides."""
        distances, measured = self._ks_distances[:, side].copy(), observed.copy()
        for place, counted in self._not_numbers:
            if isinstance(counted, HeldOut):
                measured[:, place] = counted.measured[side]
        has_values = measured.min(axis=0) > 0
        own, others = np.maximum(measured / self.rows_per_observation, 1)
        expected, p = significance.expected_ks(own, others), significance.ks_p_values(distances, own, others)
        if (is_tied := self._untied < 0.5).any():
            sharper = significance.mostly_tied_by_chance(*(a[is_tied] for a in (distances, own, others, self._untied)))
            expected[is_tied], p[is_tied] = np.minimum([expected[is_tied], p[is_tied]], sharper)
        for place, counted in self._not_numbers:
            if isinstance(counted, np.ndarray) and has_values[place]:
                pair = np.array([counted[side], self.totals[place] - counted[side]])
                distances[place] = abs(pair[0] / pair[0].sum() - pair[1] / pair[1].sum()).sum() / 2
                expected[place], p[place] = significance.levels_by_chance(pair / self.rows_per_observation[place])
        return distances, expected, p, has_values

    def _of_gaps(self, missing: Floats, sizes: Ints) -> tuple[Floats, Floats]:
        """What chance gives the gap between the shares that are missing, and its p-value."""
        own, others = sizes[:, None] / self.rows_per_observation
        hits, other_hits = missing[0] * own, missing[1] * others
        expected = significance.expected_share_gaps(hits + other_hits, own, others)
        return expected, significance.share_p_values(hits, other_hits, own, others)
