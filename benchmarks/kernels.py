"""Drawing, clustering and ranking, each beside the best ordinary use of its peers, on the same cores."""

from concurrent.futures import ThreadPoolExecutor

import datashader
import faiss
import fast_histogram
import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.cluster import KMeans

import iec_tui
from benchmarks.timing import best_time, span, table
from iec_tui.compute.threads import allowed_cores, serial_blas
from iec_tui.evolution.breeding import Child
from iec_tui.exploration.modes import Clusterings
from iec_tui.partitions.centres import nearest_centres

WIDTH, HEIGHT = 102, 52  # Dots in a panel at 160x48.
K, FITTED_ROWS, STARTS = 5, 20_000, 10


def groups_of(rows, rng):
    truth = rng.integers(K, size=rows)
    return rng.standard_normal((rows, 16), np.float32) + rng.normal(0, 1.5, (K, 16)).astype(np.float32)[truth], truth


class ReadEverything:
    def of(self, chunk):
        return chunk.values.max()

    def merge(self, earlier, later):
        return earlier


def reading_time(data):
    return best_time(lambda: data.reduce(ReadEverything()))[0]


def drawing(rng):
    values = groups_of(10_000_000, rng)[0]
    run = iec_tui.Exploration(iec_tui.load(values))
    ours, counts = best_time(lambda: run.densities(WIDTH, HEIGHT))
    assert counts.sum(axis=(1, 2)).min() > 0.99 * len(values)

    axes = np.vstack([panel.projection.axes for panel in run.panels]).astype(np.float32)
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
    return row("nine panels from 10M x 16", ours, peers, 3, reading_time(run.table))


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
            members = Clusterings(run.bench, K).members([Child(genes, "") for genes in weights], None)
        return np.hstack(run.table.reduce(LabelEverything([member.rule for member in members])))

    def by_sklearn(scaled):
        return KMeans(K, n_init=STARTS, random_state=0).fit(scaled[:FITTED_ROWS]).predict(scaled)

    def by_faiss(scaled):
        model = faiss.Kmeans(16, K, nredo=STARTS, max_points_per_centroid=FITTED_ROWS)
        model.train(scaled[:FITTED_ROWS])
        return model.index.search(scaled, 1)[1].ravel()

    room = np.empty_like(values)

    def peer(cluster):
        return [cluster(np.multiply(values, np.sqrt(genes, dtype=np.float32), out=room)) for genes in weights]

    def inertia(labels, genes):
        return (
            pd.DataFrame(values, dtype=float).groupby(labels).var(ddof=0).mul(np.bincount(labels), axis=0).sum() @ genes
        )

    time, labels = best_time(ours)
    peers = {"scikit-learn": best_time(lambda: peer(by_sklearn), 2), "faiss": best_time(lambda: peer(by_faiss), 2)}
    excess = max(
        inertia(labels[place], genes) / min(inertia(found[place], genes) for _, found in peers.values()) - 1
        for place, genes in enumerate(weights)
    )
    assert excess < 0.01
    job = f"nine clusterings of 2M x 16 (inertia at most {excess:+.2%} on the best peer's)"
    return row(job, time, {name: seconds for name, (seconds, _) in peers.items()}, 3, reading_time(run.table))


def ranking(rng):
    values, truth = groups_of(2_000_000, rng)
    values = values + rng.normal(size=values.shape) * np.geomspace(0.1, 100, 16)  # From plain to faint differences.
    data = iec_tui.load(np.c_[values, truth], label="x17")
    ours, records = best_time(lambda: iec_tui.describe(data).records())
    by_column = np.ascontiguousarray(values.T)

    def by_scipy(group):
        inside = truth == group
        return [ks_2samp(column[inside], column[~inside], method="asymp").statistic for column in by_column]

    def peer():
        with ThreadPoolExecutor(allowed_cores()) as pool:
            return list(pool.map(by_scipy, range(K)))

    theirs, distances = best_time(peer, 1)
    assert all(abs(r["distance"] - distances[int(r["partition"])][int(r["variable"][1:]) - 1]) < 1e-15 for r in records)
    return row("five partitions of 2M x 16 ranked (identical D)", ours, {"SciPy": theirs}, 30, reading_time(data))


def row(job, ours, peers, goal, floor):
    listing = ", ".join(f"{name} {span(seconds)}" for name, seconds in peers.items())
    return (
        job,
        span(ours),
        listing,
        f"**{min(peers.values()) / ours:.1f}x**",
        f"{goal}x",
        f"{ours / floor:.1f}x {span(floor)}",
    )


def main():
    rows = (measure(np.random.default_rng(0)) for measure in (drawing, clustering, ranking))
    table("Kernels", ["job", "iec-tui", "peers", "lead", "goal", "against just reading the values"], rows)
