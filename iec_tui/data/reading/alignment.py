"""Text in columns of spaces, where a name may hold a space and an empty cell is just more of them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Ints, Mask
from iec_tui.data.reading.ragged import holds, lengths_of, mask_of, patched, relisted

_TWO_CELLS = r"^[-+]?[\d.,]*\d([eEdD][-+]?\d+)?\s"  # A number, and then more.
_TIE = "\x1f"  # Stands for a space that parts no cells.


@dataclass(frozen=True)
class Alignment:
    width: int
    starts: tuple[int, ...]  # Where each column after the first can start, if the rows line up.
    joins: bool = True  # Extra words belong to cells with spaces in them, and not to a column that is seldom filled.

    def cells(self, lines: pa.Array) -> pa.ListArray:
        trimmed = pc.ascii_trim_whitespace(lines)
        cells = pc.ascii_split_whitespace(trimmed)
        counts = lengths_of(cells)
        if self.joins and (counts > self.width).any():
            are_long = (counts > self.width) & ~mask_of(pc.starts_with(lines, "#"))
            for split in (_apart_from_units, _at_wide_gaps):  # The last that fits is the one to stay.
                cells = self._mended(cells, trimmed, are_long, split)
        if self.starts and (are_short := (counts > 1) & (counts < self.width)).any():
            places = np.flatnonzero(are_short & mask_of(pc.match_substring_regex(lines, r"^  +\S|\S   +\S")))
            placed, fits = self._by_position(lines.take(places))
            cells = patched(cells, places[fits], placed.filter(fits))
        return cells

    def _mended(
        self, cells: pa.ListArray, lines: pa.Array, which: Mask, split: Callable[[pa.Array], pa.ListArray]
    ) -> pa.ListArray:
        places: Ints = np.flatnonzero(which)
        others = split(lines.take(places))
        fits = (lengths_of(others) == self.width) & ~holds(others, pc.match_substring_regex(others.values, _TWO_CELLS))
        return patched(cells, places[fits], others.filter(fits))

    def _by_position(self, lines: pa.Array) -> tuple[pa.ListArray, Mask]:
        """Each word in the column that its middle is in, and for each line whether no two words share one."""
        pieces = pc.split_pattern(pc.replace_substring(lines, "\t", " "), " ")
        sizes, rows = pc.utf8_length(pieces.values).to_numpy(), pc.list_parent_indices(pieces).to_numpy()
        begins = np.cumsum(sizes + 1) - sizes - 1
        middles = begins - begins[pieces.offsets.to_numpy()[rows]] + sizes // 2
        words = np.flatnonzero(sizes)
        chosen = np.full((len(lines), self.width), -1)
        chosen[rows[words], np.searchsorted(self.starts, middles[words], "right")] = words
        cells = pieces.values.take(pa.array(chosen.ravel(), mask=chosen.ravel() < 0)).fill_null("")
        offsets = pa.array(np.arange(len(lines) + 1) * self.width, pa.int32())
        fits = (chosen >= 0).sum(axis=1) == np.bincount(rows[words], minlength=len(lines))
        return pa.ListArray.from_arrays(offsets, cells), fits


def _at_wide_gaps(lines: pa.Array) -> pa.ListArray:
    return pc.split_pattern(pc.replace_substring_regex(lines, r"\s{2,}", "\t"), "\t")


def _apart_from_units(lines: pa.Array) -> pa.ListArray:
    """Keeps "Time (s)" together."""
    tied = pc.replace_substring_regex(lines, r"\s+([(\[])", rf"{_TIE}\1")
    cells = pc.ascii_split_whitespace(tied)
    return relisted(cells, pc.replace_substring(cells.values, _TIE, " "))


def alignment_of(lines: Sequence[str]) -> Alignment:
    """Judged by the lines of the usual width, away from any titles."""
    body = [line for line in lines[len(lines) // 3 :] if line.strip() and not line.startswith("#")]
    rows = [[word.span() for word in re.finditer(r"\S+", line)] for line in body]
    width = commonest([*map(len, rows)])
    columns = zip(*(row for row in rows if len(row) == width))
    extents = [(min(start for start, _ in spans), max(end for _, end in spans)) for spans in columns]
    gutters = [(end, start) for (_, end), (start, _) in pairwise(extents)]
    lines_up = all(end < start for end, start in gutters)
    alignment = Alignment(width, tuple((end + start + 1) // 2 for end, start in gutters) if lines_up else ())
    widths = lengths_of(alignment.cells(pa.array(body[:-1], pa.string())))
    return replace(alignment, joins=bool((widths <= width).all()))


def commonest(widths: Sequence[int]) -> int:
    """Ties go to the wider."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)
