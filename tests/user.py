"""Drives the app by keys, as a user would. It waits for the workers, so no test sleeps."""

import queue
import re

from iec_tui.plot.inks import Inks
from iec_tui.tui.desk import Desk
from iec_tui.tui.screen import Mouse


class User:
    def __init__(self, run, size, save=None):
        self.run, self.calls, self.frames = run, queue.SimpleQueue(), []
        self.clipboard, self.has_quit = None, False
        self.desk = Desk(run, self, Inks(), save)
        self.desk.size = size
        self.desk.workers.start()
        self.wait()

    def post(self, call):
        self.calls.put(call)

    def when_shown(self, call):
        self.frames.append(call)

    def copy_to_clipboard(self, text):
        self.clipboard = text

    def exit(self):
        self.has_quit = True

    def wait(self):
        self.desk.advance()
        while not self.desk.is_idle:
            self.desk.lines()
            self.calls.get(timeout=120)()
            self.desk.advance()
        return self

    def press(self, *keys):
        """All at once, as if typed ahead."""
        for key in keys:
            self.desk.receive(key)
        return self.wait()

    def answer(self, text):
        return self.press(*text, "enter")

    def click(self, x, y, double=False):
        return self.press(Mouse("down", x, y), Mouse("up", x, y), *[Mouse("double", x, y)] * double)

    def drag(self, start, end):
        return self.press(Mouse("down", *start), Mouse("up", *end))

    def resize(self, width, height):
        self.desk.size = (width, height)
        return self.wait()

    def lines(self):
        return ["".join(segment.text for segment in line) for line in self.desk.lines()]

    def screen(self):
        return "\n".join(line.rstrip() for line in self.lines())

    def words(self):
        return " ".join(self.screen().split())

    def frames_of_panels(self):
        (width, height), lines = self.desk.size, self.lines()[1:]
        across, down = width // 3, (height - 3) // 3
        return [
            [line[x * across : (x + 1) * across] for line in lines[y * down : (y + 1) * down]]
            for y in range(3)
            for x in range(3)
        ]

    def pictures(self):
        return ["\n".join(line[1:-1] for line in frame[1:-1]) for frame in self.frames_of_panels()]

    def ratings(self):
        found = [re.search(r"rated (\d+)", frame[0]) for frame in self.frames_of_panels()]
        return {key: int(rating[1]) for key, rating in enumerate(found, 1) if rating}

    def colours(self):
        """Of the dots on screen."""
        segments = [segment for line in self.desk.lines() for segment in line]
        return {s.style.color.number for s in segments if re.search("[\u2801-\u28ff]", s.text) and s.style.color}
