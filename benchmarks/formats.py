"""Each format beside its own library: the time to get every cell of a file into memory."""

import bz2
import json
import lzma
import sqlite3
import tempfile
import warnings
import zipfile
from contextlib import closing
from pathlib import Path

import anndata
import duckdb
import flowio
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.json
import pyarrow.orc
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse
from astropy.table import Table

import iec_tui
from benchmarks.timing import best_time, shape, sized, span, table
from iec_tui.compute.threads import Threads, allowed_cores
from iec_tui.data.asking import inputs_of, origin_of
from iec_tui.data.load import read_table
from iec_tui.data.reading.inputs import file_input, open_source
from iec_tui.data.reading.options import Reading

COLUMNS = 16
PARTS = 10_000


def rows_of(count):
    rng = np.random.default_rng(0)
    columns = {f"v{number}": rng.normal(size=count).round(4) for number in range(COLUMNS - 1)}
    return pa.table(columns | {"group": rng.choice(["red", "green", "blue"], count)})


def as_csv(rows):
    pyarrow.csv.write_csv(rows, sink := pa.BufferOutputStream(), pyarrow.csv.WriteOptions(quoting_style="none"))
    return sink.getvalue().to_pybytes()


# Each of these writes a file, and gives its shape, the peer's name, and the peer's reading of it.


def parquet(path):
    pq.write_table(rows := rows_of(sized(4_000_000, 1_000_000)), path)
    return rows.shape, "pyarrow", lambda: pq.read_table(path)


def embeddings_in_parquet(path):
    values = np.random.default_rng(0).random((sized(200_000, 50_000), 384), np.float32)
    pq.write_table(pa.table({"e": pa.FixedSizeListArray.from_arrays(values.ravel(), 384)}), path, row_group_size=20_000)
    return values.shape, "pyarrow", lambda: pq.read_table(path)


