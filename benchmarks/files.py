"""Whole commands on files: reading a CSV beside VisiData, and describing and exporting beside DuckDB."""

import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from benchmarks.programs import (
    SCREEN,
    batches,
    best_of_turns,
    command,
    duckdb_command,
    parquet_file,
    precompile,
    private_memory,
)
from benchmarks.timing import shape, sized, span, table
from iec_tui.data import cache
from tests.terminal import Terminal

ROWS = 1_000_000


def reading(folder):
    source = f"{folder}/table.csv"
    pyarrow.csv.write_csv(pa.concat_tables(batches(ROWS, 16)).drop_columns("group"), source)
    with Terminal(source, "--no-cache", size=SCREEN) as user, private_memory(user.process) as peak:
        ours = user.expect(f"Generation 0 · {ROWS:,} rows").last_output - user.started
    visidata = [sys.executable, "-m", "visidata", "--nothing"]
    with Terminal(source, program=visidata, size=SCREEN) as user, private_memory(user.process) as theirs_peak:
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


def describing(folder):
    rows = sized(30_000_000, 10_000_000)
    source = parquet_file(f"{folder}/table.parquet", rows, 16)

    def for_the_first_time():
        cache.clear()
        return command("describe", source, "--label", "group")

    means = f"CREATE TABLE means AS SELECT \"group\", avg(COLUMNS('v\\d+')) FROM '{source}' GROUP BY ALL"
    ours, theirs = best_of_turns(for_the_first_time, lambda: duckdb_command(means))
    job, ratio = f"the first `describe` of {shape(rows, 16)} Parquet", f"**{ours / theirs:.1f}x** as long"
    yield job, span(ours), f"DuckDB's GROUP BY {span(theirs)}", ratio, "at most 6x"
    size, values = cache.entries()[0].size, rows * (16 * 4 + 1)
    yield (
        "its cache",
        f"{size / 1e6:.0f} MB",
        f"the values {values / 1e6:.0f} MB",
        f"**{size / values:.2f}x**",
        "at most 1.1x",
    )
    cache.clear()


def exporting(folder):
    rows = sized(10_000_000, 3_000_000)
    source, target = parquet_file(f"{folder}/table.parquet", rows, 16), Path(folder, "out.parquet")
    command("info", source)
    ours, theirs = best_of_turns(
        lambda: command("export", source, "--label", "group", "-o", target, "--force"),
        lambda: duckdb_command(f"COPY (FROM '{source}') TO '{target}'"),
    )
    cache.clear()
    job = f"{shape(rows, 16)}, once cached, exported to Parquet"
    return job, span(ours), f"DuckDB's copy {span(theirs)}", f"**{ours / theirs:.1f}x** as long", "at most 2x"


def main():
    precompile()
    with tempfile.TemporaryDirectory() as folder:
        table(
            "Files",
            ["job", "iec-tui", "peer", "ratio", "goal"],
            [reading(folder), *describing(folder), exporting(folder)],
        )
