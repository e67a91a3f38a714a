"""Geometry of planes, each an (m, 2) array with orthonormal columns."""

import numpy as np

from iec_tui.arrays import Floats

# Random moves keep to this many leading components. Beyond them a wide table has little but noise, and a view that
# leans there is a blur, captioned with whichever variables vary least.
LEADING = 12


def orthonormal(vectors: Floats) -> Floats:
    """The nearest orthonormal columns, which turns the picture as little as possible."""
    left, _, right = np.linalg.svd(vectors, full_matrices=False)
    return left @ right


def overlap(plane: Floats, others: Floats) -> Floats:
    """The mean squared cosine of the principal angles: 1 for the same plane, 0.5 for one shared axis."""
    return ((plane.T @ others) ** 2).sum(axis=(-2, -1)) / 2


def aligned(plane: Floats, reference: Floats) -> Floats:
    """The same plane, spun and flipped within itself to look most like `reference`."""
    return plane @ orthonormal(plane.T @ reference)


def random_plane(size: int, rng: np.random.Generator) -> Floats:
    return orthonormal(_random_pair(size, rng))


def _random_pair(size: int, rng: np.random.Generator) -> Floats:
    return rng.standard_normal((size, 2)) * (np.arange(size) < LEADING)[:, None]


def tilted(plane: Floats, step: float, rng: np.random.Generator) -> Floats:
    """`plane` with each axis moved by about `step` radians, in a random direction."""
    push = _random_pair(len(plane), rng)
    push -= plane @ (plane.T @ push)
    return orthonormal(plane + np.tan(step) * push / max(np.linalg.norm(push) / np.sqrt(2), 1e-6))


def mean_plane(planes: Floats) -> Floats:
    return np.linalg.svd(np.hstack(list(planes)), full_matrices=False)[0][:, :2]


def between(start: Floats, end: Floats, share: float) -> Floats:
    """Axes part of the way from `start` to `end`, both (2, n), with each turning along its own great circle."""
    cosines = (start * end).sum(axis=1, keepdims=True)
    aside = end - cosines * start
    lengths = np.linalg.norm(aside, axis=1, keepdims=True)
    aside = np.where(lengths > 1e-9, aside / np.maximum(lengths, 1e-9), start[::-1])  # Opposite: go by the other axis.
    angles = share * np.arctan2(lengths, cosines)
    return np.cos(angles) * start + np.sin(angles) * aside
