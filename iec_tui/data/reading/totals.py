"""Leaving out the rows that sum up others: totals, subtotals, means and their like."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Ints
from iec_tui.data.reading.numbers import NumberStyle
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.plan import Plan
from iec_tui.data.reading.ragged import mask_of
from iec_tui.data.reading.sifting import Rows
from iec_tui.data.reading.sums import Entries, Heading, may_reach_beyond, moments_of, summaries
from iec_tui.data.reading.table_layout import Layout

_TOTAL = (
    "(grand|sub)?[- ]?tota(ls?|le|al)|sum|(zwischen|gesamt)?summe|(ins)?gesamt|(gesamt)?ergebnis|somme|suma|sous-total"
    "|summa|totalt|razem|celkem|toplam"
)
# Matched anywhere in a cell, since a word's edge is known only in ASCII.
_TOTAL_ANYWHERE = "[合总總総小][计計]|[합소총]계|итог|всего|σύνολο|összesen|yhteensä"
_MEAN = "average|avg|mean|mittelwert|moyenne"
_HEADINGS = {
    Heading.STATISTIC: r"^(n|count|s\.?[de]\.?m?|st(an)?d(ard)?\.? ?(dev|deviation|err|error)?|stdev|var(iance)?"
    r"|%?(cv|rsd)%?|median|min(imum)?|max(imum)?|range|(25|50|75)%)\.?\s*:?$",
    Heading.MEAN: rf"^({_MEAN})\b|\b({_MEAN})\W*$",
    Heading.TOTAL: rf"^\W*({_TOTAL})\b|\b({_TOTAL})\W*$|^(all|overall)$|{_TOTAL_ANYWHERE}",
}
_CLAIM = f"{_HEADINGS[Heading.MEAN]}|{_HEADINGS[Heading.TOTAL]}"
_LONGEST_HEADING = 80
_LABEL_COLUMNS = 6  # In which a heading is looked for.
_CHECKED_COLUMNS = 24


class Totals:
    """Most blocks have no such heading, or settle it alone. For the others, the table is summed once."""

    def __init__(
        self, layout: Layout, names: Sequence[str], reading: Reading, marks: str, blocks: Callable[[], Iterable[Rows]]
    ) -> None:
        self._layout, self._names, self._reading, self._marks, self._blocks = layout, names, reading, marks, blocks
        self._worded = [place for place in range(len(names)) if place not in layout.valued][:_LABEL_COLUMNS]
        self._lock = threading.Lock()
        self._lines: Ints | None = None

    def left_out_of(self, rows: Rows) -> Rows:
        if self._reading.keep_totals or not len(rows.cells):
            return rows
        headings, words = self._headings(rows)
        if not headings.any() or not self._styles:
            return rows
        entries = self._entries(rows, headings, words)
        gone = summaries(entries)
        is_open = may_reach_beyond(entries, gone, rows.is_first, rows.is_last)
        found = np.isin(rows.lines, self._of_whole_table() if is_open else entries.lines[gone])
        rows.note(found, "left out {rows} of totals or statistics, which --keep-totals keeps")
        return rows.without(found)

    def _of_whole_table(self) -> Ints:
        with self._lock:
            if self._lines is None:
                blocks = (rows for rows in self._blocks() if len(rows.cells))
                entries = Entries.joined([self._entries(rows, *self._headings(rows)) for rows in blocks])
                self._lines = entries.lines[summaries(entries)]
            return self._lines

    @cached_property
    def _styles(self) -> dict[str, NumberStyle]:
        """Of the columns of numbers. An unnamed first one counts the rows."""
        layout = self._layout
        is_index = not layout.header[0] and any(layout.header)
        places = [at for at, kind in layout.valued.items() if kind != "time" and is_index <= at < len(self._names)]
        seen = {self._names[at]: [*layout.column(at)] for at in places[:_CHECKED_COLUMNS]}
        parsers = Plan({}, seen, self._reading, self._marks).choose(seen).parsers
        return {name: parser.style for name, parser in parsers.items() if isinstance(parser.style, NumberStyle)}

    def _headings(self, rows: Rows) -> tuple[Ints, np.ndarray]:
        """Each row's `Heading`, and its words."""
        headings, words = np.zeros(len(rows.cells), np.int8), np.full(len(rows.cells), "", object)
        labels = [rows.cells[place] for place in dict.fromkeys([0, *self._worded])]
        claiming = [cells for cells in labels if _says(cells, _CLAIM).any()]
        for heading, pattern in _HEADINGS.items():
            for cells in claiming:
                says = _says(cells, pattern)
                headings[says], words[says] = heading, cells.filter(says).to_pylist()
        # A statistic that stands beside no total or mean is a name.
        runs = np.cumsum(headings == Heading.NONE)
        headings[~np.isin(runs, runs[(headings == Heading.TOTAL) | (headings == Heading.MEAN)])] = Heading.NONE
        is_blank = np.zeros(len(headings), bool)
        for cells in claiming:  # Beside a named total, the subtotals may have no name.
            is_blank |= _says(cells, "^$")
        is_blank[-1] |= rows.is_last and not labels[0][-1].as_py().strip()
        is_blank &= (headings == Heading.NONE) & (2 * is_blank.sum() < len(headings))
        headings[is_blank], words[is_blank] = Heading.BLANK, " "
        return headings, np.where(headings == Heading.NONE, "", words)

    def _entries(self, rows: Rows, headings: Ints, words: np.ndarray) -> Entries:
        starts = np.flatnonzero((headings > 0) | np.r_[True, headings[:-1] > 0])
        moments, steps = [], []
        for name, style in self._styles.items():
            cells = pc.utf8_trim_whitespace(rows.cells[name])
            values = style.read(cells).to_numpy(zero_copy_only=False)
            decimals = pc.replace_substring_regex(cells.take(starts), rf"^[^{style.decimal}]*.?(\d*).*", r"\1")
            steps.append(np.fmin(10.0 ** -pc.binary_length(decimals).to_numpy(), abs(values[starts])))
            moments.append(moments_of(values, starts))
        return Entries(rows.lines[starts], headings[starts], words[starts], np.stack(moments, 2), np.stack(steps, 1))


def _says(cells: pa.Array, pattern: str) -> np.ndarray:
    says = pc.binary_length(cells).to_numpy() <= _LONGEST_HEADING
    says[says] = mask_of(pc.match_substring_regex(pc.ascii_trim_whitespace(cells.filter(says)), f"(?i){pattern}"))
    return says
