import pytest

from iec_tui.compute.watch import TimeLeft, Watch, checkpoint, part_of_task, watching


def test_time_left_follows_the_pace_of_the_current_task(monkeypatch):
    clock = iter([0, 0.5, 10, 11, 13, 14])
    monkeypatch.setattr("iec_tui.compute.watch.time.monotonic", lambda: next(clock))
    left = TimeLeft()
    reports = [("Reading", 0.1), ("Reading", 0.11), ("Reading", 0.3), ("Ranking", 0), ("Ranking", 0.5), ("Ranking", 0)]
    told = [left.after(*report) for report in reports]
    monkeypatch.undo()
    assert told == [None, None, pytest.approx(35), None, pytest.approx(2), None]


def test_passes_inside_parts_of_a_task_fill_one_bar():
    shares, watch = [], Watch()
    watch.progress = lambda _, share: shares.append(share)
    with watching(watch):
        with part_of_task(0.2, 0.6):
            checkpoint("Ranking", 0.25)
            with part_of_task(0.5, 1):
                checkpoint("Ranking", 0.5)
        checkpoint("Ranking", 0.9)
    assert shares == pytest.approx([0.3, 0.5, 0.9])
