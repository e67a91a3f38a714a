"""Tables with a planted answer, and simulated users who know it when they see it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import iec_tui

ROWS = 12_000
GENERATIONS = 3


@dataclass(frozen=True)
class Puzzle:
    values: np.ndarray
    groups: np.ndarray
    planted: np.ndarray | None  # The (rows, 2) view that was hidden, or None when a distance is wanted.
    generations: int = GENERATIONS


def legibility(view, groups):
    """How often a point's nearest neighbours on screen are of its own group, with groups weighted alike."""
    size = min(250, np.bincount(groups).min())
    rows = np.concatenate([np.flatnonzero(groups == group)[:size] for group in np.unique(groups)])
    points = (view[rows] - view[rows].mean(axis=0)) / (view[rows].std(axis=0) + 1e-12)
    neighbours = NearestNeighbors(n_neighbors=7).fit(points).kneighbors(return_distance=False)
    return float((groups[rows][neighbours] == groups[rows][:, None]).mean())


def scores(run, groups):
    if run.state.mode == "clusters":
        return np.array([adjusted_rand_score(groups, panel.labels()) for panel in run.panels])
    return np.array([legibility(panel.coordinates(), groups) for panel in run.panels])


def play(run, groups, generations, rng):
    """Rate the best panel 10 and the next two 5, with some misjudgement. Gives the best score in each generation."""
    best = []
    for _ in range(generations):
        seen = scores(run, groups)
        best.append(seen.max())
        for panel, fitness in zip(np.argsort(-seen - rng.normal(0, 0.01, len(seen))), (10, 5, 5)):
            run.rate(panel, fitness)
        run.breed()
    return [*best, scores(run, groups).max()]


def solve(puzzle, seed, paper=False, generations=None):
    mode = {} if puzzle.planted is not None else {"mode": "clusters", "k": int(puzzle.groups.max()) + 1}
    run = iec_tui.Exploration(iec_tui.load(puzzle.values), seed=seed, paper=paper, **mode)
    return play(run, puzzle.groups, generations or puzzle.generations, np.random.default_rng(seed))


def hidden(signal, width, rng, blend=True):
    """`signal` among Gaussian columns, and if `blend`, mixed into all of them."""
    values = np.c_[signal / signal.std(axis=0), rng.normal(size=(len(signal), width - signal.shape[1]))]
    return values @ rng.normal(size=(width, width)) if blend else values[:, rng.permutation(width)]


