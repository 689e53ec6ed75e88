"""Commands that say what is there: info, sample, inspect and areas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import rxdb
from rxdb._display import counted, text_table
from rxdb.cli import common
from rxdb.cli.common import Options, Outcome

if TYPE_CHECKING:
    from rxdb.cli.common import Commands

_WARNINGS_SHOWN = 12


def register(commands: Commands) -> None:
    parser = common.command(commands, "info", info, "show versions and engine capabilities")
    parser.add_argument("database", nargs="?", help="a database on which to probe the engine")
    common.add_open_options(parser)

    parser = common.command(commands, "sample", sample, "write a synthetic census to try rxdb on")
    parser.add_argument("folder", help="a new or empty folder")
    parser.add_argument("--persons", type=int, default=10_000, help="how many (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same census")

    parser = common.command(commands, "inspect", inspect, "show entities and variables")
    common.add_source(parser)
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--search", metavar="WORDS", help="find variables, ignoring case and accents")
    view.add_argument("--variable", metavar="NAME", help="show one variable with its categories")
    view.add_argument("--entity", metavar="NAME", help="list one entity's variables")
    view.add_argument("--output", metavar="FILE", help="write the codebook as .csv or .html")
    parser.add_argument("--frequencies", action="store_true", help="show each variable's counts in the .html, as bars")
    common.add_language(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace the output file")

    parser = common.command(commands, "areas", areas, "find areas' codes by name")
    common.add_source(parser)
    parser.add_argument("name", nargs="?", help="words of the name, ignoring case and accents")
    parser.add_argument("--entity", help="only the areas of this entity")


def _in_words(value: object) -> object:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


def info(options: Options) -> Outcome:
    database = common.open_database(options) if options.database else None
    found = rxdb.info(database, redengine=options.redengine)
    facts = {key: value for key, value in found.items() if not isinstance(value, dict)}
    facts |= found["capabilities"]
    problem = facts.pop("redengine_problem", "")
    lines = [f"{key:<26}{_in_words(value)}" for key, value in facts.items()]
    if problem:
        lines += ["", "Classic databases (.dic, .dicx) need nothing more. For .rxdb:", problem]
    return Outcome(found, "\n".join(lines))


def sample(options: Options) -> Outcome:
    path = rxdb.sample(options.folder, options.persons, options.seed, progress=not options.quiet)
    data = {"path": str(path), "persons": options.persons, "seed": options.seed}
    return Outcome(data, f"Wrote a synthetic census of {counted(options.persons, 'person')}: {path}")


def inspect(options: Options) -> Outcome:
    if options.output is None and (options.frequencies or options.language != "en"):
        raise rxdb.UsageError("--frequencies and --language describe a file; name it with --output")
    source = common.open_source(options)
    if options.output is not None:
        path = source.schema.export(
            options.output,
            language=options.language,
            frequencies=options.frequencies,
            overwrite=options.overwrite,
            progress=not options.quiet,
        )
        return Outcome({"path": path}, f"Wrote {path}")
    if options.variable is not None:
        variable = source.schema.variable(options.variable)
        return Outcome(variable.to_dict(), repr(variable))
    if options.search is not None or options.entity is not None:
        schema = source.schema
        found = schema.search(options.search) if options.entity is None else schema.entity(options.entity).variables
        text = repr(found) if found else "No variable matches."
        return Outcome({"variables": [variable.to_dict() for variable in found]}, text)

    if isinstance(source, rxdb.Dataset):
        subset = [f"This dataset is a subset of its source: only {source.subset}"] if source.subset else []
        return _overview(source.schema, {"subset": source.subset}, subset)
    return _overview(source.inspect(), {}, [])


def _overview(schema: rxdb.Schema, facts: dict[str, Any], remarks: list[str]) -> Outcome:
    blocks = [repr(schema)]
    header, decisions = schema._decisions()
    if decisions:
        heading = "Codes that are not read as declared (--as-declared turns the rules off):"
        blocks.append(f"{heading}\n{text_table(header, decisions)}")
    warnings = schema._brief_warnings
    remarks += [f"warning: {warning}" for warning in warnings[:_WARNINGS_SHOWN]]
    if len(warnings) > _WARNINGS_SHOWN:
        remarks.append(f"and {counted(len(warnings) - _WARNINGS_SHOWN, 'more warning')}; --json lists all")
    return Outcome(schema.to_dict() | facts, "\n\n".join(blocks), remarks=remarks)


def areas(options: Options) -> Outcome:
    found = common.open_source(options).areas(options.name, options.entity)
    text = text_table(rxdb.Area._fields, found) if found else "No area matches."
    return Outcome({"areas": [area._asdict() for area in found]}, text)
