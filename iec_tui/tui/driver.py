"""Textual's driver, less two assumptions that fail over SSH and in pipelines."""

import codecs
import os
import re
import select

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

_LEGACY_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)  # Its coordinates are raw bytes, which are not text.
_POLL_SECONDS = 0.1


class TerminalDriver(LinuxDriver):
    def _get_terminal_size(self) -> tuple[int, int]:
        """Of the terminal that is drawn on. Textual asks COLUMNS, and then stdout."""
        try:
            width, height = os.get_terminal_size(2)
        except OSError:
            width = height = 0
        return width or 80, height or 24

    def run_input_thread(self) -> None:
        """Read keys, and survive bytes that are not UTF-8. Textual's own loop raises on them."""
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace")
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], _POLL_SECONDS)[0]:
                text = decoder.decode(_LEGACY_MOUSE_REPORT.sub(b"", os.read(self.fileno, 4096)))
                for message in parser.feed(text) if text else ():  # To the parser, no text means the end.
                    self.process_message(message)
            for message in parser.tick():
                self.process_message(message)
