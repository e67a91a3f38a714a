"""Rankings and variables as rich tables, for the app and the command line alike."""

from collections.abc import Sequence

import numpy as np
from rich.box import Box
from rich.table import Column, Table
from rich.text import Text

from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Ranking
from iec_tui.data.space import transformed
from iec_tui.data.table import Table as Data
from iec_tui.data.variables import Variable
from iec_tui.display import counted, number, printable, shorten
from iec_tui.plot.inks import BOLD, DIM, PLAIN, REVERSED, Inks
from iec_tui.plot.thumbnails import sparkline, thumbnail

_ROOMY = 118  # Columns from which the medians and counts fit beside the thumbnail.
_SPACES = Box("    \n" * 8, ascii=True)  # Parts the columns. Padding would too, but lays out every cell twice.


def plain(text: str) -> Text:
    """Someone else's text, which neither rich nor the terminal will interpret."""
    return Text(printable(text), no_wrap=True, overflow="ellipsis")


def heading(ranking: Ranking) -> str:
    other = "the rest" if ranking.against is None else ranking.against
    return f"{ranking.partition} (n = {ranking.sizes[0]:,}) against {other} (n = {ranking.sizes[1]:,})"


def remarks(difference: Difference) -> str:
    """The direction, with whatever else the reader must not miss."""
    parts = [difference.words]
    if difference.is_chance and difference.distance:
        parts = ["chance", *parts] if difference.chi_squared is None else ["chance"]
    if difference.gaps_differ:
        parts.insert(0, "missing {:.0%} vs {:.0%}".format(*difference.missing))
    return "; ".join(parts)


def details(difference: Difference) -> str:
    variable, parts = difference.variable, []
    if difference.chi_squared is None:
        parts.append("medians {} vs {}".format(*map(variable.show, difference.medians)))
    else:
        parts.append(f"χ² {number(difference.chi_squared)} on {difference.degrees_of_freedom} df")
    parts.append("n = {:,} vs {:,}".format(*difference.observed))
    if difference.p is not None:
        parts.append(f"p {p_value(difference.p)}")
    return ", ".join(parts)


def p_value(p: float) -> str:
    return "< 1e-300" if p < 1e-300 else f"= {p:.2g}"


def top_variables(ranking: Ranking, count: int = 3) -> str:
    real = [difference for difference in ranking.differences if not difference.is_chance][:count]
    return (
        ", ".join(f"{d.variable.name} {d.words.partition('; less')[0]}" for d in real)
        or "nothing differs by more than chance would"
    )


