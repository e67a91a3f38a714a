"""Reading a CSV beside VisiData, and exporting beside duckdb."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv

import iec_tui
from benchmarks.programs import batches, command, parquet_file, private_memory
from benchmarks.timing import once, span, table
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
    source, target = parquet_file(f"{folder}/table.parquet", 10_000_000, 16), Path(folder, "out.parquet")
    run = iec_tui.Exploration(iec_tui.load(source, label="group"))
    iec_tui.save(run)
    copy = f"SET enable_progress_bar = false; COPY (FROM '{source}') TO '{target}'"
    script = [sys.executable, "-c", f"import duckdb; duckdb.sql({copy!r})"]

    def timed(work):
        target.unlink(missing_ok=True)
        return once(work)[0]

    for job, *works in (
        ("from Python", lambda: iec_tui.export(run, target), lambda: duckdb.sql(copy)),
        (
            "as a command",
            lambda: command("export", source, "-o", target),
            lambda: subprocess.run(script, check=True, capture_output=True),
        ),
    ):
        ours, theirs = map(min, zip(*([*map(timed, works)] for _ in range(4))))
        ratio = f"**{ours / theirs:.1f}x** as long"
        yield f"10M x 16 exported to Parquet, {job}", span(ours), f"duckdb's copy {span(theirs)}", ratio, "at most 2x"
    command("cache", "--clear")


def main():
    with tempfile.TemporaryDirectory() as folder:
        table("Files", ["job", "iec-tui", "peer", "ratio", "goal"], [reading(folder), *exporting(folder)])
