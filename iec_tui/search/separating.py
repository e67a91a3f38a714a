"""The view that best separates given groups, and how far to believe it."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.partitions.kmeans import group_means, kmeans
from iec_tui.projection import unit_rows
from iec_tui.search.planes import orthonormal

_FOLDS = 4
_MAX_VARIABLES = 300
_RIDGES = (0.001, 0.1, 1.0, 10.0)
_ROWS = 6000
_ROWS_PER_VARIABLE = 5  # Below this a fit separates anything, so the picture would overstate it.


@dataclass(frozen=True, eq=False)
class Separation:
    loadings: Floats  # (2, n_variables)
    accuracy: float  # The mean over the groups, on rows that the fit did not see.
    chance: float
    is_real: bool  # The accuracy is clearly above chance.

    def __str__(self) -> str:
        return f"held-out accuracy {self.accuracy:.0%}, chance {self.chance:.0%}"


def discriminant(points: Floats, labels: Ints, ridge: float = 1e-4) -> Floats:
    """(d, 2) directions for (d, n) `points` with labels 0, 1, ..., each in use.

    This is Fisher's plane, reweighted toward whichever pairs of groups it still confuses.
    """
    count = int(labels.max()) + 1
    means = group_means(points, labels, count)
    residuals = points - means.T.astype(np.float32)[:, labels]
    variances, axes = np.linalg.eigh((residuals @ residuals.T).astype(float) / len(labels))
    sphering = axes / np.sqrt(np.maximum(variances, 0) + ridge)
    centres = means @ sphering
    if count == 2:  # One direction parts them. The other shows the most of what is left.
        along = unit_rows(centres[1] - centres[0])
        widest = np.linalg.lstsq(sphering, axes[:, -2:], rcond=None)[0]
        widest -= np.outer(along, along @ widest)
        return sphering @ np.c_[along, widest[:, np.argmax(np.linalg.norm(widest, axis=0) * [0.2, 1])]]
    weights, best, least = np.ones((count, count)), np.eye(len(points), 2), np.inf
    for _ in range(25):
        laplacian = np.diag(weights.sum(axis=1)) - weights
        sizes, mixes = np.linalg.eigh(laplacian)
        plane = np.linalg.svd((mixes * np.sqrt(sizes.clip(0))).T @ centres, full_matrices=False)[2][:2].T
        seen = centres @ plane
        confusion = 1 / (1 + ((seen[:, None] - seen) ** 2).sum(axis=2) / 8) ** 3 - np.eye(count)
        if confusion.sum() < least:
            best, least = plane, confusion.sum()
        weights = 0.8 * weights / weights.sum() + 0.2 * confusion / max(confusion.sum(), 1e-300)
    return sphering @ best


def separating_plane(white: Floats, labels: Ints) -> Floats | None:
    """`discriminant` for whitened points, of which those labelled below 0 are left out."""
    rows, labels = _usable(labels)
    return orthonormal(discriminant(white[:, rows], labels)) if len(rows) else None


def regrouped(white: Floats, plane: Floats, k: int, rounds: int = 3) -> Floats:
    """Cluster the view, turn to the plane that best separates those clusters, and repeat."""
    for _ in range(rounds):
        labels = kmeans(plane.T.astype(np.float32) @ white, np.ones(2), k, starts=3).labels
        if (better := separating_plane(white, labels)) is not None:
            plane = better
    return plane


def separation(points: Floats, labels: Ints) -> Separation | None:
    """The simplest regularised fit that predicts held-out rows about as well as any. None without two groups."""
    rows, labels = _usable(labels)
    if not len(rows):
        return None
    points, sizes = points[:, rows], np.bincount(labels)
    folds = _place_in_group(labels) % _FOLDS
    most = min(len(points), _MAX_VARIABLES, max(len(rows) // _ROWS_PER_VARIABLE, 2))
    settings = [(kept, ridge) for kept in sorted({min(most, max(2, most // 8)), most}) for ridge in _RIDGES[::-1]]
    hits = np.zeros((len(settings), len(labels)))
    for fold in range(_FOLDS):
        known, held_out = points[:, folds != fold], points[:, folds == fold]
        order = _most_telling(known, labels[folds != fold])
        for place, (kept, ridge) in enumerate(settings):
            seen = discriminant(known[order[:kept]], labels[folds != fold], ridge).T
            centres = group_means(seen @ known[order[:kept]], labels[folds != fold], len(sizes))
            distances = (((seen @ held_out[order[:kept]]).T[:, None] - centres) ** 2).sum(axis=2)
            hits[place, folds == fold] = distances.argmin(axis=1) == labels[folds == fold]
    accuracies, chance = hits @ (1 / sizes[labels]) / len(sizes), 1 / len(sizes)
    chosen = int(np.argmax(accuracies >= accuracies.max() - 0.002))
    kept, ridge = settings[chosen]
    used, loadings = _most_telling(points, labels)[:kept], np.zeros((2, len(points)))
    loadings[:, used] = discriminant(points[used], labels, ridge).T
    error = np.sqrt((chance * (1 - chance) / sizes).sum()) / len(sizes)
    is_real = accuracies[chosen] > chance + 3.3 * error and loadings.any(axis=1).all()
    return Separation(unit_rows(loadings), float(accuracies[chosen]), chance, bool(is_real))


def _usable(labels: Ints) -> tuple[Ints, Ints]:
    """A bounded number of rows from each group that has a few, with the groups renumbered."""
    sizes = np.bincount(labels[labels >= 0])
    groups = np.sort([group for group in np.argsort(-sizes, kind="stable")[:50] if sizes[group] >= _FOLDS])
    if len(groups) < 2:
        return np.empty(0, int), np.empty(0, int)
    rows = np.flatnonzero(np.isin(labels, groups) & (_place_in_group(labels) < _ROWS // len(groups)))
    return rows, np.searchsorted(groups, labels[rows])


def _place_in_group(labels: Ints) -> Ints:
    order, places = np.argsort(labels, kind="stable"), np.empty(len(labels), int)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return places


def _most_telling(points: Floats, labels: Ints) -> Ints:
    means = group_means(points, labels, int(labels.max()) + 1)
    return np.argsort(-means.var(axis=0) / np.maximum(points.var(axis=1), 1e-12), kind="stable")
