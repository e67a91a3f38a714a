"""What any app needs to behave well on a remote terminal: its colours, keys in order, and Ctrl+Z."""

import os
import signal
from dataclasses import replace
from typing import TypeVar

from textual import events
from textual.app import App
from textual.theme import BUILTIN_THEMES

from iec_tui.tui.driver import TerminalDriver
from iec_tui.tui.typeahead import Typeahead

Result = TypeVar("Result")

_ANSI = BUILTIN_THEMES["ansi-dark"]
_CURSORS = {"block-cursor": "reverse", "block-cursor-blurred": "underline", "input-cursor": "reverse"}
_SCROLLBARS = ("", "-hover", "-active")
# It has no background of its own, so it reads on light and dark terminals alike.
_THEME = replace(
    _ANSI,
    name="terminal",
    variables={
        **_ANSI.variables,
        **{f"{cursor}-{side}": "ansi_default" for cursor in _CURSORS for side in ("foreground", "background")},
        **{f"{cursor}-text-style": style for cursor, style in _CURSORS.items()},
        **{f"scrollbar-background{state}": "ansi_default" for state in _SCROLLBARS},
        **{f"scrollbar{state}": "ansi_bright_black" for state in _SCROLLBARS},
        "block-hover-background": "ansi_default",
        "footer-key-foreground": "ansi_default",
    },
)


class TerminalApp(App[Result], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(driver_class=TerminalDriver, ansi_color=True)
        self.register_theme(_THEME)
        self.theme, self.animation_level = _THEME.name, "none"
        self.typeahead = Typeahead(self, self.is_busy)

    def is_busy(self) -> bool:
        """Whether keys must wait. Call `typeahead.stir` when they no longer need to."""
        return False

    def key_arrived(self, key: str) -> None:
        """A key has just been typed, and now waits for its turn."""

    def input_released(self) -> None:
        """A key or a click is about to have its effect."""

    def on_mount(self) -> None:
        self.run_worker(self.typeahead.feed())

    async def on_event(self, event: events.Event) -> None:
        is_fresh = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        key = event.key if is_fresh and isinstance(event, events.Key) else None
        if key == "ctrl+z":
            self.action_suspend_process()
        elif not self.typeahead.holds(event):
            if is_fresh:
                self.input_released()
            await super().on_event(event)
        elif key:
            self.key_arrived(key)

    def simulate_key(self, key: str) -> None:
        """A click on the footer keeps its place among the keys."""
        self.typeahead.put_first(events.Key(key, None))

    def action_suspend_process(self) -> None:
        """Stop the whole job. Textual stops only this process, which leaves a parent such as `uv run` waiting."""
        if self._driver and self._driver.can_suspend:
            with self.suspend():
                handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
                os.killpg(os.getpgrp(), signal.SIGTSTP)
                signal.signal(signal.SIGTSTP, handler)
