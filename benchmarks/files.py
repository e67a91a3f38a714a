"""Reading a CSV beside VisiData, and exporting beside duckdb."""

import sys
import tempfile
import time

import duckdb
import pyarrow as pa
import pyarrow.csv

import iec_tui
from benchmarks.programs import batches, command, parquet_file, private_memory
from benchmarks.timing import best_time, span, table
from tests.terminal import Terminal

ROWS = 1_000_000


def reading(folder):
    source = f"{folder}/table.csv"
    pyarrow.csv.write_csv(pa.concat_tables(batches(ROWS, 16)).drop_columns("group"), source)
    for _ in range(2):  # The first run may have to compile.
        with Terminal(source, "--new", "--no-cache", size=(160, 48)) as user, private_memory(user.process) as peak:
            ours = user.expect(f"Generation 0 · {ROWS:,} rows").last_output - user.started
    visidata = [sys.executable, "-m", "visidata", "--nothing"]
    with Terminal(source, program=visidata, size=(160, 48)) as user, private_memory(user.process) as theirs_peak:
        user.expect(f"{ROWS} rows").type("%!l%.").expect("loaded 1000000 points")
        user.expect(lambda: sum(map(bool, user.dots)) > 20 and "%" not in user.screen.display[-1])
        theirs = time.perf_counter() - user.started
    return (
        "a 1M x 16 CSV read and drawn",
        f"{span(ours)}, {peak[0]:.0f} MB",
        f"VisiData {span(theirs)}, {theirs_peak[0]:.0f} MB",
        f"**{theirs / ours:.1f}x** sooner",
        "5x, under 500 MB",
    )


def exporting(folder):
    source = parquet_file(f"{folder}/table.parquet", 10_000_000, 16)
    iec_tui.save(iec_tui.Exploration(iec_tui.load(source, label="group")))
    ours = min(command("export", source, "-o", f"{folder}/ours.parquet", "--force")[0] for _ in range(3))
    theirs = best_time(lambda: duckdb.sql(f"COPY (FROM '{source}') TO '{folder}/theirs.parquet'"), 2)[0]
    command("cache", "--clear")
    return (
        "`export` of 10M x 16 to Parquet",
        span(ours),
        f"duckdb's copy {span(theirs)}",
        f"**{ours / theirs:.1f}x** as long",
        "at most 2x",
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        table("Files", ["job", "iec-tui", "peer", "ratio", "goal"], (job(folder) for job in (reading, exporting)))
