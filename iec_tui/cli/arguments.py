"""The grammar of the command line."""

import argparse
import csv
from collections.abc import Sequence
from typing import NoReturn

from iec_tui.errors import IecError

COMMANDS = {
    "info": "show how a file is read: its rows, columns and kinds",
    "describe": "rank the variables that make each partition different",
    "export": "write rows, a model, a figure or a report from the saved exploration",
    "apply": "give new rows the coordinates and partitions of an exported model",
    "saved": "list the explorations saved for a file",
    "cache": "list or clear the copies of large tables",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise IecError(message[0].upper() + message[1:], f"See `{self.prog} --help`")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"iec-tui {version('iec-tui')}")
        parser.exit()


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Without a command's name in front, the words ask to explore."""
    command = words[0] if words and words[0] in COMMANDS else "explore"
    options = _parser(command).parse_intermixed_args(words[command != "explore" :])
    options.command = command
    return options


def _parser(command: str) -> _Parser:
    if command == "explore":
        others = "\n".join(f"  iec-tui {name:9} {summary}" for name, summary in COMMANDS.items())
        parser = _Parser(
            prog="iec-tui",
            usage="iec-tui FILE... [options]\n       iec-tui --demo paper\n       iec-tui COMMAND --help",
            description="Find the structure in a table: rate nine scatter plots, and breed the next nine.",
            epilog=f"other commands:\n{others}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    else:
        parser = _Parser(prog=f"iec-tui {command}", description=COMMANDS[command].capitalize() + ".")
    add = parser.add_argument
    if command == "cache":
        add("--clear", action="store_true", help="remove them all")
        return parser
    if command == "apply":
        add("model", metavar="MODEL.json")
    add("files", metavar="FILE", nargs="*", help="one table, in one or more files; - is standard input")
    add("--demo", choices=["paper", "iris", "wine", "penguins"], help="a built-in table instead of FILE")
    if command == "saved":
        return parser
    if command != "apply":
        add("--label", metavar="COL", help="the column whose levels colour and divide the rows")
        add("--columns", metavar="A,B", type=_names, action="extend", help="use just these variables")
        add("--exclude", metavar="A,B", type=_names, action="extend", help="leave these variables out")
    if command in ("explore", "describe"):
        add("--where", metavar="CONDITION", action="extend", nargs="+", help="divide the rows by SQL conditions")
    if command == "explore":
        add("--seed", type=int, default=0, metavar="N", help="the same seed and keys give the same panels")
        add("--paper", action="store_true", help="run the genetic algorithm as published, unassisted")
        add("--new", action="store_true", help="start again; the earlier exploration is kept")
        add("--glyphs", choices=["braille", "blocks", "ascii"], help="for fonts without braille")
    if command in ("explore", "describe", "export"):
        add("--resume", type=int, metavar="N", help="use exploration N of `iec-tui saved`, not the latest")
    if command in ("describe", "export"):
        add("--partition", metavar="P", help="just this partition")
    if command == "describe":
        add("--against", metavar="Q", help="compare it with this one, not with the rest")
    if command in ("info", "describe"):
        add("--format", choices=["table", "json", *["csv"] * (command == "describe")], default="table")
    if command == "export":
        add("--panel", type=int, choices=range(1, 10), metavar="1-9", help="by default, the one with the focus")
    if command in ("export", "apply"):
        kinds = ".csv or .parquet" + ", .json, .png, .svg, .html or .md" * (command == "export")
        add("-o", "--output", metavar="OUT", required=True, help=f"ending in {kinds}")
        add("--force", action="store_true", help="replace OUT if it exists")
    _add_reading(parser)
    return parser


def _add_reading(parser: _Parser) -> None:
    add = parser.add_argument_group("reading, where the file is not understood by itself").add_argument
    add("--missing", metavar="[COL=]CODE", action="append", help="a value that means missing, such as -200")
    add("--kind", metavar="COL=KIND", type=_kind, action="append", help="number, category, time or text")
    add("--delimiter", metavar="CHAR", help="one character, or tab or space")
    add("--header", metavar="LINE", type=int, help="the line with the names, or 0 for none")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    add("--dates", choices=["dmy", "mdy"], help="day or month first")
    add("--encoding", metavar="NAME")
    add("--sheet", metavar="NAME", help="of a workbook, by name or number")
    add = parser.add_argument_group("large tables").add_argument
    add("--threads", metavar="N", type=int, help="by default, the cores that you are allowed")
    add("--no-cache", action="store_true", help="keep no copy of the table past exit")
    add("--scheduler", metavar="ADDRESS", help="run passes over the rows on this Dask cluster")


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _kind(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError("write it as COLUMN=KIND")
    return name, kind
