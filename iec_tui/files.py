"""Writing files so that a crash or a second process does no harm, and nobody reads what they could not before."""

import fcntl
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PRIVATE = 0o600
_OPEN_FILES = Path("/proc/self/fd")


def user_path(typed: str | os.PathLike[str]) -> Path:
    """With ~ expanded. `Path.expanduser` would raise on a name such as ~$book.xlsx."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def create(path: Path, mode: int = PRIVATE) -> BinaryIO:
    """A new file, by default one that only its owner can read."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))


@contextmanager
def atomically(path: Path, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when it is complete.

    Until then it has no name, so not even a kill leaves any of it. Where the file system cannot do that, as on NFS,
    it is a `.part` file in plain sight.
    """
    draft = path.with_name(f"{path.name[:50]}.{secrets.token_hex(4)}.part")
    nameless = _nameless(path.parent, mode)
    try:
        with nameless or create(draft, mode) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:  # Any src_dir_fd makes Python call linkat, which unlike link follows the entry in /proc.
                os.link(_OPEN_FILES / str(file.fileno()), draft, src_dir_fd=file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _nameless(folder: Path, mode: int) -> BinaryIO | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None


def mode_within(sources: Iterable[Path], path: Path) -> int:
    """The most open mode for a file at `path` that shuts out whoever cannot read one of `sources`."""
    folder = path.parent.stat()
    group = folder.st_gid if folder.st_mode & stat.S_ISGID else os.getegid()
    mode = 0o666
    for source in sources:
        # A closed folder guards a file too, and one that holds both of them guards both.
        guards = [(above, stat.S_IXOTH, stat.S_IXGRP) for above in source.parents if above not in path.parents]
        for guard, by_others, by_group in [(source, stat.S_IROTH, stat.S_IRGRP), *guards]:
            status = guard.stat()
            if not status.st_mode & by_others:
                mode &= 0o660 if status.st_mode & by_group and status.st_gid == group else PRIVATE
    return mode


def try_lock(path: Path, *, assume_free: bool = False) -> BinaryIO | None:
    """Hold `path` until the result is closed or the process dies. None if someone else holds it.

    A file system with no locks cannot tell, and there someone does unless we `assume_free`.
    """
    file = open(path, "ab", opener=lambda name, flags: os.open(name, flags, PRIVATE))  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if isinstance(error, BlockingIOError) or not assume_free:
            file.close()
            return None
    return file
