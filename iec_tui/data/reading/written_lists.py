"""Embeddings in a text file, where pandas, NumPy and databases write each as "[0.1, 0.2, 0.3]"."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.reading.numbers import PLAIN
from iec_tui.data.reading.ragged import relisted
from iec_tui.data.reading.spellings import looks_missing

_FEWEST_NUMBERS = 3  # Two are as likely the ends of a range, which is a level.
_CELLS_JUDGED = 20
_LIST = re.compile(r"\[[-+\d.eE,\s]+\]")


def are_lists(cells: Sequence[str]) -> bool:
    """Whether these are lists of one length. Whole numbers, such as tokens or a colour, stay as they are written."""
    filled = [cell for cell in cells[:_CELLS_JUDGED] if not looks_missing(cell)]
    if not any("." in cell for cell in filled) or not all(map(_LIST.fullmatch, filled)):
        return False
    lists = as_lists(pa.array(filled))
    lengths = pc.list_value_length(lists).unique().to_pylist()
    return len(lengths) == 1 and lengths[0] >= _FEWEST_NUMBERS and not lists.values.null_count


def as_lists(cells: pa.Array) -> pa.ListArray:
    """With null for whatever is no number, and for a cell that is no list."""
    inside = pc.ascii_trim(pc.replace_substring(cells, ",", " "), "[] \n")
    words = pc.ascii_split_whitespace(inside)
    numbers = relisted(words, PLAIN.read(words.values))
    return pc.if_else(pc.match_substring(cells, "["), numbers, None)
