"""Telling the user what reading decided, left out or could not read."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from iec_tui.data.reading.batch import Role, Source
from iec_tui.data.reading.clocks import ClockStyle
from iec_tui.data.reading.convert import Findings
from iec_tui.data.reading.inputs import Input
from iec_tui.data.reading.numbers import PLAIN, NumberStyle
from iec_tui.data.reading.options import DateOrder, DecimalMark
from iec_tui.data.reading.plan import CellTally, Plan, date_order_of, decimal_mark_of
from iec_tui.data.reading.spellings import MISSING_DATES, looks_like_number
from iec_tui.data.reading.times import TimeStyle
from iec_tui.data.reading.zones import is_abbreviation, zone_notes
from iec_tui.display import counted, listed

_BEYOND_A_CAST = re.compile(r"\(\D?\d|\d-$|\u2212|\d[dD][-+]\d", re.MULTILINE)  # (5), 5-, a true minus, 5D+00.


@dataclass(frozen=True)
class ColumnReport:
    levels: tuple[str, ...] | None  # Of a string column, in order; None when there are too many.
    unreadable: int
    unnamed: bool
    is_row_names: bool  # First and unnamed, before named ones, as pandas and R save their index.
    padded_width: int  # 5 for whole numbers written as 00501, 1 for +49, and 0 for plain ones.
    styles: tuple[NumberStyle, ...]  # How its numbers are written in each input.
    embedding: str = ""  # The embedding that it is one dimension of.
    # How it is written, for SQL that is to run on the file itself.
    respelt: tuple[tuple[str, str], ...] = ()  # Cells that differ from their level, each with that level.
    gap_cells: tuple[str, ...] = ()  # Some of the cells that became gaps, other than nulls.
    is_literal: bool = True  # A plain cast of a cell gives its value, or else `styles` say why not.
    is_typed: bool = True  # Or else an engine has to guess its type from text.
    is_zoned: bool = False  # Times with an offset or a zone.
    role: Role = ""
    path: tuple[str, ...] = ()  # ("pos", "lat") for the field of a struct that is called pos.lat.


@dataclass(frozen=True)
class Report:
    columns: dict[str, ColumnReport]
    notes: tuple[str, ...]
    decimal_mark: DecimalMark | None
    date_order: DateOrder | None


def report_on(
    inputs: Sequence[Input], sources: Sequence[Source], plans: Sequence[Plan], findings: Sequence[Findings]
) -> Report:
    totals: defaultdict[str, CellTally] = defaultdict(CellTally)
    noted: defaultdict[str, list[str]] = defaultdict(list)
    everywhere = {name: None for plan in plans for name in plan.parsers}
    for given, source, plan, found in zip(inputs, sources, plans, findings):
        for name, tally in found.tallies.items():
            totals[name].add(tally, tally.readable)
        absent = [name for name in everywhere if name not in plan.parsers]
        lacking = [f"has no column {listed(absent)}, so those cells are gaps"] if absent else []
        for note in (*found.oddities.notes(), *lacking, *_cell_notes(plan, found), *source.notes):
            noted[note].append(given.name)
    notes = [note if len(names) == len(inputs) else f"{listed(names, 2)}: {note}" for note, names in noted.items()]
    unnamed = frozenset().union(*(source.unnamed for source in sources))
    firsts = [(source.names[:2], source.unnamed) for source in sources if len(source.names) > 1]
    row_names = {first for (first, second), blank in firsts if first in blank and second not in blank}
    embeddings = {name: whole for source in sources for name, whole in source.embeddings.items()}
    roles = {name: role for source in sources for name, role in source.roles.items()}
    paths = {name: path for source in sources for name, path in source.paths.items()}
    beyond_sql = {name for source in sources for name in _unknown_to_sql(source)}
    columns, is_typed = {}, all(source.typed for source in sources)
    for name, tally in totals.items():
        parsers = [plan.parsers[name] for plan in plans if name in plan.parsers]
        columns[name] = ColumnReport(
            levels=None if tally.levels is None else tuple(sorted(tally.levels)),
            unreadable=tally.unreadable,
            unnamed=name in unnamed,
            is_row_names=name in row_names,
            padded_width=tally.padded_width,
            styles=tuple(_number_style(plan, name) for plan in plans),
            embedding=embeddings.get(name, ""),
            respelt=tuple(tally.respelt),
            gap_cells=tuple(cell for cell in tally.gap_cells if cell or is_typed),  # In text, nothing is a null.
            is_literal=name not in beyond_sql
            and all(_is_literal(plan, name) for plan in plans if name in plan.parsers),
            is_typed=is_typed,
            is_zoned=any(parser.zones for parser in parsers),
            role=roles.get(name, ""),
            path=paths.get(name, ()),
        )
    return Report(columns, (*notes, *_near_levels(columns)), decimal_mark_of(plans), date_order_of(plans))


def _unknown_to_sql(source: Source) -> set[str]:
    """Names by which SQL finds another column of the file, or none. It ignores case, and takes the first that fits."""
    firsts = {name.lower(): name for name in reversed(source.names)}
    blanks = source.unnamed if len(source.unnamed) < len(source.names) else ()  # With no header, it is given ours.
    return {*blanks, *source.renamed, *(name for name in source.names if firsts[name.lower()] != name)}


def _is_literal(plan: Plan, name: str) -> bool:
    parser = plan.parsers[name]
    if parser.form == "number" and (parser.is_duration or _BEYOND_A_CAST.search("\n".join(plan.seen.get(name, ())))):
        return False
    is_plain = isinstance(parser.style, NumberStyle) or parser.style in (TimeStyle(), ClockStyle())
    return is_plain and not any(map(is_abbreviation, parser.zones))


def _number_style(plan: Plan, name: str) -> NumberStyle:
    style = plan.parsers[name].style if name in plan.parsers else PLAIN
    return style if isinstance(style, NumberStyle) else PLAIN


def _cell_notes(plan: Plan, found: Findings) -> list[str]:
    notes = []
    by_remark: defaultdict[str, list[str]] = defaultdict(list)
    for name, parser in plan.parsers.items():
        tally, seen = found.tallies[name], [cell for cell in plan.seen.get(name, ()) if cell]
        if tally.unreadable:
            examples = listed([f"'{cell[:30]}'" for cell in dict.fromkeys(tally.examples)], 3)
            kind = "numbers" if parser.form == "number" else "times"
            notes.append(f"{name}: {counted(tally.unreadable, 'cell')} unreadable as {kind}, now gaps: {examples}")
        if parser.form == "string" and sum(map(looks_like_number, seen[:200])) > len(seen[:200]) / 2:
            if name not in dict(plan.reading.kinds):
                remark = "numbers read as words, since some are codes or words (--kind COLUMN=number overrides)"
                by_remark[remark].append(name)
        elif tally.readable and (parser.style.notes() != ["decimal commas"] or any("," in cell for cell in seen)):
            for remark in (*parser.style.notes(), *zone_notes(parser.zones), *filter(None, [parser.doubt])):
                by_remark[remark].append(name)
        if parser.form == "time" and (endless := [c for c in tally.gap_cells if c.lower() in MISSING_DATES]):
            by_remark[f"'{endless[0]}' taken as a gap"].append(name)
        if name in plan.seen and "NA" in (tally.levels or ()):
            by_remark["NA taken as a level (--missing NA makes it a gap)"].append(name)
    return notes + [f"{remark} in {listed(names, 3)}" for remark, names in by_remark.items()]


def _near_levels(columns: dict[str, ColumnReport]) -> list[str]:
    notes = []
    for name, column in columns.items():
        spellings = defaultdict(list)
        for level in column.levels or ():
            spellings[" ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())].append(level)
        twins = next((levels for levels in spellings.values() if len(levels) > 1), None)
        if twins and len(spellings) <= 100:
            notes.append(f"{name}: '{twins[0]}' and '{twins[1]}' differ only in spelling, and are kept as two levels")
    return notes
