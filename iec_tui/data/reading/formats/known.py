"""The table of formats. Each is known by its first bytes, since extensions lie and a pipe has none."""

import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from iec_tui.compute.watch import checkpoint
from iec_tui.data.reading import compression
from iec_tui.data.reading.batch import FILE_COLUMN, Source
from iec_tui.data.reading.delimited import Delimited
from iec_tui.data.reading.formats import (
    arff,
    array_files,
    duck,
    fcs,
    fits,
    folders,
    h5ad,
    json_rows,
    parquet,
    refused,
    sqlite,
)
from iec_tui.data.reading.formats.databases import Asked, chosen_table
from iec_tui.data.reading.formats.parquet_parts import open_parquet_parts
from iec_tui.data.reading.formats.parts import Joined, Keyed, naming
from iec_tui.data.reading.nested import flattened
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import spread
from iec_tui.data.reading.workbook import Workbook
from iec_tui.errors import IecError

HEAD_BYTES = 2**16
GLANCED_PARTS = 32
MANY_PARTS = 200  # A folder with more is worth a preview and a cache, however few its rows.
_DEEPEST_PACKING = 3


def _itself(path: Path) -> Mapping[str, str]:
    return {"": os.fspath(path)}


@dataclass(frozen=True)
class Format:
    name: str
    recognise: Callable[[bytes], object]  # From the first bytes.
    open: Callable[[Path, Reading], Source]
    stamped: Callable[[Path], Mapping[str, str]] = _itself  # The files that hold its rows, each under a lasting name.
    is_text: bool = False  # It is read from start to end, so it needs no unpacked copy.
    ask: Callable[[Path, Reading], AbstractContextManager[Asked]] | None = None  # How a database runs a query.


def _begins(pattern: bytes) -> Callable[[bytes], object]:
    return re.compile(pattern, re.S).match


_JSON = rb"""(((#|//|```)[^\n]*\n)*\s*\{\s*"|\s*\[\s*(\{\s*["}]|\[|[-+\d.eE,\s]*+\]?\s*$))"""
FORMATS = (
    PARQUET := Format("Parquet", _begins(rb"PAR1(?![ -~]*\r?\n|\t)"), parquet.open_parquet),
    Format("Arrow", _begins(rb"ARROW1\x00|\xff\xff\xff\xff"), array_files.open_arrow),
    Format("ORC", _begins(rb"ORC[^ -~]|ORC.{0,40}\x00"), array_files.open_orc),
    Format("NumPy", _begins(rb"\x93NUMPY"), array_files.open_npy),
    Format("workbook", _begins(rb"\xd0\xcf\x11\xe0"), Workbook),
    Format("SQLite", _begins(rb"SQLite format 3\x00"), sqlite.SqliteTable, sqlite.stamped, ask=sqlite.asked),
    Format("DuckDB", _begins(rb".{8}DUCK..\x00"), duck.open_duckdb, duck.stamped, ask=duck.asked),
    Format("h5ad", _begins(rb"\x89HDF\r\n\x1a\n"), h5ad.open_h5ad),
    Format("FCS", _begins(rb"FCS[23]\.\d {4}"), fcs.open_fcs),
    Format("FITS", _begins(rb"SIMPLE  = "), fits.open_fits),
    Format("ARFF", _begins(rb"(?i)(\xef\xbb\xbf)?(?>(\s|%[^\n]*\n)*)@relation\s"), arff.Arff, is_text=True),
    Format("JSON", _begins(rb"(\xef\xbb\xbf)?" + _JSON), json_rows.open_json, is_text=True),
)
DELIMITED = Format("delimited text", bool, Delimited, is_text=True)


def files_of(path: Path) -> Mapping[str, str]:
    """What has to be stamped."""
    return folders.listing_of(path).parts if path.is_dir() else format_of(path).stamped(path)


def format_of(path: Path) -> Format:
    return _recognised(_start(path))


