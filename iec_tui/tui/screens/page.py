"""What every screen has: a status line, a line for notes, a prompt and the footer."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer

from iec_tui.data.table import Table
from iec_tui.data.variables import Variable
from iec_tui.display import counted, printable
from iec_tui.errors import IecError
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.plot.inks import BOLD, DIM, PLAIN, TROUBLE, Inks
from iec_tui.tui.palette import Command
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.prompt import Prompt, Question
from iec_tui.tui.widgets.words import Words, spread

ENTER = "enter,ctrl+j"  # Through tmux, the keypad's Enter is the second.
FIND = Binding("slash", "find", "find", key_display="/", show=False, tooltip="Find a variable by name…")


def back(keys: str, shown: str = "") -> Binding:
    """The key that opened a screen closes it, and so do Escape and Backspace."""
    shown = shown or keys.partition(",")[0]
    return Binding(f"{keys},escape,backspace", "back", "back", key_display=shown, tooltip="Back")


class Page(Screen[None], inherit_bindings=False):
    """A screen shows `session.snapshot`, and holds nothing of its own but cursors and finished pictures.

    `update` is called whenever anything may have changed, so it must be quick, and do nothing twice.
    """

    AUTO_FOCUS = ""
    ABOUT = ""  # For the help screen.
    PALETTE: list[Command] = []

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.change = session, session.change
        self._status, self._note, self._prompt = Words(id="status"), Words(id="note"), Prompt()
        self._message = Text()
        self._slots: set[Hashable] = set()
        self._focused_before: Widget | None = None

    @property
    def snapshot(self) -> Snapshot:
        return self.session.snapshot

    @property
    def inks(self) -> Inks:
        return self.session.inks

    @property
    def top_page(self) -> "Page":
        return next((screen for screen in reversed(self.app.screen_stack) if isinstance(screen, Page)), self)

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """Those that have a description but are not always shown join the footer, as far as there is room."""
        active = super().active_bindings

        def cells(binding: Binding) -> int:
            return len(f"{self.app.get_key_display(binding)} {binding.description}  ")

        firsts: dict[str, Binding] = {}
        for entry in active.values():
            firsts.setdefault(entry.binding.action, entry.binding)
        room = self.size.width - len("^p menu") - sum(cells(binding) for binding in firsts.values() if binding.show)
        for binding in firsts.values():
            is_extra = binding.description and not binding.show and binding.tooltip
            if is_extra and (room := room - cells(binding)) >= 0:
                active[binding.key] = active[binding.key]._replace(binding=replace(binding, show=True))
        return active

    def compose(self) -> ComposeResult:
        yield self._status
        with Container(id="body"):
            yield from self.compose_body()
        yield self._note
        yield self._prompt
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self.update())
        # Textual keeps a widget's first measurements if its content changes while the screen is still being mounted.
        self.call_after_refresh(self.query("Words, LongList").refresh, layout=True)

    def on_screen_resume(self) -> None:
        self.update()

    def on_resize(self) -> None:
        self.refresh_bindings()

    def on_unmount(self) -> None:
        self.stop_jobs()

    def update(self) -> None:
        if not self.is_mounted or not self.size.area or self.top_page is not self:
            return
        self.update_body()
        status, width = Text(printable(self.status()), BOLD), self.size.width
        busy = self.session.progress or ("not saved" if self.session.is_unsaved else "")
        aside = Text(f" {printable(busy)}", BOLD) if busy else self.aside(max(width - status.cell_len - 2, 0))
        self._status.show(spread(status, aside, width))
        note = Text(printable(self.note()), DIM)
        note.truncate(width, overflow="ellipsis")
        self._note.show(self._message or note)

    # What each screen supplies

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def update_body(self) -> None:
        raise NotImplementedError

    def status(self) -> str:
        raise NotImplementedError

    def aside(self, width: int) -> Text:
        """For the right of the status line."""
        return Text()

    def note(self) -> str:
        """A quiet line above the footer."""
        return ""

    def terminal_answered(self) -> None:
        """The terminal has said where its cursor is, so it has shown all that was sent before it was asked."""

    # Moving between screens

    def open(self, page: "Page") -> None:
        self.stop_jobs(only_running=True)
        self.app.push_screen(page)

    def action_back(self) -> None:
        self.app.pop_screen()

    def back_to_grid(self, _: object = None) -> None:
        while len(self.app.screen_stack) > 1:
            self.app.pop_screen()

    # Work

    def job(
        self,
        name: str,
        wanted: Hashable,
        stages: Callable[[], Iterable[Any]],
        deliver: Callable[[Any], object],
        holds_keys: bool = False,
    ) -> None:
        """As `Session.job`, for as long as this screen shows."""
        self._slots.add((self, name))
        self.session.job((self, name), wanted, stages, deliver, holds_keys)

    def stop_jobs(self, only_running: bool = False) -> None:
        for slot in self._slots:
            if not only_running or self.session.is_running(slot):
                self.session.cancel(slot)

    def rows_behind(self, rows: int | None = None, table: Table | None = None) -> str:
        """How many rows something rests on."""
        table = table or self.snapshot.table
        if table.is_preview:
            return f"preview of {counted(rows or table.n_rows, 'row')}"
        return counted(table.n_rows, "row") if rows in (None, table.n_rows) else f"{rows:,} of {table.n_rows:,} rows"

    def columns_where(self, is_wanted: Callable[[Variable], object]) -> list[str]:
        """The parts of embeddings come last, since they are many and seldom wanted."""
        wanted = filter(is_wanted, self.snapshot.table.variables.values())
        return [variable.name for variable in sorted(wanted, key=lambda variable: bool(variable.embedding))]

    # Messages and questions

    def tell(self, message: str, trouble: bool = False) -> None:
        """Show a message until the next key. Several that arrive together are all shown."""
        if trouble and self.is_asking:
            self._prompt.refuse(message)
        elif (message := printable(message)) not in self._message.plain:
            earlier = Text.assemble(self._message, " " if self._message.plain.endswith(".") else ". ")
            self._message = Text.assemble(earlier if self._message else "", (message, TROUBLE if trouble else PLAIN))
            self.update()

    def forget_message(self) -> None:
        if self._message:
            self._message = Text()
            self.update()

    @property
    def question(self) -> Question | None:
        return self._prompt.question

    @property
    def is_asking(self) -> bool:
        return self.question is not None

    def ask(self, words: str, answer: Callable[[str], object], offered: str = "", note: str = "") -> None:
        self._put(Question(words, answer, offered, note))

    def pick(self, words: str, options: Iterable[str], answer: Callable[[str], object]) -> None:
        self._put(Question(words, answer, options=list(options)))

    def choose(self, words: str, options: Mapping[str, Callable[[], object]]) -> None:
        self.pick(words, options, lambda option: options[option]())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.is_asking

    def on_prompt_answered(self, event: Prompt.Answered) -> None:
        try:
            event.question.answer(event.text)
        except IecError as error:
            self._prompt.refuse(str(error))
        else:  # The question stays until the changes that the answer began have succeeded.
            self.change(lambda _: None, partial(self._close_if_answered, event.question))

    def on_prompt_cancelled(self) -> None:
        self._close_prompt()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.is_asking and event.screen_y < self.size.height - 1:
            self._close_prompt()

    def _put(self, question: Question) -> None:
        if not self.is_asking:
            self._focused_before = self.focused
        self._prompt.ask(question)

    def _close_if_answered(self, question: Question, _: None) -> None:
        if self._prompt.question is question and not self._prompt.is_refused:
            self._close_prompt()

    def _close_prompt(self) -> None:
        if self.focused is None or self._prompt in self.focused.ancestors:
            self.set_focus(self._focused_before, scroll_visible=False)
        self._prompt.close()
        self.refresh_bindings()


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise IecError(f"'{text}' is not a whole number", "Type one") from None
