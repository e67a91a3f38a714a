"""The command that shows how a table is read."""

import math
from argparse import Namespace
from dataclasses import replace
from typing import Any

from iec_tui.cli.flags import choices_in, default_label, notes_on, origin_in
from iec_tui.cli.streams import say, show, show_json, width, write
from iec_tui.data.load import read_table
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable
from iec_tui.display import counted, printable


def info(options: Namespace) -> None:
    choices = replace(choices_in(options), label=options.label or default_label(options))
    table = read_table(origin_in(options)).choosing(choices)
    notes = notes_on(table)
    if options.format == "json":
        say(notes)
        show_json({"rows": table.n_rows, "columns": [_record(table, name) for name in table.entries], "notes": notes})
    else:
        _show_table(table)
        write("".join(f"- {printable(note)}\n" for note in notes))


def _show_table(table: Table) -> None:
    from iec_tui.plot.inks import Inks
    from iec_tui.plot.tables import plain
    from iec_tui.plot.variable_lines import variables_table

    size = f"{counted(table.n_rows, 'row')}, {counted(len(table.entries), 'column')}"
    show(plain(f"{table.origin.title}: {size}"), variables_table(table, width(), Inks()))


def _parts(table: Table, name: str) -> list[Variable]:
    """A column, or the numbers of an embedding."""
    return [table.variables[part] for part in table.embeddings.get(name, [name])]


def _record(table: Table, name: str) -> dict[str, Any]:
    parts = _parts(table, name)
    first, is_embedding = parts[0], name in table.embeddings
    return {
        "name": name,
        "kind": "embedding" if is_embedding else first.kind,
        "missing": max(part.facts.missing for part in parts),
        "min": _end(first, min(part.facts.low for part in parts)),
        "max": _end(first, max(part.facts.high for part in parts)),
        "levels": len(first.levels or ()) if first.kind == "category" else None,
        "dimensions": len(parts) if is_embedding else None,
        "infinite": sum(part.facts.infinite for part in parts),
        "unreadable": sum(part.report.unreadable for part in parts),
        "drawn": not first.undrawn,
        "reason": first.undrawn or None,
        "transform": first.transform,
    }


def _end(variable: Variable, value: float) -> float | str | None:
    if variable.form == "string" or not math.isfinite(value):
        return None
    return value if variable.form == "number" else variable.show(value)
