"""What the user pointed at, and which source reads it."""

import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from iec_tui.compute.watch import checkpoint
from iec_tui.data.reading import frames, stamps
from iec_tui.data.reading.batch import Source
from iec_tui.data.reading.formats.databases import WhichTable
from iec_tui.data.reading.formats.known import open_path
from iec_tui.data.reading.nested import flattened
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.stamps import Stamp, sampled_digest, stamp_of, still_holds
from iec_tui.errors import IecError
from iec_tui.files import user_path


@dataclass(frozen=True, eq=False)
class Input:
    name: str  # As the user would say it.
    identity: str  # The same whenever the same input is named, from any folder. Empty for a frame.
    path: Path | None = None  # A file or a folder.
    stamp: Stamp | None = None  # As it was when named.
    data: Any = None  # A frame, or a source that is already open.
    spool: IO[bytes] | None = None  # Keeps the nameless copy of a pipe alive.

    @property
    def is_file(self) -> bool:
        """Whether another process, or a later run, can read it too."""
        return self.path is not None and self.spool is None

    @property
    def has_changed(self) -> bool:
        """Whether it may no longer hold what it did when it was named."""
        if self.path is None or self.stamp is None or not self.is_file:
            return False
        try:
            now = stamp_of(self.path)
            return now.size != self.stamp.size or not still_holds(self.path, now, self.stamp)
        except (OSError, IecError):
            return True

    def is_as(self, earlier: Stamp | None) -> bool:
        """Whether this holds just what it held at `earlier`."""
        if self.path is None or self.stamp is None or earlier is None:
            return self.stamp == earlier
        holds = self.stamp.size == earlier.size and still_holds(self.path, self.stamp, earlier)
        # The first release kept no time of change, so its own evidence has to do.
        return (self.stamp.modified_ns, 0) == (earlier.modified_ns, earlier.changed_ns) if holds is None else holds

    def extends(self, earlier: Stamp) -> bool:
        """Whether this holds what it held at `earlier`, with or without more, as far as can be told."""
        return self.path is None or self.stamp is None or still_holds(self.path, self.stamp, earlier) is not False

    def remember(self) -> None:
        """Start on what it takes to tell, later, an edit of a large input from a touch or a copy."""
        if self.is_file and self.stamp and self.stamp.changed_ns:
            _remembering(self.path, self.stamp)


@cache
def _remembering(path: Path, stamp: Stamp) -> threading.Thread:
    thread = threading.Thread(target=stamps.remember, args=(path, stamp), daemon=True)
    thread.start()
    return thread


def file_input(name: str) -> Input:
    """A path, or "-" for standard input. A pipe is copied to a private file that has no name to outlive us."""
    with explained(name):
        if name == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise IecError("Nothing is piped in", "Pipe a table to iec-tui, or name a file")
            return _spooled(sys.stdin.buffer, "standard input")
        if "://" in name and not os.path.lexists(name):
            raise IecError("It is an address, and only local files are read", "Download it, or pipe it to iec-tui -")
        path = user_path(name)
        mode = path.stat().st_mode
        if stat.S_ISFIFO(mode):
            with path.open("rb") as pipe:
                return _spooled(pipe, name)
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise IecError("It is not a file", "Name a file or a folder, or - for standard input")
        path = path.resolve()
        return Input(name.rstrip("/") or name, str(path), path, stamp_of(path))


def _spooled(pipe: IO[bytes], name: str) -> Input:
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(pipe, spool, 2**20)
    spool.flush()
    path, size = Path(f"/dev/fd/{spool.fileno()}"), spool.tell()
    digest = sampled_digest(path, size)
    return Input(name, f"piped {digest}", path, Stamp(size, 0, digest), spool=spool)


def open_source(given: Input, reading: Reading, glance: bool = False) -> Source:
    """A `glance` is for a preview, and may leave out most of a folder."""
    if isinstance(given.data, Source):
        return flattened(given.data)
    return flattened(frames.frame(given.data) if given.path is None else open_path(given.path, reading, glance))


def open_sources(inputs: Sequence[Input], reading: Reading, glance: bool = False) -> list[Source]:
    sources = []
    for given in inputs:
        checkpoint()
        with explained(given.name):
            sources.append(open_source(given, reading, glance))
    return sources


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Say which input could not be read, and why."""
    try:
        yield
    except WhichTable as error:
        raise WhichTable(name, error.tables) from None
    except IecError as error:
        reason = error.message[0].lower() + error.message[1:]
        raise IecError(f"Cannot read {name}: {reason}", error.hint) from error
    except FileNotFoundError as error:
        raise IecError(f"Cannot read {name}: there is no such file", "Check the path") from error
    except (OSError, pa.ArrowException) as error:
        reason = os.strerror(code) if (code := getattr(error, "errno", None)) else str(error).splitlines()[0]
        raise IecError(f"Cannot read {name}: {reason.rstrip('.')}", "Check that it is whole and readable") from error
