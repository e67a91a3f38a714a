"""A question at the foot of the screen: type an answer, or pick one from a list that typing narrows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.message import Message
from textual.widgets import Input

from iec_tui.display import printable
from iec_tui.plot.inks import DIM, TROUBLE
from iec_tui.tui.widgets.long_list import LongList
from iec_tui.tui.widgets.words import Words


@dataclass(frozen=True, eq=False)
class Question:
    words: str
    answer: Callable[[str], object]
    offered: str = ""  # It goes if the first key types over it.
    note: str = ""
    options: Sequence[str] | None = None


class Prompt(VerticalGroup):
    BINDINGS = [
        Binding("enter,ctrl+j", "accept", "accept", key_display="enter", priority=True),
        Binding("escape", "cancel", "cancel", priority=True),
        Binding("tab,ctrl+c", "cancel", show=False, priority=True),  # Escape is slow through tmux.
        Binding("up", "move('cursor_up')", show=False),
        Binding("down", "move('cursor_down')", show=False),
        Binding("pageup", "move('page_up')", show=False),
        Binding("pagedown", "move('page_down')", show=False),
    ]

    @dataclass
    class Answered(Message):
        question: Question
        text: str

    class Cancelled(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.question: Question | None = None
        self.is_refused = False
        self._matches: list[str] = []
        self._list = LongList(can_focus=False, clicks_to_choose=1)
        self._note, self._words, self._input = Words(id="advice"), Words(id="question"), Input(compact=True)
        self._input.cursor_blink = self._input.can_focus = self.display = False  # A blink is bytes on an idle link.

    def compose(self) -> ComposeResult:
        yield self._list
        yield self._note
        yield HorizontalGroup(self._words, self._input)

    def ask(self, question: Question) -> None:
        self.question, self.is_refused = question, False
        self.display = self._input.can_focus = True
        self._words.show(f"{question.words}:")
        self._advise(Text(printable(question.note), DIM))
        self._list.display = question.options is not None
        self.set_class(question.options is not None or bool(question.note), "-tall")
        self._input.placeholder = "" if question.options is None else "type to narrow the list"
        self._input.value = printable(question.offered)
        self._input.select_all()
        self._narrow()
        self.screen.set_focus(self._input, scroll_visible=False)

    def refuse(self, problem: str) -> None:
        """Say what is wrong with the answer, which stays there to be mended."""
        self.is_refused = True
        self._advise(Text(printable(problem), TROUBLE))

    def close(self) -> None:
        self.question = None
        self.display = self._input.can_focus = False

    def action_accept(self) -> None:
        if self.question is None:
            return
        self.is_refused = False
        if self.question.options is None:
            typed = self._input.value
            is_as_offered = typed == printable(self.question.offered)
            self.post_message(self.Answered(self.question, self.question.offered if is_as_offered else typed.strip()))
        elif self._matches:
            self.post_message(self.Answered(self.question, self._matches[self._list.cursor]))

    def action_cancel(self) -> None:
        self.post_message(self.Cancelled())

    async def action_move(self, how: str) -> None:
        await self._list.run_action(how)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if (safe := printable(event.value)) != event.value:  # Only pasting can bring a control character.
            self._input.value = safe
        self._narrow()

    def on_long_list_chosen(self, event: LongList.Chosen) -> None:
        event.stop()
        self.action_accept()

    def on_long_list_moved(self, event: LongList.Moved) -> None:
        event.stop()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        event.stop()  # One that reaches the screen is outside the question, and closes it.

    def _advise(self, text: Text) -> None:
        self._note.display = bool(text)
        self._note.show(text)

    def _narrow(self) -> None:
        typed = self._input.value
        wanted, options = typed.lower(), self.question.options or () if self.question else ()
        matches = [option for option in options if wanted in option.lower()]
        self._matches = sorted(matches, key=lambda option: _remoteness(option, typed))
        self._list.show((self.question, typed), len(matches), self._lines, cursor=0)

    def _lines(self, part: slice) -> list[Text]:
        return [Text(f" {printable(option)}") for option in self._matches[part]]


def _remoteness(option: str, typed: str) -> tuple[bool, ...]:
    """Exact first, then by its first words, so that 1 means group 1 rather than 12, and then by its first letters."""
    folded, wanted = option.lower(), typed.lower()
    return option != typed, not f"{folded} ".startswith(f"{wanted} "), not folded.startswith(wanted)
