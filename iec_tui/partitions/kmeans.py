"""Weighted k-means on the sample. It is multi-start and a function of its inputs alone, so nobody rates luck."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel, vector_kernel
from iec_tui.compute.machine import pointer, use_widest_vectors
from iec_tui.data.blocks import BLOCK, best_of, combine, new_block, padded

STARTS = 10
MAX_K = 50
_SEED = 0
_WILD = 12  # Standard deviations.


@dataclass(frozen=True, eq=False)
class Fit:
    centres: Floats  # (k, n_variables); fewer than asked for if the rows have too few different values.
    labels: Ints  # Of the points that it was fitted to.


def tame(points: Floats, spreads: Floats) -> Floats:
    """(n_variables, n) `points` without the few wild ones, each of which would claim a cluster."""
    wild = (abs(points) > _WILD * spreads[:, None]).any(axis=0)
    return np.ascontiguousarray(points[:, ~wild]) if 0 < wild.mean() <= 0.2 else points


def kmeans(points: Floats, weights: Floats, k: int, starts: int = STARTS, rounds: int = 30) -> Fit:
    """Cluster (n_variables, n) `points` that are in random order.

    The starts compete on the first few points, and the winner is finished on all of them.
    """
    used = np.flatnonzero(weights)
    n_points, few = points.shape[1], min(points.shape[1], max(2048, 100 * k))
    scaled = _in_blocks(points, used, np.sqrt(weights[used] / weights.max()).astype(np.float32))
    draws = np.random.default_rng(_SEED).random((starts, k, 3))
    labels, best, least = np.empty(len(scaled) * BLOCK, np.int32), np.empty((0, 0), np.float32), np.inf
    for draw in draws:
        centres = _seeded(scaled, few, draw)
        if (inertia := _lloyd(scaled, few, centres, labels, rounds)) < least or not len(best):
            best, least = centres, inertia
    _lloyd(scaled, n_points, best, labels, rounds)
    labels = labels[:n_points]
    if len(present := np.flatnonzero(np.bincount(labels))) < len(best):
        labels = np.searchsorted(present, labels).astype(np.int32)
    return Fit(group_means(points, labels, len(present)), labels)


def group_means(points: Floats, labels: Ints, n_groups: int) -> Floats:
    """(n_groups, n_variables), and zero for a group with no points."""
    members = (labels == np.arange(n_groups)[:, None]).astype(np.float32)
    return (members @ points.T).astype(float) / np.maximum(members.sum(axis=1, keepdims=True), 1)


def matched_order(labels: Ints, reference: Ints, n_groups: int) -> Ints:
    """An order of the groups that gives each, as far as possible, the number of its likeness in `reference`."""
    size = max(n_groups, int(reference.max()) + 1)
    shared = np.bincount(reference.astype(int) * size + labels, minlength=size * size).reshape(size, size)
    likeness = (shared / (shared.sum(0) + shared.sum(1)[:, None] - shared + 1))[:n_groups, :n_groups]
    order = np.empty(n_groups, int)
    for _ in range(n_groups):
        number, group = np.unravel_index(np.argmax(likeness), likeness.shape)
        order[number] = group
        likeness[number] = likeness[:, group] = -1
    return order


def _in_blocks(points: Floats, used: Ints, factors: Floats) -> Floats:
    """(n_blocks, n_used * BLOCK), as `combine` takes them."""
    n_whole, left = divmod(points.shape[1], BLOCK)
    blocks = new_block((n_whole + bool(left)) * len(used)).reshape(-1, len(used), BLOCK)
    points = points if len(used) == len(points) else points[used]
    whole = points[:, : n_whole * BLOCK].reshape(len(used), n_whole, BLOCK)
    np.multiply(whole.swapaxes(0, 1), factors[:, None], out=blocks[:n_whole])
    blocks[n_whole:, :, :left] = points[:, n_whole * BLOCK :] * factors[:, None]
    return blocks.reshape(len(blocks), -1)


def _seeded(blocks: Floats, count: int, draws: Floats) -> Floats:
    """Greedy k-means++: each centre is the best of a few points drawn by squared distance."""
    chosen = np.empty(len(draws), np.int64)
    squares = np.full((3, -(-count // BLOCK) * BLOCK), np.inf, np.float32)
    chosen = chosen[: _choose(blocks, count, draws, squares[0], squares[1], squares[2], chosen)]
    return blocks.reshape(len(blocks), -1, BLOCK)[chosen // BLOCK, :, chosen % BLOCK]


def _lloyd(blocks: Floats, count: int, centres: Floats, labels: Ints, rounds: int) -> float:
    """Improve `centres` in place until hardly a point moves. Returns the inertia, less a constant."""
    scoring, totals = padded(centres), np.zeros((len(centres), centres.shape[1] + 1))
    _settle(blocks, count, scoring, totals, labels, rounds, new_block(len(scoring)), np.empty(BLOCK, np.int32))
    centres[:] = scoring[: len(centres), :-1]
    return -float((totals[:, :-1] ** 2).sum(axis=1) @ (1 / np.maximum(totals[:, -1], 1)))


@vector_kernel
def _choose(
    blocks: Floats, count: int, draws: Floats, nearest: Floats, trial: Floats, kept: Floats, chosen: Ints
) -> int:
    """Fill `chosen` with points, and return how many differ. `nearest` holds each one's squared distance to those."""
    use_widest_vectors()
    total = 0.0
    for centre in range(len(draws)):
        least = np.inf
        for attempt in range(draws.shape[1] if centre else 1):
            point, mark = 0, draws[centre, attempt] * total
            while centre and point < count - 1 and (mark := mark - nearest[point]) >= 0:
                point += 1
            point = point if centre else int(draws[0, 0] * count)
            for start in range(0, count, BLOCK):
                squares = pointer(trial.ctypes.data + 4 * start, np.float32)
                values = pointer(blocks.ctypes.data + start // BLOCK * blocks.strides[0], np.float32)
                for row in range(BLOCK):
                    squares[row] = 0
                for first in range(0, blocks.shape[1], BLOCK):
                    own = blocks[point // BLOCK, first + point % BLOCK]
                    for row in range(BLOCK):
                        squares[row] += (values[first + row] - own) * (values[first + row] - own)
            spread = 0.0
            for row in range(count):
                trial[row] = trial[row] if trial[row] < nearest[row] else nearest[row]
                spread += trial[row]
            if spread < least or not attempt:
                least, chosen[centre] = spread, point
                trial, kept = kept, trial
        nearest, kept, total = kept, nearest, least
        if total == 0:
            return centre + 1
    return len(draws)


@kernel
def _settle(
    blocks: Floats, count: int, scoring: Floats, totals: Floats, labels: Ints, rounds: int, sums: Floats, best: Ints
) -> None:
    """`scoring` holds the centres, padded, and `totals` each one's sums and lastly its size."""
    k, width = len(totals), totals.shape[1] - 1
    for turn in range(rounds):
        for centre in range(k):
            scoring[centre, width] = 0
            for variable in range(width):
                scoring[centre, width] -= 0.5 * scoring[centre, variable] * scoring[centre, variable]
        moved = 0
        for start in range(0, count, BLOCK):
            values, old = blocks[start // BLOCK], pointer(labels.ctypes.data + 4 * start, np.int32)
            combine(values, scoring, sums)
            best_of(sums, np.int64(0), k, best)
            for row in range(min(BLOCK, count - start)):
                if turn == 0 or best[row] != old[row]:  # Only the points that move are summed again.
                    moved += 1
                    gaining, losing = np.uint64(best[row]), np.uint64(old[row])
                    for variable in range(width + 1):
                        value = values[np.uint64(variable * BLOCK + row)] if variable < width else 1
                        totals[gaining, variable] += value
                        if turn:
                            totals[losing, variable] -= value
                    old[row] = best[row]
        for centre in range(k):
            for variable in range(width if totals[centre, width] else 0):
                scoring[centre, variable] = totals[centre, variable] / totals[centre, width]
        if moved <= count // 500:
            break
