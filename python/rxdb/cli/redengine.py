"""Commands for RedEngine: engine install and qualify."""

from __future__ import annotations

from typing import TYPE_CHECKING

import rxdb
from rxdb import errors
from rxdb.cli import common
from rxdb.cli.common import Options, Outcome

if TYPE_CHECKING:
    from rxdb.cli.common import Commands


def register(commands: Commands) -> None:
    parser = common.command(commands, "engine", install, "install RedEngine, which .rxdb databases need")
    parser.add_argument("action", choices=["install"])
    parser.add_argument("--from", dest="source", metavar="ZIP|URL", help="by default, the vendor's archive")
    parser.add_argument("--version", metavar="V", help="the vendor's build (default: 1.3.0 if it loads, or else 1.1.0)")
    parser.add_argument("--sha256", metavar="HASH", help="refuse an archive with any other hash")

    parser = common.command(commands, "qualify", qualify, "test and time RedEngine on small areas of a database")
    common.add_database(parser)
    parser.add_argument("--log", metavar="FILE", help="a new file for each program and its outcome, without values")


def install(options: Options) -> Outcome:
    done = rxdb.install_engine(options.source, options.sha256, version=options.version)
    checked = "as expected" if done["verified"] else "not checked: the vendor publishes none; pin it with --sha256"
    lines = [
        done["licence"],
        "",
        *(f"Passed over {build['version']}: {build['reason']}" for build in done["passed_over"]),
        f"Archive  {done['source']}",
        f"SHA-256  {done['sha256']} ({checked})",
        f"Installed RedEngine {done['redengine_version']} as {done['library']}",
    ]
    return Outcome(done, "\n".join(lines))


def qualify(options: Options) -> Outcome:
    if options.engine == "native":
        raise rxdb.UsageError("qualify tests RedEngine; leave out --engine")
    report = rxdb.qualify(
        options.database,
        options.encoding,
        redengine=options.redengine,
        parents=dict(options.parents or ()),
        area_codes=dict(options.area_codes or ()),
        timeout=options.timeout,
        log=options.log,
        progress=not options.quiet,
    )
    failures = [step["error"] for step in report["steps"] if step["error"]]
    exit_code = errors.named(failures[0], "").exit_code if failures else 0
    return Outcome(report, report["text"], exit_code)
