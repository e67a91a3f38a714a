"""Made-up files, and whole runs of a program with their time and memory."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from tests.terminal import PROGRAM

SCREEN = (160, 48)


def batches(rows, columns, gaps=0.0, levels=5, only=None):
    """Groups in the first few variables, and a label. They come mixed, unless `only` one is asked for."""
    centres = np.random.default_rng(columns).normal(0, 3, (levels, columns)) * (np.arange(columns) < 6)
    rng, step = np.random.default_rng([rows, only or 0]), 2**24 // columns
    names = pa.array([f"group {level}" for level in range(levels)])
    for start in range(0, rows, step):
        size = min(step, rows - start)
        groups = rng.integers(levels, size=size) if only is None else np.full(size, only)
        values = rng.standard_normal((columns, size), np.float32) + centres.T.astype(np.float32)[:, groups]
        if gaps:
            values[rng.random(values.shape) < gaps] = np.nan
        yield pa.table({f"v{place}": column for place, column in enumerate(values)} | {"group": names.take(groups)})


def parquet_file(path, rows, columns, **options):
    tables = batches(rows, columns, **options)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(path, first.schema, use_dictionary=["group"]) as writer:
        writer.write_table(first)
        for more in tables:
            writer.write_table(more)
    return Path(path)


def sorted_folder(path, rows, columns, levels=5):
    """Parts of up to two million rows, in order of their group. A group's parts are copies, which are quick to make."""
    Path(path).mkdir()
    copies = -(-rows // (levels * 2_000_000))
    for level in range(levels):
        first = parquet_file(f"{path}/part-{level}-0000.parquet", rows // (levels * copies), columns, only=level)
        for copy in range(1, copies):
            shutil.copy(first, f"{path}/part-{level}-{copy:04}.parquet")
    return Path(path)


@contextmanager
def private_memory(process):
    """Gives a list whose one item is the most private memory that the process has had, in MB."""
    peak, done = [0.0], threading.Event()

    def watch():
        while not done.wait(0.02):
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak[0] = max(peak[0], int(status.split("RssAnon:")[1].split()[0]) / 1000)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def command(*words, program=PROGRAM):
    """The seconds that a program takes, and its peak private memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen([*program, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with private_memory(process) as peak:
        errors = process.communicate()[1]
    assert not process.returncode, errors.decode()
    return time.perf_counter() - start, peak[0]


def best_of_turns(*works):
    """The least seconds of each, run in turn so that they meet the same machine."""
    return map(min, zip(*([work()[0] for work in works] for _ in range(2))))


def duckdb_command(sql):
    return command("-c", f"import duckdb; duckdb.sql({sql!r})", program=[sys.executable])


@cache
def precompile():
    command("-m", "iec_tui.cli.precompile", program=[sys.executable])


def nine_drawn(terminal):
    """The seconds from the program's start until every panel has dots."""

    def are_drawn():
        lines = terminal.dots
        height, width = len(lines) // 3, terminal.screen.columns // 3
        ninths = (lines[down * height : (down + 1) * height] for down in range(3))
        return all(any(line[x * width : (x + 1) * width].strip() for line in some) for some in ninths for x in range(3))

    return terminal.expect(are_drawn).last_output - terminal.started


def settle(terminal, quiet=0.7):
    while terminal.read(quiet):
        pass
