"""The `rxdb` command. Each module beside this one adds some subcommands, which call the Python API."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Sequence

import rxdb
from rxdb import _native
from rxdb._display import printable
from rxdb.cli import analyse, describe, diff, extract, redengine
from rxdb.cli.common import Parser
from rxdb.cli.spelling import respell

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def build_parser() -> Parser:
    parser = Parser(prog="rxdb", description="Turn Redatam censuses into validated, relational Parquet.")
    parser.add_argument("--version", dest="print_version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for module in describe, extract, diff, analyse, redengine:
        module.register(commands)
    return parser


def _in_our_words(parser: Parser, message: object) -> str:
    """Spell the options in a message as the commands take them."""
    commands = next(action.choices for action in parser._actions if isinstance(action.choices, dict))
    actions = [action for command in commands.values() for action in command._actions]
    keywords = {action.dest for action in actions if action.option_strings}
    return printable(respell(str(message), keywords))


def _run(parser: Parser, arguments: list[str]) -> int:
    def warn(message: object, *where: object, **more: object) -> None:
        print(_in_our_words(parser, f"warning: {message}"), file=sys.stderr)

    options = parser.parse_args(arguments)
    if options.print_version:
        print(f"rxdb {rxdb.__version__}")
        return 0
    if options.command is None:
        parser.print_help(sys.stderr)
        return rxdb.UsageError.exit_code
    with warnings.catch_warnings():
        warnings.simplefilter("always", rxdb.ExtractionWarning)
        warnings.simplefilter("always", rxdb.SubsetWarning)
        warnings.simplefilter("always", rxdb.ExportWarning)
        warnings.showwarning = warn
        outcome = options.run(options)
    if options.json:
        print(json.dumps(outcome.data))
    else:
        remarks = [_in_our_words(parser, remark) for remark in outcome.remarks]
        for text in filter(None, [printable(outcome.text), *remarks]):
            print(text, file=sys.stderr if outcome.fills_stdout else sys.stdout)
    sys.stdout.flush()
    return int(outcome.exit_code)


def _print_any_letter() -> None:
    """Print in UTF-8 on Windows, where only the console has it by default. Elsewhere the locale decides."""
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    _native.start_loading()
    _print_any_letter()
    parser = build_parser()
    try:
        return _run(parser, arguments)
    except rxdb.Error as error:
        kind = type(error).__name__.lstrip("_")
        message = _in_our_words(parser, error)
        print(f"rxdb: {kind}: {message}", file=sys.stderr)
        if "--json" in arguments:
            print(json.dumps({"ok": False, "error": {"type": kind, "message": message}}))
        return error.exit_code
    except KeyboardInterrupt:
        print("rxdb: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:  # the API's own are typed, so this one is from printing
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        if isinstance(error, BrokenPipeError):
            return _BROKEN_PIPE
        print(f"rxdb: OutputError: cannot print the result: {error}", file=sys.stderr)
        return rxdb.OutputError.exit_code
