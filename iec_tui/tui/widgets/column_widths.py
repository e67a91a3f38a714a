"""The widths of a table's columns."""

from collections.abc import Sequence
from itertools import accumulate

_WIDEST_NUMBER = 12  # Cells. More of a column than this can only be words, which may be cut.


def cutting_no_number(widths: Sequence[int], room: int, padding: int = 0) -> list[int]:
    """Widened to fill `room` with whole columns, since 13.5 cut off at the edge reads as 1."""
    ends = list(accumulate(width + padding for width in widths))
    n_whole = sum(end <= room for end in ends)
    if n_whole in (0, len(widths)) or (spare := room - ends[n_whole - 1]) > _WIDEST_NUMBER:
        return list(widths)
    each, rest = divmod(spare, n_whole)
    return [width + each + (place < rest) for place, width in enumerate(widths[:n_whole])] + list(widths[n_whole:])
