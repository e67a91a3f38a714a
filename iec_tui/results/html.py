"""Pieces of HTML. Users' text enters only through `text`."""

from html import escape

import numpy as np

from iec_tui.arrays import Ints
from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Ranking
from iec_tui.display import printable
from iec_tui.plot.tables import details, remarks
from iec_tui.plot.thumbnails import resized

_BARS = 48


def text(words: str) -> str:
    return escape(printable(words), quote=False)


def ranking_table(ranking: Ranking, most: int = 30) -> str:
    rows = "".join(_row(difference) for difference in ranking.differences[:most])
    more = len(ranking.differences) - most
    rows += f'<tr><td colspan="7">and {more:,} variables that differ less</td></tr>' if more > 0 else ""
    titles = "".join(f"<th>{title}</th>" for title in ("variable", "D", "differs", "min", "", "max", "details"))
    return f"<table><tr>{titles}</tr>{rows}</table>"


def _row(difference: Difference) -> str:
    variable = difference.variable
    ends = [
        "" if variable.kind == "category" else variable.show(end) for end in (variable.facts.low, variable.facts.high)
    ]
    cells = [text(variable.name), f"{difference.distance:.2f}", text(remarks(difference)), text(ends[0])]
    cells += [_thumbnail(*difference.counts), text(ends[1]), text(details(difference))]
    faded = ' style="opacity:.55"' if difference.is_chance else ""
    return f"<tr{faded}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _thumbnail(own: Ints, others: Ints) -> str:
    """The partition's histogram, dark, above the line, and the other side's, grey, hanging below it."""
    paths = []
    for counts, colour, sign in ((own, "currentColor", -1), (others, "#aaa", 1)):
        shares = resized(counts, _BARS)
        heights = np.where(shares > 0, 1 + 9 * shares / max(shares.max(), 1e-300), 0)
        bars = "".join(f"M{3 * place + 1.5} 10v{sign * height:.1f}" for place, height in enumerate(heights) if height)
        paths.append(f'<path d="{bars}" stroke="{colour}" stroke-width="3"/>')
    return f'<svg width="{3 * _BARS}" height="20" role="img" aria-label="thumbnail">{"".join(paths)}</svg>'
