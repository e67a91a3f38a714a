"""Weighted k-means on the sample. It is multi-start and a function of its inputs alone, so nobody rates luck."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel, vector_kernel
from iec_tui.data.blocks import BLOCK, combine, new_block
from iec_tui.partitions.centres import best_of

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
    wild = (abs(points) > (_WILD * spreads[:, None]).astype(np.float32)).any(axis=0)
    return np.ascontiguousarray(points[:, ~wild]) if 0 < wild.mean() <= 0.2 else points


def kmeans(points: Floats, weights: Floats, k: int, starts: int = STARTS, rounds: int = 30) -> Fit:
    """Cluster (n_variables, n) `points` that are in random order.

    The starts compete on the first few points, and the winner is finished on all of them.
    """
    used = np.flatnonzero(weights)
    n_points, few = points.shape[1], min(points.shape[1], max(2048, 100 * k))
    scaled = np.zeros((-(-n_points // BLOCK), len(used) + -len(used) % 4, BLOCK), np.float32)
    _gather(points, used, np.sqrt(weights[used] / weights.max()).astype(np.float32), scaled)
    draws = np.random.default_rng(_SEED).random((starts, k, 3))
    labels, best, least = np.empty(scaled.shape[0] * BLOCK, np.int32), np.empty((0, 0), np.float32), np.inf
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


@kernel
def _gather(points: Floats, used: Ints, factors: Floats, out: Floats) -> None:
    for place in range(len(used)):
        for block in range(len(out)):
            source, target = points[used[place], block * BLOCK : (block + 1) * BLOCK], out[block, place]
            for row in range(len(source)):
                target[row] = source[row] * factors[place]


@vector_kernel
def _closer(blocks: Floats, count: int, point: int, nearest: Floats, out: Floats) -> float:
    """Each point's squared distance to its nearest centre if `point` became one, and their total."""
    for block in range(-(-count // BLOCK)):
        squares = out[block * BLOCK :]
        for row in range(BLOCK):
            squares[row] = 0
        for variable in range(blocks.shape[1]):
            values, centre = blocks[block, variable], blocks[point // BLOCK, variable, point % BLOCK]
            for row in range(BLOCK):
                squares[row] += (values[row] - centre) * (values[row] - centre)
    total = 0.0
    for row in range(count):
        out[row] = min(out[row], nearest[row])
        total += out[row]
    return total


@kernel
def _seeded(blocks: Floats, count: int, draws: Floats) -> Floats:
    """Greedy k-means++: each centre is the best of a few points drawn by squared distance."""
    size = -(-count // BLOCK) * BLOCK
    nearest, trial, kept = np.empty(size, np.float32), np.empty(size, np.float32), np.empty(size, np.float32)
    centres, chosen = np.zeros((len(draws), blocks.shape[1]), np.float32), int(draws[0, 0] * count)
    total = _closer(blocks, count, chosen, np.full(size, np.inf, np.float32), nearest)
    for centre in range(len(draws)):
        if centre:
            if total == 0:
                return centres[:centre].copy()
            least = np.inf
            for draw in draws[centre]:
                point = _drawn(nearest[:count], draw * total)
                spread = _closer(blocks, count, point, nearest, trial)
                if spread < least:
                    least, chosen = spread, point
                    trial, kept = kept, trial
            nearest, kept = kept, nearest
            total = least
        for variable in range(blocks.shape[1]):
            centres[centre, variable] = blocks[chosen // BLOCK, variable, chosen % BLOCK]
    return centres


@kernel
def _drawn(weights: Floats, mark: float) -> int:
    """Where the running total of `weights` passes `mark`."""
    for place in range(len(weights)):
        mark -= weights[place]
        if mark < 0:
            return place
    return len(weights) - 1


@kernel
def _lloyd(blocks: Floats, count: int, centres: Floats, labels: Ints, rounds: int) -> float:
    """Improve `centres` in place until hardly a point moves. Returns the inertia, less a constant."""
    k, width = centres.shape
    slopes, offsets = np.zeros((k + k % 2, width), np.float32), np.zeros(k + 1, np.float32)
    totals, sizes = np.zeros((k, width)), np.zeros(k)
    sums, best = new_block(len(slopes)), np.empty(BLOCK, np.int32)
    explained = 0.0
    for turn in range(rounds):
        for centre in range(k):
            offsets[centre] = 0
            for variable in range(width):
                slopes[centre, variable] = centres[centre, variable]
                offsets[centre] -= 0.5 * centres[centre, variable] ** 2
        moved = 0
        for block in range(-(-count // BLOCK)):
            combine(blocks[block].ravel(), slopes, offsets, sums)
            best_of(sums, 0, k, best)
            old, values = labels[block * BLOCK :], blocks[block]
            for row in range(min(BLOCK, count - block * BLOCK)):
                if turn == 0 or best[row] != old[row]:  # Only the points that move are summed again.
                    moved += 1
                    sizes[best[row]] += 1
                    for variable in range(width):
                        totals[best[row], variable] += values[variable, row]
                    if turn:
                        sizes[old[row]] -= 1
                        for variable in range(width):
                            totals[old[row], variable] -= values[variable, row]
                    old[row] = best[row]
        explained = 0.0
        for centre in range(k):
            for variable in range(width if sizes[centre] else 0):
                centres[centre, variable] = totals[centre, variable] / sizes[centre]
                explained += totals[centre, variable] ** 2 / sizes[centre]
        if moved <= count // 500:
            break
    return -explained
