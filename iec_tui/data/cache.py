"""The column cache: large tables, converted once and mapped from then on.

An entry is a folder of packs and an index. It is built under a draft name, locked by its maker, and renamed
when whole; a draft whose lock is free was abandoned. Paths inside are relative, so the cache can be moved.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from iec_tui.arrays import Ints
from iec_tui.codec import Decoder, Encoder
from iec_tui.data.chunk import Column
from iec_tui.data.reading.inputs import Stamp
from iec_tui.data.reading.report import Report
from iec_tui.data.survey import Facts
from iec_tui.data.table import Origin
from iec_tui.errors import IecError
from iec_tui.files import atomically, private_folder, try_lock

LAYOUT_VERSION = 1  # Raise it whenever the same file would be read or stored differently.
DEFAULT_LIMIT_GB = 50
LIMIT_VARIABLE = "IEC_TUI_CACHE_GB"
_INDEX = "index.json"


@dataclass(frozen=True)
class BlockEntry:
    pack: str
    offset: int
    n_rows: int
    string_bytes: int


@dataclass(frozen=True, eq=False)
class Index:
    columns: dict[str, Column]
    blocks: tuple[BlockEntry, ...]
    facts: dict[str, Facts]
    report: Report
    sample: BlockEntry
    sample_rows: Ints


@dataclass(frozen=True)
class Entry:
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
    identity = [LAYOUT_VERSION, [(given.identity, given.stamp) for given in origin.inputs], origin.reading]
    return root() / hashlib.sha256(json.dumps(Encoder().encode(identity)).encode()).hexdigest()[:24]


def read_index(folder: Path) -> Index | None:
    """The index of a whole entry, which now counts as just used. A damaged entry is dropped."""
    if not folder.exists():
        return None
    try:
        saved = json.loads((folder / _INDEX).read_bytes())
        if all((folder / name).stat().st_size == size for name, size in saved["packs"].items()):
            with suppress(OSError):
                folder.touch()
            return Decoder().decode(Index, saved["index"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    shutil.rmtree(folder, ignore_errors=True)
    return None


@contextmanager
def draft() -> Iterator[Path]:
    """A private folder to build in, gone afterwards unless it was published."""
    private_folder(root().parent)
    folder = Path(tempfile.mkdtemp(prefix="draft-", dir=private_folder(root())))
    lock = try_lock(folder / "claim")
    (folder / "claim").rename(folder / "lock")  # Never seen unlocked under the name that `tidy` tries.
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if lock:
            lock.close()


def publish(folder: Path, origin: Origin, index: Index) -> Path:
    """Turn a draft into an entry, and make room for it. If another process was first, its entry stands."""
    packs = {entry.pack: (folder / entry.pack).stat().st_size for entry in (*index.blocks, index.sample)}
    for pack in folder.glob("*.pack"):
        if pack.name not in packs:
            pack.unlink()
    sources = {given.identity: given.stamp for given in origin.inputs}
    with atomically(folder / _INDEX) as file:
        file.write(json.dumps(Encoder(pack=True).encode({"sources": sources, "packs": packs, "index": index})).encode())
    target = folder_for(origin)
    tidy(room=sum(packs.values()))
    with suppress(OSError):
        folder.rename(target)
    return target


def entries() -> list[Entry]:
    """Most recently used first."""
    found = []
    for index in root().glob(f"*/{_INDEX}"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(index.read_bytes())
            sources = Decoder().decode(dict[str, Stamp], saved["sources"])
            found.append(Entry(index.parent, sources, sum(saved["packs"].values()), index.parent.stat().st_mtime))
    return sorted((entry for entry in found if not entry.folder.name.startswith("draft-")), key=lambda e: -e.used)


def tidy(room: float = 0) -> None:
    """Drop abandoned drafts, entries whose source is gone or changed, and the least used beyond the limit."""
    for lock_path in root().glob("draft-*/lock"):
        with suppress(OSError):
            if lock := try_lock(lock_path):
                with lock:
                    shutil.rmtree(lock_path.parent, ignore_errors=True)
    free = limit_bytes() - room
    for entry in entries():
        if entry.size <= free and all(_is_current(Path(path), stamp) for path, stamp in entry.sources.items()):
            free -= entry.size
        else:
            shutil.rmtree(entry.folder, ignore_errors=True)


def clear() -> None:
    tidy(room=float("inf"))
    for folder in root().glob("*"):
        if not folder.name.startswith("draft-"):
            shutil.rmtree(folder, ignore_errors=True)


def _is_current(path: Path, stamp: Stamp) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns) == (stamp.size, stamp.modified_ns)
