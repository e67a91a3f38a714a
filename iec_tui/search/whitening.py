"""The sample as the search sees it: whitened, so that every plane has the same variance and only shape is left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.data.blocks import NORMAL_QUANTILES
from iec_tui.data.space import Space
from iec_tui.data.table import Table
from iec_tui.partitions.valleys import Steps, step_sizes, steps_in
from iec_tui.projection import unit_rows
from iec_tui.search.indexes import valleys_along
from iec_tui.search.planes import orthonormal

MAX_DIMENSIONS = 200
ROWS_PER_DIMENSION = 12  # With fewer, a search finds crisp clumps in pure noise.
_CLIP = 6  # Standard deviations.
_MOST_SWELLING = 2.5  # Of a direction's variance, when the rows with more gaps are added.
_LEAST_PILE = 0.02  # Of the rows.
_PILE_REACH = 0.05  # Piles are loosened here, so only the empty ground beside one is a step.
_RARE_STEP = 4.5  # Standard deviations. Under one row in 20 takes a longer one, which is too few to draw a lattice.
_MANY_LEVELS = 40
_WIDEST_SMEAR = 2.2  # Standard deviations. One step of a nearly constant variable is dozens.
_MAX_CELLS = 2**22


class Pile(NamedTuple):
    """Rows that share a variable's least or greatest value, as with rainfall or a sensor at its limit."""

    place: int
    direction: int  # -1 for the least, and 1 for the greatest.
    inside: Mask


