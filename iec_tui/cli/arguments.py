"""The grammar of the command line. Each command is declared once, in `COMMANDS`."""

import argparse
import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from iec_tui.cli.streams import write
from iec_tui.errors import IecError

DEMOS = ("digits", "paper", "iris", "wine", "penguins")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise IecError(message[0].upper() + message[1:], f"See `{self.prog} --help`")

    def print_help(self, file: object = None) -> None:
        write(self.format_help())  # argparse would ignore a failure.


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        write(f"iec-tui {version('iec-tui')}\n")
        parser.exit()


Options = Callable[[_Parser], object]


def _option(*names: str, **settings: object) -> Options:
    return lambda parser: parser.add_argument(*names, **settings)  # type: ignore[arg-type]


def _source(parser: _Parser) -> None:
    add = parser.add_argument
    add("files", metavar="SOURCE", nargs="*", help="one table: files, a folder or a database; - is standard input")
    add("--demo", choices=DEMOS, help="a built-in table in place of SOURCE")
    add("--table", metavar="NAME", help="of a database")
    add("--query", metavar="SQL", help="use its result as the table; in it, a file or folder is `data`")


def _variables(parser: _Parser) -> None:
    add = parser.add_argument
    add("--columns", metavar="A,B", type=_names, action="extend", help="use just these variables; * is a wildcard")
    add("--exclude", metavar="A,B", type=_names, action="extend", help="leave these variables out")


def _division(parser: _Parser) -> None:
    group = parser.add_argument_group(
        "dividing the rows", "With none of these: by the saved exploration, else by the groups of the first panel."
    )
    add = group.add_argument
    add("--label", metavar="COL", help="by the levels of a column")
    add("--where", metavar="CONDITION", action="extend", nargs="+", help="by SQL conditions")
    add("--groups", metavar="N", type=int, help="into this many of the groups that are found")
    add("--periods", metavar="COL", help="at the changes over a time column, or over `row`")
    add("--odd", action="store_true", help="into the odd rows, each with its reason, and the usual ones")


def _explaining(parser: _Parser) -> None:
    add = parser.add_argument
    add("--partition", metavar="GROUP", help="just this group, by name or number")
    add("--outcome", metavar="COL[=LEVEL]", help="show each group's rate or median of this column")
    add("--high", action="store_true", help="rank just what is high in each group, as for marker genes")


def _exploration(parser: _Parser) -> None:
    add = parser.add_argument
    add("--views", choices=["both", "planes", "maps"], help="the kinds of view to search for; both by default")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--new", action="store_true", help="start afresh; a saved exploration is kept, and not used")
    either("--resume", type=int, metavar="N", help="use exploration N of `iec-tui saved`, not the latest")


def _output(kinds: str) -> tuple[Options, ...]:
    return (
        _option("-o", "--output", metavar="OUT", required=True, help=kinds),
        _option("--force", action="store_true", help="replace OUT if it exists"),
    )


def _reading(parser: _Parser) -> None:
    add = parser.add_argument_group("reading, where the file is not understood by itself").add_argument
    add("--missing", metavar="[COL=]CODE", action="append", help="a value that means missing, such as -200")
    add("--kind", metavar="COL=KIND", type=_kind, action="append", help="number, category, time or text")
    add("--delimiter", metavar="CHAR", help="one character, or tab or space")
    add("--header", metavar="LINE", type=int, help="the line with the names, or 0 for none")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    add("--dates", choices=["dmy", "mdy"], help="day or month first")
    add("--encoding", metavar="NAME", help="of text, such as cp1251")
    add("--sheet", metavar="NAME", help="of a workbook, by name or number")
    add("--keep-totals", action="store_true", help="keep rows that are the totals or means of the others")
    add = parser.add_argument_group("large tables").add_argument
    add("--threads", metavar="N", type=int, help="by default, the cores that you are allowed")
    add("--no-cache", action="store_true", help="keep no copy of the table past exit")
    add("--scheduler", metavar="ADDRESS", help="run passes over the rows on this Dask cluster")


_LABEL = _option("--label", metavar="COL", help="the column whose levels colour and divide the rows")


@dataclass(frozen=True)
class Subcommand:
    summary: str
    function: str  # As module:name within this package, so that only the command that runs is imported.
    options: Sequence[Options]


EXPLORE = Subcommand(
    "find the structure in a table: rate nine scatter plots, and breed the next nine",
    "commands:explore",
    [
        _option("--version", action=_Version, nargs=0, help="show the version and exit"),
        _source,
        _LABEL,
        _option("--where", metavar="CONDITION", action="extend", nargs="+", help="divide the rows by SQL conditions"),
        _variables,
        _exploration,
        _option("--seed", type=int, default=0, metavar="N", help="the same seed and keys give the same panels"),
        _option("--paper", action="store_true", help="run the genetic algorithm as published, on planes, unassisted"),
        _option("--glyphs", choices=["braille", "blocks", "ascii"], help="for fonts without braille"),
        _reading,
    ],
)
COMMANDS = {
    "info": Subcommand(
        "show how a table is read: its rows, columns and kinds",
        "info:info",
        [_source, _LABEL, _variables, _option("--format", choices=["table", "json"], default="table"), _reading],
    ),
    "describe": Subcommand(
        "find the groups, and rank what makes each one different",
        "commands:describe",
        [
            _source,
            _division,
            _explaining,
            _option("--against", metavar="GROUP", help="compare --partition with this group, not with the rest"),
            _option("--format", choices=["table", "json", "csv"], default="table"),
            _variables,
            _exploration,
            _reading,
        ],
    ),
    "export": Subcommand(
        "write the rows with their groups, or a model, a figure or a report",
        "commands:export",
        [
            _source,
            *_output(".csv or .parquet rows, .json model, .png or .svg figure, .html report or .md rankings"),
            _division,
            _explaining,
            _option("--panel", type=int, choices=range(1, 10), metavar="1-9", help="by default, the focused one"),
            _variables,
            _exploration,
            _reading,
        ],
    ),
    "apply": Subcommand(
        "give new rows the coordinates and groups of an exported model",
        "commands:apply",
        [_option("model", metavar="MODEL.json"), _source, *_output("ending in .csv or .parquet"), _reading],
    ),
    "saved": Subcommand("list the explorations saved for a table", "listing:saved", [_source]),
    "cache": Subcommand(
        "list or clear the copies of large tables",
        "listing:cached",
        [_option("--clear", action="store_true", help="remove them all")],
    ),
}


def parse(words: Sequence[str]) -> tuple[Subcommand, argparse.Namespace]:
    """Without a command's name in front, the words ask to explore."""
    if words and words[0] in COMMANDS:
        command, parser, words = COMMANDS[words[0]], _Parser(prog=f"iec-tui {words[0]}"), words[1:]
        model = " MODEL.json" if command is COMMANDS["apply"] else ""
        parser.usage = f"%(prog)s{model} SOURCE... [options]" if _source in command.options else None
    else:
        others = "\n".join(f"  iec-tui {name:9} {other.summary}" for name, other in COMMANDS.items())
        command = EXPLORE
        parser = _Parser(
            prog="iec-tui",
            usage="iec-tui SOURCE... [options]\n       iec-tui --demo digits\n       iec-tui COMMAND --help",
            epilog=f"other commands:\n{others}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    parser.description = command.summary.capitalize() + "."
    for add_to in command.options:
        add_to(parser)
    return command, parser.parse_intermixed_args(words)


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _kind(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError("write it as COLUMN=KIND")
    return name, kind
