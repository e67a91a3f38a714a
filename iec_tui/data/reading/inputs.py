"""What the user pointed at, and which source reads it."""

import hashlib
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from iec_tui.data.reading import typed_sources
from iec_tui.data.reading.batch import Source
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.stream import SMALL_BYTES, blocks_of_lines
from iec_tui.data.reading.text_sources import Delimited, JsonLines, Workbook
from iec_tui.errors import IecError
from iec_tui.files import user_path


@dataclass(frozen=True)
class Stamp:
    """Enough about a file to tell later whether it changed, and whether it only grew."""

    size: int
    modified_ns: int
    digest: str  # Of all of a small file; of evenly spread parts of a large one.


@dataclass(frozen=True, eq=False)
class Input:
    name: str  # As the user would say it.
    identity: str  # The same whenever the same input is named, from any folder. Empty for a frame.
    path: Path | None = None
    stamp: Stamp | None = None  # As it was when named.
    data: Any = None
    spool: IO[bytes] | None = None  # Keeps the nameless copy of a pipe alive.

    @property
    def is_file(self) -> bool:
        """Whether another process, or a later run, can read it too."""
        return self.path is not None and self.spool is None

    @property
    def has_changed(self) -> bool:
        if self.path is None or self.stamp is None or not self.is_file:
            return False
        return not self.path.exists() or stamp_of(self.path) != self.stamp

    def extends(self, earlier: Stamp) -> bool:
        """Whether this holds what it held at `earlier`, with or without more after it."""
        if self.path is None or self.stamp is None or self.stamp == earlier:
            return True
        if self.stamp.size == earlier.size > SMALL_BYTES:
            return False  # Rewritten, and too large for the digest to vouch for.
        return self.stamp.size >= earlier.size and _digest(self.path, earlier.size) == earlier.digest


def file_input(name: str) -> Input:
    """A path, or "-" for standard input. A pipe is copied to a private file that has no name to outlive us."""
    with explained(name):
        if name == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise IecError("Nothing is piped in", "Pipe a table to iec-tui, or name a file")
            return _spooled(sys.stdin.buffer, "standard input")
        path = user_path(name)
        if path.is_dir():
            raise IecError("It is a folder", f"Name the files in it, as in {path}/*.parquet")
        if not stat.S_ISREG(path.stat().st_mode):
            if not path.is_fifo():
                raise IecError("It is not a file", "Name a file, or - for standard input")
            with path.open("rb") as pipe:
                return _spooled(pipe, name)
        return Input(name, str(path.resolve()), path.resolve(), stamp_of(path))


def _spooled(pipe: IO[bytes], name: str) -> Input:
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(pipe, spool, 2**20)
    spool.flush()
    path, size = Path(f"/dev/fd/{spool.fileno()}"), spool.tell()
    digest = _digest(path, size)
    return Input(name, f"piped {digest}", path, Stamp(size, 0, digest), spool=spool)


def stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(status.st_size, status.st_mtime_ns, _digest(path, status.st_size))


def _digest(path: Path, size: int) -> str:
    part = size if size <= SMALL_BYTES else 2**16
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in sorted({(size - part) * step // 16 for step in range(17)}):
            digest.update(os.pread(file.fileno(), part, start))
    return digest.hexdigest()


def open_source(given: Input, reading: Reading) -> Source:
    """The format comes from the first bytes, since extensions lie and a pipe has none."""
    if given.path is None:
        return typed_sources.frame(given.data)
    with given.path.open("rb") as file:
        magic = os.pread(file.fileno(), 8, 0)
    if magic.startswith(b"PAR1"):
        return typed_sources.parquet(given.path)
    if magic.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return typed_sources.arrow_file(given.path, is_stream=not magic.startswith(b"ARROW1"))
    if magic.startswith(b"\x93NUMPY"):
        try:
            return typed_sources.array(np.load(given.path, mmap_mode="r", allow_pickle=False))
        except ValueError as error:
            raise IecError("It is cut short, or holds Python objects", "Save an array of numbers") from error
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return Workbook(given.path, reading)
    if magic.startswith((b"BZh91AY", b"\xfd7zXZ")):
        raise IecError("It is compressed with bzip2 or xz", "Unpack it into a pipe: xzcat FILE | iec-tui -")
    if re.match(r'((#|//|```).*\n)*\s*\{\s*"', next(blocks_of_lines(given.path, reading.encoding)).text[:1000]):
        return JsonLines(given.path, reading)
    return Delimited(given.path, reading)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Say which input could not be read, and why."""
    try:
        yield
    except IecError as error:
        reason = error.message[0].lower() + error.message[1:]
        raise IecError(f"Cannot read {name}: {reason}", error.hint) from error
    except FileNotFoundError as error:
        raise IecError(f"Cannot read {name}: there is no such file", "Check the path") from error
    except (OSError, pa.ArrowException) as error:
        reason = os.strerror(code) if (code := getattr(error, "errno", None)) else str(error).splitlines()[0]
        raise IecError(f"Cannot read {name}: {reason.rstrip('.')}", "Check that it is whole and readable") from error
