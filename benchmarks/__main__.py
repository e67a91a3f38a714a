"""Prints the tables of docs/performance.md: all of them, or those named."""

import importlib
import os
import sys
import tempfile

PARTS = ["kernels", "files", "scale", "features", "search"]

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(PARTS)}")
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(name, None)  # These would slow the peers' BLAS, and everyone's imports.
with tempfile.TemporaryDirectory(prefix="iec-tui-benchmarks-") as folder:
    os.environ.update(XDG_STATE_HOME=f"{folder}/state", XDG_CACHE_HOME=f"{folder}/cache", TMPDIR=folder)
    tempfile.tempdir = folder
    for part in sys.argv[1:] or PARTS:
        importlib.import_module(f"benchmarks.{part}").main()
