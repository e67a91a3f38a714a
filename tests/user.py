"""Drives the real app by keys and clicks, as a user would. It waits for the app to come to rest, so no test sleeps."""

import asyncio
import contextvars
import re
from contextlib import AsyncExitStack

from rich.cells import cell_len
from textual import events
from textual.geometry import Size
from textual.keys import _character_to_key

from iec_tui.plot.inks import Inks
from iec_tui.tui.app import IecApp
from iec_tui.tui.widgets.panel import PanelView

SECONDS = 180  # The first run compiles.


class User:
    def __init__(self, run, size=(80, 24), save=None, waits=True):
        """`run` is an exploration, or a function that makes one."""
        self.app = IecApp(self._opener(run), save=save)
        self.app.session.inks = Inks()
        self._loop, self._context, self._stack = asyncio.new_event_loop(), contextvars.copy_context(), AsyncExitStack()
        self._do(self._stack.enter_async_context(self.app.run_test(size=size)))
        if waits:
            self.wait()

    def _opener(self, run):
        def explore():
            self.run = run() if callable(run) else run
            return self.run

        return explore

    def _do(self, coroutine):
        return self._loop.run_until_complete(self._loop.create_task(coroutine, context=self._context))

    def leave(self):
        if not self._loop.is_closed():
            try:
                self._do(self._stack.aclose())
            finally:
                self.app.session.close()
                self._loop.close()

    def until(self, is_met):
        async def poll():
            async with asyncio.timeout(SECONDS):
                while not (is_met() or self.has_quit):
                    await asyncio.sleep(0.002)

        self._do(poll())
        if self.app._exception:
            raise self.app._exception
        return self

    def wait(self):
        app, session = self.app, self.app.session

        def is_idle():
            return not (app.message_queue_size or len(app.typeahead) or session.is_changing or session.is_running())

        while not self.until(is_idle).has_quit:
            for _ in range(2):  # What one layout shows may need another.
                self._do(app.typeahead.settle(layout=True))
            if is_idle():
                break
        return self

    @property
    def has_quit(self):
        return self.app._exit or self.app._exception is not None

    @property
    def clipboard(self):
        return self.app.clipboard

    # Acting

    def send(self, *sent):
        """Without waiting. Each is a key's name, a character, or a Textual event."""

        async def post():
            for event in sent:
                if isinstance(event, str):
                    event = events.Key(_character_to_key(event), event) if len(event) == 1 else events.Key(event, None)
                self.app.post_message(event)
            await asyncio.sleep(0)

        self._do(post())
        return self

    def press(self, *keys):
        """All at once, as if typed ahead."""
        return self.send(*keys).wait()

    def answer(self, text):
        """Pasted, which is several times quicker than a key for each letter."""
        return self.press(events.Paste(text), "enter")

    def command(self, words):
        """From the palette."""
        return self.send("ctrl+p").answer(words)

    def click(self, x, y, double=False):
        return self.send(*(mouse(kind, x, y) for kind in (events.MouseDown, events.MouseUp) * (1 + double))).wait()

    def click_on(self, text, double=False):
        """Where it last appears on the screen."""
        found = [(line.index(text), y) for y, line in enumerate(self.lines()) if text in line]
        assert found, f"no {text!r} in\n{self.screen()}"
        place, y = found[-1]
        self.app._click_chain_last_time = None  # Or two quick clicks would be one double click.
        return self.click(cell_len(self.lines()[y][:place]), y, double)

    def drag(self, start, end):
        return self.send(mouse(events.MouseDown, *start), mouse(events.MouseUp, *end)).wait()

    def resize(self, width, height):
        self.send(events.Resize(Size(width, height), Size(width, height)))
        return self.until(lambda: self.app.screen.outer_size == (width, height)).wait()

    def change(self, make):
        """Change the exploration behind the screen's back, as reading the rest of a table does."""
        self.app.session.change(make)
        return self.wait()

    # Looking

    def strips(self):
        return self._context.copy().run(self.app.screen._compositor.render_strips)

    def lines(self):
        return [strip.text for strip in self.strips()]

    def screen(self):
        return "\n".join(line.rstrip() for line in self.lines())

    def words(self):
        return " ".join(self.screen().split())

    def panels(self):
        strips, regions = self.strips(), [view.content_region for view in self.app.screen.query(PanelView)]
        return [[strip.crop(x, x + width).text for strip in strips[y : y + height]] for x, y, width, height in regions]

    def captions(self):
        return [lines[0] for lines in self.panels()]

    def pictures(self):
        return ["\n".join(lines[1:]) for lines in self.panels()]

    def ratings(self):
        found = [re.search(r"rated (\d+)", caption) for caption in self.captions()]
        return {key: int(rating[1]) for key, rating in enumerate(found, 1) if rating}

    def colours(self):
        """Of the dots on screen."""
        dotted = [segment for strip in self.strips() for segment in strip if re.search("[\u2801-\u28ff]", segment.text)]
        return {segment.style.color.number for segment in dotted if segment.style.color}


def mouse(kind, x, y):
    return kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y)
