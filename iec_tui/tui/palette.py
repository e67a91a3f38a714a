"""The command palette lists what the keys of the screen do, and all that has no key."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from rich.text import Text
from textual.binding import Binding
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.screen import Screen


@dataclass(frozen=True)
class Command:
    action: str
    title: str
    key: str = ""


def commands_of(screen: Screen) -> Iterator[Command]:
    """Those that apply now: each binding that has a tooltip, and then each entry of a `PALETTE`."""
    for node, prefix in ((screen, ""), (screen.app, "app.")):
        bindings = [binding for binding in node.BINDINGS if isinstance(binding, Binding) and binding.tooltip]
        keyed = [Command(b.action, b.tooltip, b.key_display or b.key.partition(",")[0]) for b in bindings]
        for command in (*keyed, *getattr(node, "PALETTE", ())):
            if node.check_action(command.action.partition("(")[0], ()):
                action = command.action if command.action.startswith("app.") else prefix + command.action
                yield Command(action, command.title, command.key)


class Commands(Provider):
    async def discover(self) -> Hits:
        for command in sorted(commands_of(self.screen), key=lambda command: bool(command.key)):
            yield DiscoveryHit(_with_key(Text(command.title), command), self._runner(command))

    async def search(self, query: str) -> Hits:
        """Titles that hold every word typed. Fuzzy matching would find most words in any long title."""
        words = query.lower().split()
        for command in commands_of(self.screen):
            title = command.title.lower()
            if all(word in title for word in words):
                shown = Text(command.title)
                shown.highlight_words(words, "underline", case_sensitive=False)
                yield Hit(1 / (1 + title.index(words[0])), _with_key(shown, command), self._runner(command))

    def _runner(self, command: Command) -> partial:
        return partial(self.app.run_action, command.action, self.screen)


def _with_key(title: Text, command: Command) -> Text:
    return title.append(f"  {command.key}", "bold") if command.key else title
