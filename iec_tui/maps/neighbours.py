"""Each row's nearest neighbours, by blocked matrix products."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.compute.machine import use_widest_vectors

_ROWS_AT_ONCE = 64  # Their scores against a few thousand others stay in the second-level cache.
_HEATS = 256  # Only the nearest row of each heat is kept, which needs no branch, and misses 2% of the 12 nearest.
_PLACE_MASK = 2**13 - 1  # A row's place rides in the lowest bits of its score, which sorts as an integer does.
_LAST = 2**31 - 1


def nearest_neighbours(points: Floats, count: int, grain: float = 0.0) -> Ints:
    """(n, count) int32 for up to 8,192 (n_components, n) `points`, nearest first, and never the row itself.

    A row with more than `count` others within `grain` of the points' spread gets some from all over that ball.
    """
    n_points = points.shape[1]
    if n_points > _PLACE_MASK + 1:  # Checked here: the kernel checks no bounds.
        raise ValueError(f"{n_points} points are too many")
    points = (points - np.median(points[:, :500], axis=1, keepdims=True)).astype(np.float32)
    squares, ones = (points * points).sum(axis=0), np.ones(n_points, np.float32)
    queries, targets = np.vstack([-2 * points, ones, squares]).T.copy(), np.vstack([points, squares, ones])
    winners, scores = np.full((n_points, _HEATS), _LAST, np.int32), np.empty((_ROWS_AT_ONCE, n_points), np.float32)
    for start in range(0, n_points, _ROWS_AT_ONCE):
        some = queries[start : start + _ROWS_AT_ONCE]
        _run_heats(np.matmul(some, targets, out=scores[: len(some)]).view(np.int32), start, winners)
    winners.sort(axis=1)
    count, edge = min(count, n_points - 1), np.float32(grain**2 * np.median(squares)).view(np.int32)
    within = np.maximum(np.count_nonzero(winners < edge, axis=1), count)
    ranks = np.arange(count) * within[:, None] // max(count, 1)
    return np.take_along_axis(winners, ranks, axis=1) & np.int32(_PLACE_MASK)


@kernel
def _run_heats(scores: Ints, first_row: int, winners: Ints) -> None:
    use_widest_vectors()
    for line in range(np.uint64(len(scores))):
        row = np.uint64(first_row) + line
        scores[line, row] = _LAST
        for start in range(np.uint64(0), np.uint64(scores.shape[1]), np.uint64(_HEATS)):
            for heat in range(min(np.uint64(_HEATS), np.uint64(scores.shape[1]) - start)):
                entry = np.int32(scores[line, start + heat] & ~_PLACE_MASK | np.int32(start + heat))
                winners[row, heat] = min(winners[row, heat], entry)
