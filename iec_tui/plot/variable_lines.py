"""The list of a table's variables, for the app and the command line alike."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text

from iec_tui.arrays import Ints
from iec_tui.data.table import Table as Data
from iec_tui.data.transforms import transformed
from iec_tui.data.variables import Variable
from iec_tui.display import counted, printable, shorten
from iec_tui.plot.inks import BOLD, DIM, PLAIN, Inks
from iec_tui.plot.tables import as_text
from iec_tui.plot.thumbnails import strips

_TITLES = ("variable", "kind", "range", "gaps", "in views")
_BINS = 128
_WIDEST_NAME, _NARROWEST_STRIP, _WIDEST_STRIP = 44, 10, 48


def listed_variables(data: Data) -> list[Variable]:
    """In order, with one part of an embedding standing for all of it: one that is drawn, if any is."""
    entries = ([data.variables[part] for part in data.embeddings.get(name, (name,))] for name in data.entries)
    return [min(parts, key=lambda part: bool(part.undrawn)) for parts in entries]


def variable_title(variable: Variable) -> str:
    return variable.embedding or variable.name


def variable_lines(data: Data, variables: Sequence[Variable], width: int, inks: Inks) -> list[Text]:
    """The titles, and then a line for each variable, which ends in its histogram."""
    names = shorten([*map(variable_title, variables)], min(width // 4, _WIDEST_NAME))
    rows = [_TITLES, *((names[variable_title(v)], *map(printable, _words(data, v))) for v in variables)]
    widths = [max(map(cell_len, column)) for column in zip(*rows)]
    gap = 2 if sum(widths) + 2 * len(widths) + _NARROWEST_STRIP <= width else 1
    spare, extent = width - sum(widths) - gap * len(widths), _TITLES.index("range")
    widths[extent] = max(widths[extent] - max(_NARROWEST_STRIP - spare, 0), len("range"))
    strip_width = max(min(spare, _WIDEST_STRIP), _NARROWEST_STRIP)

    def line(row: Sequence[str], last: Text, style: Style) -> Text:
        cells = (set_cell_size(shorten([cell], room)[cell], room + gap) for cell, room in zip(row, widths))
        return Text.assemble(("".join(cells), style), last, no_wrap=True)

    lines = [line(_TITLES, Text("histogram", BOLD), BOLD)]
    for variable, row in zip(variables, rows[1:]):
        counts, style = _histogram(data, variable)[None], DIM if variable.undrawn else PLAIN
        lines.append(line(row, as_text(strips(counts, np.zeros_like(counts), strip_width, inks, style)), style))
    return lines


def variables_table(data: Data, width: int, inks: Inks) -> Text:
    return Text("\n", no_wrap=True).join(variable_lines(data, listed_variables(data), width, inks))


def _words(data: Data, variable: Variable) -> tuple[str, str, str, str]:
    facts = variable.facts
    kind = variable.kind + ("" if variable.transform == "none" else f", {variable.transform}")
    if embedding := variable.embedding:
        kind, extent = "embedding", counted(len(data.embeddings[embedding]), "number")
    elif variable.kind in ("category", "text"):
        noun = "value" if variable.kind == "text" else "level"
        extent = "many values" if variable.levels is None else counted(len(variable.levels), noun)
    else:
        extent = "" if np.isnan(facts.low) else f"{variable.show(facts.low)} to {variable.show(facts.high)}"
    gaps = f"{facts.missing:,}" if facts.missing else ""
    return kind, extent, gaps, f"no: {variable.undrawn}" if variable.undrawn else "drawn"


def _histogram(data: Data, variable: Variable) -> Ints:
    if variable.kind == "text" or variable.embedding:
        return np.zeros(1, int)
    values = data.sample[variable.name]
    values = values[np.isfinite(values)]
    if not len(values):
        return np.zeros(1, int)
    if variable.kind == "category":
        return -np.sort(-np.unique(values, return_counts=True)[1])[:_BINS]
    values = transformed(values, variable.transform, variable.asinh_scale)
    if variable.facts.whole and np.ptp(values / 2) < _BINS / 2 and variable.transform == "none":
        return np.bincount((values - values.min()).astype(int))
    shares = (values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2 or 1)
    return np.bincount(np.minimum(shares * _BINS, _BINS - 1).astype(int), minlength=_BINS)
