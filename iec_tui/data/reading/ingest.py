"""Reading all the inputs as one table."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from iec_tui.compute.reduction import Runner
from iec_tui.compute.threads import Inline
from iec_tui.compute.watch import checkpoint
from iec_tui.data.chunk import Column, Form, MemoryBlock, join_blocks
from iec_tui.data.packs import Extent
from iec_tui.data.reading.batch import FILE_COLUMN, Batch, Source, distinct_names
from iec_tui.data.reading.convert import Conversion, Findings
from iec_tui.data.reading.inputs import Input, explained, open_source
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.plan import CellTally, Plan, date_order_of, decimal_mark_of, plan_for
from iec_tui.data.reading.reporting import Report, report_on
from iec_tui.errors import IecError, unknown

MAX_PASSES = 4
MATRIX_WIDTH = 1024  # Sparse columns that are stored, and so read, together.

Kept = MemoryBlock | Extent


@dataclass(frozen=True)
class Ingested:
    columns: Mapping[str, Column]
    blocks: Sequence[Kept]
    report: Report


@dataclass(frozen=True)
class Disk:
    """Where blocks go that are not to stay in memory."""

    write: Callable[[MemoryBlock], Extent]
    empty: Callable[[], None]  # Before the inputs are read again.


@dataclass(frozen=True)
class _Part:
    """One input's share of the reading."""

    name: str
    conversion: Conversion
    write: Callable[[MemoryBlock], Extent] | None

    def converted(self, work: Callable[[], Batch]) -> tuple[list[Kept], Findings]:
        """Full blocks go to disk at once, while their cells are still in the processor's cache."""
        with explained(self.name):
            block, found = self.conversion.block_of(work())
        parts = self.conversion.split(block)
        return [self.write(part) if self.write and self.conversion.is_full([part]) else part for part in parts], found

    def finished(self, run: list[MemoryBlock] | Extent) -> Kept:
        if isinstance(run, Extent):
            return run
        return self.write(join_blocks(run)) if self.write else join_blocks(run)


def ingest(
    inputs: Sequence[Input],
    sources: Sequence[Source],
    reading: Reading,
    threads: Runner,
    disk: Disk | None = None,
    cluster: Runner | None = None,
    task: str = "Reading",
) -> Ingested:
    """Read into memory or onto `disk`. The blocks are the same whoever does the work."""
    plans = list(threads.map(partial(_plan, reading), zip(inputs, sources)))
    file_column = file_column_beside(name for plan in plans for name in plan.parsers) if len(inputs) > 1 else None
    tallies: Sequence[Mapping[str, CellTally]] = []
    for remaining in reversed(range(MAX_PASSES)):
        plans = _agreed(plans, tallies)
        columns = _columns(plans, sources, file_column, reading)
        parts = []
        for given, source, plan, level in zip(inputs, sources, plans, file_levels(inputs)):
            constants = {file_column: level} if file_column else {}
            conversion = Conversion(columns, plan.parsers, constants, source.matrix_names)
            parts.append(_Part(given.name, conversion, disk.write if disk else None))
        is_portable = all(source.is_portable for source in sources)
        if cluster and not is_portable and len(inputs) > 1:
            blocks, findings = _read_files(inputs, parts, reading, cluster)
        else:
            runner = cluster if cluster and is_portable else threads
            blocks, findings = _read_batches(sources, parts, runner, threads, task)
        tallies = [found.tallies for found in findings]
        mended = _agreed([plan.mended(tally) for plan, tally in zip(plans, tallies)], tallies)
        if not remaining or all(new.reads_like(old) for new, old in zip(mended, plans)):
            break
        plans = mended
        if disk:
            disk.empty()
    if not blocks:
        raise IecError(f"Cannot read {inputs[0].name}: it has names but no rows", "Check that it was saved in full")
    for found in findings:
        found.tallies.update({name: found.tallies[name] for name in columns})  # Even those of a sparse matrix.
    report = report_on(inputs, sources, plans, findings)
    if file_column:
        report.columns[file_column] = replace(report.columns[file_column], role="annotation")
    return Ingested(columns, blocks, report)


