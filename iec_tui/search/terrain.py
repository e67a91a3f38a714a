"""The sample as the search sees it: whitened, so that every plane has the same variance and only shape is left."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.space import Space
from iec_tui.data.table import Table
from iec_tui.projection import unit_rows
from iec_tui.search.indexes import valleys_along
from iec_tui.search.planes import orthonormal

MAX_DIMENSIONS = 200
ROWS_PER_DIMENSION = 12  # With fewer, a search finds crisp clumps in pure noise.
_CLIP = 6  # Standard deviations.
_MOST_SWELLING = 2.5  # Of a direction's variance, when the rows with more gaps are added.
_MAX_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Terrain:
    space: Space
    points: Floats  # (n_variables, n) float32, per standard deviation, with discrete values smeared.
    rows: Ints  # Their places in the sample.
    everyone: Floats | None = None  # If rows were left out for their gaps: some points of all the rows alike.

    @cached_property
    def centred(self) -> Floats:
        clipped = np.clip(self.points, -_CLIP, _CLIP)
        return clipped - clipped.mean(axis=1, keepdims=True)

    @cached_property
    def valleys(self) -> Floats:
        """How clearly each variable on its own falls into groups."""
        return valleys_along(self.centred[:, :8000])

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
        return basis @ self._spectrum(basis)[1][:, :count]

    @cached_property
    def whitening(self) -> Floats:
        """(n_variables, m). When components had to be dropped, variables with groups of their own are put back."""
        basis, size = self.components, len(self.space)
        if basis.shape[1] < size:
            best = [place for place in np.argsort(-self.valleys)[: basis.shape[1] // 2] if self.valleys[place] > 0]
            basis = np.hstack([basis[:, : basis.shape[1] - len(best)], np.arange(size)[:, None] == best])
        variances, axes = self._spectrum(basis)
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
        return self.whitening.T.astype(np.float32) @ self.centred

    @cached_property
    def colouring(self) -> Floats:
        """(m, n_variables): each variable's direction among the whitened ones."""
        return (self.white @ self.centred.T).astype(float) / self.centred.shape[1]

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

    def _spectrum(self, basis: Floats) -> tuple[Floats, Floats]:
        inside = self.centred.astype(float) if basis.shape[0] == basis.shape[1] else None
        seen = basis.T.astype(np.float32) @ self.centred if inside is None else inside
        covariance = seen.astype(float, copy=False) @ seen.T / seen.shape[1]
        variances, axes = np.linalg.eigh(covariance if inside is None else basis.T @ covariance @ basis)
        largest = axes[np.argmax(abs(axes), axis=0), np.arange(len(axes))]
        return variances[::-1], (axes * np.sign(largest))[:, ::-1]


def terrain_of(table: Table, space: Space) -> Terrain:
    """Built from the rows with the fewest gaps, since filled values must not pass for structure."""
    gaps = space.gaps(table.sample).sum(axis=0)
    enough = np.sort(gaps)[min(len(gaps) - 1, max(len(gaps) // 2, 300))]
    rows = np.flatnonzero(gaps <= max(enough, 0.05 * len(space)))[: max(_MAX_CELLS // len(space), 2000)]
    points = (space.standardise(table.sample.take(rows)) / space.spreads[:, None]).astype(np.float32)
    rng = np.random.default_rng(0)
    for place, name in enumerate(space.names):
        if len(table.facts[name].values or ()) in range(2, 40) and len(rows) > 3 * len(table.facts[name].values or ()):
            # Whole numbers draw stripes, which are not groups.
            values = np.unique(points[place][~np.isnan(table.sample[name][rows])])
            step = np.median(np.diff(values)) if len(values) > 1 else 0
            points[place] += step * rng.uniform(-0.5, 0.5, len(rows)).astype(np.float32)
    everyone = None
    if gaps[: rows[-1] + 1].max() > gaps[rows].max():
        everyone = space.standardise(table.sample.head(4000)) / space.spreads[:, None]
    return Terrain(space, points, rows, everyone)
