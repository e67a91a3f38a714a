"""The commands, code and keys that the manual shows are real."""

import re
import shlex
from pathlib import Path

import pytest

from tests.terminal import Terminal

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")))}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def commands(page):
    lines = [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]
    return [words[1:] for words in lines if words[:1] == ["iec-tui"]]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, cli):
    if page == "tutorial.md":
        with Terminal("--demo", "digits") as terminal:
            terminal.type("\t").expect("against the rest").type("q").exit_code()
    for words in commands(page):
        assert any(cli(*words))


def test_the_python_runs():
    scope = {}
    exec("\n".join(blocks("python.md", "python")), scope)
    assert scope["xy"].shape == (1797, 2) and len(set(scope["ten"])) == 10


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([\w./-]+)[#)]", text_of(page))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
