"""The entry point: every expected failure leaves as one line on stderr and an exit code."""

import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from iec_tui.cli.arguments import parse
from iec_tui.errors import IecError


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our own pool keeps to the allowed cores; BLAS's does not.
    logging.disable()  # Libraries log over the screen, as Dask does when it recovers from a lost worker.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # As an exception, so that half-written files are removed.
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    sys.exit(run(sys.argv[1:]))


def run(words: Sequence[str]) -> int:
    try:
        options = parse(words)
        from iec_tui.cli import commands

        code = commands.run(options)
        sys.stdout.flush()
        return code
    except IecError as error:
        return _failed(str(error))
    except MemoryError:
        return _failed("There is not enough memory. Use fewer variables with --columns, or fewer --threads.")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # Whoever reads our output has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _failed(message: str) -> int:
    from iec_tui.display import printable

    print(f"iec-tui: {printable(message)}", file=sys.stderr)
    return 1