def _plan(reading: Reading, opened: tuple[Input, Source]) -> Plan:
    with explained(opened[0].name):
        return plan_for(opened[1], reading)


def _read_batches(
    sources: Sequence[Source], parts: Sequence[_Part], runner: Runner, threads: Runner, task: str
) -> tuple[list[Kept], list[Findings]]:
    """`runner` converts the batches of all the sources in one stream, and `threads` join the short ones."""
    findings = [Findings() for _ in parts]

    def tasks() -> Iterator[tuple[int, _Part, Callable[[], Batch]]]:
        for place, (source, part) in enumerate(zip(sources, parts)):
            with explained(part.name):
                for work in source.batches():
                    yield place, part, work

    def blocks(results: Iterable[tuple[int, list[Kept], Findings]]) -> Iterator[Kept]:
        for place, some, found in results:
            findings[place].extend(found)
            checkpoint(task, (place + found.share) / len(parts))
            yield from some

    by_source = groupby(runner.map(_converted, tasks()), itemgetter(0))
    runs = ((parts[at], run) for at, results in by_source for run in parts[at].conversion.regrouped(blocks(results)))
    return list(threads.map(lambda pair: pair[0].finished(pair[1]), runs)), findings


def _converted(task: tuple[int, _Part, Callable[[], Batch]]) -> tuple[int, list[Kept], Findings]:
    place, part, work = task
    return place, *part.converted(work)


def _read_files(
    inputs: Sequence[Input], parts: Sequence[_Part], reading: Reading, cluster: Runner
) -> tuple[list[Kept], list[Findings]]:
    """Text can only be read from its start, so each worker takes whole files."""
    blocks, findings = [], []
    for some, found in cluster.map(partial(_read_file, reading), zip(inputs, parts)):
        blocks += some
        findings += found
        checkpoint("Reading", len(findings) / len(parts))
    return blocks, findings


def _read_file(reading: Reading, task: tuple[Input, _Part]) -> tuple[list[Kept], list[Findings]]:
    given, part = task
    with explained(given.name):
        source = open_source(given, reading)
    return _read_batches([source], [part], Inline(), Inline(), "")


def _agreed(plans: Sequence[Plan], tallies: Sequence[Mapping[str, CellTally]]) -> list[Plan]:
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


def _columns(
    plans: Sequence[Plan], sources: Sequence[Source], file_column: str | None, reading: Reading
) -> dict[str, Column]:
    forms: dict[str, Form] = {name: parser.form for plan in plans for name, parser in plan.parsers.items()}
    if len(plans) > 1 and not all(plan.parsers.keys() & plans[0].parsers.keys() for plan in plans):
        raise IecError("The files have no column name in common", "Open them one at a time, or check their headers")
    if file_column:
        forms[file_column] = "string"
    columns = {name: Column(index, form) for index, (name, form) in enumerate(forms.items())}
    if len({frozenset(source.matrix_names) for source in sources}) > 1:
        raise IecError("The files' sparse matrices have different columns", "Open them one at a time")
    for place, name in enumerate(sources[0].matrix_names):
        columns[name] = Column(len(forms) + place // MATRIX_WIDTH, "number", place % MATRIX_WIDTH)
    reading = reading.naming(columns)
    named = [name for name, _ in reading.kinds] + [entry.rpartition("=")[0] for entry in reading.missing]
    for name in named:
        if name and name not in columns and not reading.query:  # A query may leave out a column that is named.
            raise unknown("column", name, columns)
    return columns


def file_column_beside(names: Iterable[str]) -> str:
    """What to call the column that is added last when there are several inputs."""
    return distinct_names([*set(names), FILE_COLUMN])[0][-1]


def file_levels(inputs: Sequence[Input]) -> list[str]:
    """Each input's path, less the folders that all of them share."""
    paths = [given.identity if given.is_file else "/" + given.name.lstrip("/") for given in inputs]
    shared = os.path.commonpath([str(Path(path).parent) for path in paths])
    return [os.fsencode(Path(path).relative_to(shared)).decode(errors="replace") for path in paths]
