"""Turning a view to face a small structure that zooming has found."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.chunk import Chunk
from iec_tui.errors import IecError
from iec_tui.projection import Projection, Window, unit_rows, window_around

_ROWS = 3000
_CORE = 0.15
_BLUR = 0.03  # Of the structure's height.
_LEAST_ROWS = 20
_FEWEST_PER_VARIABLE = 2


def local_plane(projection: Projection, window: Window, sample: Chunk) -> tuple[Projection, Window]:
    """The principal plane of the rows in `window` that lie together in the unseen directions too, and its window.

    Most rows in a window are only passing through, far in front or behind. Concentration steps, as in Rousseeuw's
    minimum covariance determinant, shed those.
    """
    space, shares = projection.space, window.shares(projection.coordinates(sample))
    rows = np.flatnonzero(((shares >= 0) & (shares <= 1)).all(axis=1))[:_ROWS]
    if len(rows) < _LEAST_ROWS:
        raise IecError("There are too few rows in view to turn toward", "Zoom out a little")
    points = space.standardise(sample.take(rows)).T / space.spreads
    size = max(int(_CORE * len(rows)), _LEAST_ROWS // 2)
    near = np.argsort(((points - np.median(points, axis=0)) ** 2).sum(axis=1))[:size]
    if size > _FEWEST_PER_VARIABLE * len(space):
        for _ in range(10):
            near = np.argsort(_distances(points, near))[:size]
        for _ in range(3):  # Then take back whatever lies as close to the core as its own rows do.
            near = np.flatnonzero(_distances(points, near) < 2 * len(space) + 10)
    _, spreads, ways = np.linalg.svd(points[near] - points[near].mean(axis=0), full_matrices=False)
    axes = ways[:2] * np.where((ways[:2] * projection.loadings).sum(axis=1, keepdims=True) < 0, -1, 1)
    # Leaning into the directions in which the structure is flat costs it nothing, and throws other rows far aside.
    for axis, flat in zip(axes, range(len(ways) - 1, 1, -1)):
        axis += ways[flat] * min(_BLUR * spreads[1] / max(spreads[flat], 1e-12), 100)
    turned = Projection(space, unit_rows(axes / space.spreads))
    tight = window_around(turned.coordinates(sample.take(rows[near])))
    taller = np.clip(0.7 * spreads[0] / max(spreads[1], 1e-12), 1.2, 5.5)  # So that it keeps its proportions.
    return turned, tight.around(tight.centre, np.array([1.15, taller]))


def _distances(points: Floats, core: Ints) -> Floats:
    """Squared, in the Mahalanobis distance of the `core` rows."""
    centre = points[core].mean(axis=0)
    _, spreads, ways = np.linalg.svd((points[core] - centre) / np.sqrt(len(core)), full_matrices=False)
    return (((points - centre) @ ways.T / (spreads + 1e-3 * spreads[0] + 1e-12)) ** 2).sum(axis=1)
