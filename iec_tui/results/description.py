"""Rankings as records, CSV, Markdown, HTML and terminal tables."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Ranking, Rankings, rank
from iec_tui.compare.summaries import MOST_SUMMARISED, summarise
from iec_tui.data.table import Table
from iec_tui.display import counted, listed, printable
from iec_tui.errors import IecError
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot.inks import BOLD, DIM, Inks, depth_of
from iec_tui.plot.tables import details, heading, ranking_table, remarks
from iec_tui.results import html
from iec_tui.results.cells import csv_lines, csv_row, report_defused


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """The rankings of some partitions."""

    rankings: Rankings
    names: Sequence[str]

    def __iter__(self) -> Iterator[Ranking]:
        return (self.rankings[name] for name in self.names)

    def records(self) -> list[dict[str, Any]]:
        """One for each partition and ranked variable, by partition, best variable first."""
        return [_record(ranking, difference) for ranking in self for difference in ranking.differences]

    def rules(self) -> dict[str, dict[str, Any]]:
        """For each partition, a short SQL condition with its precision and recall over all rows."""
        return {name: vars(summary) for name, summary in summarise(self.rankings, self.names).items()}

    def notes(self) -> list[str]:
        unassigned = 0 if self.rankings.comparison.pair else self.rankings.unassigned
        return [f"{counted(unassigned, 'row')} in no partition, and on neither side"] if unassigned else []

    def csv(self) -> bytes:
        records = self.records()
        fields = list(records[0]) if records else ["partition", "variable", "distance"]
        columns = [[_flat(record[field]) for record in records] for field in fields]
        body, defused = csv_lines([pa.array(column) for column in columns]) if records else (b"", 0)
        report_defused(defused)
        return csv_row(fields)[0] + body

    def markdown(self) -> str:
        lines = []
        for ranking in self:
            lines += [
                f"## {_escaped(heading(ranking))}",
                "",
                "| variable | D | differs | details |",
                "|---|---|---|---|",
            ]
            for d in ranking.differences:
                cells = (_escaped(d.variable.name), f"{d.distance:.2f}", _escaped(remarks(d)), _escaped(details(d)))
                lines.append(f"| {' | '.join(cells)} |")
            lines += ["", *(f"{_escaped(line)}\n" for line in unranked_lines(ranking))]
        return "\n".join(lines)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        inks = Inks(depth=depth_of(console))
        has_rules = not self.rankings.comparison.pair and len(self.names) <= MOST_SUMMARISED
        summaries = summarise(self.rankings, self.names) if has_rules else {}
        for ranking in self:
            yield Text(printable(heading(ranking)), BOLD)
            yield ranking_table(ranking, ranking.differences, options.max_width, inks)
            if summary := summaries.get(ranking.partition):
                yield Text(printable(f"Rule: {summary}"))
            yield from (Text(printable(line), DIM) for line in unranked_lines(ranking))
            yield Text()

    def __repr__(self) -> str:
        console = Console(width=130, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self)
        return captured.get()

    def _repr_html_(self) -> str:
        return "".join(f"<h4>{html.text(heading(ranking))}</h4>{html.ranking_table(ranking)}" for ranking in self)


def description_of(table: Table, partitioning: Partitioning, partition: str | None, against: str | None) -> Description:
    if against is not None and partition is None:
        raise IecError("There is nothing to hold against that partition", "Name the first one too, with --partition")
    if partition is not None:
        partitioning.index(partition)
    rankings = rank(table, partitioning, None if partition is None or against is None else (partition, against))
    if len(rankings.names) < 2 or (partition is not None and partition not in rankings.names):
        held = f"Only '{rankings.names[0]}' has" if len(rankings.names) == 1 else "No partition asked for has"
        raise IecError(f"{held} any rows, so there is nothing to compare", "Choose partitions that divide the table")
    return Description(rankings, rankings.names if partition is None else [partition])


def unranked_lines(*rankings: Ranking) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in dict.fromkeys(entry for ranking in rankings for entry in ranking.unranked.items()):
        by_reason.setdefault(reason, []).append(name)
    return [f"Not ranked ({reason}): {listed(names, 8)}" for reason, names in by_reason.items()]


def _record(ranking: Ranking, difference: Difference) -> dict[str, Any]:
    variable = difference.variable

    def value(number: float) -> float | str | None:
        if not math.isfinite(number):
            return None
        return number if variable.form == "number" else variable.show(number)

    return {
        "partition": ranking.partition,
        "variable": variable.name,
        "distance": difference.distance,
        "against": ranking.against,
        "kind": variable.kind,
        "direction": difference.direction,
        "words": difference.words,
        "location": value(difference.location),
        "median": value(difference.medians[0]),
        "median_other": value(difference.medians[1]),
        "n": difference.observed[0],
        "n_other": difference.observed[1],
        "missing": float(difference.missing[0]),
        "missing_other": float(difference.missing[1]),
        "chance": difference.is_chance,
        "p": difference.p,
        "chi_squared": difference.chi_squared,
        "degrees_of_freedom": difference.degrees_of_freedom,
        "over": list(difference.over),
        "under": list(difference.under),
    }


def _flat(value: Any) -> str | None:
    return None if value is None else "; ".join(value) if isinstance(value, list) else str(value)


def _escaped(text: str) -> str:
    """Inert in Markdown, and in the HTML that it may pass through."""
    return re.sub(r"[\\`*_\[\]|#~!$]", r"\\\g<0>", html.text(text))
