"""What a skilled user would write: lay out a sample, run HDBSCAN on that, and give each row its neighbour's group.

Each library is imported only when it is used, since that is part of the time.
"""

import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np

SAMPLED_ROWS = 5000


def by_pacmap(points):
    from pacmap import PaCMAP

    return PaCMAP().fit_transform(points)


def by_umap(points):
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):  # Of defaults that will change.
        return UMAP().fit_transform(points)


def by_open_tsne(points):
    from openTSNE import TSNE

    return np.asarray(TSNE(n_jobs=-1).fit(points))


LAYOUTS = {"PaCMAP": by_pacmap, "umap-learn": by_umap, "openTSNE": by_open_tsne}


def groups_in(layout):
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(min_cluster_size=max(len(layout) // 100, 10), copy=False).fit_predict(layout)


def nearest_in(index, rows, count):
    """In blocks on a pool, which is three times as quick as faiss's own threads, since those contend with BLAS's."""
    import faiss
    from threadpoolctl import threadpool_limits

    cores = len(os.sched_getaffinity(0))
    with threadpool_limits(1), ThreadPoolExecutor(cores, initializer=faiss.omp_set_num_threads, initargs=[1]) as pool:
        return np.vstack([*pool.map(lambda block: index.search(block, count)[1], np.array_split(rows, 64))])


def label_file(method, source, target):
    import faiss
    import pyarrow.parquet

    rows = pyarrow.parquet.read_table(source)
    values = np.array([column.to_numpy() for column in rows.drop_columns("group").columns])
    values = np.ascontiguousarray((values / values.std(axis=1, keepdims=True)).T)
    sample = values[np.random.default_rng(0).choice(len(values), SAMPLED_ROWS, replace=False)]
    layout = LAYOUTS[method](sample)
    index = faiss.index_factory(sample.shape[1], "IVF64,Flat")
    index.train(sample)
    index.add(sample)
    nearest = nearest_in(index, values, 1)[:, 0]
    added = {"iec_x": layout[nearest, 0], "iec_y": layout[nearest, 1], "iec_partition": groups_in(layout)[nearest]}
    for name, column in added.items():
        rows = rows.append_column(name, [column])
    pyarrow.parquet.write_table(rows, target, use_dictionary=["group", "iec_partition"])


if __name__ == "__main__":
    label_file(*sys.argv[1:])
