"""Drawing and clustering, each beside the best that a skilled user would write, at equal work on the same cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import datashader
import fast_histogram
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import iec_tui
from benchmarks.timing import best_time, span, table
from iec_tui.compute.threads import allowed_cores, serial_blas
from iec_tui.evolution.breeding import Child
from iec_tui.exploration.modes import Clusterings
from iec_tui.partitions.centres import nearest_centres

WIDTH, HEIGHT = 102, 52  # Dots in a panel at 160x48.
K, STARTS, COMPETING_ROWS, FITTED_ROWS, ROUNDS = 5, 10, 2048, 25_000, 30  # The schedule of iec-tui's own k-means.
PEER_BLOCK = 4096
GOAL = 5


def groups_of(rows, rng):
    truth = rng.integers(K, size=rows)
    return rng.standard_normal((rows, 16), np.float32) + rng.normal(0, 1.5, (K, 16)).astype(np.float32)[truth], truth


class ReadEverything:
    def of(self, chunk):
        return [chunk.narrow(name).max() for name in chunk.columns]

    def merge(self, earlier, later):
        return earlier


def reading_time(data):
    return best_time(lambda: data.reduce(ReadEverything()))[0]


def drawing(rng):
    values = groups_of(10_000_000, rng)[0]
    run = iec_tui.Exploration(iec_tui.load(values), views="planes")
    ours, counts = best_time(lambda: run.densities(WIDTH, HEIGHT))
    assert counts.sum(axis=(1, 2)).min() > 0.99 * len(values)

    axes = np.vstack([panel.view.axes for panel in run.panels]).astype(np.float32)
    by_column = np.ascontiguousarray(values.T)  # The layout in which BLAS is quickest here.
    seen = axes @ by_column[:, :25_000]
    limits = np.c_[seen.min(axis=1), seen.max(axis=1)].astype(float).reshape(9, 2, 2).tolist()

    def by_datashader(x, y, limit):
        canvas = datashader.Canvas(WIDTH, HEIGHT, *map(tuple, limit))
        return canvas.points(pd.DataFrame({"x": x, "y": y}, copy=False), "x", "y")

    def by_fast_histogram(x, y, limit):
        return fast_histogram.histogram2d(x, y, (WIDTH, HEIGHT), limit)

    projected = np.empty((18, len(values)), np.float32)

    def peer(count):
        np.matmul(axes, by_column, out=projected)
        with ThreadPoolExecutor(allowed_cores()) as pool:
            return list(pool.map(count, projected[::2], projected[1::2], limits))

    peers = {
        "BLAS + datashader": best_time(lambda: peer(by_datashader), 3)[0],
        "BLAS + fast-histogram": best_time(lambda: peer(by_fast_histogram), 3)[0],
    }
    return row("nine panels from 10M x 16", ours, peers, reading_time(run.table))


class LabelEverything:
    def __init__(self, rules):
        self.rules = rules

    def of(self, chunk):
        return [nearest_centres(self.rules, chunk)]

    def merge(self, earlier, later):
        return earlier + later


def clustering(rng):
    values = groups_of(2_000_000, rng)[0]
    run = iec_tui.Exploration(iec_tui.load(values), paper=True)
    weights = rng.dirichlet(np.ones(16), 9)

    def ours():
        with serial_blas():
            members = Clusterings(run.analysis, K).members([Child(genes, "") for genes in weights], None)
        return np.hstack(run.table.reduce(LabelEverything([member.rule for member in members])))

    by_column = np.ascontiguousarray(values.T)

    def fitted(genes):
        roots = np.sqrt(genes, dtype=np.float32)
        scaled = values[:FITTED_ROWS] * roots
        winner = KMeans(K, n_init=STARTS, max_iter=ROUNDS, random_state=0).fit(scaled[:COMPETING_ROWS])
        return KMeans(K, init=winner.cluster_centers_, n_init=1, max_iter=ROUNDS).fit(scaled).cluster_centers_ / roots

    def labelled(slopes, offsets, start):
        """All nine at once. A running maximum is several times quicker than argmax across so short an axis."""
        scores = (slopes @ by_column[:, start : start + PEER_BLOCK]).reshape(9, K, -1)
        scores += offsets
        top, best = scores[:, 0], np.zeros((9, scores.shape[2]), np.int8)
        for centre in range(1, K):
            np.maximum(best, (scores[:, centre] > top) * np.int8(centre), out=best)
            np.maximum(top, scores[:, centre], out=top)
        return best

    def peer():
        with threadpool_limits(1), ThreadPoolExecutor(allowed_cores()) as pool:
            centres = np.array([*map(fitted, weights)])
            slopes = (centres * weights[:, None]).astype(np.float32)
            offsets = -0.5 * (slopes * centres).sum(axis=2, keepdims=True, dtype=np.float32)
            label = partial(labelled, slopes.reshape(9 * K, -1), offsets)
            return np.hstack([*pool.map(label, range(0, len(values), PEER_BLOCK))])

    def inertia(labels, genes):
        return (
            pd.DataFrame(values, dtype=float).groupby(labels).var(ddof=0).mul(np.bincount(labels), axis=0).sum() @ genes
        )

    time, labels = best_time(ours)
    theirs, found = best_time(peer, 3)
    excess = max(inertia(own, genes) / inertia(other, genes) - 1 for own, other, genes in zip(labels, found, weights))
    assert excess < 0.01
    job = f"nine clusterings of 2M x 16 (inertia at most {excess:+.2%} on the peer's)"
    return row(job, time, {"scikit-learn and blocked products": theirs}, reading_time(run.table))


def row(job, ours, peers, floor):
    listing = ", ".join(f"{name} {span(seconds)}" for name, seconds in peers.items())
    return (
        job,
        span(ours),
        listing,
        f"**{min(peers.values()) / ours:.1f}x**",
        f"{GOAL}x",
        f"{ours / floor:.1f}x {span(floor)}",
    )


def main():
    rows = (measure(np.random.default_rng(0)) for measure in (drawing, clustering))
    table("Kernels", ["job", "iec-tui", "peers", "lead", "goal", "against just reading the values"], rows)
