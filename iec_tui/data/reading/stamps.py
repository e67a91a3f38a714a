"""Telling whether an input is still what it was.

A stamp is quick to take, and any write changes it. But so does a touch, a chmod or a copy, and a large input's stamp
cannot tell those from an edit. For that, `remember` keeps a digest of every byte, under the stamp's name.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import platformdirs

from iec_tui.data.reading.formats.known import files_of
from iec_tui.errors import IecError
from iec_tui.files import atomically, private_folder

WHOLE_BYTES = 2**25  # Saved explorations hold digests that were made with these two sizes.
_PART_BYTES = 2**16


@dataclass(frozen=True)
class Stamp:
    size: int
    modified_ns: int
    digest: str  # Of all of a small file; of evenly spread parts of a large one; of the names and sizes of several.
    changed_ns: int = 0  # Unless the digest is of everything. No program can set this time back.


def stamp_of(path: Path) -> Stamp:
    statuses = {name: os.stat(file) for name, file in files_of(path).items()}  # noqa: PTH116 - quicker, for many.
    size = sum(status.st_size for status in statuses.values())
    modified = max(status.st_mtime_ns for status in statuses.values())
    changed = max(status.st_ctime_ns for status in statuses.values())
    if list(statuses) == [""]:
        return Stamp(size, modified, sampled_digest(path, size), changed if size > WHOLE_BYTES else 0)
    sizes = json.dumps({name: status.st_size for name, status in statuses.items()})
    return Stamp(size, modified, hashlib.sha256(sizes.encode()).hexdigest(), changed)


def looks_current(path: Path, stamp: Stamp) -> bool:
    """Whether `path` would have this stamp, going by sizes and times where that spares reading."""
    try:
        if stamp.changed_ns:
            return stamp_of(path) == stamp
        status = path.stat()
    except (OSError, IecError):
        return False
    return (status.st_size, status.st_mtime_ns) == (stamp.size, stamp.modified_ns)


def sampled_digest(path: Path, size: int) -> str:
    """Of the file's first `size` bytes."""
    part = size if size <= WHOLE_BYTES else _PART_BYTES
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in sorted({(size - part) * step // 16 for step in range(17)}):
            digest.update(os.pread(file.fileno(), part, start))
    return digest.hexdigest()


def remember(path: Path, stamp: Stamp) -> None:
    """Keep a digest of all that `path` holds, if it still has this stamp. It is only ever made once."""
    if not stamp.changed_ns or (record := _record(stamp)).exists():
        return
    with suppress(OSError, IecError):
        sizes = {Path(file): Path(file).stat().st_size for file in files_of(path).values()}
        digests = {name: (size, _whole_digest(file, size)) for name, (file, size) in zip(files_of(path), sizes.items())}
        if stamp_of(path) == stamp:
            private_folder(record.parent.parent)
            private_folder(record.parent)
            with atomically(record) as file:
                file.write(json.dumps(digests).encode())


def still_holds(path: Path, now: Stamp, earlier: Stamp) -> bool | None:
    """Whether all that `path` held at `earlier` is still there, with or without more. None if it only seems so."""
    if now == earlier:
        return True
    if now.size < earlier.size:
        return False
    if (digests := _remembered(earlier)) is not None:
        if now.size == earlier.size and (known := _remembered(now)) is not None:
            return known == digests
        files = files_of(path)
        return all(
            name in files and _whole_digest(Path(files[name]), n) == whole for name, (n, whole) in digests.items()
        )
    digest = now.digest if now.size == earlier.size or path.is_dir() else sampled_digest(path, earlier.size)
    if digest != earlier.digest:
        return False
    return True if earlier.size <= WHOLE_BYTES and not earlier.changed_ns else None


def _remembered(stamp: Stamp) -> Mapping[str, tuple[int, str]] | None:
    try:
        return {name: (size, whole) for name, (size, whole) in json.loads(_record(stamp).read_bytes()).items()}
    except (OSError, ValueError):
        return None


def _record(stamp: Stamp) -> Path:
    name = hashlib.sha256(repr(astuple(stamp)).encode()).hexdigest()[:24]
    return platformdirs.user_state_path("iec-tui") / "digests" / name


def _whole_digest(path: Path, size: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(min(size, 2**22)):
            digest.update(block)
            size -= len(block)
    return digest.hexdigest()
