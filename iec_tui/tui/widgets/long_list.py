"""An OptionList for lists that may be too long to make every line of."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widgets import OptionList

from iec_tui.plot.inks import REVERSED

_BLURRED = Style(underline=True)
_HELD = 160  # Lines, around the cursor.
_WHOLE_LINE = 10_000
_MARGIN = 40  # Nearer than this to either end of them, others are fetched.


class LongList(OptionList):
    @dataclass
    class _About(Message):
        list: "LongList"

    class Moved(_About):
        """The user moved the cursor."""

    class Chosen(_About):
        """Enter, or a double click."""

    def __init__(self, id: str | None = None, can_focus: bool = True, clicks_to_choose: int = 2) -> None:
        super().__init__(id=id, markup=False, compact=True)
        self.can_focus, self._clicks_to_choose = can_focus, clicks_to_choose
        self.count = self._first = 0
        self.marked = (0, _WHOLE_LINE)  # The cells that the cursor marks. It would garble bars and colours.
        self._key: Hashable = None
        self._lines_of: Callable[[slice], Sequence[Text]] = lambda _: ()

    @property
    def cursor(self) -> int:
        return self._first + (self.highlighted or 0)

    def show(
        self, key: Hashable, count: int, lines_of: Callable[[slice], Sequence[Text]], cursor: int | None = None
    ) -> None:
        """List `count` lines, unless they were last made for the same `key`."""
        if key != self._key:
            self._key, self.count, self._lines_of = key, count, lines_of
            self._fetch(self.cursor if cursor is None else cursor)

    def move_to(self, place: int) -> None:
        self.put_cursor(place)
        self.post_message(self.Moved(self))

    def put_cursor(self, place: int) -> None:
        place, held = max(min(place, self.count - 1), 0), range(self._first, self._first + self.option_count)
        if max(place - _MARGIN, 0) in held and min(place + _MARGIN, self.count - 1) in held:
            self.highlighted = place - self._first
        else:
            self._fetch(place)

    def _fetch(self, place: int) -> None:
        place, top = max(min(place, self.count - 1), 0), self._first + self.scroll_y
        self._first = max(min(place - _HELD // 2, self.count - _HELD), 0)
        self.set_options(self._lines_of(slice(self._first, self._first + _HELD)))
        self.scroll_to(y=top - self._first, animate=False, immediate=True)
        self.highlighted = place - self._first if self.count else None

    def render_line(self, y: int) -> Strip:
        """The cursor is drawn here, since reverse video needs no colours and OptionList's styles cannot give it."""
        strip = super().render_line(y)
        style = next((segment.style for segment in strip if segment.style), None)
        if self.highlighted is None or style is None or style.meta.get("option") != self.highlighted:
            return strip
        start, end = (min(cell, strip.cell_length) for cell in self.marked)
        if not strip.crop(start, end).text.strip():  # A later line of the same entry.
            return strip
        mark = REVERSED if self.has_focus or not self.can_focus else _BLURRED
        return Strip.join([strip.crop(0, start), strip.crop(start, end).apply_style(mark), strip.crop(end)])

    def action_cursor_up(self) -> None:
        self.move_to(self.cursor - 1)

    def action_cursor_down(self) -> None:
        self.move_to(self.cursor + 1)

    def action_page_up(self) -> None:
        self.move_to(self.cursor - max(self.size.height - 1, 1))

    def action_page_down(self) -> None:
        self.move_to(self.cursor + max(self.size.height - 1, 1))

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.count - 1)

    def action_select(self) -> None:
        if self.count:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (option := event.style.meta.get("option")) is not None and option < self.option_count:
            self.move_to(self._first + option)
            if event.chain >= self._clicks_to_choose:
                self.action_select()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.prevent_default().stop()
        self.action_cursor_up()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.prevent_default().stop()
        self.action_cursor_down()
