"""What the subcommands share: their outcome, and the options that several take."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias

import rxdb
from rxdb.dataset import is_dataset

Options: TypeAlias = argparse.Namespace
if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction["Parser"]


class Outcome(NamedTuple):
    """What a command has to say: `data` under --json, or else `text`."""

    data: dict[str, Any]
    text: str
    exit_code: int = 0
    # Said after the text, with options spelled as the command takes them.
    remarks: Sequence[str] = ()
    # The command has written data there, so the remarks go to stderr.
    fills_stdout: bool = False


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise rxdb.UsageError(f"{message}; see `{self.prog} --help`")


def command(commands: Commands, name: str, run: Callable[[Options], Outcome], summary: str) -> Parser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else on stdout")
    parser.add_argument("--quiet", "-q", action="store_true", help="show no progress")
    parser.set_defaults(run=run)
    return parser


def add_names(parser: argparse._ActionsContainer, option: str, help: str) -> None:
    """Add an option that takes names separated by commas, and may be repeated."""

    def split(text: str) -> list[str]:
        return [name.strip() for name in text.split(",") if name.strip()]

    parser.add_argument(option, type=split, action="extend", metavar="NAME,...", help=help)


def add_selection(parser: Parser) -> None:
    parser.add_argument(
        "--selection", action="append", metavar="ENTITY=CODE", help="only this area; repeat it for several"
    )


def add_language(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--language", default="en", metavar="en|es|pt", help="of the words that rxdb itself writes")


def pairs(text: str) -> list[tuple[str, str]]:
    """Parse A=B,C=D."""
    found = [item.rpartition("=") for item in text.split(",")]
    if not all(key and value for key, _, value in found):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=NAME")
    return [(key.strip(), value.strip()) for key, _, value in found]


def _code_variables(text: str) -> list[tuple[str, str]]:
    """Parse pairs, of which one like `ZONA=` says that a level has no codes."""
    items = [item.strip() for item in text.split(",")]
    return [(item[:-1].strip(), "") if item.endswith("=") else pairs(item)[0] for item in items]


def _missing_codes(text: str) -> tuple[str, list[str]]:
    name, _, codes = text.partition("=")
    if not name.strip() or not codes.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form VARIABLE=CODE,CODE")
    return name.strip(), [code.strip() for code in codes.split(",")]


def add_reading_options(parser: Parser) -> None:
    group = parser.add_argument_group("what codes mean")
    group.add_argument("--as-declared", action="store_true", help="take the dictionary at its word, as Redatam does")
    add_names(group, "--keep-codes", "variables whose every code is a valid value")
    group.add_argument(
        "--missing",
        type=_missing_codes,
        action="append",
        metavar="VARIABLE=CODE,...",
        help="further codes that mean missing; repeat it for several variables",
    )


def reading(options: Options) -> dict[str, Any]:
    """The keywords of `open` and `load` that say what codes mean."""
    if "as_declared" not in options:
        return {}
    missing: dict[str, list[str]] = {}
    for name, codes in options.missing or ():
        missing.setdefault(name, []).extend(codes)
    return {"as_declared": options.as_declared, "keep_codes": options.keep_codes, "missing": missing}


def add_open_options(parser: Parser) -> None:
    group = parser.add_argument_group("opening a database")
    group.add_argument("--engine", choices=["native", "redengine"], help="by default native, except for .rxdb")
    group.add_argument("--encoding", help="code page of a classic database's text (default: UTF-8 or cp1252)")
    group.add_argument("--data", metavar="FOLDER", help="where the data files are, if not with the dictionary")
    group.add_argument("--skip-unavailable", action="store_true", help="go on without what cannot be read")
    group.add_argument("--redengine", metavar="PATH", help="the RedEngine library or its folder")
    group.add_argument("--parents", type=pairs, action="extend", metavar="CHILD=PARENT,...", help="the entity tree")
    group.add_argument(
        "--area-codes", type=_code_variables, action="extend", metavar="AREA=VARIABLE,...", help="the areas' codes"
    )
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="limit on one RedEngine program")


def add_database(parser: Parser, help: str = "a dictionary, or a folder or ZIP file that holds one") -> None:
    parser.add_argument("database", help=help)
    add_open_options(parser)


def add_source(parser: Parser) -> None:
    add_database(parser, "a database or an extracted dataset")
    add_reading_options(parser)


def opening(options: Options) -> dict[str, Any]:
    """The keywords of `open` that say how to reach a database."""
    names = "engine", "encoding", "data", "skip_unavailable", "redengine", "timeout"
    keywords = {name: getattr(options, name) for name in names}
    mappings = {name: dict(getattr(options, name) or ()) or None for name in ("parents", "area_codes")}
    return keywords | mappings


def open_database(options: Options) -> rxdb.Database:
    return rxdb.open(options.database, **opening(options), **reading(options))


def open_source(options: Options) -> rxdb.Database | rxdb.Dataset:
    if is_dataset(options.database):
        return rxdb.load(options.database, **reading(options))
    return open_database(options)
