"""Writing files so that a crash or a second process does no harm."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def user_path(typed: str | os.PathLike[str]) -> Path:
    """With ~ expanded. `Path.expanduser` would raise on a name such as ~$book.xlsx."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def create(path: Path, mode: int = 0o600) -> BinaryIO:
    """A new file, by default one that only its owner can read."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))


@contextmanager
def atomically(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when it is complete, or else leaves no trace."""
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with create(draft, mode) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def try_lock(path: Path) -> BinaryIO | None:
    """Hold `path` until the result is closed or the process dies. None if someone else holds it."""
    file = open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