def folder_of_parts(path):
    rows, size = rows_of(100 * sized(PARTS, PARTS // 5)), 100
    for number in range(len(rows) // size):
        (folder := path / f"day={number // 10}").mkdir(parents=True, exist_ok=True)
        pq.write_table(rows.slice(number * size, size), folder / f"part-{number:05}.parquet")
    return rows.shape, "pyarrow", lambda: pq.read_table(path)


def feather(path):
    pyarrow.feather.write_feather(rows := rows_of(sized(4_000_000, 1_000_000)), path)
    return rows.shape, "pyarrow", lambda: pyarrow.feather.read_table(path)


def orc(path):
    pyarrow.orc.write_table(rows := rows_of(sized(2_000_000, 500_000)), path)
    return rows.shape, "pyarrow", lambda: pyarrow.orc.read_table(path)


def sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        (rows := rows_of(sized(400_000, 100_000))).to_pandas().to_sql("rows", database, index=False)

    def peer():
        with closing(sqlite3.connect(path)) as database:
            return pd.read_sql("SELECT * FROM rows", database)

    return rows.shape, "sqlite3 and pandas", peer


def duckdb_file(path):
    with duckdb.connect(path) as database:
        database.from_arrow(rows := rows_of(sized(8_000_000, 2_000_000))).create("rows")

    def peer():
        with duckdb.connect(path, read_only=True) as database:
            return database.table("rows").to_arrow_table()

    return rows.shape, "DuckDB", peer


def json_lines(path):
    (rows := rows_of(sized(400_000, 100_000))).to_pandas().to_json(path, orient="records", lines=True)
    return rows.shape, "pyarrow", lambda: pyarrow.json.read_json(path)


def json_array(path):
    (rows := rows_of(sized(200_000, 50_000))).to_pandas().to_json(path, orient="records")
    return rows.shape, "json and pyarrow", lambda: pa.Table.from_pylist(json.loads(path.read_bytes()))


def zipped_csv(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("rows.csv", as_csv(rows := rows_of(sized(1_000_000, 250_000))))
    return rows.shape, "zipfile and pyarrow", lambda: pyarrow.csv.read_csv(zipfile.ZipFile(path).open("rows.csv"))


def bz2_csv(path):
    path.write_bytes(bz2.compress(as_csv(rows := rows_of(sized(400_000, 100_000)))))
    return rows.shape, "bz2 and pyarrow", lambda: pyarrow.csv.read_csv(bz2.open(path))


def xz_csv(path):
    path.write_bytes(lzma.compress(as_csv(rows := rows_of(sized(400_000, 100_000))), preset=0))
    return rows.shape, "lzma and pyarrow", lambda: pyarrow.csv.read_csv(lzma.open(path))


def arff(path):
    rows = rows_of(sized(200_000, 50_000))
    kinds = ["numeric"] * (COLUMNS - 1) + ["{red,green,blue}"]
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(rows.column_names, kinds))
    path.write_bytes(f"@relation rows\n{header}@data\n".encode() + as_csv(rows).partition(b"\n")[2])
    return rows.shape, "SciPy", lambda: scipy.io.arff.loadarff(path)


def h5ad(path):
    rng, (cells, genes), step = np.random.default_rng(0), (sized(100_000, 20_000), 30_000), 20
    indices = (np.arange(0, genes, step) + rng.integers(step, size=(cells, genes // step))).astype(np.int32).ravel()
    counts = rng.integers(1, 9, len(indices)).astype(np.float32)
    matrix = scipy.sparse.csr_matrix((counts, indices, np.arange(0, len(indices) + 1, genes // step)), (cells, genes))
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", False):
        anndata.AnnData(matrix).write_h5ad(path)
    return matrix.shape, "anndata", lambda: anndata.read_h5ad(path)


def fcs(path):
    values = np.random.default_rng(0).random((sized(2_000_000, 500_000), COLUMNS), np.float32)
    detectors, spill = [f"FL{number}" for number in range(COLUMNS)], np.eye(COLUMNS) + 0.01
    keywords = {"spillover": ",".join(map(str, [COLUMNS, *detectors, *spill.ravel()]))}
    with path.open("wb") as file:
        flowio.create_fcs(file, values.ravel(), detectors, metadata_dict=keywords)
    return values.shape, "FlowIO and NumPy", lambda: flowio.FlowData(path).as_array() @ np.linalg.inv(spill)


def fits(path):
    rows = rows_of(sized(2_000_000, 500_000))
    Table.from_pandas(rows.to_pandas()).write(path, format="fits")
    return rows.shape, "Astropy", lambda: Table.read(path, format="fits").to_pandas()


FORMATS = {
    "Parquet": parquet,
    "an embedding in Parquet": embeddings_in_parquet,
    "a folder of Parquet parts": folder_of_parts,
    "Feather": feather,
    "ORC": orc,
    "SQLite": sqlite,
    "DuckDB": duckdb_file,
    "JSON Lines": json_lines,
    "a JSON array": json_array,
    "CSV in a zip": zipped_csv,
    "CSV in bz2": bz2_csv,
    "CSV in xz": xz_csv,
    "ARFF": arff,
    "sparse h5ad": h5ad,
    "FCS, compensated": fcs,
    "FITS": fits,
}


def read(path):
    """Every cell, as the format's source hands it over."""
    source = open_source(file_input(str(path)), Reading())
    return list(Threads(allowed_cores()).map(lambda work: work(), source.batches()))


def compared(name, folder):
    path = Path(folder, FORMATS[name].__name__)
    size, peer, peer_reading = FORMATS[name](path)
    ours, theirs = best_time(lambda: read(path), 2)[0], best_time(peer_reading, 2)[0]
    loading = best_time(lambda: iec_tui.load(path, cache=False), 1)[0]
    return name, shape(*size), span(ours), f"{peer} {span(theirs)}", f"**{ours / theirs:.2f}x**", span(loading)


class Previewed(Exception):
    pass


def until_preview(path):
    def stop(_):
        raise Previewed

    try:
        read_table(origin_of(inputs_of(path), Reading(), None, None, cache=False), stop)
    except Previewed:
        return


def promptness(folder):
    """The same rows in many parts and in one, until there are some to draw."""
    rows = folder_of_parts(parts := Path(folder, "parts"))[2]()
    pq.write_table(rows, whole := Path(folder, "whole.parquet"))
    for name, path in ((f"{len(rows) // 100:,} parts", parts), ("one file", whole)):
        yield name, span(best_time(lambda path=path: until_preview(path), 2)[0])


def main():
    def rows():
        for name in FORMATS:
            with tempfile.TemporaryDirectory() as folder:
                yield compared(name, folder)

    header = ["format", "rows x columns", "iec-tui", "its own library", "ratio (goal: at most 1.5x)", "a whole `load`"]
    table("Formats", header, rows())
    with tempfile.TemporaryDirectory() as folder:
        table("From a path to a preview", ["source", "time"], promptness(folder))
