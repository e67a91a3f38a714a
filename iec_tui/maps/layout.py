"""Laying out a neighbour graph in the plane, by attraction along its edges and sampled repulsion."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import vector_kernel
from iec_tui.compute.machine import use_widest_vectors

ROUNDS = 120
_STRANGERS = 16  # Rows that repel each row in a round.


_PUSH = 5.0  # Of all a row's strangers together, against 1 for the pull of all its neighbours.
_PUSH_GROWTH = (0.2, 3.0)  # From the first round to the last, capped at 1. Groups gather before they are spread.
_FALL = 0.8  # Of the pull, from one neighbour to the next.
_RATES = (4.0, 0.08)  # From the first round to the last.
_SOFTENING = np.float32(0.1)  # Squared distance within which the push grows no further.
_START_SPREAD, _START_JITTER = 2.5, 0.01


def laid_out(neighbours: Ints, start: Floats, rng: np.random.Generator) -> Floats:
    """(2, n) float32 from a (2, n) `start` of any scale, for rows in random order."""
    n_points, count = neighbours.shape
    start = _START_SPREAD * start / np.maximum(start.std(axis=1, keepdims=True), 1e-12)
    layout = np.array(start + rng.normal(0, _START_JITTER, start.shape), np.float32, order="C")
    pulls = _FALL ** np.arange(count)
    rates = np.linspace(*_RATES, ROUNDS)
    pushes = _PUSH / _STRANGERS * np.minimum(np.linspace(*_PUSH_GROWTH, ROUNDS), 1)
    schedule = (part.astype(np.float32) for part in (pulls / max(pulls.sum(), 1), rates, pushes))
    shifts, twice = rng.integers(1, max(n_points, 2), (ROUNDS, _STRANGERS)), np.tile(layout, 2)
    _relax(layout[0], layout[1], twice[0], twice[1], np.ascontiguousarray(neighbours.T), shifts, *schedule)
    return layout


@vector_kernel
def _relax(
    xs: Floats,
    ys: Floats,
    twice_x: Floats,
    twice_y: Floats,
    neighbours: Ints,
    shifts: Ints,
    pulls: Floats,
    rates: Floats,
    pushes: Floats,
) -> None:
    """Rows are in random order, so those a fixed step along are a fair sample of strangers, and read in sequence."""
    use_widest_vectors()
    size, one = np.uint64(len(xs)), np.float32(1)
    for turn in range(len(rates)):
        for row in range(size):
            twice_x[row] = twice_x[size + row] = xs[row]
            twice_y[row] = twice_y[size + row] = ys[row]
        strength = rates[turn] * pushes[turn]
        for shift in shifts[turn]:
            for row in range(size):
                dx, dy = xs[row] - twice_x[row + np.uint64(shift)], ys[row] - twice_y[row + np.uint64(shift)]
                squared = dx * dx + dy * dy
                force = strength / ((_SOFTENING + squared) * (one + squared))
                xs[row] += force * dx
                ys[row] += force * dy
        for rank in range(len(neighbours)):
            strength = rates[turn] * pulls[rank]
            for row in range(size):
                other = np.uint32(neighbours[rank, row])
                dx, dy = xs[other] - xs[row], ys[other] - ys[row]
                force = strength / (one + dx * dx + dy * dy)
                xs[row] += force * dx
                ys[row] += force * dy
                xs[other] -= force * dx
                ys[other] -= force * dy
