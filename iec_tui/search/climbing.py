"""Moving directions and planes toward what is least like a Gaussian, in whitened (m, n) points."""

from collections.abc import Callable

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.partitions.density import blur_width, blurred, grid_cells, grid_counts
from iec_tui.projection import Window
from iec_tui.search.planes import orthonormal

Contrast = Callable[[Floats], tuple[Floats, Floats]]  # From (k, n) values: a function of them, and its mean slope.
_GRID = 64
_WINDOW = Window(-4, 4, -4, 4)
_CELL = 8 / _GRID


def bumps(values: Floats) -> tuple[Floats, Floats]:
    """Sees flat, two-humped and peaked distributions, and ignores far tails."""
    squares = np.minimum(values * values, 50)
    bell = np.exp(-0.5 * squares)
    return values * bell, ((1 - squares) * bell).mean(axis=1)


def skew(values: Floats) -> tuple[Floats, Floats]:
    """Sees groups of unequal size, down to rare ones, and three groups in a triangle."""
    return values * values, np.zeros(len(values))


def independent_directions(white: Floats, start: Floats, contrast: Contrast, rounds: int) -> Floats:
    """(m, k) orthonormal directions, by the symmetric fixed-point iteration of FastICA from `start`."""
    directions = start
    for _ in range(rounds):
        response, slopes = contrast(directions.T.astype(np.float32) @ white)
        directions = orthonormal(white @ response.T / white.shape[1] - directions * slopes)
    return directions


def kurtosis_directions(white: Floats) -> Floats:
    """(m, m): the invariant coordinates, from the lightest tails to the heaviest."""
    return np.linalg.eigh(((white * (white * white).sum(axis=0)) @ white.T).astype(float))[1]


def climb(white: Floats, plane: Floats, rounds: int, longest_step: float = 0.5) -> Floats:
    """Lower the entropy of the view, by Newton steps with the score function of its own blurred density."""
    n_points = white.shape[1]
    for turn in range(rounds):
        points = plane.T.astype(np.float32) @ white
        cells = grid_cells(points.T, _WINDOW, _GRID)
        counts = grid_counts(cells, _GRID)
        width = round(blur_width(_GRID, n_points) * (2.2 if turn < rounds // 2 else 1.5), 1)
        scores = -np.array(np.gradient(np.log(blurred(counts, width) + 0.5), _CELL))
        curvature = np.einsum("abxy,xy->ab", np.gradient(scores, _CELL, axis=(1, 2)), counts) / n_points
        at_points = np.pad(scores.reshape(2, -1), ((0, 0), (0, 1))).astype(np.float32).take(cells, axis=1)
        gradient = white @ at_points.T / n_points
        within = plane.T @ gradient
        sizes, axes = np.linalg.eigh((curvature + curvature.T - within - within.T) / 2)
        step = (gradient - plane @ within) @ axes / np.maximum(sizes, 0.03)
        step *= np.minimum(1, longest_step / np.maximum(np.linalg.norm(step, axis=0), 1e-9))
        plane = orthonormal(plane - step @ axes.T)
    return plane
