"""The table of formats. Each is known by its first bytes, since extensions lie and a pipe has none."""

import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from iec_tui.data.reading import compression
from iec_tui.data.reading.batch import Source
from iec_tui.data.reading.formats import arrays, parquet, refused
from iec_tui.data.reading.formats.tables import chosen_table
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.text_sources import Delimited, JsonLines, Workbook
from iec_tui.errors import IecError

HEAD_BYTES = 2**16


def _itself(path: Path) -> Mapping[str, str]:
    return {"": os.fspath(path)}


@dataclass(frozen=True)
class Format:
    name: str
    recognise: Callable[[bytes], object]  # From the first bytes.
    open: Callable[[Path, Reading], Source]
    stamped: Callable[[Path], Mapping[str, str]] = _itself  # The files that hold its rows, each under a lasting name.
    is_text: bool = False  # It is read from start to end, so it needs no unpacked copy.


def _begins(pattern: bytes) -> Callable[[bytes], object]:
    return re.compile(pattern, re.S).match


FORMATS = (
    Format("Parquet", _begins(rb"PAR1"), parquet.open_parquet),
    Format("Arrow", _begins(rb"ARROW1|\xff\xff\xff\xff"), arrays.open_arrow),
    Format("ORC", _begins(rb"ORC[^ -~]|ORC.{0,40}\x00"), arrays.open_orc),
    Format("NumPy", _begins(rb"\x93NUMPY"), arrays.open_npy),
    Format("workbook", _begins(rb"\xd0\xcf\x11\xe0"), Workbook),
    Format("JSON", _begins(rb'(\xef\xbb\xbf)?((#|//|```)[^\n]*\n)*\s*\{\s*"'), JsonLines, is_text=True),
)
DELIMITED = Format("delimited text", bool, Delimited, is_text=True)


def files_of(path: Path) -> Mapping[str, str]:
    """What has to be stamped."""
    if path.is_dir():
        raise IecError("It is a folder", f"Name the files in it, as in {path}/*.parquet")
    return (_among_known(_start(path)) or DELIMITED).stamped(path)


def open_path(path: Path, reading: Reading, glance: bool = False) -> Source:
    return open_file(path, reading)


def open_file(path: Path, reading: Reading) -> Source:
    start = _start(path)
    if not (packing := compression.compression_of(start)):
        return format_of(start).open(path, reading)
    member, is_first = None, True
    if packing == "zip":
        try:
            with zipfile.ZipFile(path) as archive:
                if {"[Content_Types].xml", "xl/workbook.xml", "mimetype"} & set(archive.namelist()):
                    return Workbook(path, reading)
                members = compression.tables_in(archive)
        except zipfile.BadZipFile as error:
            raise IecError("It is a damaged zip or workbook", "Check that it was copied in full") from error
        member = chosen_table(members, reading.table if len(members) > 1 else None)
        is_first = member == members[0]
    start = next(compression.blocks(path, HEAD_BYTES, member), (b"", 0))[0]
    inside = None if compression.compression_of(start) else format_of(start)
    if inside and inside.is_text and is_first:
        return inside.open(path, reading)
    return _open_unpacked(path, member, reading)


def _open_unpacked(path: Path, member: str | None, reading: Reading) -> Source:
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    copy.writelines(block for block, _ in compression.blocks(path, 2**20, member))
    copy.flush()
    source = open_file(Path(f"/dev/fd/{copy.fileno()}"), reading)
    source.spool = source.stored().spool = copy
    source.is_portable = False
    return source


def format_of(start: bytes) -> Format:
    if error := refused.refusal(start):
        raise error
    return _among_known(start) or DELIMITED


def _among_known(start: bytes) -> Format | None:
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf_16", "ignore").encode()
    return next((known for known in FORMATS if known.recognise(start)), None)


def _start(path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        return os.pread(file.fileno(), HEAD_BYTES, 0)
