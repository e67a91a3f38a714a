"""The real program on a 160x48 pseudo-terminal, from 24,000 rows to 100 million. Needs 25 GB of disk."""

import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.programs import command, parquet_file, private_memory, settle
from benchmarks.timing import span, table
from tests.terminal import Terminal

SIZES = {"24,000 x 16": (24_000, 16), "1M x 16": (10**6, 16), "10M x 16": (10**7, 16)}
SIZES |= {"100M x 16": (10**8, 16), "24,000 x 200": (24_000, 200), "1M x 200": (10**6, 200)}
SCREEN = (160, 48)


def measure(rows, columns):
    with tempfile.TemporaryDirectory() as folder:
        source, whole = parquet_file(f"{folder}/table.parquet", rows, columns), f"· {rows:,} rows"
        with Terminal(source, size=SCREEN) as user, private_memory(user.process) as peak:
            first = user.drawn().last_output - user.started
            read = user.expect(whole, 900).last_output - user.started
            settle(user)
            answers, sharpenings, breeding_bytes, rating_bytes = [], [], [], []
            for generation in range(1, 8):
                sent = len(user.output)
                for key in "377":
                    settle(user.type(key), 0.15)
                rating_bytes.append((len(user.output) - sent) / 3)
                sent, pressed = len(user.output), time.perf_counter()
                answers.append(user.type("\r").expect(f"Generation {generation}").last_output - pressed)
                sharpenings.append(user.expect(f"Generation {generation} {whole}").last_output - pressed)
                settle(user, 0.3)
                breeding_bytes.append(len(user.output) - sent)
            sent, ticks = len(user.output), cpu_ticks(user)
            user.read(2)
            idle = f"{len(user.output) - sent} B, {(cpu_ticks(user) - ticks) / 2:.0f}% CPU"
            assert user.type("q").exit_code() == 0
        with Terminal(source, size=SCREEN) as user:
            reopened = user.drawn().last_output - user.started
        described = command("describe", source, "--label", "group", "--format", "json")
        exported = command("export", source, "-o", f"{folder}/rows.parquet")
        command("cache", "--clear")
    return {
        "first nine panels": first,
        "every row read and drawn": read,
        "reopened": reopened,
        "Enter, to new panels": median(answers),
        "Enter, to panels of every row": median(sharpenings),
        "`describe`": described[0],
        "`export` to Parquet": exported[0],
        "private memory: app, describe, export": f"{peak[0]:.0f}, {described[1]:.0f}, {exported[1]:.0f} MB",
        "bytes for a generation": f"{max(breeding_bytes) / 1000:.0f} kB",
        "bytes for a rating": f"{max(rating_bytes) / 1000:.1f} kB",
        "idle": idle,
    }


def cpu_ticks(terminal):
    return sum(map(int, Path(f"/proc/{terminal.process.pid}/stat").read_text().split()[13:15]))


def main():
    measure(*SIZES["1M x 16"])  # Compiles whatever still needs it.
    found = {size: measure(*size) for size in SIZES.values()}

    def cells(name):
        for (_, columns), figures in found.items():
            value = figures[name]
            if name in ("first nine panels", "Enter, to new panels"):
                yield f"{span(value)} ({value / found[24_000, columns][name]:.1f}x)"
            else:
                yield value if isinstance(value, str) else span(value)

    table("Size", ["", *SIZES], ([name, *cells(name)] for name in found[24_000, 16]))
