"""The first run after installing, when nothing is compiled, beside the second."""

import re
import tempfile
import time

from benchmarks.programs import SCREEN, nine_drawn, settle
from benchmarks.timing import span, table
from tests.terminal import Terminal

LOOKING_SECONDS = 4  # That a user spends on a screen before the next key.


def measure(demo, kernels):
    """The seconds to the first panels, and from each key to its answer."""
    with Terminal("--demo", demo, "--new", size=SCREEN, NUMBA_CACHE_DIR=kernels) as user:
        times = [nine_drawn(user)]
        for keys, is_answered in (
            ("\t", lambda: re.search(r" 0\.\d\d | 1\.00 ", user.text) and "Generation" not in user.text),
            ("\t1\r", lambda: "Generation 1" in user.text),
        ):
            settle(user, LOOKING_SECONDS)
            pressed = time.perf_counter()
            times.append(user.type(keys).expect(is_answered).last_output - pressed)
        assert user.type("q").exit_code() == 0
    return times


def compared(demo):
    with tempfile.TemporaryDirectory() as kernels:
        first, second = measure(demo, kernels), measure(demo, kernels)
    return demo, *(f"{span(cold)}, then {span(warm)} (**{cold / warm:.1f}x**)" for cold, warm in zip(first, second))


def main():
    header = ["demo", "first panels (goal 3x)", "the first Tab", "the first Enter"]
    table("The first run, and then the second", header, map(compared, ("penguins", "digits")))
