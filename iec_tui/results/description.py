"""All that is said of some groups, for the terminal, Markdown, a notebook or a program."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from iec_tui.compare.outcomes import Outcome, outcome_of
from iec_tui.compare.ranking import Ranking, Rankings, rank
from iec_tui.compare.summaries import MOST_SUMMARISED, Summary, summarise
from iec_tui.compare.texts import Texts, texts_of
from iec_tui.compare.timing import when
from iec_tui.data.table import Table
from iec_tui.display import counted, listed, printable
from iec_tui.errors import IecError
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot.inks import BOLD, DIM, Inks, depth_of
from iec_tui.plot.side_by_side import KEY, groups_table
from iec_tui.plot.tables import details, heading, ranking_lines
from iec_tui.results.findings import clarity_words, nothing_to_divide, odd_rows, unlisted_note
from iec_tui.results.moves import what_moved
from iec_tui.results.records import Record, csv_of, records_of
from iec_tui.results.telling_plots import colouring_of

_ODD_ROWS_LISTED = 20
_NOTEBOOK_VARIABLES = 30


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """The rankings of some groups. With nothing to divide, it has no `names`."""

    rankings: Rankings
    names: Sequence[str]
    outcome: Outcome | None = None
    high: bool = False  # Rank only what each group has more of.
    _summaries: dict[str, Summary | None] = field(default_factory=dict)

    @property
    def partitioning(self) -> Partitioning:
        return self.rankings.comparison.partitioning

    def ranking(self, name: str) -> Ranking:
        return self.rankings[name].only_high() if self.high else self.rankings[name]

    def __iter__(self) -> Iterator[Ranking]:
        return map(self.ranking, self.names)

    def records(self) -> list[Record]:
        """One for each group and ranked variable, by group, best variable first."""
        return [record for ranking in self for record in records_of(ranking, self.outcome)]

    def rules(self) -> dict[str, dict[str, Any]]:
        """For each group that has one worth giving, a short SQL condition with its precision and recall."""
        return {name: vars(summary) for name, summary in self.summaries(self.names).items()}

    def summaries(self, names: Sequence[str]) -> dict[str, Summary]:
        """Those not yet known take one pass over the rows between them."""
        if new := [name for name in names if name not in self._summaries]:
            found = summarise(self.rankings, new, [self.outcome.column] if self.outcome else [])
            self._summaries.update({name: found.get(name) for name in new})
        return {name: summary for name in names if (summary := self._summaries[name])}

    @cached_property
    def texts(self) -> Mapping[str, Texts]:
        """Each group's telling words and typical rows, if a column holds sentences."""
        return texts_of(self.rankings.table, self.partitioning)

    def about(self, name: str, with_rule: bool = True) -> list[tuple[str, str]]:
        """What there is to say of a group beside its ranking, as labels and words."""
        texts, is_pair = self.texts.get(name), self.rankings.comparison.pair is not None
        summary = self.summaries([name]).get(name) if with_rule and not is_pair else None
        said = [
            ("Outcome", self.outcome.compared(name) if self.outcome else ""),
            ("Words", ", ".join(texts.words) if texts else ""),
            *(("Typical", text) for text in (texts.typical if texts else ())),
            ("When", when(self.rankings, name)),
            ("Apart", clarity_words(self.partitioning, name)),
            ("Rule", str(summary or "")),
        ]
        return [(label, words) for label, words in said if words]

    def notes(self) -> list[str]:
        if not self.names:
            return [nothing_to_divide(self.rankings)]
        unassigned = 0 if self.rankings.comparison.pair else self.rankings.unassigned
        notes = [f"{counted(unassigned, 'row')} in no group, and on neither side"] if unassigned else []
        if self.partitioning.are_slices:
            notes.append("Some of these are slices: the cut goes further than the evidence for separate groups")
        return [*notes, *filter(None, [unlisted_note(self.partitioning)])]

    def csv(self) -> bytes:
        return csv_of(self.records())

    def markdown(self) -> str:
        lines = [] if self.names else [f"{_escaped(note)}.\n" for note in self.notes()]
        for ranking, about in self._with_about():
            lines += [f"## {_escaped(heading(ranking))}", ""]
            lines += ["| variable | D | differs | details |", "|---|---|---|---|"]
            for d in ranking.differences:
                lines.append(
                    f"| {_escaped(d.name)} | {d.distance:.2f} | {_escaped(d.words)} | {_escaped(details(d))} |"
                )
            lines += ["", *(_escaped(f"{label}: {words}") + "\n" for label, words in about)]
        lines += [f"{_escaped(line)}\n" for line in (*unranked_lines(*self), *self._changes())]
        return "\n".join(lines + [f"- {_escaped(line)}" for line in self._odd_lines()])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        inks, width = Inks(depth=depth_of(console)), options.max_width
        colours = self.colours(inks)
        for ranking, about in self._with_about():
            yield Text(printable(heading(ranking)), BOLD)
            titles, rows = ranking_lines(ranking, ranking.differences, width, inks, colours[ranking.partition])
            lines = [titles, *(line for row in rows for line in row)] if rows else []
            yield Segments([segment for line in lines for segment in (*line, Segment.line())])
            # Never wrapped here, so that a rule can be copied as one line.
            yield Segments(Segment(printable(f"{label}: {words}") + "\n") for label, words in about)
            yield Text()
        yield from (Text(printable(line), DIM) for line in unranked_lines(*self))
        yield from (Text(printable(sentence)) for sentence in self._changes())
        if odd := self._odd_lines():
            yield from (Text("The oddest rows", BOLD), *(Text(printable(line)) for line in odd))
        elif (2 if self.outcome else 3) <= len(self.names) <= MOST_SUMMARISED:
            # Last, where it stays on the screen however long the rankings are.
            yield groups_table(self.rankings, width, inks, colours, self.outcome, self.high)
            yield Text(KEY, DIM)

    def colours(self, inks: Inks) -> dict[str, Style]:
        colouring = colouring_of(self.partitioning)
        return {name: colouring.style(place, inks) for place, name in enumerate(self.partitioning.names)}

    def __repr__(self) -> str:
        console = Console(width=130, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self if self.names else self.notes()[0], markup=False, crop=False)
        return captured.get()

    def _repr_html_(self) -> str:
        from iec_tui.results.html import rendered

        notes = [*self.notes(), *self._changes(), *self._odd_lines()]
        return rendered("notebook.html", groups=self._with_about(), most=_NOTEBOOK_VARIABLES, notes=notes)

    def _with_about(self) -> list[tuple[Ranking, list[tuple[str, str]]]]:
        has_rules = not self.rankings.comparison.pair and len(self.names) <= MOST_SUMMARISED
        if has_rules:
            self.summaries(self.names)
        return [(ranking, self.about(ranking.partition, has_rules)) for ranking in self]

    def _changes(self) -> list[str]:
        return what_moved(self.rankings) if len(self.names) > 1 else []

    def _odd_lines(self) -> list[str]:
        worst = odd_rows(self.rankings, _ODD_ROWS_LISTED) if self.names else []
        lines = [f"row {row:,}: {reason}" for row, reason in worst]
        more = 0 if self.rankings.comparison.pair or not worst else int(self.rankings.sizes[0]) - len(worst)
        return [*lines, f"and {more:,} more; an export has every row's reason"] if more else lines


