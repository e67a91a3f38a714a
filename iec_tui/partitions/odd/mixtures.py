"""Mixtures of normals that ignore outliers and gaps. Many small ones follow clusters, curves and changing spread."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.compute.kernel import vector_kernel
from iec_tui.compute.watch import checkpoint

_LEAST_SHARE = 0.005  # Of the rows, for a component. Fewer stay outliers.
_FEWEST_ROWS = 8
_SIZES = (3, 8, 24)
_BULK = (0.02, 0.98)
_ROUNDS = 8
_TRIM = 3.5  # How far past the usual distance a row is left out of the fit.
_MOST_RESCUES = 8
_FREEDOM = 8.0  # As in Student's t: the rest of a row being unusual makes each value less surprising.


class Placed(NamedTuple):
    """Points, each under its likeliest component."""

    components: Ints
    costs: Floats  # Minus twice the log likelihood, less the squared distance.
    squares: Floats  # The squared Mahalanobis distance.
    filled: Floats  # (n, d): with each gap as the rest of its row predicts it.
    # (n, d + 1): each value's distance from what the rest predict, in standard deviations, and then the Mahalanobis
    # distance. NaN for a gap.
    scores: Floats
    doubts: Floats  # (k, d, d): the summed covariance of the filled gaps.


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats  # (k,)
    means: Floats  # (k, d)
    precisions: Floats  # (k, d, d)

    def __post_init__(self) -> None:
        count, size = self.means.shape  # Checked because models are read from files, and the kernel checks no bounds.
        if not count or self.weights.shape != (count,) or self.precisions.shape != (count, size, size):
            raise ValueError("the parts of a mixture differ in size")

    @cached_property
    def _costs(self) -> Floats:
        return -2 * np.log(self.weights) - np.linalg.slogdet(self.precisions)[1]

    def place(self, points: Floats) -> Placed:
        """`points` is (n, d), with NaN for a gap."""
        count, points = len(points), np.ascontiguousarray(points)
        placed = Placed(
            np.zeros(count, np.int64),
            np.zeros(count),
            np.zeros(count),
            np.empty(points.shape),
            np.empty((count, points.shape[1] + 1)),
            np.zeros_like(self.precisions),
        )
        _place(points, self.means, self.precisions, self._costs, placed)
        return placed


def independent(points: Floats, floors: Floats) -> Mixture:
    """One normal with no correlations. No spread is narrower than `floors`."""
    clipped = np.clip(points, *np.nanquantile(points, _BULK, axis=0))
    variances = np.nanvar(clipped, axis=0) + floors**2
    return Mixture(np.ones(1), np.nanmean(clipped, axis=0)[None], np.diag(1 / variances)[None])


def single_criterion(points: Floats, floors: Floats) -> float:
    """The BIC of one normal."""
    fit = _Fit(points, floors)
    return fit.criterion(fit.single())


def best_mixture(points: Floats, floors: Floats, rng: np.random.Generator) -> tuple[Mixture, float]:
    """The mixture with the least BIC of those tried, and that. No spread is narrower than `floors`."""
    fit = _Fit(points, floors)
    single = fit.single()
    placed = single.place(points)
    mixtures, kept = [single], placed.squares < fit.cutoff
    for size in _SIZES:
        if size * max(2 * _FEWEST_ROWS, 3 * points.shape[1]) <= kept.sum():
            cells = _cells(fit.clipped(placed.filled), size, rng)
            mixtures.append(fit.refined(fit.estimated(placed.filled, cells, kept)))
    best = fit.rescued(min(mixtures, key=fit.criterion))
    return best, fit.criterion(best)


@dataclass(frozen=True, eq=False)
class _Fit:
    points: Floats
    floors: Floats

    @property
    def cutoff(self) -> float:
        return (self.points.shape[1] ** 0.5 + _TRIM) ** 2

    @property
    def fewest(self) -> float:
        return max(_FEWEST_ROWS, _LEAST_SHARE * len(self.points))

    def clipped(self, points: Floats) -> Floats:
        return np.clip(points, *np.nanquantile(self.points, _BULK, axis=0))

    def single(self) -> Mixture:
        start, every = self.clipped(np.nan_to_num(self.points)), np.ones(len(self.points), bool)
        return self.refined(self.estimated(start, np.zeros(len(every), int), every))

    def criterion(self, mixture: Mixture) -> float:
        placed, (count, size) = mixture.place(self.points), mixture.means.shape
        squares = np.minimum(placed.squares, self.cutoff * (1 + np.log1p(placed.squares / self.cutoff) / 2))
        return float((placed.costs + squares).sum() + count * size * (size + 3) / 2 * np.log(len(self.points)))

    def refined(self, mixture: Mixture, rounds: int = _ROUNDS) -> Mixture:
        for _ in range(rounds):
            checkpoint()
            placed = mixture.place(self.points)
            mixture = self.estimated(placed.filled, placed.components, placed.squares < self.cutoff, placed.doubts)
        return mixture

    def estimated(self, filled: Floats, components: Ints, kept: Mask, doubts: Floats | None = None) -> Mixture:
        """Each covariance leans on the pooled one, as far as it has few rows of its own."""
        sizes = np.bincount(components[kept], minlength=1)
        live = np.flatnonzero(sizes >= min(self.fewest, sizes.max()))
        members = [filled[kept & (components == component)] for component in live]
        means = np.array([rows.mean(axis=0) for rows in members])
        scatters = np.array([(rows - mean).T @ (rows - mean) for rows, mean in zip(members, means)])
        if doubts is not None:
            scatters += doubts[live]
        sizes, prior = sizes[live], filled.shape[1] + 2
        covariances = (scatters + prior * scatters.sum(axis=0) / sizes.sum()) / (sizes + prior)[:, None, None]
        return Mixture(sizes / sizes.sum(), means, np.linalg.inv(covariances + np.diag(self.floors**2)))

    def rescued(self, mixture: Mixture) -> Mixture:
        """With a component for each crowd of outliers that is too large to be odd."""
        for _ in range(_MOST_RESCUES):
            placed = mixture.place(self.points)
            lost = np.flatnonzero(placed.squares >= self.cutoff)
            shape = np.linalg.inv(np.tensordot(mixture.weights, np.linalg.inv(mixture.precisions), 1))
            whitened = placed.filled[lost] @ np.linalg.cholesky(shape)
            near = [((whitened - seed) ** 2).sum(axis=1) < self.cutoff for seed in whitened[:50]]
            crowd = lost[max(near, key=np.sum)] if near else lost
            if len(crowd) < self.fewest:
                break
            mixture = Mixture(
                np.append(mixture.weights, len(crowd) / len(self.points)),
                np.vstack([mixture.means, placed.filled[crowd].mean(axis=0)]),
                np.vstack([mixture.precisions, shape[None]]),
            )
            mixture = self.refined(mixture, rounds=2)
        return mixture


def _cells(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """A few rounds of k-means, as a start."""
    centres = points[rng.choice(len(points), count, replace=False)]
    for _ in range(_ROUNDS):
        cells = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        sums = np.array([np.bincount(cells, column, count) for column in points.T]).T
        centres = sums / np.maximum(np.bincount(cells, minlength=count), 1)[:, None]
    return cells


@vector_kernel
def _place(points: Floats, means: Floats, precisions: Floats, costs: Floats, out: Placed) -> None:
    size = points.shape[1]
    gaps, offsets, pulls, swept = np.empty(size, np.int64), np.empty(size), np.empty(size), np.empty((size, size))
    for row in range(len(points)):
        n_gaps, least = 0, np.inf
        for i in range(size):
            gaps[n_gaps] = i
            n_gaps += np.isnan(points[row, i])
        # The likeliest component is worked out again at the end, so that its numbers are at hand.
        for turn in range(len(means) + (len(means) > 1)):
            component = turn if turn < len(means) else out.components[row]
            cost, square = costs[component], 0.0
            for i in range(size):
                offsets[i] = 0.0 if np.isnan(points[row, i]) else points[row, i] - means[component, i]
            for i in range(size):
                pull = 0.0
                for j in range(size):
                    pull += precisions[component, i, j] * offsets[j]
                pulls[i] = pull
                square += pull * offsets[i]
            for i in range(size):
                for j in range(size if n_gaps else 0):
                    swept[i, j] = precisions[component, i, j]
            for gap in gaps[:n_gaps]:  # The sweep operator takes each gap out of the normal.
                pivot = swept[gap, gap]
                cost, square = cost + np.log(pivot), square - pulls[gap] ** 2 / pivot
                for i in range(size):
                    if i != gap:
                        ratio = swept[i, gap] / pivot
                        pulls[i] -= ratio * pulls[gap]
                        for j in range(size):
                            swept[i, j] -= ratio * swept[gap, j]
                        swept[i, gap] = ratio
                for j in range(size):
                    swept[gap, j] /= pivot
                pulls[gap], swept[gap, gap] = pulls[gap] / pivot, -1 / pivot
            if cost + square < least:
                least, out.components[row], out.costs[row], out.squares[row] = cost + square, component, cost, square
        component, square = out.components[row], max(out.squares[row], 0.0)
        out.squares[row], out.scores[row, size] = square, np.sqrt(square)
        for i in range(size):
            own = pulls[i] ** 2 / (swept[i, i] if n_gaps else precisions[component, i, i])
            spread = (_FREEDOM + max(square - own, 0.0)) / (_FREEDOM + size - n_gaps - 1)
            out.filled[row, i], out.scores[row, i] = points[row, i], np.sqrt(abs(own) / spread)
        for i in gaps[:n_gaps]:
            out.filled[row, i], out.scores[row, i] = means[component, i] - pulls[i], np.nan
            for j in gaps[:n_gaps]:
                out.doubts[component, i, j] -= swept[i, j]
