"""Prints the tables of docs/performance.md: all of them, or those named."""

import argparse
import importlib
import logging
import os
import tempfile
import time
from pathlib import Path

from benchmarks import timing

SHARED = {"__init__", "__main__", "map_script", "programs", "puzzles", "timing"}
PARTS = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - SHARED)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
parser.add_argument("--quick", action="store_true", help="on smaller tables, which the titles then name")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no part is called {', '.join(unknown)}")
logging.disable()  # Dask's client complains when its cluster is shut down.
timing.is_quick = options.quick
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(name, None)  # These would slow the peers' BLAS, and everyone's imports.
with tempfile.TemporaryDirectory(prefix="iec-tui-benchmarks-") as folder:
    os.environ.update(XDG_STATE_HOME=f"{folder}/state", XDG_CACHE_HOME=f"{folder}/cache", TMPDIR=folder)
    tempfile.tempdir = folder
    for part in options.parts or PARTS:
        start = time.perf_counter()
        importlib.import_module(f"benchmarks.{part}").main()
        print(f"\n<!-- {part} took {time.perf_counter() - start:.0f} s -->", flush=True)
