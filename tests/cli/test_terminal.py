"""The whole program, as it meets a terminal."""

import json
import os
import re
import shlex
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from iec_tui.exploration.saving import VERSION
from tests.tables import blob_frame, written
from tests.terminal import PROGRAM, Terminal


@pytest.fixture
def source(rng):
    return written(blob_frame(rng))


def saves():
    return sorted(Path("state").rglob("*.json"))


def test_keys_typed_before_it_starts_count_and_quitting_says_what_next(source):
    with Terminal(source).type("377\r2q") as terminal:
        assert terminal.exit_code() == 0
        assert all(
            words in terminal.text for words in ("Generation 1, panel 2", "Saved in", "iec-tui export table.csv")
        )
    assert not any(path.stat().st_mode & 0o077 for path in Path("state/iec-tui").rglob("*"))


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGHUP", "SIGTERM", "a closed terminal with SIGHUP ignored"])
def test_the_same_command_resumes_however_it_ended(source, ending):
    program = PROGRAM if ending.startswith("SIG") else ["sh", "-c", 'trap "" HUP; exec "$@"', "sh", *PROGRAM]
    with Terminal(source, program=program) as first:
        dots = first.drawn().type("1\r").expect("Generation 1").type("44").expect("rated 10").dots
        first.process.send_signal(getattr(signal, ending)) if ending.startswith("SIG") else first.hang_up()
        assert first.exit_code() != 0
    with Terminal(source) as second:
        second.expect("Resumed exploration 1").expect(lambda: second.dots == dots)
        assert "rated 10" in second.text


def test_a_second_instance_works_in_a_copy(source):
    with Terminal(source) as first:
        first.drawn().type("1").expect("rated 5")
        before = saves()[0].read_bytes()
        with Terminal(source) as second:
            assert second.expect("open elsewhere").type("1q").exit_code() == 0
    assert len(saves()) == 2
    assert saves()[0].read_bytes() == before


def test_the_keyboard_and_mouse_work_after_a_pipe_and_through_a_resize(source):
    with source.open() as piped, Terminal("-", stdin=piped) as terminal:
        terminal.drawn().type("\x1b[<0;40;12M\x1b[<0;40;12m" * 2).expect("rated 10")
        terminal.resize(120, 40).expect(lambda: terminal.screen.display[25].startswith("[7]"))
        assert terminal.type("erows.csv\r").expect("Wrote 1,500 rows").type("q").exit_code() == 0


@pytest.mark.parametrize(
    ("setting", "absent"), [({"NO_COLOR": "1"}, b"[3"), ({"TERM": "xterm"}, b"38;"), ({}, b"38;2")]
)
def test_it_keeps_to_the_terminals_colours_and_background_and_is_silent_when_idle(source, setting, absent):
    with Terminal(source, "--label", "group", **setting) as terminal:
        terminal.drawn().type("\t").expect("Rule:").type("\t5").expect("rated 5").read(0.5)
        assert not terminal.read(0.5)
        colours = b" ".join(re.findall(rb"\[[\d;]*m", bytes(terminal.output))).replace(b"39", b"")
        assert absent not in colours and b"48;" not in colours


def test_explore_hands_back_an_exploration_and_saves_nothing():
    script = "import iec_tui, numpy; run = iec_tui.explore(numpy.random.rand(90, 3))\n"
    script += "print(run.panels[4].rating, run.panels[4].coordinates().shape)"
    with Terminal(program=[sys.executable, "-c", script]) as terminal:
        terminal.drawn().type("5q").expect("5 (90, 2)")
    assert not Path("state").exists()


def test_a_large_file_opens_on_a_preview_and_then_rests_on_every_row(rng):
    source = written(blob_frame(rng, 900_000), "big.parquet")
    with Terminal(source) as terminal:
        terminal.expect("Generation 0 · 900,000 rows").type("q").exit_code()
        assert b"preview of" in terminal.output and b"cached copy" in terminal.output
    assert json.loads(saves()[0].read_text())["version"] == VERSION