def open_path(path: Path, reading: Reading, glance: bool = False) -> Source:
    if path.is_dir():
        return _open_folder(path, reading, glance)
    source, keys = _open_file(path, reading), folders.path_columns(path.parent, [path.name])
    return Keyed(flattened(source), keys) if keys else source


def _open_folder(folder: Path, reading: Reading, glance: bool) -> Source:
    listing = folders.listing_of(folder)
    names = list(listing.parts)
    numbers = spread(len(names), GLANCED_PARTS if glance else None)
    keys = {name: values.take(list(numbers)) for name, values in folders.path_columns(folder, names).items()}
    paths = {names[number]: listing.parts[names[number]] for number in numbers}
    source: Source | None = None
    if format_of(Path(paths[names[0]])) is PARQUET:
        source = open_parquet_parts(paths, keys)
    if source is None:
        source = _joined({name: Path(path) for name, path in paths.items()}, keys, reading)
    if FILE_COLUMN in keys and FILE_COLUMN in source.names[-1:]:
        source.roles = {FILE_COLUMN: "annotation", **source.roles}
    source.notes += listing.notes
    source.is_glance, source.is_large = len(paths) < len(names), source.is_large or len(names) > MANY_PARTS
    return source


def _joined(paths: Mapping[str, Path], keys: Mapping[str, pa.Array], reading: Reading) -> Source:
    """Parts that one program wrote are laid out alike, and the largest shows best how. A small one could mislead."""
    sizes, parts = {name: path.stat().st_size for name, path in paths.items()}, {}
    if FILE_COLUMN not in keys:
        with naming(largest := max(sizes, key=sizes.__getitem__)):
            if isinstance(model := _open_file(paths[largest], reading), Delimited):
                reading = replace(reading, delimiter=model.delimiter, header=model.layout.header_line)
    for number, (name, path) in enumerate(paths.items()):
        checkpoint("Listing", number / len(paths))
        with naming(name):
            parts[name] = flattened(_open_file(path, reading))
    return Joined(parts, [*sizes.values()], keys)


def _open_file(path: Path, reading: Reading, depth: int = 0) -> Source:
    start, member, is_first = _start(path), None, True
    packing = compression.compression_of(start)
    if packing == "zip":
        if (members := _zipped_tables(path)) is None:
            return Workbook(path, reading)
        member = chosen_table(members, reading.table if len(members) > 1 else None)
        is_first = member == members[0]
    if packing:
        start = next(compression.blocks(path, HEAD_BYTES, member), (b"", 0))[0]
    if error := refused.refusal(start):
        raise error
    inside = _recognised(start)
    if inside.ask and (packing or not path.resolve().exists()):
        raise IecError(f"It is a {inside.name} database, packed or in a pipe", "Unpack it, and name the file")
    if not packing or (inside.is_text and is_first and not compression.compression_of(start)):
        return inside.open(path, reading)
    if depth == _DEEPEST_PACKING:
        raise IecError("It is packed many times over", "Unpack it first")
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    for block, share in compression.blocks(path, 2**22, member):
        checkpoint("Unpacking", share)
        copy.write(block)
    copy.flush()
    source = _open_file(Path(f"/dev/fd/{copy.fileno()}"), reading, depth + 1)
    source.spools, source.is_portable = (*source.spools, copy), False
    return source


def _zipped_tables(path: Path) -> list[str] | None:
    """None for a workbook."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            if names & {"word/document.xml", "ppt/presentation.xml"}:
                raise IecError("It is a Word or PowerPoint document", "Name a file that holds a table")
            return None if names & {"[Content_Types].xml", "mimetype"} else compression.tables_in(archive)
    except zipfile.BadZipFile as error:
        raise IecError("It is a damaged zip or workbook", "Check that it was copied in full") from error


def _recognised(start: bytes) -> Format:
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf_16", "ignore").encode()
    return next((known for known in FORMATS if known.recognise(start)), DELIMITED)


def _start(path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        return os.pread(file.fileno(), HEAD_BYTES, 0)
