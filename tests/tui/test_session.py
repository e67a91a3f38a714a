"""Keys, long work and saving, which all wait for one another in just the right places."""

import threading
import time

import pytest

from iec_tui.compute.watch import checkpoint
from iec_tui.exploration.exploration import Exploration


@pytest.fixture
def drilling(app, monkeypatch):
    """A user whose drill goes on until `user.may_finish` is set."""
    user, drill = app(demo="iris"), Exploration.drill
    user.may_finish = threading.Event()

    def slowly(run, partition):
        while not user.may_finish.wait(0.01):
            checkpoint("Selecting", 0.5)
        drill(run, partition)

    monkeypatch.setattr(Exploration, "drill", slowly)
    user.press("tab").send("d").until(lambda: "Selecting" in user.lines()[0])
    yield user
    user.may_finish.set()


def test_a_q_typed_ahead_into_a_prompt_cancels_nothing(drilling):
    drilling.send("e", *"q.csv", "enter")
    time.sleep(0.05)
    drilling.may_finish.set()
    assert "inside setosa" in drilling.wait().lines()[0] and "q.csv" in drilling.screen()


def test_a_q_alone_quits_without_waiting_for_a_long_pass(drilling):
    assert drilling.press("q").has_quit and not drilling.run.state.drilled


def test_ctrl_c_waits_for_no_other_key(drilling):
    assert drilling.press(*["enter"] * 400, "ctrl+c").has_quit
    assert drilling.run.generation == 0


def test_no_key_waits_for_a_save_and_the_last_state_is_saved(app):
    saved, disk_is_free = [], threading.Event()

    def slowly(snapshot):
        disk_is_free.wait()
        saved.append(snapshot)

    user = app(demo="iris", save=slowly)
    ratings = user.press("1", *["right"] * 20, " ").ratings()
    disk_is_free.set()
    user.leave()
    assert ratings == {1: 5, 3: 5}
    assert len(saved) == 2 and saved[-1] is user.run.snapshot


def test_a_failing_save_is_told_once_and_the_user_goes_on(app):
    def full(_):
        raise OSError(28, "No space left on device")

    user = app(demo="iris", save=full)
    user.until(lambda: "Cannot save (No space left on device)" in user.words())
    assert "Cannot save" not in user.press("1", "enter").words()
    assert user.lines()[0].startswith("Generation 1") and user.lines()[0].endswith("not saved")
