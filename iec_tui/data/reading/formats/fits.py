"""The tables of FITS files, through Astropy."""

import os
import warnings
import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.reading.arrow_types import as_arrow
from iec_tui.data.reading.formats.databases import chosen_table
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import Slice, Typed, spans
from iec_tui.errors import IecError, missing_extra


def open_fits(path: Path, reading: Reading) -> Typed:
    try:
        from astropy.io import fits
    except ImportError as error:
        raise missing_extra("It is a FITS file, which needs Astropy", "science") from error
    try:
        with warnings.catch_warnings(action="ignore"), fits.open(os.fspath(path), character_as_bytes=True) as file:
            kinds = (fits.BinTableHDU, fits.TableHDU)
            tables = {str(number): hdu for number, hdu in enumerate(file) if type(hdu) in kinds}
            if not tables:
                raise IecError("It is a FITS file with images, and no table", "Name a catalogue")
            uses = Counter(hdu.name for hdu in tables.values())
            named = {hdu.name if hdu.name and uses[hdu.name] == 1 else number: hdu for number, hdu in tables.items()}
            hdu = tables.get(reading.table or "") or named[chosen_table(list(named), reading.table)]
            records, columns = hdu.data, list(hdu.columns)  # Mapped, which outlasts the open file.
            is_plain = [type(hdu) is fits.BinTableHDU and _is_as_stored(column) for column in columns]
            first = records[:1]
            kinds_met = [_cells(first.field(number), column).type for number, column in enumerate(columns)]
    except (TypeError, ValueError, KeyError, fits.VerifyError) as error:
        raise IecError("It is a FITS file that is cut short or damaged", "Check that it was copied in full") from error

    def read(numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        for span in spans(len(records), rows, places):
            stored = records.view(np.ndarray)[span]
            # Astropy scales only the rows of a slice, but is slow to make one, and not safe on several threads.
            scaled = stored if all(is_plain[number] for number in numbers) else records[span]
            fields = [stored[stored.dtype.names[n]] if is_plain[n] else scaled.field(n) for n in numbers]
            yield len(stored), partial(list, map(_cells, fields, [columns[number] for number in numbers]))

    weakref.finalize(read, _release, records)
    return Typed([column.name or "" for column in columns], len(records), read, kinds_met)


def _release(records: Any) -> None:
    """When a table goes, Astropy copies all its rows into any column that is still tied to it."""
    for column in records.columns:
        del column.array


def _is_as_stored(column: Any) -> bool:
    """Of a binary table: text, or numbers that need no scaling."""
    return column.format.format in "ABIJKED" and (column.bscale or 1) == 1 and not column.bzero and not column.dim


def _cells(values: np.ndarray, column: Any) -> pa.Array:
    values = np.asarray(values)
    if values.dtype == object:  # Of varying length.
        texts = column.format.p_format == "A"
        return pa.array(["".join(row.astype(str)) if texts else row.tolist() for row in values])
    flat = as_arrow(values.ravel())
    if values.dtype.kind in "SU":
        flat = pc.ascii_rtrim_whitespace(_decoded(flat))
    elif isinstance(column.null, int):  # Integers have no NaN, so one of them stands for it.
        # The standard gives it as it is stored, but for unsigned integers Astropy writes it as it is read.
        is_as_read = values.dtype.kind == "u" and column.null >= 0
        gap = column.null if is_as_read else column.null * (column.bscale or 1) + (column.bzero or 0)
        flat = pc.if_else(values.ravel() == gap, None, flat)
    width = int(np.prod(values.shape[1:]))
    return flat if width == 1 else pa.FixedSizeListArray.from_arrays(flat, width) if width else pa.nulls(len(values))


def _decoded(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid:
        return pa.array([cell.decode("latin_1") for cell in cells.to_pylist()], pa.string())
