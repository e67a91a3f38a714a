"""Keeps keys and clicks in order.

Textual forwards a key without waiting for the one before. Here each waits until all before it have had their effect,
so what a key means never depends on how fast it came.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import App
from textual.errors import NoWidget
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.widget import Widget

_RECHECK_SECONDS = 0.05


class Typeahead:
    def __init__(self, app: App, is_busy: Callable[[], bool]) -> None:
        self._app, self._is_busy = app, is_busy
        self._waiting: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._pointed_at: Widget | None = None
        self._laid_out: Screen | None = None
        self._stirred = asyncio.Event()

    def __len__(self) -> int:
        return len(self._waiting) + (self._released is not None)

    def holds(self, event: events.Event) -> bool:
        """Take `event` if it is input whose turn has not come. It is posted to the app again when it does."""
        if event is self._released:
            self._released = None
            return False
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            return False
        if isinstance(event, events.MouseMove):  # Only where the pointer is now matters.
            return bool(self)
        self._waiting.append(event)
        self.stir()
        return True

    def put_first(self, event: events.Event) -> None:
        self._waiting.appendleft(event)
        self.stir()

    def stir(self) -> None:
        """Whatever the app was busy with may have ended."""
        self._stirred.set()

    async def feed(self) -> None:
        while True:
            await self._until(lambda: bool(self._waiting))
            await self.settle(layout=not isinstance(self._waiting[0], events.Key))
            self._released = event = self._waiting.popleft()
            self._pointed_at = self._under(event)
            self._app.post_message(event)

    async def settle(self, layout: bool = False) -> None:
        """Return once all that was released has had its effect, and if `layout`, once that is on screen."""
        app = self._app
        while app.return_code is None:
            await self._until(lambda: not self._is_busy())
            await _drained(app)
            screen = app.screen
            for start in (self._pointed_at, screen.focused or screen):
                for node in start.ancestors_with_self if start else ():
                    await _drained(node)
            if layout or screen is not self._laid_out:
                await _drained(screen, after_refresh=True)
                layout, self._laid_out = False, screen
            elif searches := [worker for worker in app.workers if worker.node is screen and not worker.is_finished]:
                await asyncio.gather(*(worker.wait() for worker in searches), return_exceptions=True)  # The palette's.
            elif behind := [node for node in (app, *screen.walk_children(with_self=True)) if _has_messages(node)]:
                await _drained(behind[-1])
            elif screen is app.screen and not self._is_busy():
                return

    async def _until(self, is_met: Callable[[], bool]) -> None:
        while not is_met():
            self._stirred.clear()
            await self._stirred.wait()

    def _under(self, event: events.Event) -> Widget | None:
        if not isinstance(event, events.MouseEvent):
            return None
        try:
            return self._app.get_widget_at(event.x, event.y)[0]
        except NoWidget:
            return None


def _has_messages(node: MessagePump) -> bool:
    return node.is_running and node.message_queue_size > 0


async def _drained(node: MessagePump, after_refresh: bool = False) -> None:
    """Wait until `node` has handled the messages that it has now, or has closed."""
    reached = asyncio.Event()
    if not (node.call_after_refresh if after_refresh else node.call_later)(reached.set):
        await asyncio.sleep(0)  # It is closing, and needs its turn to finish that.
        return
    while not reached.is_set() and node.is_attached and node.is_running:
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), _RECHECK_SECONDS)
