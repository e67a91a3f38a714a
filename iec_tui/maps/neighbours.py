"""Each row's nearest neighbours, exactly, by blocked matrix products."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel

_ROWS_AT_ONCE = 64  # Their scores against a few thousand others stay in the second-level cache.
_STRIDE = 32  # Scores that are passed over at once if none beats the worst kept.


def nearest_neighbours(points: Floats, count: int) -> Ints:
    """(n, count) int32 for (n_components, n) `points`, nearest first, and never the row itself."""
    n_points = points.shape[1]
    count, padding = min(count, n_points - 1), -n_points % _STRIDE
    points = (points - np.median(points[:, :500], axis=1, keepdims=True)).astype(np.float32)
    # One product then gives |b|² / 2 - a·b, which orders the b as their distances from a do.
    queries = np.ascontiguousarray(np.vstack([-points, np.ones(n_points, np.float32)]).T)
    targets = np.pad(np.vstack([points, 0.5 * (points * points).sum(axis=0)]), ((0, 0), (0, padding)))
    targets[-1, n_points:] = np.finfo(np.float32).max
    found = np.zeros((n_points, count), np.int32)
    scores = np.empty((_ROWS_AT_ONCE, targets.shape[1]), np.float32)
    for start in range(0, n_points if count else 0, _ROWS_AT_ONCE):
        some = queries[start : start + _ROWS_AT_ONCE]
        _lowest(np.matmul(some, targets, out=scores[: len(some)]), start, found)
    return found


@kernel
def _lowest(scores: Floats, first_row: int, found: Ints) -> None:
    kept = np.empty(found.shape[1], np.float32)
    for row in range(len(scores)):
        line, places = scores[row], found[first_row + row]
        line[first_row + row] = np.inf
        for rank in range(len(kept)):
            kept[rank] = np.inf
        for start in range(np.uint64(0), np.uint64(len(line)), np.uint64(_STRIDE)):
            worst, hits = kept[-1], np.uint32(0)
            for lane in range(np.uint32(_STRIDE)):
                hits |= np.uint32(line[start + lane] < worst) << np.uint32(lane)
            place = np.int64(start)
            while hits:
                if hits & np.uint32(1):
                    keep_if_lower(line[place], place, kept, places)
                hits, place = hits >> np.uint32(1), place + 1


@kernel
def keep_if_lower(score: float, place: int, kept: Floats, places: Ints) -> None:
    """Insert into the ascending `kept`, and its `places`, if it is below the last."""
    rank = len(kept) - 1
    if score < kept[rank]:
        while rank and kept[rank - 1] > score:
            kept[rank], places[rank] = kept[rank - 1], places[rank - 1]
            rank -= 1
        kept[rank], places[rank] = score, place