def test_repeating_the_flags_undoes_nothing_that_was_done_since(source):
    for keys, flags, kept in (("pcolumn\rq", "a > 3", "blue"), ("q", "a > 3", "blue"), ("q", "a > 1", "a > 1")):
        with Terminal(source, "--where", flags).type(keys) as terminal:
            assert terminal.exit_code() == 0
            assert f"({kept}," in terminal.text


def test_it_ends_with_its_terminal_while_a_pipe_is_still_open():
    ignoring = ["sh", "-c", 'trap "" HUP; exec "$@"', "sh", *PROGRAM]
    with Terminal("-", program=ignoring, stdin=subprocess.PIPE) as terminal:
        terminal.expect("Reading standard input").hang_up()
        assert terminal.exit_code() != 0


def test_bytes_that_are_not_utf_8_and_legacy_mouse_reports_are_survived(source):
    with Terminal(source) as terminal:
        os.write(terminal.drawn().master, b"\xe9" + b"\x1b[M \xc3\xa9" + b"\x1b[M#\xff\x90" + b"4")
        assert terminal.expect("rated 5").type("q").exit_code() == 0
        assert "Generation 0, panel 4" in terminal.text


def test_a_crash_restores_the_terminal_and_exits_with_a_failure(source):
    script = "from iec_tui import Exploration; Exploration.breed = lambda run: 1 / 0\n"
    script += "from iec_tui.cli.main import main; main()"
    with Terminal(source, program=[sys.executable, "-c", script]) as terminal:
        assert terminal.drawn().type("\r").exit_code() == 1
        assert "ZeroDivisionError" in terminal.text and b"\x1b[?1049l" in terminal.output


def test_ctrl_z_under_a_parent_process_returns_to_the_shell_and_fg_resumes(source):
    parent = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
    with Terminal("--norc", "-i", program=["bash"], PS1="shell> ", HISTFILE="") as terminal:
        terminal.type(shlex.join([sys.executable, "-c", parent, *PROGRAM, str(source)]) + "\r").drawn()
        terminal.type("\x1a").expect("Stopped").type("fg\r")
        terminal.expect(lambda: terminal.output.count(b"\x1b[?2004h\x1b[?7l") == 2).type("5").expect("rated 5")
        assert terminal.type("q").expect("Saved in").type("exit\r").exit_code() == 0


def test_the_size_is_the_terminals_whatever_stdout_and_columns_say(source):
    program = ["sh", "-c", 'exec "$@" > out.txt', "sh", *PROGRAM]
    with Terminal(source, program=program, size=(120, 40), COLUMNS="60", LINES="20") as terminal:
        terminal.expect(lambda: terminal.screen.display[39].endswith("^p menu"))
        assert terminal.type("q").exit_code() == 0
    assert "Saved in" in Path("out.txt").read_text()


def test_a_rating_and_a_generation_stay_within_their_budgets_of_bytes(rng):
    def cost(keys, sign):
        sent = len(terminal.output)
        terminal.type(keys).expect(sign)
        while terminal.read(0.3):
            pass
        return len(terminal.output) - sent

    with Terminal(written(blob_frame(rng, 20_000)), size=(160, 48)) as terminal:
        cost("", "Generation 0")
        assert cost("3", "rated 5") < 15_000
        assert cost("\r", "Generation 1") < 120_000


def test_it_asks_which_table_of_a_database(rng):
    with sqlite3.connect("shop.db") as database:
        pd.DataFrame({"note": ["x"]}).to_sql("notes", database)
        blob_frame(rng, 300).to_sql("orders", database, index=False)
    with Terminal("shop.db") as terminal:
        terminal.expect("shop.db has 2 tables").expect("orders").type("ord\r").expect("Generation 0 · 300 rows")
        assert terminal.type("q").exit_code() == 0
