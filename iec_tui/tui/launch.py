"""Starting the app on a terminal, and never outliving that terminal."""

import locale
import os
import select
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.plot.inks import Glyphs
from iec_tui.tui.app import IecApp

_HUNG_UP = 128 + signal.SIGHUP


@contextmanager
def terminal() -> Iterator[None]:
    """Make the terminal the place where Textual reads keys and draws, even if data was piped in."""
    with ExitStack() as stack:
        screen = next((stream for stream in (1, 2) if os.isatty(stream)), None)
        try:
            keys = os.dup(0) if os.isatty(0) else os.open("/dev/tty", os.O_RDONLY)
            stack.callback(os.close, keys)
        except OSError:
            screen = None
        if screen is None or os.environ.get("TERM") == "dumb":
            raise IecError("The app needs a terminal", "Over SSH use `ssh -t`; `iec-tui describe` works without one")
        for target, source in ((0, keys), (2, screen)):
            if not os.isatty(target):
                original = os.dup(target)
                stack.callback(os.close, original)
                stack.callback(os.dup2, original, target)
                os.dup2(source, target)
        yield


def run_app(
    run: Exploration | Callable[[], Exploration],
    glyphs: Glyphs | None = None,
    save: Callable[[Snapshot], object] | None = None,
    on_first_pictures: Callable[[IecApp], object] | None = None,
) -> int:
    """Run on an exploration, or on one that is still being made, within `terminal()`. Returns an exit code."""
    glyphs = glyphs or ("braille" if "utf" in locale.getpreferredencoding().lower() else "ascii")
    app = IecApp(run if callable(run) else lambda: run, glyphs, save, on_first_pictures)
    with _ending_with_terminal(app):
        try:
            app.run()
        finally:
            app.session.close()
    if app.failure:
        raise app.failure
    return app.return_code or 0


@contextmanager
def on_hang_up(action: Callable[[], object]) -> Iterator[None]:
    """With SIGHUP ignored, a closed terminal shows only as a hang-up on its descriptor."""
    stop, stopper = os.pipe()
    poll = select.poll()
    poll.register(stop, select.POLLIN)
    for descriptor in filter(os.isatty, (1, 2)):
        poll.register(descriptor, select.POLLHUP)

    def watch() -> None:
        if stop not in dict(poll.poll()):
            action()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        os.close(stopper)
        watcher.join()
        os.close(stop)


@contextmanager
def _ending_with_terminal(app: IecApp) -> Iterator[None]:
    def hang_up() -> None:
        app.session.close()
        os._exit(_HUNG_UP)  # Restoring a terminal that is gone would only fail or block.

    def terminate(number: int, _: object) -> None:
        threading.Thread(target=app.post, args=(lambda: app.exit(return_code=128 + number),)).start()

    earlier = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGHUP, signal.SIGTERM):
            if signal.getsignal(number) is not signal.SIG_IGN:
                earlier[number] = signal.signal(number, terminate)
    try:
        with on_hang_up(hang_up):
            yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