def ranking_table(
    ranking: Ranking, shown: Sequence[Difference], width: int, inks: Inks, selected: Difference | None = None
) -> Table:
    """A row for each of `shown`. Against one other partition, each side gets its own thumbnail."""
    names = shorten([difference.variable.name for difference in ranking.differences], min(width // 5 + 2, 44))
    ends = [_ends(difference, 10 if width < _ROOMY else 19) for difference in shown]
    columns = [_column("variable", [*names.values()]), Column("D", width=4)]
    numbers = [_numbers(difference) for difference in shown] if width >= _ROOMY else []
    trailing = [_column(title, cells) for title, cells in zip(("medians", "n", "p"), zip(*numbers)) if any(cells)]
    limits = [
        _column(title, [pair[side] for pair in ends], right=not side) for side, title in enumerate(("min", "max"))
    ]
    spare = width - sum((column.width or 0) + 1 for column in (*columns, *limits, *trailing)) - 2
    words = [remarks(difference) for difference in shown]
    sides = [ranking.partition] if ranking.against is None else [ranking.partition, ranking.against]
    words_width = max(min(max(map(len, words), default=0), spare * 3 // 5, spare - 10 * len(sides)), 7)
    strip = max(min((spare - words_width) // len(sides) - len(sides) + 1, 60), 4)
    columns += [
        Column("differs", width=words_width),
        limits[0],
        *(Column(plain(s), width=strip) for s in sides),
        limits[1],
    ]
    table = _table([*columns, *trailing])
    for place, difference in enumerate(shown):
        counts = difference.counts
        strips = [thumbnail(counts[side], counts[1 - side], strip, inks) for side in range(len(sides))]
        name = Text(names[difference.variable.name], REVERSED if difference is selected else PLAIN)
        cells = [name, Text(f"{difference.distance:.2f}"), plain(words[place]), plain(ends[place][0]), *strips]
        cells += [
            plain(ends[place][1]),
            *(plain(cell) for cell in (numbers[place][: len(trailing)] if numbers else ())),
        ]
        table.add_row(*cells, style=DIM if difference.is_chance else PLAIN)
    return table


def variables_table(
    data: Data, shown: Sequence[Variable], width: int, inks: Inks, selected: Variable | None = None
) -> Table:
    names = shorten(list(data.variables), min(width // 4, 44))
    rows = [
        (
            names[variable.name],
            variable.kind + ("" if variable.transform == "none" else f", {variable.transform}"),
            _range(variable),
            f"{variable.facts.missing:,}" if variable.facts.missing else "",
            "drawn" if not variable.undrawn else f"no: {variable.undrawn}",
        )
        for variable in shown
    ]
    titles = ("variable", "kind", "range", "gaps", "in plots")
    columns = [
        _column(title, [row[place] for row in rows], right=title == "gaps") for place, title in enumerate(titles)
    ]
    spare = width - sum((column.width or 0) + 1 for column in columns)
    columns[2].width = max((columns[2].width or 0) - max(10 - spare, 0), 8)
    strip = max(min(spare, 32), 10)
    table = _table([*columns, Column("histogram", width=strip)])
    for variable, row in zip(shown, rows):
        cells = [*map(plain, row), sparkline(_histogram(data, variable), strip, inks)]
        cells[0].stylize(REVERSED if variable is selected else PLAIN)
        table.add_row(*cells, style=DIM if variable.undrawn and variable is not selected else PLAIN)
    return table


def _table(columns: Sequence[Column]) -> Table:
    for column in columns:
        column.no_wrap = True
    table = Table(*columns, box=_SPACES, padding=0, show_edge=False, show_header=False)
    table.add_row(*(column.header for column in columns), style=BOLD)  # A real header would get a rule beneath it.
    return table


def _column(title: str, cells: Sequence[str], right: bool = False) -> Column:
    return Column(
        title, width=max(plain(cell).cell_len for cell in (title, *cells)), justify="right" if right else "left"
    )


def _ends(difference: Difference, most: int) -> tuple[str, str]:
    variable = difference.variable
    if variable.kind == "category":
        return "", ""
    return _brief(variable, variable.facts.low, most), _brief(variable, variable.facts.high, most)


def _brief(variable: Variable, value: float, most: int) -> str:
    """A time loses its end to fit. A number never does."""
    return variable.show(value)[: most if variable.form != "number" else None]


def _numbers(difference: Difference) -> tuple[str, str, str]:
    middle = "{} vs {}".format(*(_brief(difference.variable, value, 10) for value in difference.medians))
    if difference.chi_squared is not None:
        middle = f"χ² {number(difference.chi_squared)}, {difference.degrees_of_freedom} df"
    p = "" if difference.p is None else p_value(difference.p).replace("= ", "").replace(" ", "")
    return middle, "{:,} vs {:,}".format(*difference.observed), p


def _range(variable: Variable) -> str:
    if variable.kind in ("category", "text"):
        return "many values" if variable.levels is None else counted(len(variable.levels), "level")
    facts = variable.facts
    return "" if np.isnan(facts.low) else f"{variable.show(facts.low)} to {variable.show(facts.high)}"


def _histogram(data: Data, variable: Variable) -> np.ndarray:
    values = data.sample[variable.name]
    values = transformed(values[np.isfinite(values)], variable.transform)
    if variable.kind == "text" or not len(values):
        return np.zeros(1, int)
    if variable.kind == "category":
        return -np.sort(-np.unique(values, return_counts=True)[1])
    shares = (values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2 or 1)
    return np.bincount((shares * 127.999).astype(int), minlength=128)
