"""Taking far-flung cells out of an xlsx, since calamine holds the whole rectangle that a sheet's cells span."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from typing import BinaryIO

import numpy as np

from iec_tui.arrays import Ints
from iec_tui.errors import IecError

MAX_EMPTY_CELLS = 2**24  # Each takes about 40 bytes.
_ROOMY_CELLS = 2**19  # A smaller rectangle is no trouble.
_FAR_ROWS, _FAR_COLUMNS = 1000, 50  # Of nothing, between a table and a stray.
_MOST_STRAYS = 100
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<((?:\w+:)?c) [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?</\1>', re.S)


def without_far_cells(file: BinaryIO) -> tuple[BinaryIO, list[str]]:
    """The workbook, and the places of the cells that were taken out. Damage is left for calamine to report."""
    changed, strays = dict[str, bytes](), []
    with suppress(zipfile.BadZipFile, zlib.error, NotImplementedError), zipfile.ZipFile(file) as book:
        for member in book.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename) and _may_be_sparse(book, member):
                xml, far = _cropped(book.read(member))
                changed |= {member.filename: xml} if far else {}
                strays += far
        if changed:
            file = io.BytesIO()
            with zipfile.ZipFile(file, "w") as copy:
                for name in book.namelist():
                    copy.writestr(name, changed.get(name) or book.read(name))
    file.seek(0)
    return file, strays


def _may_be_sparse(book: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with book.open(member) as xml:
        corner = _DIMENSION.search(xml.read(4096))
    return not corner or _column(corner[1]) * int(corner[2]) > max(_ROOMY_CELLS, member.file_size // 8)


def _cropped(xml: bytes) -> tuple[bytes, list[str]]:
    cells = [(_column(cell[2]), int(cell[3]), *cell.span()) for cell in _FILLED_CELL.finditer(xml)]
    if not cells:
        return xml, []
    columns, rows, starts, ends = np.array(cells).T
    is_far = (columns > _edge(columns, _FAR_COLUMNS)) | (rows > _edge(rows, _FAR_ROWS))
    if is_far.sum() > min(_MOST_STRAYS, len(cells) / 2):
        is_far[:] = False
    if columns[~is_far].max() * rows[~is_far].max() - len(cells) > MAX_EMPTY_CELLS:
        raise IecError("A sheet's cells lie too far apart", "Copy the table to a new workbook, or save it as CSV")
    far = [_FILLED_CELL.match(xml, start) for start in starts[is_far]]
    kept = zip([0, *ends[is_far]], [*starts[is_far], len(xml)])
    return b"".join(xml[start:end] for start, end in kept), [(cell[2] + cell[3]).decode() for cell in far if cell]


def _edge(places: Ints, far: int) -> int:
    """The last place before the first long stretch of nothing."""
    used = np.unique(places)
    return int(used[np.argmax(np.diff(used, append=np.inf) > far)])


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
