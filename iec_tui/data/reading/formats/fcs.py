"""Flow and mass cytometry files. FlowIO reads the keywords; it would load every event, so those are streamed here."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Floats
from iec_tui.data.reading.nested import by_column
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import Slice, Typed, spans
from iec_tui.errors import IecError, missing_extra

# Channels that say when and how well an event was measured, rather than what the cell is.
_NO_MARKER = re.compile(r"(?i)time|(event|cell)[ _]?(length|#|count)|center|offset|width|residual|(fsc|ssc|fs|ss)\b.*")
_STRIP = 512  # Events: few enough to stay in the processor's cache, and for BLAS to start no threads.
_FEWEST_MARKERS = 3  # With as many, a channel that has no marker is taken to be unused.


def open_fcs(path: Path, _: Reading) -> Typed:
    try:
        import flowio
    except ImportError as error:
        raise missing_extra("It is an FCS file, which needs FlowIO", "science") from error
    try:
        with warnings.catch_warnings(action="ignore"):
            file = flowio.FlowData(os.fspath(path), only_text=True, nextdata_offset=0, ignore_offset_discrepancy=True)
        channels = [file.channels[number] for number in range(1, file.channel_count + 1)]
        detectors = [channel["pnn"].strip() for channel in channels]
        spillover, notes = _spillover(file.text, detectors)
        start = file.header["data_start"] or int(file.text["begindata"])
        events = _Events(os.fspath(path), start, _record(file.text), _scales(file.text, channels), spillover)
    except (flowio.exceptions.FlowIOException, LookupError, ValueError, TypeError, EOFError) as error:
        raise IecError("It is an FCS file that is cut short or damaged", "Copy or export it again") from error
    if start + file.event_count * events.record.itemsize > path.stat().st_size:
        raise IecError("It is an FCS file that is cut short", "Check that it was copied in full")

    def read(numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        for span in spans(file.event_count, rows, places):
            yield span.stop - span.start, partial(events.columns, span, numbers)

    markers = [channel["pns"].strip() for channel in channels]
    source = Typed(_names(detectors, markers), file.event_count, read)
    is_marked = [marker not in ("", detector) for detector, marker in zip(detectors, markers)]
    source.roles = {
        name: "annotation"
        for name, detector, marked in zip(source.names, detectors, is_marked)
        if _NO_MARKER.fullmatch(detector) or (not marked and sum(is_marked) >= _FEWEST_MARKERS)
    }
    source.notes += (*notes, *(["read the first of its data sets"] if int(file.text.get("nextdata", 0)) else []))
    source.is_portable = True
    return source


def _names(detectors: Sequence[str], markers: Sequence[str]) -> list[str]:
    uses = Counter(markers)
    return [
        detector if not marker else marker if uses[marker] == 1 else f"{marker} ({detector})"
        for detector, marker in zip(detectors, markers)
    ]


def _record(text: Mapping[str, str]) -> np.dtype:
    """How one event is stored."""
    order, fields = "<" if text["byteord"].strip().startswith("1") else ">", []
    for number in range(1, int(text["par"]) + 1):
        kind, bits = text.get(f"p{number}datatype", text["datatype"]).strip().upper(), text[f"p{number}b"].strip()
        if text.get("mode", "L").strip().upper() != "L" or kind == "A" or bits not in ("8", "16", "32", "64"):
            raise IecError("It is an FCS file of histograms, text or packed bits", "Export it again, as FCS 3.1")
        fields.append((str(number), f"{order}{'u' if kind == 'I' else 'f'}{int(bits) // 8}"))
    return np.dtype(fields)


@dataclass(frozen=True)
class _Scale:
    """From a channel's stored values to linear ones."""

    span: float
    decades: float  # Of a logarithmic amplifier; 0 for a linear one.
    factor: float

    def __call__(self, stored: np.ndarray) -> np.ndarray:
        values = stored.astype(stored.dtype.newbyteorder("="), copy=False)
        if values.dtype.kind == "u":
            if 1 < self.span < np.iinfo(values.dtype).max:  # Bits above the range may be used for anything.
                values = values & 2 ** (int(self.span) - 1).bit_length() - 1
            if self.decades:
                return self.factor * 10 ** (self.decades / self.span * values)
        return values if self.factor == 1 else values.astype(float) * self.factor


def _scales(text: Mapping[str, str], channels: Sequence[Mapping[str, Any]]) -> list[_Scale]:
    scales = []
    for channel in channels:
        (decades, least), factor = channel["pne"], 1 / (channel["png"] or 1)
        if channel["pnn"].strip().lower() == "time":
            factor = float(text.get("timestep", "").strip() or 1)
        scales.append(_Scale(channel["pnr"], decades, least if decades else factor))
    return scales


def _spillover(text: Mapping[str, str], detectors: Sequence[str]) -> tuple[tuple[list[int], Floats] | None, list[str]]:
    """Which channels to compensate and the matrix that does it, and a note."""
    count, *cells = map(str.strip, (text.get("spillover") or text.get("spill") or "0").split(","))
    if not (size := int(count or 0)):
        return None, []
    numbered = {str(place + 1): place for place in range(len(detectors))}
    places = numbered | {detector: place for place, detector in enumerate(detectors)}
    matrix = np.array(cells[size : size + size * size], float).reshape(size, size)
    if np.array_equal(matrix, np.eye(size)):
        return None, []
    if not places.keys() >= set(cells[:size]):  # As after an export of compensated channels, which renames them.
        return None, ["not compensated, since its spillover matrix is for other channels"]
    if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < size:
        return None, ["not compensated, since its spillover matrix has no inverse"]
    note = f"compensated {size} channels by its spillover matrix"
    return ([places[name] for name in cells[:size]], np.linalg.inv(matrix)), [note]


@dataclass(frozen=True)
class _Events:
    path: str
    start: int
    record: np.dtype
    scales: Sequence[_Scale]
    compensation: tuple[list[int], Floats] | None

    def columns(self, span: slice, numbers: Sequence[int]) -> list[pa.Array]:
        offset = self.start + span.start * self.record.itemsize
        events = np.fromfile(self.path, self.record, span.stop - span.start, offset=offset)
        mixed, inverse = self.compensation or ([], np.eye(0))
        names = self.record.names or ()
        if len({self.record[name] for name in names}) == 1:  # Then they can be turned all at once.
            stored = [column.to_numpy() for column in by_column(events.view((self.record[0], len(names))))]
        else:
            stored = [events[name] for name in names]
        columns = {number: self.scales[number](stored[number]) for number in {*numbers, *mixed}}
        if mixed:
            with np.errstate(all="ignore"):
                # In float64, so that the product's rounding, which depends on the batch, is lost in narrowing it.
                measured = np.array([columns[number] for number in mixed])
                unmixed = np.empty(measured.shape, np.float32)
                for start in range(0, len(events), _STRIP):
                    unmixed[:, start : start + _STRIP] = inverse.T @ measured[:, start : start + _STRIP]
                columns.update(zip(mixed, unmixed))
        return [pa.array(columns[number]) for number in numbers]
