"""Assertions about datasets, for pytest. Each takes a `Dataset` or its path."""

from __future__ import annotations

from collections.abc import Mapping

from rxdb import _difference_text
from rxdb._arguments import PathLike
from rxdb._display import printable
from rxdb.database import Database
from rxdb.dataset import load
from rxdb.difference import compare
from rxdb.errors import Error
from rxdb.validation import Report, validate

__tracebackhide__ = True  # pytest then points at the caller's line


def _require(report: Report) -> None:
    try:
        report.raise_for_status()
    except Error as error:
        raise AssertionError(str(error)) from None


def assert_valid(dataset: PathLike, level: str = "reaggregate", source: Database | PathLike | None = None) -> None:
    """Fail unless the dataset passes `rxdb.validate`, and list each failure."""
    _require(validate(dataset, level, source, progress=False))


def assert_totals(
    dataset: PathLike,
    controls: PathLike,
    control_columns: Mapping[str, str] | None = None,
    *,
    control_sheet: str | None = None,
) -> None:
    """Fail unless each area's counts equal those in a CSV or .xlsx file of totals, and list the differences.

    `control_columns` is that of `rxdb.validate`, so a column may have a condition: "PERSONA WHERE P02 = 2".
    """
    report = validate(
        dataset,
        "structural",
        controls=controls,
        control_columns=control_columns,
        control_sheet=control_sheet,
        progress=False,
    )
    _require(report)


def assert_same(left: PathLike, right: PathLike) -> None:
    """Fail unless two datasets hold the same rows, and say which tables, variables and areas differ."""
    for dataset in left, right:
        assert_valid(dataset, "structural")
    a = load(left)
    b = load(right)
    if a.fingerprint == b.fingerprint:
        return
    fields = compare(a, b, progress=False, rows_only=True, examples=True)
    found = _difference_text.sections(fields) or ["The values read alike, but are stored with other types or states."]
    lines = ["the datasets differ", f"A: {a.path}", f"B: {b.path}", *fields["notes"], *found]
    raise AssertionError(printable("\n".join(lines)))
