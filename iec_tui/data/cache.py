"""The column cache: large tables, converted once and read a column at a time from then on.

An entry is a folder of packs and an index. It is built under a draft name, locked by its maker, and renamed
when whole; a draft whose lock is free was abandoned. Paths inside are relative, so the cache can be moved.
"""

import hashlib
import json
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from iec_tui.arrays import Ints
from iec_tui.codec import Decoder, Encoder
from iec_tui.data.chunk import Column
from iec_tui.data.packs import Extent
from iec_tui.data.reading.reporting import Report
from iec_tui.data.reading.stamps import Stamp, looks_current
from iec_tui.data.survey import Facts
from iec_tui.data.table import Origin
from iec_tui.errors import IecError
from iec_tui.files import create, private_folder, try_lock

LAYOUT_VERSION = 3  # Raise it whenever the same file would be read or stored differently.
DEFAULT_LIMIT_GB = 50
LIMIT_VARIABLE = "IEC_TUI_CACHE_GB"
_INDEX = "index.jsonl"  # A line that sums up the entry, and then one with its `Index`.
_DRAFT = "draft-"
_DRAFT_SECONDS = 7 * 86_400


@dataclass(frozen=True, eq=False)
class Index:
    columns: dict[str, Column]
    blocks: tuple[Extent, ...]
    facts: dict[str, Facts]
    report: Report
    sample: Extent
    sample_rows: Ints


@dataclass(frozen=True)
class CacheEntry:
    folder: Path
    sources: dict[str, Stamp]
    size: int
    used: float


def root() -> Path:
    return platformdirs.user_cache_path("iec-tui") / "tables"


def limit_bytes() -> float:
    try:
        return float(os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT_GB) * 1e9
    except ValueError:
        raise IecError(f"{LIMIT_VARIABLE} is not a number", "Set it to a size in gigabytes") from None


def folder_for(origin: Origin) -> Path:
    identity = [
        LAYOUT_VERSION,
        [(given.identity, given.stamp) for given in origin.inputs],
        origin.reading,
        origin.in_use,
    ]
    return root() / hashlib.sha256(json.dumps(Encoder().encode(identity)).encode()).hexdigest()[:24]


def read_index(folder: Path) -> Index | None:
    """The index of a whole entry, which now counts as just used. A damaged entry is dropped."""
    if not folder.exists():
        return None
    with suppress(OSError, ValueError, KeyError, TypeError):
        summary, body = (folder / _INDEX).read_bytes().split(b"\n")
        saved = json.loads(summary)
        sizes = {name: (folder / name).stat().st_size for name in saved["packs"]}
        if sizes == saved["packs"] and zlib.crc32(body) == saved["checksum"]:
            with suppress(OSError):
                folder.touch()
            return Decoder().decode(Index, json.loads(body))
    drop(folder)
    return None


def drop(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def remove_packs(folder: Path, spared: Container[str] = ()) -> None:
    for pack in folder.glob("*.pack"):
        if pack.name not in spared:
            pack.unlink()


@contextmanager
def draft() -> Iterator[Path]:
    """A private folder to build in, gone afterwards unless it was published."""
    private_folder(root().parent)
    folder = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=private_folder(root())))
    lock = try_lock(folder / "claim")
    (folder / "claim").rename(folder / "lock")  # Never seen unlocked under the name that `tidy` tries.
    try:
        yield folder
    finally:
        drop(folder)
        if lock:
            lock.close()


def publish(folder: Path, origin: Origin, index: Index) -> Path | None:
    """Turn a draft into an entry, and make room for it. None if another process was first, whose entry stands."""
    packs = {extent.pack: (folder / extent.pack).stat().st_size for extent in (*index.blocks, index.sample)}
    remove_packs(folder, spared=packs)
    body = json.dumps(Encoder(pack=True).encode(index)).encode()
    sources = {given.identity: given.stamp for given in origin.inputs}
    summary = Encoder().encode({"sources": sources, "packs": packs, "checksum": zlib.crc32(body)})
    with create(folder / _INDEX) as file:
        file.write(json.dumps(summary).encode() + b"\n" + body)
    tidy(room=sum(packs.values()))
    with suppress(OSError):
        return folder.rename(folder_for(origin))
    return None


def entries() -> list[CacheEntry]:
    """Most recently used first."""
    found = [entry for folder in _published() if (entry := _entry(folder))]
    return sorted(found, key=lambda entry: -entry.used)


def tidy(room: float = 0) -> None:
    """Drop abandoned drafts, entries that are unreadable or out of date, and the least used beyond the limit."""
    for folder in root().glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if _is_abandoned(folder):
                drop(folder)
    free, folders, kept = limit_bytes() - room, _published(), set()
    for entry in entries():
        if entry.size <= free and all(looks_current(Path(path), stamp) for path, stamp in entry.sources.items()):
            free -= entry.size
            kept.add(entry.folder)
    for folder in set(folders) - kept:
        drop(folder)


def clear() -> None:
    tidy(room=float("inf"))


def _published() -> list[Path]:
    return [folder for folder in root().glob("*") if not folder.name.startswith(_DRAFT)]


def _entry(folder: Path) -> CacheEntry | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError), (folder / _INDEX).open("rb") as file:
        saved = json.loads(file.readline())
        sources = Decoder().decode(dict[str, Stamp], saved["sources"])
        return CacheEntry(folder, sources, sum(saved["packs"].values()), folder.stat().st_mtime)
    return None


def _is_abandoned(folder: Path) -> bool:
    """Its lock is free; or, since some file systems have no locks, nothing was written to it for a long time."""
    if (folder / "lock").exists() and (lock := try_lock(folder / "lock")):
        lock.close()
        return True
    return time.time() - max(path.stat().st_mtime for path in (folder, *folder.iterdir())) > _DRAFT_SECONDS
