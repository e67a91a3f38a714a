"""What simulated users get from the default search, beside the published algorithm and the usual methods."""

import warnings
from itertools import combinations

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FastICA
from sklearn.metrics import adjusted_rand_score

from benchmarks import puzzles
from benchmarks.timing import table

SEEDS = range(3)
PAPER_GENERATIONS = 15


def standardised(values):
    return np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))


def best_pair(components, groups):
    """The best of the 36 plots of nine components, which is as many as four generations show."""
    pairs = combinations(range(min(9, components.shape[1])), 2)
    return max(puzzles.legibility(components[:, list(pair)], groups) for pair in pairs)


def by_ica(values, groups):
    with warnings.catch_warnings(action="ignore"):  # Gaussian directions never converge.
        sources = FastICA(min(values.shape[1], 60), random_state=0).fit_transform(values)
    oddness = abs(np.log(np.cosh(sources.clip(-30, 30))).mean(axis=0) - 0.3746)  # Against a Gaussian's.
    return best_pair(sources[:, np.argsort(-oddness)], groups)


def trial(make, seed):
    puzzle = make(np.random.default_rng([seed, 7]))
    values, groups, ours = standardised(puzzle.values), puzzle.groups, puzzles.solve(puzzle, seed)
    found = [ours[0], ours[-1], puzzles.solve(puzzle, seed, paper=True, generations=PAPER_GENERATIONS)[-1]]
    if puzzle.planted is None:
        plain = KMeans(groups.max() + 1, n_init=10, random_state=0).fit_predict(values)
        return [np.nan, *found, np.nan, np.nan, adjusted_rand_score(groups, plain)]
    by_pca = best_pair(PCA(min(9, values.shape[1]), random_state=0).fit_transform(values), groups)
    return [puzzles.legibility(puzzle.planted, groups), *found, by_pca, by_ica(values, groups), np.nan]


def main():
    def scored(name):
        medians = np.median([trial(puzzles.PUZZLES[name], seed) for seed in SEEDS], axis=0)
        return name, *("" if np.isnan(score) else f"{score:.2f}" for score in medians)

    header = ["table", "planted view", "first nine", "after 3 generations", "`--paper` after 15", "PCA", "FastICA"]
    table("Search", [*header, "k-means"], map(scored, puzzles.PUZZLES))
