"""Commands that make and check datasets: plan, extract and validate."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import rxdb
from rxdb._display import counted, text_table
from rxdb.cli import common
from rxdb.cli.common import Options, Outcome
from rxdb.database import source_of

if TYPE_CHECKING:
    from rxdb.cli.common import Commands

_LEVELS = ("structural", "counts", "reaggregate", "full")
_REQUEST = (
    "entity",
    "selection",
    "partition",
    "variables",
    "batch_width",
    "skip_unavailable",
    "part_rows",
)
_BEFORE_CONDITION = re.compile(r"([^,]+?)=\s*(?=[^\s,=]+\s+where\b)", re.IGNORECASE)
_QUOTED_OR_PUNCTUATION = re.compile(r"""'[^']*'|"[^"]*"|[][(){},]""")


def _end_of_condition(text: str) -> int:
    """Find the first comma outside brackets and quotes, which no condition can hold."""
    depth = 0
    for token in _QUOTED_OR_PUNCTUATION.finditer(text):
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        elif token[0] == "," and depth <= 0:
            return token.start()
    return len(text)


def _control_columns(text: str) -> list[tuple[str, str]]:
    """Parse A=B,C=D WHERE E IN (1, 2)."""
    found: list[tuple[str, str]] = []
    comma = ","
    while comma:
        heading = _BEFORE_CONDITION.match(text)
        if heading:
            text = text[heading.end() :]
            end = _end_of_condition(text)
            found.append((heading[1].strip(), text[:end].strip()))
            _, comma, text = text[end:].partition(",")
        else:
            pair, comma, text = text.partition(",")
            found += common.pairs(pair)
    return found


def _add_request(parser: common.Parser) -> None:
    common.add_database(parser)
    common.add_names(parser, "--entity", "only these tables and their ancestors'")
    common.add_selection(parser)
    common.add_names(parser, "--variables", "only these variables")
    parser.add_argument("--partition", metavar="ENTITY", help="the level of area that one engine query selects")
    parser.add_argument("--batch-width", type=int, metavar="N", help="variables in one RedEngine table")
    parser.add_argument("--part-rows", type=int, metavar="N", help="about how many rows make a part")
    common.add_reading_options(parser)


def _request(options: Options) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _REQUEST}


def register(commands: Commands) -> None:
    _add_request(common.command(commands, "plan", plan, "show what extract would do, without extracting"))

    parser = common.command(commands, "extract", extract, "write a validated Parquet dataset")
    parser.add_argument("--output", "-o", required=True, metavar="FOLDER", help="a new or empty folder")
    _add_request(parser)
    parser.add_argument("--workers", type=int, metavar="N", help="by default, as cores and memory allow")
    parser.add_argument("--resume", action="store_true", help="keep the parts already written and verified")
    parser.add_argument("--overwrite", action="store_true", help="replace a dataset once the new one has passed")
    parser.add_argument("--validation-level", choices=_LEVELS, default="reaggregate", help="default: %(default)s")

    parser = common.command(commands, "validate", validate, "check a dataset, and report every failure")
    parser.add_argument("dataset", help="the folder that extract wrote")
    parser.add_argument(
        "--level", "--validation-level", choices=_LEVELS, default="reaggregate", help="default: %(default)s"
    )
    parser.add_argument("--source", metavar="DATABASE", help="compare each record with this")
    parser.add_argument("--controls", metavar="FILE", help="official totals by area to compare with, as .xlsx or CSV")
    parser.add_argument(
        "--control-columns",
        type=_control_columns,
        action="extend",
        metavar="HEADING=ENTITY,...",
        help='the entity that each heading of the totals stands for, with any condition: "Mujeres=PERSONA WHERE P02=2"',
    )
    parser.add_argument("--control-sheet", metavar="NAME", help="the sheet to read, where a workbook has several")
    common.add_open_options(parser)


def plan(options: Options) -> Outcome:
    described = common.open_database(options).plan(**_request(options))
    parts = described["parts"]
    rows = [
        [part["name"], part["level"], part["first_code"], part["last_code"], part["partitions"], part["programs"]]
        for part in parts
    ]
    tables = dict.fromkeys(name for part in parts for name in part["rows"])
    blocks = [
        text_table(("table", "rows"), [[name, described["rows"][name]] for name in tables]),
        text_table(("part", "selects", "from", "to", "partitions", "programs"), rows),
        *(program for part in parts for program in part.get("examples", ())),
    ]
    totals = [counted(len(parts), "part"), f"about {described['estimated_bytes'] / 1e6:,.1f} MB of Parquet"]
    if described["programs"]:
        totals += [counted(described["programs"], "program"), counted(described["freq_rows"], "FREQ row")]
    if "engine_seconds" in described:
        totals.append(f"about {described['engine_seconds']:,.0f} s of one engine process")
    warnings = [f"warning: {warning}" for warning in described["warnings"]]
    return Outcome(described, "\n\n".join([*blocks, ", ".join(totals)]), remarks=warnings)


def extract(options: Options) -> Outcome:
    with common.open_database(options) as database:
        dataset = database.extract(
            options.output,
            workers=options.workers,
            resume=options.resume,
            overwrite=options.overwrite,
            validation_level=options.validation_level,
            progress=not options.quiet,
            **_request(options),
        )
    run = dataset.extraction or {}
    tables = [[table["name"], table["rows"]] for table in dataset.manifest["tables"]]
    lines = [text_table(("table", "rows"), tables)]
    lines += [f"Recomputed {stale['part']}: {stale['reason']}" for stale in run["recomputed"]]
    reused = f", {run['reused']:,} reused" if run["reused"] else ""
    lines.append(f"Wrote {dataset.path} ({counted(run['parts'], 'part')}{reused}), valid at {options.validation_level}")
    lines.append(f"Fingerprint {dataset.fingerprint}")
    return Outcome({"ok": True, **run}, "\n".join(lines))


def validate(options: Options) -> Outcome:
    source = None
    if options.source:
        source = source_of(options.dataset, options.source, **common.opening(options))
    report = rxdb.validate(
        options.dataset,
        options.level,
        source,
        options.controls,
        control_columns=dict(options.control_columns or ()),
        control_sheet=options.control_sheet,
        progress=not options.quiet,
    )
    try:
        report.raise_for_status()
    except rxdb.Error as error:
        return Outcome(report.to_dict(), "", error.exit_code, remarks=[repr(report)])
    return Outcome(report.to_dict(), "", remarks=[repr(report)])
