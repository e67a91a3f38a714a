"""Made-up files, and whole runs of a program with their time and memory."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from tests.terminal import PROGRAM


def batches(rows, columns, gaps=0.0, levels=5):
    """Five groups in the first few variables, and a label."""
    rng = np.random.default_rng(rows + columns)
    centres, step = rng.normal(0, 3, (levels, columns)) * (np.arange(columns) < 6), 2**24 // columns
    names = pa.array([f"group {level}" for level in range(levels)])
    for start in range(0, rows, step):
        groups = rng.integers(levels, size=min(step, rows - start))
        values = rng.standard_normal((columns, len(groups)), np.float32) + centres.T.astype(np.float32)[:, groups]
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


def command(*words):
    """The seconds that `iec-tui` takes, and its peak private memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen([*PROGRAM, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with private_memory(process) as peak:
        errors = process.communicate()[1]
    assert not process.returncode, errors.decode()
    return time.perf_counter() - start, peak[0]


def settle(terminal, quiet=0.7):
    while terminal.read(quiet):
        pass
