"""Rewriting a view with the fewest variables that keep its picture."""

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.projection import unit_rows
from iec_tui.search.planes import orthonormal

_MOST_VARIABLES = 200


def simplified(points: Floats, loadings: Floats, kept_variance: float = 0.97) -> Floats:
    """(2, d) loadings for centred (d, n) `points` that reproduce the view in every direction on screen.

    Backward elimination: drop whichever variable the others best stand in for, until one more would show.
    """
    used = np.argsort(-(loadings**2).sum(axis=0), kind="stable")[: min(_MOST_VARIABLES, points.shape[1] // 2 + 2)]
    view = (loadings.astype(np.float32) @ points).astype(float)
    round_view = orthonormal(view.T)  # So that a thin direction, where the structure may be, counts fully.
    values = points[used].astype(float)
    inverse = np.linalg.inv(values @ values.T + 1e-9 * points.shape[1] * np.eye(len(used)))
    shared, kept = values @ round_view, np.ones(len(used), bool)
    while kept.sum() > 2:
        slopes = inverse @ shared
        losses = (slopes**2).sum(axis=1) / np.where(kept, np.diag(inverse), 1)
        drop = int(np.argmin(np.where(kept, losses, np.inf)))
        without = inverse - np.outer(inverse[drop], inverse[drop]) / inverse[drop, drop]
        if np.linalg.eigvalsh(shared.T @ without @ shared)[0] < kept_variance:
            break
        inverse, kept[drop] = without, False
    if np.linalg.eigvalsh(shared.T @ inverse @ shared)[0] < kept_variance:
        return loadings
    simple = np.zeros_like(loadings)
    simple[:, used[kept]] = np.linalg.lstsq(values[kept].T, view.T, rcond=None)[0].T
    return unit_rows(simple)
