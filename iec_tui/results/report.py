"""One self-contained web page for a colleague."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len

from iec_tui.compare.differences import Difference, NumberDifference
from iec_tui.compare.overview import Overview, overview_of
from iec_tui.compare.summaries import MOST_SUMMARISED, Summary
from iec_tui.compare.texts import Texts
from iec_tui.compare.timing import time_of, when
from iec_tui.data.table import Origin, Table
from iec_tui.data.variables import Choices
from iec_tui.exploration.command_lines import command_for, flags_for, input_words
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import Bookmark
from iec_tui.partitions.periods import Periods
from iec_tui.plot.inks import Inks, hex_of
from iec_tui.plot.scatter import Scatter
from iec_tui.results.description import Description, description_of, unranked_lines
from iec_tui.results.findings import clarity_word, odd_rows, opening, title_of
from iec_tui.results.model import Model
from iec_tui.results.raster import raster_of
from iec_tui.results.telling_plots import telling_plot

_OVERVIEW_VARIABLES = 20
_PAGE_LETTERS, _NAME_LETTERS = 126, 34  # About how many fit across the page beside the sizes, and of a group's name.
_CAPITAL = 0.25  # Of a letter, by which it is wider than the others.
_COLUMN_LETTERS = 8  # Of the outcome's column, and of the clarity's.
_GROUP_VARIABLES, _PAIR_VARIABLES = 6, 12  # In each group's ranking, and in the one ranking of two groups.
_ODD_ROWS = 50


@dataclass(frozen=True, eq=False)
class _Group:
    name: str
    title: str
    number: int
    colour: str
    size: int
    share: float
    clarity: str
    differences: Sequence[Difference]  # The best of those beyond chance.
    more: int  # The rest of them.
    is_mirror: bool  # Of two groups, the one whose ranking would only be the other's reversed.
    texts: Texts | None
    when: str
    time: NumberDifference | None
    rule: Summary | None


def scatter_of(mark: Bookmark) -> Scatter:
    return Scatter.coloured(mark.view, mark.partitioning, mark.window)


def report_of(
    whole: Table,
    snapshot: Snapshot | None,
    scatter: Scatter | None,
    model: Model,
    *,
    outcome: str | None = None,
    high: bool = False,
) -> str:
    """Of the model's groups, pictured in the view of `scatter`. An exploration adds its bookmarks."""
    from iec_tui.results.html import PICTURE, rendered  # Jinja is imported only for a web page.

    partitioning, explored = model.partitioning, snapshot.table if snapshot else whole
    description = description_of(whole, partitioning, outcome=outcome, high=high)
    rankings, names = description.rankings, description.names[:MOST_SUMMARISED]
    picture = telling_plot(whole, partitioning) or (scatter and _recoloured(scatter, description))
    bookmarks, groups = snapshot.state.bookmarks if snapshot else (), _groups(description, names)
    has_clarity = len({group.clarity for group in groups}) > 1  # If all are alike, the opening says it.
    return rendered(
        "report.html",
        title=whole.origin.title,
        table=whole,
        n_columns=len(whole.entries),
        opening=opening(rankings, description.outcome, description.texts, high),
        picture=picture and raster_of(explored, picture, *PICTURE),
        whereabouts=snapshot.whereabouts if snapshot else "",
        groups=groups,
        has_clarity=has_clarity,
        n_groups=len(description.names),
        overview=_overview(description, names, has_clarity) if names else None,
        outcome=description.outcome,
        high=high,
        is_fitted=partitioning.is_fitted,
        is_periods=isinstance(partitioning.rule, Periods),
        odd_rows=odd_rows(rankings, _ODD_ROWS) if names else [],
        bookmarks=[(m.name, raster_of(explored, scatter_of(m), *PICTURE)) for m in bookmarks],
        notes=[*description.notes(), *unranked_lines(rankings[names[0]])] if names else [],
        model=None if model.holds_rows else model.json(indent=None).decode().strip(),
        applying=_applying(whole.origin),
        exploring=command_for(snapshot, bare_names=True) if snapshot else "",
    )


def _recoloured(scatter: Scatter, description: Description) -> Scatter:
    return Scatter.coloured(scatter.view, description.partitioning if description.names else None, scatter.window)


def _overview(description: Description, names: Sequence[str], has_clarity: bool) -> Overview:
    """With as many variables as the page has room for."""
    without = [description.outcome.column] if description.outcome else []
    room = _PAGE_LETTERS - min(max(cell_len(title_of(description.partitioning, name)) for name in names), _NAME_LETTERS)
    room -= _COLUMN_LETTERS * (bool(description.outcome) + has_clarity)
    room -= _PAGE_LETTERS // 2 if description.texts else 0
    for most in range(_OVERVIEW_VARIABLES, 0, -1):
        overview = overview_of(description.rankings, most, description.high, without, names)
        columns = zip(overview.titles, zip(*overview.cells.values()))
        pieces = ([*re.split("[-_ ]", title), *(cell.level + cell.text for cell in cells)] for title, cells in columns)
        if sum(max(map(_letters, column)) + 2 for column in pieces) <= room:
            break
    return overview


def _letters(text: str) -> float:
    return cell_len(text) + _CAPITAL * sum(letter.isupper() or letter in "%+" for letter in text)


def _groups(description: Description, names: Sequence[str]) -> list[_Group]:
    partitioning, colours, rules = description.partitioning, description.colours(Inks()), description.summaries(names)
    most, groups = _PAIR_VARIABLES if len(names) == 2 else _GROUP_VARIABLES, []
    is_periods, mirror = isinstance(partitioning.rule, Periods), None
    if len(names) == 2 and not description.high:
        mirror = names[0] if is_periods else max(names, key=lambda name: description.rankings[name].sizes[0])
    for name in names:
        ranking, whole = description.ranking(name), description.rankings[name]
        time = None if is_periods else time_of(whole)
        real = [difference for difference in ranking.telling if difference is not time]  # That has a line of its own.
        group = _Group(
            name=name,
            title=title_of(partitioning, name),
            number=partitioning.number(name),
            colour=hex_of(colours[name]),
            size=ranking.sizes[0],
            share=ranking.sizes[0] / description.rankings.table.n_rows,
            clarity=clarity_word(partitioning, name),
            differences=[difference for difference in ranking.real if difference in real[:most]],
            is_mirror=name == mirror,
            more=max(len(real) - most, 0),
            texts=description.texts.get(name),
            when="" if is_periods else when(description.rankings, name),
            time=time,
            rule=rules.get(name),
        )
        groups.append(group)
    return groups


def _applying(origin: Origin) -> str:
    """The command that labels the rows by the model, which holds whatever steering and cutting led here."""
    flags = shlex.join(flags_for(replace(origin.reading, missing=(), kinds=()), Choices()))
    files = input_words(origin, bare_names=True) or "FILE"
    return " ".join(filter(None, ["iec-tui apply model.json", files, flags, "-o rows.csv"]))
