"""Laying out a neighbour graph in the plane, by attraction along its edges and sampled repulsion."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import vector_kernel

ROUNDS = 120
_STRANGERS = 16  # Rows that repel each row in a round.


def laid_out(
    neighbours: Ints, start: Floats, rounds: int, rng: np.random.Generator, push=1.0, soft=0.1, fall=0.8, rate=1.0
) -> Floats:
    """(2, n) float32 from a (2, n) `start`, for rows in random order."""
    n_points, count = neighbours.shape
    layout = np.array(start, np.float32, order="C")
    pulls = (fall ** np.arange(count)).astype(np.float32)
    pulls /= pulls.sum()
    shifts = rng.integers(1, max(n_points, 2), (rounds, _STRANGERS))
    rates = (rate * np.linspace(1, 0.02, rounds)).astype(np.float32)
    pushes = (push / _STRANGERS * np.minimum(np.linspace(0.2, 3, rounds), 1)).astype(np.float32)
    _relax(layout[0], layout[1], neighbours, pulls, shifts, rates, pushes, np.float32(soft))
    return layout


@vector_kernel
def _relax(
    xs: Floats, ys: Floats, neighbours: Ints, pulls: Floats, shifts: Ints, rates: Floats, pushes: Floats, soft
) -> None:
    """Rows are in random order, so those a fixed step along are a fair sample of strangers, and read in sequence."""
    size, one = np.uint64(len(xs)), np.float32(1)
    twice_x, twice_y = np.empty(2 * len(xs), np.float32), np.empty(2 * len(xs), np.float32)
    for turn in range(len(rates)):
        for row in range(size):
            twice_x[row] = twice_x[size + row] = xs[row]
            twice_y[row] = twice_y[size + row] = ys[row]
        strength = rates[turn] * pushes[turn]
        for shift in shifts[turn]:
            for row in range(size):
                dx, dy = xs[row] - twice_x[row + np.uint64(shift)], ys[row] - twice_y[row + np.uint64(shift)]
                squared = dx * dx + dy * dy
                force = strength / ((soft + squared) * (one + squared))
                xs[row] += force * dx
                ys[row] += force * dy
        for rank in range(neighbours.shape[1]):
            strength = rates[turn] * pulls[rank]
            for row in range(size):
                other = np.uint32(neighbours[row, rank])
                dx, dy = xs[other] - xs[row], ys[other] - ys[row]
                force = strength / (one + dx * dx + dy * dy)
                xs[row] += force * dx
                ys[row] += force * dy
                xs[other] -= force * dx
                ys[other] -= force * dy
