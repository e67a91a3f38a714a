"""The evidence that two sets of rows are two groups: a valley in their density along the line that best parts them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.space import Space
from iec_tui.partitions.density import gaussian

FEWEST_ROWS = 5  # In a group.
_MOST_ROWS = 1000  # Of each side.
_BINS = 96  # From half the distance between the sides' medians before the first, to as far beyond the second.
_BLURS = (0.06, 0.1, 0.16)  # Of the distance between the medians.
_RIDGE = 0.3  # Times the total variance, against a sum of squares over all the rows.
_STEP_ROWS = 2000
_FEW_VALUES = 12
_COMMON_SHARE, _PILE_SHARE = 0.01, 0.1  # Of the rows: for a value to count as a level, and as a pile among others.
_STEP_PENALTY = 0.2  # Of a squared step, added to a feature's variance so that the line leans on no single one.
_STEP_BLURS = (0.45, 0.25)  # Of the two largest steps. Two equal heaps merge under a blur of half their distance.


class Valley(NamedTuple):
    depth: float  # 1 less its floor over the lower peak.
    significance: float  # That drop, in standard errors.


NO_VALLEY = Valley(0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Steps:
    """How far a row jumps when one column goes from a value to the next. A gap of that size is no find."""

    jumps: Floats  # (n_components, n_features)
    columns: Ints  # The first feature of each column.

    @cached_property
    def scatter(self) -> Floats:
        return self.jumps @ self.jumps.T

    def blur_along(self, direction: Floats) -> float:
        """The blur that hides any valley which a column or two could make by themselves."""
        along = direction @ self.jumps
        spans = np.maximum.reduceat(along.clip(0), self.columns) - np.minimum.reduceat(
            along.clip(None, 0), self.columns
        )
        return float(sum(share * span for share, span in zip(_STEP_BLURS, np.sort(spans)[::-1])))


def steps_in(space: Space, mixing: Floats, sizes: Floats) -> Steps:
    """For components that are `mixing` times the space's coordinates, given the features' `step_sizes`."""
    lengths = [len(list(run)) for _, run in groupby(space.names)]
    return Steps(mixing * sizes, np.cumsum([0, *lengths[:-1]]))


def step_sizes(points: Floats, reach: float = 0.5) -> Floats:
    """For each line of (n_features, n) `points`: the gap between levels, or from a pile to `reach` of the others."""
    ordered = np.sort(points[:, :_STEP_ROWS], axis=1)
    n_rows, sizes = ordered.shape[1], np.zeros(len(points))
    for feature in np.flatnonzero((ordered[:, 2:] == ordered[:, :-2]).any(axis=1)):
        line = ordered[feature]
        starts = np.flatnonzero(np.diff(line, prepend=-np.inf))
        values, counts = line[starts], np.diff(starts, append=n_rows)
        common = values[counts >= max(_COMMON_SHARE * n_rows, 3)]
        if len(values) <= _FEW_VALUES:
            sizes[feature] = np.diff(common if len(common) > 1 else values).max(initial=0)
        elif counts.max() > _PILE_SHARE * n_rows:
            pile = values[counts.argmax()]
            others = np.sort(abs(line[line != pile] - pile))
            sizes[feature] = others[int(reach * len(others))]
        elif len(common) > 1:
            sizes[feature] = _median(np.diff(values))
    return sizes


def valley_between(first: Floats, second: Floats, steps: Steps) -> Valley:
    """For two (n, n_components) sets of rows, each in random order."""
    first, second = first[:_MOST_ROWS], second[:_MOST_ROWS]
    if min(len(first), len(second)) < FEWEST_ROWS:
        return NO_VALLEY
    direction, places = _discriminant(np.vstack([first, second]), len(first), steps)
    start, end = _median(places[: len(first)]), _median(places[len(first) :])
    if end <= start:
        return NO_VALLEY
    bins = np.floor(((places - start) / (end - start) + 0.5) * (_BINS / 2))
    counts = np.bincount(bins[(bins >= 0) & (bins < _BINS)].astype(int), minlength=_BINS)
    least_blur = min(steps.blur_along(direction) / (end - start), 1)
    valleys = (_deepest(counts, blur) for blur in {max(blur, least_blur) for blur in _BLURS})
    return max(valleys, key=lambda valley: valley.significance)


def drop_between(peak: Floats, floor: Floats) -> Floats:
    """In standard errors, for heights that are sums of Gaussian weights."""
    return (peak - floor) / np.sqrt((peak + floor) * 0.5**0.5 + 1)


def _discriminant(rows: Floats, n_first: int, steps: Steps) -> tuple[Floats, Floats]:
    """Fisher's direction by ridge regression, and each row's place along the one fitted without it.

    Among enough variables any two sets can be parted, but not by a line that has not seen them.
    """
    rows, n_rows = rows - rows.mean(axis=0), len(rows)
    sides = (np.arange(n_rows) >= n_first) - (n_rows - n_first) / n_rows
    gram = rows.T @ rows
    ridge = (_RIDGE * np.trace(gram) / n_rows + 1e-12) * np.eye(len(gram)) + _STEP_PENALTY * n_rows * steps.scatter
    inverse = np.linalg.inv(gram + ridge)
    direction, leverages = inverse @ (rows.T @ sides), np.einsum("ij,ij->i", rows @ inverse, rows) + 1 / n_rows
    return direction, (rows @ direction - leverages * sides) / np.maximum(1 - leverages, 1e-6)


def _deepest(counts: Ints, blur: float) -> Valley:
    heights = counts @ gaussian(_BINS, round(blur * _BINS / 2, 1))
    peaks = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    between = slice(_BINS // 4, 3 * _BINS // 4)
    drops = drop_between(peaks[between], heights[between])
    floor = int(np.argmax(drops))
    return Valley(float(1 - heights[between][floor] / max(peaks[between][floor], 1e-9)), float(drops[floor]))


def _median(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
