"""The groups of the focused panel: their tree, where each one lies, and what makes it different."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Ranking, Rankings
from iec_tui.display import counted, printable
from iec_tui.errors import IecError
from iec_tui.exploration.snapshot import Panel
from iec_tui.partitions.regions import Regions
from iec_tui.plot.charts import chart_of
from iec_tui.plot.inks import BOLD, DIM
from iec_tui.plot.scatter import Colouring, Drawn, Scatter, render
from iec_tui.plot.tables import details, heading, ranking_rows, timeline
from iec_tui.results.description import Description, unranked_lines
from iec_tui.results.findings import nothing_to_divide
from iec_tui.tui.drawing import stages_for
from iec_tui.tui.ranked import Ranked, descriptions_of, ranked_stages
from iec_tui.tui.screens.chart import ChartScreen
from iec_tui.tui.screens.group_actions import GroupActions
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.group_lines import Entry, group_lines
from iec_tui.tui.widgets.long_list import LongList
from iec_tui.tui.widgets.overview_table import OverviewCells, OverviewTable
from iec_tui.tui.widgets.plot import Plot
from iec_tui.tui.widgets.words import Words

_WIDE = 120  # Columns from which the groups stand beside the ranking rather than below it.
_NARROWEST_RANKING = 40  # Columns. A narrower screen crops it.
_IN_THE_TREE = ("Apart", "Outcome")
_LEAST_CHART, _LEAST_VIEW = 10, 8  # Lines.
_WELL_SAMPLED = 200  # Rows of a group in the sample, with which the sample shows where it lies.


class _Story(NamedTuple):
    comparison: tuple[Ranked | None, str, str | None]  # The groups, the selected one and its opponent.
    description: Description
    ranking: Ranking


class GroupsScreen(GroupActions):
    ABOUT = (
        "The selected group is lit in the view, and its variables are ranked by how much they set it apart. D runs "
        "from 0, where a variable is distributed alike on both sides, to 1, where they do not overlap. Each strip "
        "spans the variable's range: coloured bars are this group, and grey the other side. Dim rows differ no more "
        "than chance would make them. Groups found in the data always differ, so they get no p-value.\n\n"
        'In the tree, a name in italics is only a suggestion, and "apart" says how clearly a group stands apart from '
        "its closest relative. A slice is a cut where the data shows no gap. Enter on a group names it, "
        "and on a variable charts it."
    )
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide")]
    AUTO_FOCUS = "#groups"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._heading, self._titles = Words(), Words()
        self._variables, self._about = LongList("ranking"), Words(id="about", classes="paragraph")
        self._group_titles, self._groups = Words(), LongList("groups")
        self._plot, self._chart, self._overview = Plot(id="view"), Plot(id="chart"), OverviewTable()
        self._drawn: Drawn | None = None
        self._story: _Story | None = None
        self._facts: tuple[object, list[tuple[str, str]]] = (None, [])
        self._listed: object = None
        self._marked = 0  # The group that the cursors were last put on.
        self._listed_number = 0  # The group whose variables are listed.

    def compose_body(self) -> ComposeResult:
        yield Vertical(self._heading, self._titles, self._variables, self._about, self._chart, id="story")
        yield Container(Vertical(self._group_titles, self._groups, id="tree"), self._plot, id="places")
        yield self._overview

    @property
    def _comparison(self) -> tuple[Ranked | None, str, str | None]:
        return self.ranked, self.entry.name, self.against

    @property
    def ranking(self) -> Ranking | None:
        story = self._story
        return story.ranking if story and self.entries and story.comparison == self._comparison else None

    @property
    def _difference(self) -> Difference | None:
        ranking, place = self.ranking, self._variables.cursor
        return ranking.differences[place] if ranking and place < len(ranking.differences) else None

    # Showing

    def update_body(self) -> None:
        panel, setup, inks = self.snapshot.focused, self.snapshot.state.setup, self.inks
        source, ranking = panel.given or panel.groups, partial(ranked_stages, panel, setup, self.ranked, inks)
        wanted = (panel.table, source, setup.outcome, setup.high, inks)
        self.job("rankings", wanted, ranking, self._receive, holds_keys=True)
        if not self.ranked or self.ranked.source is not source:
            return
        if self.ranked.entries:
            self._show_groups(self.ranked)
            self._request_view(panel)
        if len(self.ranked.entries) < 2:
            self._show_no_ranking(self.ranked)
        else:
            self._request_ranking(self.ranked)
        if self._story and self.ranking:
            self._show_ranking(self._story.description, self._story.ranking)
        if self.has_class("-overview"):
            stages = partial(self._overview.stages, self.ranked.description, self.ranked.entries, self.size.width, inks)
            self.job("overview", (self.ranked, self.size.width), stages, self._receive_overview, holds_keys=True)

    def _receive_overview(self, cells: OverviewCells) -> None:
        self._overview.show(cells, self.size.width)
        self._overview.select(self.entry.name)

    def _receive(self, ranked: Ranked) -> None:
        numbers, highlight = [entry.number for entry in ranked.entries], self.snapshot.state.setup.highlight
        if self.ranked is None and highlight in ranked.partitioning.names:
            self.selected = ranked.partitioning.number(highlight)
        elif numbers and self.selected not in numbers:
            self.selected = numbers[min(self._groups.cursor, len(numbers) - 1)]
        self.ranked = ranked

    def _show_groups(self, ranked: Ranked) -> None:
        entries, outcome, width = ranked.entries, ranked.description.outcome, self._groups.size.width - 2
        if (key := (ranked, width)) != self._listed:
            self._listed, names = key, ranked.description.rankings.names
            cells = [outcome.words(entry.name) if outcome and entry.name in names else "" for entry in entries]
            column = (outcome.title, cells) if outcome else None
            titles, lines, self._groups.marked = group_lines(entries, column, width, self.inks)
            self._group_titles.show(titles)
            self._groups.show(key, len(lines), lines.__getitem__, entries.index(self.entry))
        if self._marked != self.entry.number:
            self._marked = self.entry.number
            self._groups.put_cursor(entries.index(self.entry))
            self._overview.select(self.entry.name)

    def _request_ranking(self, ranked: Ranked) -> None:
        partition, against, table, comparison = self.partition, self.against, self.snapshot.table, self._comparison

        def stages() -> Iterator[_Story]:
            for description in descriptions_of(ranked, partition, against, table):
                yield _Story(comparison, description, description.ranking(partition.name))

        self.job("ranking", comparison, stages, partial(setattr, self, "_story"), holds_keys=True)

    def _request_view(self, panel: Panel) -> None:
        partition, table, size, inks = self.partition, panel.table, self._plot.size, self.inks
        scatter = Scatter(panel.view, Colouring(partition.partitioning, partition.name), numbered=True)
        is_rare = self.entry.size * len(table.sample) < _WELL_SAMPLED * self._rankings.table.rows_counted
        tables = stages_for(table, panel.view)[: None if is_rare else 1]

        def stages() -> Iterator[Drawn]:
            return (render(stage, [scatter], *size, inks)[0] for stage in tables)

        def deliver(drawn: Drawn) -> None:
            self._drawn = drawn
            self._plot.show(drawn.picture.lines())

        self._plot.visible = size.height >= _LEAST_VIEW or not self.has_class("-overview")
        if size.area:
            self.job("view", (tables, scatter, size, inks), stages, deliver)

    @property
    def _rankings(self) -> Rankings:
        assert self.ranked
        return self.ranked.description.rankings

    def _show_no_ranking(self, ranked: Ranked) -> None:
        self._story = None
        self._heading.show("")
        self._titles.show("")
        self._variables.show(None, 0, lambda _: [])
        self._chart.show([])
        slicing = "+ cuts them into slices all the same, and " if ranked.partitioning.tree else ""
        self._about.show(f"{nothing_to_divide(self._rankings)}. {slicing}p divides them another way.")

    def _show_ranking(self, description: Description, ranking: Ranking) -> None:
        entry, key = self.entry, (description, self.entry.name)
        width = max(self._variables.size.width - 1, _NARROWEST_RANKING)
        only = " · just what is high" if description.high else ""
        self._heading.show(Text.assemble(("● ", entry.colour), (printable(heading(ranking)), BOLD), only))

        def lines_of(part: slice) -> list[Text]:
            titles, rows = ranking_rows(ranking, ranking.differences[part], width, self.inks, entry.colour)
            self._titles.show(titles)
            self._variables.marked = (0, titles.plain.index(" D "))
            return rows

        is_same_group, self._listed_number = self._listed_number == entry.number, entry.number
        self._variables.show((*key, width), len(ranking.differences), lines_of, None if is_same_group else 0)
        self.job("about", key, lambda: [(key, description.about(entry.name))], partial(setattr, self, "_facts"))
        self._about.show(self._about_text(ranking, entry, self._facts[1] if self._facts[0] == key else []))
        self._request_chart(description.rankings, entry)

    def _about_text(self, ranking: Ranking, entry: Entry, facts: Sequence[tuple[str, str]]) -> Text:
        (width, height), is_wide = self._about.size, self.size.width >= _WIDE
        said = [(label, words) for label, words in facts if is_wide or label not in _IN_THE_TREE]
        lines = [Text.assemble((f"{label}: ", BOLD), printable(words)) for label, words in said]
        if when := timeline(ranking, max(width - len("Time: "), 1), self.inks, entry.colour):
            lines.append(Text.assemble(("Time: ", BOLD), when))
        if is_wide:
            lines += [Text(printable(line), DIM) for line in unranked_lines(ranking)]
        elif sum(-(-line.cell_len // max(width, 1)) for line in lines) > height:
            for line in lines:
                line.truncate(width, overflow="ellipsis")
        return Text("\n").join(lines)

    def _request_chart(self, rankings: Rankings, entry: Entry) -> None:
        difference, size, inks = self._difference, self._chart.size, self.inks
        if difference is None or difference.is_embedding or size.height < _LEAST_CHART:
            self.session.cancel((self, "chart"))
            self._chart.show([])
            return
        sampled = replace(rankings, table=rankings.table.stages[0])
        draw = partial(chart_of, sampled, entry.name, difference, size, inks, entry.colour)
        self.job("chart", (rankings, difference, size, inks), lambda: [draw()], self._chart.show)

    def status(self) -> str:
        if not self.ranked:
            return "Ranking…"
        partitioning, state, panel = self.ranked.partitioning, self.snapshot.state, self.snapshot.focused
        rankings = self._story.description.rankings if self._story else self._rankings
        n_groups, rule = len(self._rankings.names), partitioning.rule
        is_own = not panel.given or (isinstance(rule, Regions) and rule.view is panel.view)
        source = f"Panel {state.focus + 1}" if is_own else partitioning.title
        is_titled = n_groups == len(partitioning.names) and panel.title != source
        what = panel.title if is_titled else counted(n_groups, "group")
        parts = [f"{source}: {what}", *(f"inside {partition.name}" for partition in state.drilled[-1:])]
        return " · ".join([*parts, self.rows_behind(rankings.table.rows_counted)])

    def note(self) -> str:
        if self.has_class("-overview"):
            return self._overview.KEY
        if (difference := self._difference) and self.focused is self._variables:
            place = f"{self._variables.cursor + 1} of {self._variables.count:,}"
            return f"{place}. {difference.name}: {details(difference)}"
        if not self.ranked or len(self.entries) < 2:
            return ""
        keys, partitioning = "↑↓ selects a group, → its variables", self.ranked.partitioning
        if partitioning.are_slices:
            return f"{keys}. A slice is cut where there is no gap"
        if self.size.width < _WIDE:  # The footer has no room for these.
            return f"{keys}; s splits it, j joins, d drills into it"
        return f"{keys}. D describes found groups, but is no test" if partitioning.is_fitted else keys

    # Moving about

    def on_long_list_moved(self, event: LongList.Moved) -> None:
        if event.list is self._groups and self._groups.cursor < len(self.entries):
            self.selected = self.entries[self._groups.cursor].number
        self.update()

    async def on_long_list_chosen(self, event: LongList.Chosen) -> None:
        await self.app.run_action("name" if event.list is self._groups else "chart", self)

    def on_descendant_focus(self) -> None:
        self.update()

    def on_overview_table_moved(self, event: OverviewTable.Moved) -> None:
        self._select(event.name)

    def on_data_table_cell_selected(self) -> None:
        self.action_overview()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._plot and self._drawn and self.ranked:
            partitioning = self.partition.partitioning
            if (place := self._drawn.nearest_group(event.screen_offset - self._plot.region.offset)) is not None:
                self._select(partitioning.names[min(place, len(partitioning.names) - 1)])

    def _select(self, name: str) -> None:
        self.selected = next((entry.number for entry in self.entries if entry.name == name), None)
        self.update()

    def action_focus_list(self, name: str) -> None:
        if not self.has_class("-overview"):
            self.set_focus(self.query_one(f"#{name}"))

    def action_overview(self) -> None:
        if not self.has_class("-overview") and len(self._rankings.names if self.ranked else ()) < 2:
            raise IecError("There are no groups to compare", "Press + for more, or p to divide the rows")
        self.toggle_class("-overview")
        self.set_focus(self._overview if self.has_class("-overview") else self._groups)
        self.update()

    def action_back(self) -> None:
        if self.has_class("-overview"):
            self.action_overview()
        else:
            super().action_back()

    def action_find(self) -> None:
        names = [difference.name for difference in self.ranking.differences] if self.ranking else []

        def find(name: str) -> None:
            self.remove_class("-overview")
            self._variables.move_to(names.index(name))
            self.set_focus(self._variables)

        self.pick("Find", names, find)

    def action_chart(self) -> None:
        if self._story and self._difference:
            rankings, ranking = self._story.description.rankings, self._story.ranking
            self.open(ChartScreen(self.session, rankings, ranking, self._variables.cursor, self.entry.colour))

    def exported_names(self) -> list[str]:
        return self._rankings.names if self.has_class("-overview") else super().exported_names()
