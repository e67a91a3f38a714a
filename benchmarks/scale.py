"""The real program on a folder of Parquet that is sorted by group, from 24,000 rows to 300 million.

It needs 35 GB of disk. IEC_TUI_BENCHMARK_ROWS sets another largest size.
"""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.programs import SCREEN, command, nine_drawn, precompile, private_memory, settle, sorted_folder
from benchmarks.timing import shape, sized, span, table
from iec_tui.data import cache
from tests.terminal import Terminal

COLUMNS = 8
GENERATIONS = 3
PATIENCE = 3600
COMPARED = ("first nine panels", "Enter, to new panels")


def in_the_app(source, rows):
    whole = f"· {rows:,} rows"
    with Terminal(source, size=SCREEN) as user, private_memory(user.process) as peak:
        first = nine_drawn(user)
        read = (
            user.expect(lambda: whole in user.text and "preview" not in user.text, PATIENCE).last_output - user.started
        )
        settle(user)
        answers, sharpenings, breeding_bytes, rating_bytes = [], [], [], []
        for generation in range(1, GENERATIONS + 1):
            sent = len(user.output)
            for key in "377":
                settle(user.type(key), 0.15)
            rating_bytes.append((len(user.output) - sent) / 3)
            sent, pressed = len(user.output), time.perf_counter()
            answers.append(user.type("\r").expect(f"Generation {generation}").last_output - pressed)
            sharpenings.append(user.expect(f"Generation {generation} {whole}", PATIENCE).last_output - pressed)
            settle(user)
            breeding_bytes.append(len(user.output) - sent)
        sent, ticks = len(user.output), cpu_ticks(user)
        user.read(2)
        idle = f"{len(user.output) - sent} B, {(cpu_ticks(user) - ticks) / 2:.0f}% CPU"
        assert user.type("q").exit_code() == 0
    with Terminal(source, size=SCREEN) as user:
        reopened = nine_drawn(user)
    return {
        "first nine panels": first,
        "every row read and drawn": read,
        "reopened": reopened,
        "Enter, to new panels": median(answers),
        "Enter, to planes of every row": median(sharpenings),
        "bytes for a generation, and a rating": f"{max(breeding_bytes) / 1000:.0f}, {max(rating_bytes) / 1000:.1f} kB",
        "idle": idle,
        "private memory of the app": f"{peak[0]:.0f} MB",
    }


def measure(rows):
    with tempfile.TemporaryDirectory() as folder:
        source = sorted_folder(f"{folder}/parts", rows, COLUMNS)
        figures = in_the_app(source, rows)
        for name, words in (("describe", ()), ("export", ("-o", f"{folder}/rows.parquet"))):
            seconds, memory = command(name, source, "--label", "group", *words)
            figures[f"`{name}`, once cached"] = f"{span(seconds)}, {memory:.0f} MB"
        cache.clear()
    return figures


def cpu_ticks(terminal):
    return sum(map(int, Path(f"/proc/{terminal.process.pid}/stat").read_text().split()[13:15]))


def main():
    precompile()
    sizes = (24_000, 10**6, int(os.environ.get("IEC_TUI_BENCHMARK_ROWS", sized(300_000_000, 30_000_000))))
    found = [*map(measure, sizes)]

    def cell(name, value):
        if name in COMPARED:
            return f"{span(value)} ({value / found[0][name]:.1f}x)"
        return value if isinstance(value, str) else span(value)

    lines = ([name, *(cell(name, figures[name]) for figures in found)] for name in found[0])
    table("Size", ["", *(shape(rows, COLUMNS) for rows in sizes)], lines)
