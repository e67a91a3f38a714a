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
    gram = values @ values.T + 1e-9 * points.shape[1] * np.eye(len(used))
    inverse = np.linalg.inv(gram)
    shared, kept = values @ round_view, np.ones(len(used), bool)
    slopes, unique = inverse @ shared, np.diag(inverse).copy()
    explained = shared.T @ slopes
    if np.linalg.eigvalsh(explained)[0] < kept_variance:
        return loadings
    sweeps = np.zeros_like(inverse)  # Each drop takes one outer product from the inverse; only their factors are kept.
    for step in range(len(used) - 2):
        drop = int(np.argmin(np.where(kept, (slopes**2).sum(axis=1) / np.where(kept, unique, 1), np.inf)))
        root = np.sqrt(max(unique[drop], 1e-300))
        lost = slopes[drop] / root
        explained = explained - np.outer(lost, lost)
        if np.linalg.eigvalsh(explained)[0] < kept_variance:
            break
        sweeps[step] = (inverse[drop] - sweeps[:step, drop] @ sweeps[:step]) / root
        slopes, unique, kept[drop] = slopes - np.outer(sweeps[step], lost), unique - sweeps[step] ** 2, False
    simple = np.zeros_like(loadings)
    simple[:, used[kept]] = np.linalg.solve(gram[np.ix_(kept, kept)], values[kept] @ view.T).T
    return unit_rows(simple)
