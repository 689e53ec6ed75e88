"""Checking a dataset against itself, its source and official totals."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from rxdb import _native, database, errors
from rxdb._arguments import PathLike, absolute
from rxdb._display import counted, escape, html_table, printable, quoted, some, text_table
from rxdb._progress import ProgressOption, reporting

_FAILURES_SHOWN = 20
_NAMES_SHOWN = 8
_ROWS_SHOWN = 3


class Check(NamedTuple):
    """One check. Where it failed, `error` names the exception and `failures` says what was found."""

    name: str
    level: str
    ok: bool
    error: str | None
    failures: list[str]

    def _findings(self) -> list[str]:
        hidden = len(self.failures) - _FAILURES_SHOWN
        more = [f"and {hidden:,} more"] if hidden > 0 else []
        return self.failures[:_FAILURES_SHOWN] + more


def _describe_controls(controls: dict[str, Any]) -> str:
    """Say what was read from a file of totals, and what was left out."""
    sheet = f" in the sheet {quoted(controls['sheet'])}" if controls["sheet"] else ""
    used = ", ".join(f"{quoted(heading)} as {entity}" for heading, entity in controls["columns"].items())
    lines = [f"Compared {counted(controls['areas_compared'], 'area')} of {controls['area']}{sheet}"]
    lines.append(f"  columns used: {used}")
    for kind in "columns", "sheets":
        names = [quoted(name) for name in controls[f"ignored_{kind}"]]
        if names:
            lines.append(f"  {kind} left out: {some(names, _NAMES_SHOWN)}")
    by_reason: dict[str, list[str]] = {}
    for row in controls["skipped_rows"]:
        by_reason.setdefault(row["reason"], []).append(f"{row['row']} {quoted(row['text'])}")
    lines += [f"  rows skipped ({reason}): {some(rows, _ROWS_SHOWN)}" for reason, rows in by_reason.items()]
    return "\n".join(lines)


class Report:
    """The outcome of `validate`. It is true when every check passed.

    Attributes:
        controls: the comparison with official totals, or None: `area`, `columns`, `differences`,
            `only_in_controls`, `only_in_dataset`, `skipped_rows` and more.
    """

    def __init__(self, path: str, fields: dict[str, Any]) -> None:
        self._fields = fields
        self.path = path
        self.ok: bool = fields["ok"]
        self.level: str = fields["level"]
        self.controls: dict[str, Any] | None = fields.get("controls")
        self.checks = [
            Check(check["name"], check["level"], check["ok"], check.get("error") or None, check.get("failures") or [])
            for check in fields["checks"]
        ]

    def __bool__(self) -> bool:
        return self.ok

    def raise_for_status(self) -> None:
        """If any check failed, raise the first one's error, with every failure in its message."""
        for check in self.checks:
            if not check.ok:
                raise errors.named(check.error or "ValidationError", f"{self._verdict()}\n{self._failures()}")

    def to_dict(self) -> dict[str, Any]:
        """What `rxdb validate --json` prints."""
        return self._fields

    def _verdict(self) -> str:
        return f"{self.path} {'passed' if self.ok else 'FAILED'} validation at level {self.level}"

    def _failures(self) -> str:
        return "\n".join(f"  {check.name}: {finding}" for check in self.checks for finding in check._findings())

    def _summary(self) -> tuple[tuple[str, ...], list[list[object]]]:
        rows: list[list[object]] = [[c.name, c.level, "ok" if c.ok else "FAILED"] for c in self.checks]
        return ("check", "level", "result"), rows

    def _comparison(self) -> str:
        return _describe_controls(self.controls) if self.controls else ""

    def __repr__(self) -> str:
        blocks = [text_table(*self._summary()), self._comparison(), self._verdict(), self._failures()]
        return printable("\n".join(filter(None, blocks)))

    def _repr_html_(self) -> str:
        blocks = filter(None, [self._comparison(), self._failures()])
        details = "".join(f'<pre style="white-space:pre-wrap">{escape(block)}</pre>' for block in blocks)
        return html_table(*self._summary(), self._verdict()) + details


def validate(
    output: PathLike,
    level: str = "reaggregate",
    source: database.Database | PathLike | None = None,
    controls: PathLike | None = None,
    *,
    control_columns: Mapping[str, str] | None = None,
    control_sheet: str | None = None,
    progress: ProgressOption = None,
) -> Report:
    """Check a dataset without changing it, and report every failure.

    Args:
        level: structural, counts, reaggregate or full. Each includes those before it.
        source: the database it came from, with which each record is compared.
        controls: a CSV or .xlsx file of official totals, with area codes and a column of counts per entity.
        control_columns: the entity that each heading of that file stands for, where the headings do not say.
            `{"Mujeres": "PERSONA WHERE P02 = 2"}` counts only the rows that meet a condition, as `tabulate(where=)`
            does. Once one column of counts is named, only those named are compared. No count is weighted.
        control_sheet: the name of the sheet to read, where a workbook has several tables of totals.
    """
    path = absolute(output)
    with ExitStack() as stack:
        if source is not None and not isinstance(source, database.Database):
            source = stack.enter_context(database.source_of(path, source))
        report = stack.enter_context(reporting(progress))
        fields = _native.call(
            "validate",
            report,
            path=path,
            level=level,
            source=source._handle if source else None,
            controls=None if controls is None else absolute(controls),
            control_columns=control_columns and dict(control_columns),
            control_sheet=control_sheet,
        )
    return Report(path, fields)
