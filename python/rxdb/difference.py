"""Comparing two releases of a census."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from rxdb import _difference_text, _native, database
from rxdb._arguments import PathLike
from rxdb._display import escape, printable
from rxdb._progress import ProgressOption, reporting
from rxdb.database import Database
from rxdb.dataset import Dataset, is_dataset, load


class Diff:
    """The outcome of `diff`. Printing it gives a short report, and `to_dict` gives everything.

    Attributes:
        equal: whether no difference was found.
        notes: what a reader must know first, such as that one side is a subset.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self.equal: bool = fields["equal"]
        self.notes: list[str] = fields["notes"]

    def __bool__(self) -> bool:
        # `if diff(a, b)` and `assert diff(a, b)` suggest opposite meanings.
        raise TypeError("a Diff is neither true nor false; ask for its `equal`")

    def to_dict(self) -> dict[str, Any]:
        """What `rxdb diff --json` prints."""
        return self._fields

    def __repr__(self) -> str:
        return printable(_difference_text.report(self._fields))

    def _repr_html_(self) -> str:
        return f'<pre style="white-space:pre-wrap">{escape(repr(self))}</pre>'


def diff(a: Database | PathLike, b: Database | PathLike, *, progress: ProgressOption = None) -> Diff:
    """Say how `b` differs from `a`: in tables, variables, labels, areas, and counts and values by area.

    Each is a database or a dataset, or the path of one. Records are matched by key. The report has counts of changed
    values, and never a record's values.
    """
    with ExitStack() as stack:
        return Diff(compare(_opened(a, stack), _opened(b, stack), progress))


def _opened(source: Database | PathLike, stack: ExitStack) -> Database | Dataset:
    if isinstance(source, Database | Dataset):
        return source
    if is_dataset(source):
        return load(source)
    return stack.enter_context(database.open(source))


def compare(a: Database | Dataset, b: Database | Dataset, progress: ProgressOption, **options: bool) -> dict[str, Any]:
    sides = [{"source": side._handle, "skip_unavailable": side._skip_unavailable} for side in (a, b)]
    with reporting(progress) as report:
        fields = _native.call("diff", report, sides=sides, **options)
    return {"a": a.path, "b": b.path, **fields}
