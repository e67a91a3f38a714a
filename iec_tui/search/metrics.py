"""Ways to make a map's distance: from a weight for each feature, or by learning from another map."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.maps.distance import Distance
from iec_tui.partitions.kmeans import group_means

COMPONENTS = 40
_FITTED_ROWS = 2500
_CLIP = 8  # Standard deviations.
_EXACT_UP_TO = 160  # Features. For more, the leading components are found by subspace iteration.
_NEGLIGIBLE = 1e-6  # Of the largest variance. A component below it holds only rounding.


def principal(points: Floats, amplitudes: Floats, count: int = COMPONENTS) -> tuple[Floats, Floats]:
    """The (count, n_features) leading components of the features times their `amplitudes`, and their variances."""
    used = np.flatnonzero(amplitudes)
    scaled = _centred(points[used, :_FITTED_ROWS]) * amplitudes[used, None].astype(np.float32)
    basis = np.eye(len(used), dtype=np.float32)
    if len(used) > _EXACT_UP_TO:
        basis = np.random.default_rng(0).standard_normal((len(used), count + 12), np.float32)
        for _ in range(2):
            basis = np.linalg.qr(scaled @ (scaled.T @ basis))[0]
    variances, axes = _spectrum(basis.T @ scaled, count)
    mixing = np.zeros((len(axes), len(points)))
    mixing[:, used] = axes @ basis.T * amplitudes[used]
    return mixing, variances


def weighted(
    points: Floats, amplitudes: Floats, count: int = COMPONENTS, whitening: float = 0, is_angular: bool = False
) -> Distance:
    """`whitening` runs from 0 to 1, where every component has the same variance."""
    mixing, variances = principal(points, amplitudes, count)
    return distance_of(mixing / variances[:, None] ** (whitening / 2), is_angular)


def reshaped(points: Floats, mixing: Floats, count: int, whitening: float, is_angular: bool) -> Distance:
    """The leading components of what `mixing` gives."""
    variances, axes = _spectrum(mixing.astype(np.float32) @ _centred(points[:, :_FITTED_ROWS]), count)
    return distance_of(axes @ mixing / variances[:, None] ** (whitening / 2), is_angular)


def against_differences(
    points: Floats, mixing: Floats, differences: Floats, strength: float, count: int, is_angular: bool
) -> Distance:
    """Shrinks the directions in which rows that belong together differ, and keeps those that stand out after that.

    `differences` are (n_components, n), under `mixing`. At a `strength` of 1 they become round.
    """
    variances, axes = np.linalg.eigh((differences @ differences.T).astype(float))
    variances = variances.clip(0) / max(variances.mean(), 1e-30)
    sphering = axes.T / (variances[:, None] + (1 - strength) / strength + _NEGLIGIBLE) ** 0.5
    return reshaped(points, sphering @ mixing, count, 0, is_angular)


def explained_shares(points: Floats, labels: Ints) -> Floats:
    """The share of each feature's variance that lies between the groups, less what chance would give."""
    centred, labels = _centred(points), np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(labels)
    between = sizes @ group_means(centred, labels, len(sizes)) ** 2 / len(labels)
    chance = (len(sizes) + 3 * np.sqrt(2 * len(sizes))) / len(labels)
    return (between / np.maximum(centred.var(axis=1), 1e-9) - chance).clip(0, 1)


def distance_of(mixing: Floats, is_angular: bool = False) -> Distance:
    return Distance((mixing / max(abs(mixing).max(), 1e-30)).astype(np.float16), is_angular and len(mixing) > 2)


def _centred(points: Floats) -> Floats:
    clipped = points.clip(-_CLIP, _CLIP)
    return clipped - clipped.mean(axis=1, keepdims=True)


def _spectrum(centred: Floats, count: int) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh((centred @ centred.T).astype(float) / centred.shape[1])
    variances, axes = variances[::-1].clip(1e-30), axes[:, ::-1].T
    kept = min(count, np.count_nonzero(variances >= _NEGLIGIBLE * variances[0]))
    return variances[:kept], axes[:kept]
