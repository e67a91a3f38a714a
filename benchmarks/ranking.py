"""Ranking, beside the best that numpy can do for the same distances, on the same cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import iec_tui
from benchmarks.timing import best_time, sized, span, table
from iec_tui.compute.threads import allowed_cores

K = 5
GOAL = 6


def columns_and_groups(rows, rng):
    """Sixteen columns, in which the groups differ from plainly to faintly."""
    groups = rng.integers(K, size=rows).astype(np.int8)
    values = rng.normal(size=(16, rows)) + rng.normal(0, 1.5, (16, K))[:, groups]
    return values + rng.normal(size=values.shape) * np.geomspace(0.1, 100, 16)[:, None], groups


def by_numpy(groups, column):
    """Every group's D from one sort. A group's curve gains only at its own rows, so only those are looked at."""
    order = np.argsort(column)
    ordered, sides = column[order], groups[order]
    is_tied = (ordered[1:] == ordered[:-1]).any()
    distances = []
    for group in range(K):
        places = np.flatnonzero(sides == group)
        own, others = len(places), len(column) - len(places)
        before, ranks = (places, np.arange(own)), np.arange(1, own + 1)
        after = (places + 1, ranks)
        if is_tied:
            values = ordered[places]
            before, after = ([np.searchsorted(v, values, end) for v in (ordered, values)] for end in ("left", "right"))
        gaps = [abs(mine / own - (everyone - mine) / others).max() for everyone, mine in (before, after)]
        distances.append(max(gaps))
    return distances


def measured(kind, rng):
    values, groups = columns_and_groups(sized(2_000_000, 100_000), rng)
    values = values.astype(kind)
    data = iec_tui.load(np.vstack([values, groups]).T, label="x17")
    ours, records = best_time(lambda: iec_tui.describe(data).records())
    with ThreadPoolExecutor(allowed_cores()) as pool:
        theirs, distances = best_time(lambda: list(pool.map(partial(by_numpy, groups), values)), 3)
    assert all(abs(r["distance"] - distances[int(r["variable"][1:]) - 1][int(r["partition"])]) < 1e-15 for r in records)
    job = f"five groups of {len(groups):,} x 16 {np.dtype(kind)} ranked (identical D)"
    return job, span(ours), span(theirs), f"**{theirs / ours:.1f}x**", f"{GOAL}x"


def main():
    rows = (measured(kind, np.random.default_rng(0)) for kind in (np.float64, np.float32))
    table("Ranking", ["job", "iec-tui", "numpy, one sort a column", "lead", "goal"], rows)