def description_of(
    table: Table,
    partitioning: Partitioning,
    partition: str | None = None,
    against: str | None = None,
    *,
    outcome: str | None = None,
    high: bool = False,
) -> Description:
    """Of every group, or of just `partition`: against the rest, or `against` one other."""
    if against is not None and partition is None:
        raise IecError("There is nothing to hold against that group", "Name the first one too, with --partition")
    if partition is not None:
        partitioning.index(partition)
    rankings = rank(table, partitioning, None if partition is None or against is None else (partition, against))
    measured = None if outcome is None else outcome_of(rankings, outcome)
    if len(rankings.names) < 2 and against is None:
        return Description(rankings, [])
    for name in (partition, against):
        if name is not None and name not in rankings.names:
            raise IecError(f"'{name}' has no rows, so there is nothing to compare", "Choose another group")
    return Description(rankings, rankings.names if partition is None else [partition], measured, high)


def unranked_lines(*rankings: Ranking) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in dict.fromkeys(entry for ranking in rankings for entry in ranking.unranked.items()):
        by_reason.setdefault(reason, []).append(name)
    return [f"Not ranked ({reason}): {listed(names, 8)}" for reason, names in by_reason.items()]


def _escaped(text: str) -> str:
    """Inert in Markdown, and in the HTML that it may pass through."""
    return re.sub(r"[\\`*_\[\]|#~!$]", r"\\\g<0>", html.escape(printable(text), quote=False))
