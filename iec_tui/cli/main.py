"""The entry point: every expected failure leaves as one line on stderr and an exit code."""

import gc
import io
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from iec_tui.cli import precompile
from iec_tui.cli.arguments import EXPLORE, parse
from iec_tui.cli.streams import Stderr, write
from iec_tui.compute.watch import watching
from iec_tui.errors import IecError


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our own pool keeps to the allowed cores; BLAS's does not.
    logging.disable()  # Libraries log over the screen, as Dask does when it recovers from a lost worker.
    _prepare_streams()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # As an exception, so that half-written files are removed.
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    code = run(sys.argv[1:], owns_process=True)
    gc.freeze()  # Spares Python a search for garbage as it exits.
    sys.exit(code)


def run(words: Sequence[str], owns_process: bool = False) -> int:
    """The exit code. Only a command that `owns_process` compiles ahead, or tunes the collector."""
    watch = Stderr(precompile.start if owns_process else None)
    try:
        with watching(watch):
            return _run(words, owns_process)
    except IecError as error:
        watch.note(f"iec-tui: {error}")
    except MemoryError:
        watch.note("iec-tui: There is not enough memory. Use fewer variables with --columns, or fewer --threads.")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # Whoever reads our output has seen enough.
        return 128 + signal.SIGPIPE
    finally:
        watch.clear()
        watch.cancelled = True  # Exit waits for the threads, and this stops any that are still at work.
    return 1


def _run(words: Sequence[str], owns_process: bool) -> int:
    try:
        command, options = parse(words)
        if owns_process and command is EXPLORE:
            precompile.start()
        imported = _imported_quickly if owns_process else pkgutil.resolve_name
        return imported(f"{__package__}.{command.function}")(options) or 0
    finally:
        write("")  # Whatever was printed must have arrived too.


def _imported_quickly(name: str) -> Any:
    """Libraries make many objects that are never garbage, and searching those takes a sixth of a short command."""
    gc.disable()
    try:
        return pkgutil.resolve_name(name)
    finally:
        gc.freeze()
        gc.enable()


def _prepare_streams() -> None:
    """A closed stream gets /dev/null, or the next file to be opened would take its number and its text."""
    for name, mode, flags in (("stdin", "r", os.O_RDONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)):
        if getattr(sys, name) is None:  # Read-only for stdout, so that writing a result still fails.
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
