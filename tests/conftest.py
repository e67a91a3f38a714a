import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import iec_tui
from iec_tui.cli.main import run
from tests.user import User


def pytest_collection_finish():
    gc.freeze()  # The libraries' objects never become garbage, and looking through them takes a fifth of the time.
    gc.set_threshold(20_000)
    threadpool_limits(1)  # Tests already run side by side, and the libraries' own threads would only spin.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test works in its own folder, with its own saves and cache."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def cli(capsys):
    """Runs a command, and gives its stdout and stderr. Unless it `fails`, it must succeed."""

    def command(*words, fails=False):
        code = run([str(word) for word in words])
        out, err = capsys.readouterr()
        assert bool(code) == fails, err
        return out, err

    return command


@pytest.fixture(scope="session")
def exploration_of():
    """Searches each table for its first nine once, however many tests open it."""
    states = {}

    def explored(source, views, options):
        table = iec_tui.load(source, **options)
        key = object() if isinstance(source, str | Path) else pickle.dumps((source, views, options))
        run = iec_tui.Exploration(table, views=views, state=states.get(key))
        states[key] = run.state
        return run

    return explored


@pytest.fixture
def app(exploration_of):
    """Opens the app on an exploration, or on anything that `load` takes."""
    users = []

    def opened(source=None, size=(80, 24), save=None, views="planes", **options):
        is_running = isinstance(source, iec_tui.Exploration)
        run = source if is_running else exploration_of(source, views, options)
        users.append(User(run, size, save))
        return users[-1]

    yield opened
    for user in users:
        user.leave()


@pytest.fixture
def large(monkeypatch):
    """Makes a few thousand rows count as a large table, with many blocks and chunks."""
    for name, value in {
        "data.load.SMALL_BYTES": 10_000,
        "data.reading.stream.BLOCK_BYTES": 8192,
        "data.reading.typed_sources.BATCH_CELLS": 1,
        "data.preview.PREVIEW_ROWS": 100,
        "data.reading.convert.chunk_rows": lambda _: 1000,
        "data.survey.SAMPLE_ROWS": 1500,
    }.items():
        monkeypatch.setattr(f"iec_tui.{name}", value)
