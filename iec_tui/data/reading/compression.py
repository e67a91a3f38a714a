"""The bytes of a file, unpacked if it is compressed or is a zip of one table."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from iec_tui.errors import IecError

_MAGIC = {
    "gzip": rb"\x1f\x8b|\x78[\x9c\xda]",  # The second is zlib, which Hadoop writes and Arrow's gzip also reads.
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # pzstd begins with a skippable frame.
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "lz4": rb"\x04\x22\x4d\x18",
    "xz": rb"\xfd7zXZ\x00",
    "zip": rb"PK(\x03\x04|\x05\x06)",
}
_MARKER = re.compile(r"[._]|~\$|.*(\.crc|_\$folder\$)$|(Thumbs\.db|desktop\.ini)$")
_DOCUMENT = re.compile(r"(?i)(read_?me|licen[cs]e|citation|notice)(\.\w+)?$|.*\.(md|rst|pdf|docx?|html?|names)$")


def compression_of(start: bytes) -> str | None:
    return next((name for name, magic in _MAGIC.items() if re.match(magic, start)), None)


def blocks(path: Path, size: int, member: str | None = None) -> Iterator[tuple[bytes, float]]:
    """Blocks of `size` bytes but for the last, each with the share of the file read so far."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        length = max(file.seek(0, 2), 1)
        try:
            stream = stack.enter_context(_unpacked(file, member))
            while block := stream.read(size):
                yield block, file.tell() / length
        except (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
            raise IecError("It is cut short or damaged", "Check that it was copied in full") from error


def _unpacked(file: IO[bytes], member: str | None) -> IO[bytes]:
    file.seek(0)
    compression = compression_of(file.read(16))
    file.seek(0)
    if compression == "xz":
        return lzma.open(file)
    if compression == "zip":
        archive = zipfile.ZipFile(file)
        try:
            return archive.open(member or tables_in(archive)[0])
        except RuntimeError as error:
            raise IecError("The zip has a password, or an unusual compression", "Unpack it first") from error
    return pa.input_stream(file, compression=compression) if compression else file


def tables_in(archive: zipfile.ZipFile) -> list[str]:
    """The members that may hold a table."""
    paths = {member.filename: PurePath(member.filename) for member in archive.infolist() if member.file_size}
    names = [name for name, path in paths.items() if not any(map(is_marker, path.parts)) and not is_document(path.name)]
    if not names:
        raise IecError("The zip holds no table", "Check that it is the right file")
    return names


def is_marker(name: str) -> bool:
    """Whether it is one of the markers, checksums and hidden files that programs leave beside data."""
    return bool(_MARKER.match(name)) and not (name.startswith("_") and "=" in name)


def is_document(name: str) -> bool:
    return bool(_DOCUMENT.match(name))
