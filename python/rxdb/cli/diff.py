"""The command that compares two releases of a census."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

import rxdb
from rxdb.cli import common
from rxdb.cli.common import Options, Outcome

if TYPE_CHECKING:
    from rxdb.cli.common import Commands


def register(commands: Commands) -> None:
    parser = common.command(commands, "diff", diff, "say how two databases or datasets differ; exit 17 if they do")
    parser.add_argument("a", metavar="A", help="a database or an extracted dataset")
    parser.add_argument("b", metavar="B", help="another, such as a later release; the options apply to both")
    common.add_open_options(parser)
    common.add_reading_options(parser)


def diff(options: Options) -> Outcome:
    a, b = (common.open_source(Namespace(**vars(options), database=path)) for path in (options.a, options.b))
    found = rxdb.diff(a, b, progress=not options.quiet)
    if found.equal:
        return Outcome(found.to_dict(), repr(found))
    return Outcome(found.to_dict(), f"{found!r} --json lists every difference.", rxdb.ValidationError.exit_code)
