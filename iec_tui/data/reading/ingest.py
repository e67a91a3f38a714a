"""Reading all the inputs as one table."""

import os
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from iec_tui.compute.reduction import Runner
from iec_tui.compute.threads import Threads
from iec_tui.compute.watch import checkpoint
from iec_tui.data.chunk import Column, Form
from iec_tui.data.reading.batch import Source, distinct_names
from iec_tui.data.reading.convert import Findings, convert, regrouped
from iec_tui.data.reading.inputs import Input, explained, open_source
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.plan import Plan, Tally, date_order_of, decimal_mark_of, plan_for
from iec_tui.data.reading.report import Report, report_on
from iec_tui.data.store import Block, MemoryBlock, Pack, write_block
from iec_tui.errors import IecError, unknown
from iec_tui.files import create

FILE_COLUMN = "file"  # Added last, when there are several.
MAX_PASSES = 4
PREVIEW_ROWS = 20_000
PREVIEW_CELLS = 2**21


@dataclass(frozen=True)
class Ingested:
    columns: Mapping[str, Column]
    blocks: Sequence[Block]
    report: Report


@dataclass(frozen=True)
class Part:
    """One input's share of the reading."""

    given: Input
    plan: Plan
    constants: Mapping[str, str]


def ingest(
    inputs: Sequence[Input],
    sources: Sequence[Source],
    reading: Reading,
    threads: Threads,
    folder: Path | None = None,
    cluster: Runner | None = None,
    preview: bool = False,
) -> Ingested:
    """Read into memory, or into packs in `folder`. With a `cluster`, each worker reads whole files."""
    plans = []
    for given, source in zip(inputs, sources):
        checkpoint()
        with explained(given.name):
            plans.append(plan_for(source, reading))
    file_column = _file_column(plans) if len(inputs) > 1 else None
    tallies: Sequence[Mapping[str, Tally]] = []
    for remaining in reversed(range(MAX_PASSES)):
        plans = _agreed(plans, tallies)
        columns = _columns(plans, file_column, reading)
        constants = [{file_column: level} if file_column else {} for level in file_levels(inputs)]
        parts = list(map(Part, inputs, plans, constants))
        if cluster and folder:
            results = []
            for result in cluster.map(partial(_read_remotely, columns, folder), parts):
                results.append(result)
                checkpoint("Reading", len(results) / len(parts))
            blocks = [block for some, _ in results for block in some]
            findings = [found for _, found in results]
        else:
            blocks, findings = _read(parts, sources, columns, threads, folder, preview)
        tallies = [found.tallies for found in findings]
        mended = _agreed([plan.mended(tally) for plan, tally in zip(plans, tallies)], tallies)
        if not remaining or all(new.reads_like(old) for new, old in zip(mended, plans)):
            break
        plans = mended
        for pack in folder.glob("*.pack") if folder else ():
            pack.unlink()
    if not blocks:
        raise IecError(f"Cannot read {inputs[0].name}: it has names but no rows", "Check that it was saved in full")
    return Ingested(columns, blocks, report_on(inputs, sources, plans, findings))


def _read(
    parts: Sequence[Part],
    sources: Sequence[Source],
    columns: Mapping[str, Column],
    threads: Threads,
    folder: Path | None,
    preview: bool = False,
) -> tuple[list[Block], list[Findings]]:
    findings = [Findings() for _ in parts]
    enough = min(PREVIEW_ROWS, PREVIEW_CELLS // len(columns)) / len(parts) if preview else float("inf")

    def converted(place: int) -> Iterator[MemoryBlock]:
        part, found, rows = parts[place], findings[place], 0
        with explained(part.given.name):
            for block in convert(sources[place], part.plan, columns, part.constants, threads, found):
                yield block
                checkpoint("" if preview else "Reading", (place + found.share) / len(parts))
                if (rows := rows + block.n_rows) >= enough:
                    return

    blocks = (block for place in range(len(parts)) for block in regrouped(converted(place), len(columns)))
    if folder is None:
        return list(blocks), findings
    pack = Pack(folder / f"{secrets.token_hex(8)}.pack")  # A new name, in case a lost worker left half of one.
    with create(pack.path) as file:
        return [write_block(block, file, pack) for block in blocks], findings


def _read_remotely(columns: Mapping[str, Column], folder: Path, part: Part) -> tuple[list[Block], Findings]:
    with explained(part.given.name):
        source = open_source(part.given, part.plan.reading)
    blocks, [findings] = _read([part], [source], columns, Threads(1), folder)
    return blocks, findings


def _agreed(plans: Sequence[Plan], tallies: Sequence[Mapping[str, Tally]]) -> list[Plan]:
    """Plans under which a column has one form in every file. A file with no values in it has no say."""
    forms: defaultdict[str, set[Form]] = defaultdict(set)
    for place, plan in enumerate(plans):
        for name, parser in plan.parsers.items():
            met = tallies[place].get(name) if tallies else None
            if parser.form != "number" or (met.readable if met else any(plan.seen.get(name, ()))):
                forms[name].add(parser.form)
    agreed, decimal, dates = [], decimal_mark_of(plans, sure=True), date_order_of(plans, sure=True)
    for plan in plans:
        differing = [name for name, parser in plan.parsers.items() if forms[name] - {parser.form}]
        empty = {
            name: replace(plan.parsers[name], form=next(iter(forms[name])))
            for name in differing
            if len(forms[name]) == 1 and "string" not in forms[name]
        }
        plan = plan.following(decimal, dates).as_strings(name for name in differing if name not in empty)
        agreed.append(replace(plan, parsers={**plan.parsers, **empty}))
    return agreed


def _columns(plans: Sequence[Plan], file_column: str | None, reading: Reading) -> dict[str, Column]:
    forms: dict[str, Form] = {name: parser.form for plan in plans for name, parser in plan.parsers.items()}
    if len(plans) > 1 and not all(plan.parsers.keys() & plans[0].parsers.keys() for plan in plans):
        raise IecError("The files have no column name in common", "Open them one at a time, or check their headers")
    if file_column:
        forms[file_column] = "string"
    named = [name for name, _ in reading.kinds] + [entry.rpartition("=")[0] for entry in reading.missing]
    for name in named:
        if name and name not in forms:
            raise unknown("column", name, forms)
    return {name: Column(index, form) for index, (name, form) in enumerate(forms.items())}


def _file_column(plans: Sequence[Plan]) -> str:
    return distinct_names([*{name: None for plan in plans for name in plan.parsers}, FILE_COLUMN])[0][-1]


def file_levels(inputs: Sequence[Input]) -> list[str]:
    """Each input's path, less the folders that all of them share."""
    paths = [given.identity if given.is_file else "/" + given.name.lstrip("/") for given in inputs]
    shared = os.path.commonpath([str(Path(path).parent) for path in paths])
    return [os.fsencode(Path(path).relative_to(shared)).decode(errors="replace") for path in paths]
