"""Commands that give a table: tabulate, sql and export."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import rxdb
from rxdb._display import counted, text_table
from rxdb.cli import common, deriving
from rxdb.cli.common import Options, Outcome
from rxdb.table import EXPORT_FORMATS

if TYPE_CHECKING:
    from rxdb.cli.common import Commands

_ROWS_PRINTED = 100_000


def _add_output(parser: common.Parser, required: bool = False) -> None:
    group = parser.add_argument_group("writing a file")
    group.add_argument(
        "--output", "-o", required=required, metavar="FILE", help="its extension gives the format; - is CSV on stdout"
    )
    group.add_argument("--format", choices=EXPORT_FORMATS, help="sav is SPSS, dta is Stata and xpt is SAS transport")
    group.add_argument("--delimiter", help="between CSV fields: one character, or tab (default: a comma)")
    group.add_argument("--decimal", metavar=".|,", help='in CSV numbers (default: a comma with --delimiter ";")')
    common.add_language(group)
    group.add_argument("--overwrite", action="store_true", help="replace the file if it exists")
    group.add_argument("--memory-limit", type=int, metavar="BYTES", help="beyond which a query uses the disk")


def _add_rows(parser: common.Parser) -> None:
    common.add_source(parser)
    parser.add_argument("--entity", required=True, help="whose rows to take")
    common.add_selection(parser)
    parser.add_argument("--labels", action="store_true", help="give categories as their labels")
    parser.add_argument("--where", action="append", metavar="CONDITION", help="in SQL; if repeated, all must hold")
    deriving.add_options(parser)


def register(commands: Commands) -> None:
    parser = common.command(commands, "tabulate", tabulate, "count rows by variables and areas")
    _add_rows(parser)
    common.add_names(parser, "--by", "variables and areas of the entity or its ancestors")
    common.add_names(parser, "--mean", "numeric variables to average")
    common.add_names(parser, "--sum", "numeric variables to add up")
    common.add_names(parser, "--percent", "those of --by over which percentages add up to 100")
    parser.add_argument("--zeros", action="store_true", help="give a row to areas and categories with no records")
    weight = parser.add_mutually_exclusive_group()
    weight.add_argument("--weight", metavar="VARIABLE", help="by default, the one that the dictionary declares")
    weight.add_argument("--no-weight", action="store_true", help="turn that off")
    parser.add_argument("--suppress", type=int, metavar="N", help="hide the cells of fewer than N records")
    _add_output(parser)

    parser = common.command(commands, "sql", sql, "query a database or a dataset with the embedded DuckDB")
    common.add_source(parser)
    parser.add_argument("query", help="one query, in which each entity is a view")
    parser.add_argument("--files", action="append", default=[], metavar="FILE", help="a file that the query may read")
    deriving.add_options(parser)
    _add_output(parser)

    parser = common.command(
        commands, "export", export, "write records as CSV or Parquet, or for Excel, SPSS, Stata or SAS"
    )
    _add_rows(parser)
    common.add_names(parser, "--columns", "of the entity or its ancestors (default: its keys and variables)")
    parser.add_argument("--states", action="store_true", help="add columns that say why a value is null")
    parser.add_argument("--codes", action="store_true", help="give the stored codes in place of nulls")
    parser.add_argument("--sample", type=float, metavar="SHARE", help="keep this share of the records, such as 0.1")
    parser.add_argument("--sample-by", metavar="ENTITY", help="draw whole records of this ancestor")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another one draws another sample")
    _add_output(parser, required=True)


def _condition(options: Options) -> str | None:
    conditions: list[str] = options.where or []
    if len(conditions) < 2:
        return next(iter(conditions), None)
    return " AND ".join(f"({condition}\n)" if "--" in condition else f"({condition})" for condition in conditions)


def tabulate(options: Options) -> Outcome:
    table = deriving.open_source(options).tabulate(
        options.entity,
        options.by,
        options.selection,
        where=_condition(options),
        mean=options.mean,
        sum=options.sum,
        percent=options.percent,
        zeros=options.zeros,
        weight=False if options.no_weight else options.weight,
        labels=options.labels,
        suppress=options.suppress,
    )
    return _deliver(table, options)


def sql(options: Options) -> Outcome:
    table = deriving.open_source(options).sql(options.query, files=options.files, memory_limit=options.memory_limit)
    return _deliver(table, options)


def export(options: Options) -> Outcome:
    table = deriving.open_source(options).read(
        options.entity,
        options.columns,
        options.selection,
        options.labels,
        states=options.states,
        codes=options.codes,
        where=_condition(options),
        sample=options.sample,
        sample_by=options.sample_by,
        seed=options.seed,
    )
    return _deliver(table, options)


def _deliver(table: rxdb.Table, options: Options) -> Outcome:
    if options.output is None:
        return _print(table, options)
    if options.output == "-":
        return _pipe(table, options)
    written = table.export(
        options.output,
        options.format,
        delimiter=_delimiter(options),
        decimal=options.decimal,
        language=options.language,
        overwrite=options.overwrite,
        memory_limit=options.memory_limit,
        progress=not options.quiet,
    )
    renames = [f"  {name} is now {legal}" for name, legal in written.renamed.items()]
    lines = [f"Wrote {counted(written.rows, 'row')} to {written.path}", *renames]
    return Outcome(written._asdict() | _notes(table, *written.notes), "\n".join(lines), remarks=table._remarks)


def _delimiter(options: Options) -> str | None:
    return "\t" if options.delimiter in ("tab", r"\t") else options.delimiter


def _pipe(table: rxdb.Table, options: Options) -> Outcome:
    if options.json:
        raise rxdb.UsageError("--json and --output - would share stdout; leave one out")
    shows_progress = not options.quiet and not sys.stdout.isatty()  # a bar would be drawn among the rows
    text = {"delimiter": _delimiter(options), "decimal": options.decimal, "language": options.language}
    table._export_to_stdout(options.format or "csv", shows_progress, **text)
    return Outcome({}, "", remarks=table._remarks, fills_stdout=True)


def _notes(table: rxdb.Table, *more: str) -> dict[str, object]:
    said = {"notes": [*table.notes, *more], "hidden": table.hidden}
    return {key: value for key, value in said.items() if value}


def _print(table: rxdb.Table, options: Options) -> Outcome:
    if options.format or options.delimiter or options.decimal:
        raise rxdb.UsageError("--format, --decimal and --delimiter describe a file; name it with --output")
    rows = table.head(_ROWS_PRINTED + 1)._values()
    if len(rows) > _ROWS_PRINTED:
        raise rxdb.UsageError(f"the result has over {_ROWS_PRINTED:,} rows; write it to a file with --output")
    columns = table.columns
    if options.json:
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        return Outcome({"columns": columns, "rows": records, **_notes(table)}, "")
    return Outcome({}, text_table(columns, rows), remarks=table._remarks)
