"""The list of a table's variables, for the app and the command line alike."""

import numpy as np
from rich.box import Box
from rich.table import Column, Table
from rich.text import Text

from iec_tui.arrays import Ints
from iec_tui.data.table import Table as Data
from iec_tui.data.transforms import transformed
from iec_tui.data.variables import Variable
from iec_tui.display import counted, shorten
from iec_tui.plot.inks import BOLD, DIM, PLAIN, Inks
from iec_tui.plot.tables import as_text, plain
from iec_tui.plot.thumbnails import strips

TITLES = ("kind", "range", "gaps", "in views", "histogram")
_BINS = 128
_NARROWEST_STRIP, _WIDEST_STRIP = 10, 32
_SPACES = Box("    \n" * 8, ascii=True)  # Parts the columns. Padding would too, but lays out every cell twice.


def listed_variables(data: Data) -> list[Variable]:
    """In order, with one part of an embedding standing for all of it: one that is drawn, if any is."""
    entries = ([data.variables[part] for part in data.embeddings.get(name, (name,))] for name in data.entries)
    return [min(parts, key=lambda part: bool(part.undrawn)) for parts in entries]


def variable_title(variable: Variable) -> str:
    return variable.embedding or variable.name


def variable_cells(data: Data, variable: Variable, strip_width: int, inks: Inks) -> list[Text]:
    """One for each of `TITLES`."""
    counts = _histogram(data, variable)[None]
    [strip] = strips(counts, np.zeros_like(counts), strip_width, inks, PLAIN)
    return [*map(plain, _words(data, variable)), as_text([strip])]


def variables_table(data: Data, width: int, inks: Inks) -> Table:
    shown = listed_variables(data)
    names = shorten([*map(variable_title, shown)], min(width // 4, 44))
    rows = [(names[variable_title(variable)], *_words(data, variable)) for variable in shown]
    titles = ("variable", *TITLES)
    widths = [max(plain(cell).cell_len for cell in cells) for cells in zip(titles, *rows)]
    spare = width - sum(widths) - len(widths)
    widths[2] = max(widths[2] - max(_NARROWEST_STRIP - spare, 0), 8)
    widths.append(max(min(spare, _WIDEST_STRIP), _NARROWEST_STRIP))
    columns = [
        Column(width=cells, no_wrap=True, justify="right" if title == "gaps" else "left")
        for title, cells in zip(titles, widths)
    ]
    table = Table(*columns, box=_SPACES, padding=0, show_edge=False, show_header=False)
    table.add_row(*titles, style=BOLD)  # A real header would get a rule beneath it.
    for variable, row in zip(shown, rows):
        cells = variable_cells(data, variable, widths[-1], inks)
        table.add_row(plain(row[0]), *cells, style=DIM if variable.undrawn else PLAIN)
    return table


def _words(data: Data, variable: Variable) -> tuple[str, str, str, str]:
    facts = variable.facts
    kind = variable.kind + ("" if variable.transform == "none" else f", {variable.transform}")
    if embedding := variable.embedding:
        kind, extent = "embedding", counted(len(data.embeddings[embedding]), "number")
    elif variable.kind in ("category", "text"):
        extent = "many values" if variable.levels is None else counted(len(variable.levels), "level")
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