def lattice(rng, rows=ROWS, side=3):
    groups = rng.integers(side * side, size=rows)
    return 5.0 * np.c_[groups // side, groups % side] + rng.normal(size=(rows, 2)), groups


def uneven(rng, rows=ROWS):
    groups = rng.choice(4, size=rows, p=[0.6, 0.25, 0.1, 0.05])
    centres, spreads = np.array([[0, 0], [7, 1], [2, 7], [8, 8]]), np.array([1.2, 0.9, 0.7, 0.5])
    return centres[groups] + spreads[groups, None] * rng.normal(size=(rows, 2)), groups


def moons(rng, rows=ROWS):
    groups, angle = rng.integers(2, size=rows), rng.uniform(0, np.pi, rows)
    arcs = np.c_[np.cos(angle) + groups, (1 - 2 * groups) * np.sin(angle) + 0.4 * groups]
    return arcs + 0.09 * rng.normal(size=(rows, 2)), groups


def rings(rng, rows=ROWS):
    groups, angle = rng.integers(2, size=rows), rng.uniform(0, 2 * np.pi, rows)
    return (1 + groups)[:, None] * np.c_[np.cos(angle), np.sin(angle)] + 0.13 * rng.normal(size=(rows, 2)), groups


def speck(rng, rows=ROWS):
    groups = (rng.random(rows) < 0.01).astype(int)
    return rng.normal(size=(rows, 2)) * (1 - 0.6 * groups[:, None]) + np.outer(groups, [4.6, -2]), groups


def planted(shape, width, rows=ROWS, blend=True):
    def make(rng):
        view, groups = shape(rng, rows)
        return Puzzle(hidden(view, width, rng, blend), groups, view)

    return make


def cluttered(rng):
    view, groups = uneven(rng)
    clutter = [rng.exponential(size=(ROWS, 6)) ** 2, rng.standard_cauchy((ROWS, 4)), rng.integers(5, size=(ROWS, 6))]
    return Puzzle(np.hstack([hidden(view, 8, rng), *clutter]), groups, view)


def piled(rng):
    view, groups = uneven(rng)
    mostly_zero = rng.exponential(size=(ROWS, 8)) * (rng.random((ROWS, 8)) < np.geomspace(0.02, 0.7, 8))
    clipped = np.clip(rng.normal(size=(ROWS, 4)), -0.5, 0.5)
    return Puzzle(np.hstack([hidden(view, 8, rng), mostly_zero, clipped]), groups, view)


def counts(rng):
    groups = rng.integers(3, size=3000)
    rates = rng.lognormal(-1, 1.2, 60) * rng.lognormal(0, 0.5, (3, 60))
    values = rng.poisson(rates[groups] * rng.lognormal(0, 0.3, (3000, 1)))
    log_odds = np.log(rates[1:] / rates.sum(axis=1)[1:, None] * rates[0].sum() / rates[0])
    return Puzzle(values, groups, values @ log_odds.T)


def gappy(rng):
    view, groups = uneven(rng)
    values = view @ rng.normal(size=(2, 20)) + 2 * rng.normal(size=(ROWS, 20))
    return Puzzle(np.where(rng.random(values.shape) < 0.1, np.nan, values), groups, view)


def embedding(rng):
    view, groups = uneven(rng, 4000)
    topics = np.c_[view / view.std(axis=0), rng.normal(size=(4000, 30)) * np.linspace(2, 0.5, 30)]
    return Puzzle(topics @ rng.normal(size=(32, 768)) + rng.normal(size=(4000, 768)), groups, view)


def one_of_three(rng):
    (first, _), (second, _), (view, groups) = lattice(rng), uneven(rng), moons(rng)
    return Puzzle(hidden(np.c_[first, second, view], 24, rng), groups, view)


def invisible(rng):
    values = rng.normal(size=(5000, 7))
    view = values @ np.linalg.qr(rng.normal(size=(7, 2)))[0]
    return Puzzle(values, np.digitize(np.arctan2(*view.T), [-np.pi / 3, np.pi / 3]), view, generations=10)


def distance(noise_columns):
    def make(rng):
        groups = rng.integers(4, size=ROWS)
        corners = np.array([[0, 0, 0], [5, 0, 3], [0, 5, 3], [5, 5, 0]]) + rng.normal(size=(ROWS, 4, 3)).mean(axis=0)
        signal = (corners[groups] + rng.normal(size=(ROWS, 3))) * [1, 30, 0.01]
        noise = [rng.uniform(0, 100, (ROWS, noise_columns // 2)), rng.lognormal(size=(ROWS, noise_columns // 2))]
        return Puzzle(np.hstack([signal, *noise]), groups, None)

    return make


PUZZLES: dict[str, Callable[[np.random.Generator], Puzzle]] = {
    "four uneven groups in 60 blended variables": planted(uneven, 60),
    "a 3x3 lattice in 40": planted(lattice, 40),
    "two moons in 30": planted(moons, 30),
    "two rings in 30": planted(rings, 30),
    "a 1% group in 30": planted(speck, 30),
    "300 rows, groups in 2 of 40 columns": planted(uneven, 40, 300, blend=False),
    "600 rows, groups in 12 blended": planted(uneven, 12, 600),
    "groups beside skewed, Cauchy and discrete columns": cluttered,
    "groups beside mostly-zero and clipped columns": piled,
    "three groups that differ a little in each of 60 counts": counts,
    "groups with 10% of cells missing": gappy,
    "groups in a 768-variable embedding": embedding,
    "the least striking of three structures": one_of_three,
    "a plane that only the ratings reveal, in 7": invisible,
    "a distance, with 6 noise columns": distance(6),
    "a distance, with 60 noise columns": distance(60),
}