@dataclass(frozen=True, eq=False)
class WhitenedSample:
    space: Space
    points: Floats  # (n_variables, n) float32, per standard deviation, with discrete values smeared.
    rows: Ints  # Their places in the sample.
    piles: Sequence[Pile]
    n_levels: Floats  # Of each variable, or infinity if there are many.
    step_sizes: Floats  # Of each variable before smearing: from one level to the next, or from a pile to the rest.
    everyone: Floats | None = None  # If rows were left out for their gaps: some points of all the rows alike.

    @cached_property
    def centred(self) -> Floats:
        clipped = np.clip(self.points, -_CLIP, _CLIP)
        return clipped - clipped.mean(axis=1, keepdims=True)

    @cached_property
    def loosened(self) -> Floats:
        """`centred`, with each pile spread into a Gaussian tail. To any index, a pile outshines real groups."""
        loose, rng = self.centred.copy() if self.piles else self.centred, np.random.default_rng(0)
        for place, direction, inside in self.piles:
            values, share = self.centred[place], inside.mean()
            reach = np.sqrt(np.mean((values[~inside] - values[inside].mean()) ** 2))
            quantiles = NORMAL_QUANTILES[: max(int(share * len(NORMAL_QUANTILES)), 1)]
            loose[place, inside] += direction * reach * (quantiles[-1] - rng.choice(quantiles, inside.sum()))
            loose[place] -= loose[place].mean()
        return loose

    @cached_property
    def valleys(self) -> Floats:
        """How clearly each variable on its own falls into groups."""
        return valleys_along(self.loosened[:, :8000])

    @cached_property
    def components(self) -> Floats:
        """(n_variables, m): the principal axes that there are rows enough to search, largest first."""
        size, n_rows = self.centred.shape
        count = min(size, MAX_DIMENSIONS, max(n_rows // ROWS_PER_DIMENSION, 3))
        basis = np.eye(size)
        if size > 2 * MAX_DIMENSIONS:  # A randomised range finder, since the covariance would be too large.
            basis = np.random.default_rng(0).standard_normal((size, count + 10))
            for _ in range(2):
                basis = np.linalg.qr(self.centred @ (self.centred.T @ basis.astype(np.float32)))[0].astype(float)
        return basis @ _spectrum(self.centred, basis)[1][:, :count]

    @cached_property
    def principal(self) -> Floats:
        """(n_variables, 2): the leading components, without the odd variable of three values, which draws stripes."""
        is_fine = self.n_levels > 3
        if is_fine.all() or is_fine.mean() < 0.75:
            return self.components[:, :2]
        basis = self.components * is_fine[:, None]
        return basis @ _spectrum(self.centred, basis)[1][:, :2]

    @cached_property
    def whitening(self) -> Floats:
        """(n_variables, m). When components had to be dropped, variables with groups of their own are put back."""
        basis, size = self.components, len(self.space)
        if basis.shape[1] < size:
            best = [place for place in np.argsort(-self.valleys)[: basis.shape[1] // 2] if self.valleys[place] > 0]
            basis = np.hstack([basis[:, : basis.shape[1] - len(best)], np.arange(size)[:, None] == best])
        variances, axes = _spectrum(self.loosened, basis)
        kept = max(np.count_nonzero(variances > 1e-7), 2)  # Below that, a direction holds only rounding.
        whitening = basis @ axes[:, :kept] / np.sqrt(np.maximum(variances[:kept], 1e-7))
        if self.everyone is None:
            return whitening
        # Where the complete rows are thin, the scatter of filled gaps would swamp the picture, so stay out of there.
        swelling, ways = np.linalg.eigh(np.cov(whitening.T @ np.clip(self.everyone, -_CLIP, _CLIP)))
        ways = ways[:, : max(np.count_nonzero(swelling < _MOST_SWELLING), 2)]
        by_variance = np.linalg.eigh(ways.T @ (ways / np.maximum(variances[:kept], 1e-7)[:, None]))[1]
        return whitening @ ways @ by_variance

    @cached_property
    def white(self) -> Floats:
        """(m, n) float32, with the identity for its covariance."""
        return self.whitening.T.astype(np.float32) @ self.loosened

    @cached_property
    def colouring(self) -> Floats:
        """(m, n_variables): each variable's direction among the whitened ones."""
        return (self.white @ self.loosened.T).astype(float) / self.centred.shape[1]

    @property
    def size(self) -> int:
        return self.whitening.shape[1]

    def axes(self, plane: Floats) -> Floats:
        return unit_rows((self.whitening @ plane).T / self.space.spreads)

    def plane(self, axes: Floats) -> Floats:
        """For two axes, in rows or end to end."""
        return orthonormal(unit_rows((axes.reshape(2, -1) * self.space.spreads) @ self.colouring.T).T)

    def view(self, plane: Floats, rows: int | None = None) -> Floats:
        """(n, 2): the first `rows` points, seen in `plane`."""
        return (plane.T.astype(np.float32) @ self.white[:, :rows]).T

    def without_lattice(self, view: Floats, plane: Floats) -> Floats:
        """An (n, 2) `view`, blurred until the levels of a column or two would not show as islands in it."""
        if self._steps is None:
            return view
        steps, jitter = self._steps
        return view + jitter[: len(view)] * [steps.blur_along(axis) for axis in plane.T]

    @cached_property
    def _steps(self) -> tuple[Steps, Floats] | None:
        if not self.step_sizes.any():
            return None
        jitter = np.random.default_rng(0).standard_normal((self.points.shape[1], 2))
        return steps_in(self.space, self.whitening.T, self.step_sizes), jitter


def _spectrum(points: Floats, basis: Floats) -> tuple[Floats, Floats]:
    inside = points.astype(float) if basis.shape[0] == basis.shape[1] else None
    seen = basis.T.astype(np.float32) @ points if inside is None else inside
    covariance = seen.astype(float, copy=False) @ seen.T / seen.shape[1]
    variances, axes = np.linalg.eigh(covariance if inside is None else basis.T @ covariance @ basis)
    largest = axes[np.argmax(abs(axes), axis=0), np.arange(len(axes))]
    return variances[::-1], (axes * np.sign(largest))[:, ::-1]


def whitened_sample_of(table: Table, space: Space) -> WhitenedSample:
    """Built from the rows with the fewest gaps, since filled values must not pass for structure."""
    gaps = space.gaps(table.sample).sum(axis=0)
    enough = np.sort(gaps)[min(len(gaps) - 1, max(len(gaps) // 2, 300))]
    rows = np.flatnonzero(gaps <= max(enough, 0.05 * len(space)))[: max(_MAX_CELLS // len(space), 2000)]
    points = (space.standardise(table.sample.take(rows)) / space.spreads[:, None]).astype(np.float32)
    rng = np.random.default_rng(0)
    n_levels = np.array([len(table.facts[name].values or ()) or np.inf for name in space.names], float)
    n_levels[n_levels >= min(_MANY_LEVELS, len(rows) / 3)] = np.inf
    n_levels[np.array(space.transforms) == "level"] = 2
    sizes = step_sizes(points, _PILE_REACH)
    sizes[sizes > _RARE_STEP] = 0
    for place, name in enumerate(space.names):
        if n_levels[place] < np.inf:
            # Whole numbers draw stripes, which are not groups.
            values = np.unique(points[place][~np.isnan(table.sample[name][rows])])
            step = min(np.median(np.diff(values)), _WIDEST_SMEAR) if len(values) > 1 else 0
            points[place] += step * rng.uniform(-0.5, 0.5, len(rows)).astype(np.float32)
    everyone = None
    if gaps[: rows[-1] + 1].max() > gaps[rows].max():
        everyone = space.standardise(table.sample.head(4000)) / space.spreads[:, None]
    return WhitenedSample(space, points, rows, [*_piles(table, space, rows)], n_levels, sizes, everyone)


def _piles(table: Table, space: Space, rows: Ints) -> Iterator[Pile]:
    for place, name in enumerate(space.names):
        if space.transforms[place] == "level":
            continue
        facts, values = table.facts[name], table.sample[name][rows]
        for direction, end in ((-1, facts.low), (1, facts.high)):
            inside = values == end
            is_flag = len(facts.values or ()) == 2  # It is drawn only on request, so its two piles are the point.
            if max(_LEAST_PILE * len(rows), 5) < np.count_nonzero(inside) < len(rows) and not is_flag:
                yield Pile(place, direction, inside)
