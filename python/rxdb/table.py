"""Lazy tables: what `read`, `tabulate` and `sql` return."""

from __future__ import annotations

import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from rxdb import _native
from rxdb._arguments import PathLike, absolute, optional
from rxdb._display import counted, escape, html_table, printable, text_table
from rxdb._files import format_of
from rxdb._progress import ProgressOption, reporting
from rxdb.errors import ExportWarning

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

EXPORT_FORMATS = ("csv", "tsv", "xlsx", "parquet", "sav", "dta", "xpt")
_SHOWN_WHOLE = 60
_SHOWN_OF_MORE = 10


class _Written(NamedTuple):
    path: str
    rows: int
    renamed: dict[str, str]


class Export(_Written):
    """A written file.

    Attributes:
        renamed: each column whose name the format forbids, with its name in the file.
        notes: what the format could not hold.
    """

    notes: list[str]


class Table:
    """Rows that are read only when they are consumed, in batches, as often as you like.

    pyarrow, Polars and DuckDB take a table directly.

    Attributes:
        notes: what a reader of the table must know.
        hidden: {"cells": ..., "records": ...} that `suppress` hid, or None without it.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        self._handle: _native.Handle = description["handle"]
        self._columns: list[dict[str, str]] = description["columns"]
        self._rows: int = description["rows"]  # negative until a query has been counted
        self._remarks: list[str] = description["remarks"] or []
        self.notes: list[str] = (description["notes"] or []) + self._remarks
        self.hidden: dict[str, int] | None = description["hidden"]

    @property
    def columns(self) -> list[str]:
        return [column["name"] for column in self._columns]

    def __len__(self) -> int:
        if self._rows < 0:
            self._rows = _native.call("table.count", table=self._handle)
        return self._rows

    def head(self, rows: int = 5) -> Table:
        """The first rows, without reading the rest."""
        return Table(_native.call("table.head", table=self._handle, rows=rows))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.stream_capsule(self._handle)

    def _collect(self) -> Table:
        # Reading here, and not inside the consumer, keeps errors typed and Ctrl-C working.
        return Table(_native.call("table.collect", table=self._handle))

    def to_arrow(self) -> pyarrow.Table:
        pa = optional("pyarrow", "to_arrow")
        return pa.RecordBatchReader.from_stream(self._collect()).read_all()

    def to_polars(self) -> polars.DataFrame:
        return optional("polars", "to_polars").DataFrame(self._collect())

    def to_pandas(self) -> pandas.DataFrame:
        """A data frame in which integers stay integers, with or without nulls."""
        pd = optional("pandas", "to_pandas")
        pa = optional("pyarrow", "to_pandas")
        nullable = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
        table = self.to_arrow()
        for at, field in enumerate(table.schema):
            if pa.types.is_decimal(field.type):  # DuckDB's sums, which pandas would hold as objects
                with suppress(pa.ArrowInvalid):
                    numbers = table[at].cast(pa.float64() if field.type.scale else pa.int64())
                    table = table.set_column(at, field.name, numbers)
        return table.to_pandas(types_mapper=nullable.get)

    def to_pylist(self) -> list[dict[str, Any]]:
        """The rows as dictionaries. It needs no other package, and suits small tables."""
        columns = self.columns
        return [dict(zip(columns, row, strict=True)) for row in self._values()]

    def _values(self) -> list[list[Any]]:
        rows: list[list[Any]] = _native.call("table.values", table=self._handle)
        return rows

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        delimiter: str | None = None,
        decimal: str | None = None,
        language: str = "en",
        overwrite: bool = False,
        memory_limit: int | None = None,
        progress: ProgressOption = None,
    ) -> Export:
        """Write the table as CSV, TSV or Parquet, or for Excel (xlsx), SPSS (sav), Stata (dta) or SAS (xpt).

        Args:
            format: by default, the path's extension.
            delimiter: between the fields of a CSV file; a comma by default.
            decimal: the mark in a CSV file's numbers: "." or ",". By default a comma if the delimiter is ";".
            language: of the words that rxdb itself puts in the file: "en", "es" or "pt".
            overwrite: replace a file that exists.
            memory_limit: the bytes of a query's result to hold while a file is laid out. The rest waits on disk.
        """
        path = absolute(path)
        request = {"path": path, "format": format_of(path, format, EXPORT_FORMATS), "overwrite": bool(overwrite)}
        options = {"delimiter": delimiter, "decimal": decimal, "language": language, "memory_limit": memory_limit}
        with reporting(progress) as report:
            outcome = _native.call("table.export", report, table=self._handle, **request, **options)
        written = Export(path, outcome["rows"], dict(outcome["renamed"] or ()))
        written.notes = outcome["notes"] or []
        for note in outcome["warnings"] or ():
            warnings.warn(note, ExportWarning, stacklevel=2)
        return written

    def _export_to_stdout(self, format: str, progress: ProgressOption, **options: str | None) -> None:
        with reporting(progress) as report:
            outcome = _native.call("table.export", report, table=self._handle, stdout=True, format=format, **options)
        if outcome["reader_left"]:
            raise BrokenPipeError

    def _preview(self) -> tuple[str, list[list[Any]]]:
        wanted = _SHOWN_OF_MORE if self._rows > _SHOWN_WHOLE else _SHOWN_WHOLE + 1
        rows = self.head(wanted)._values()
        width = counted(len(self._columns), "column")
        if self._rows < 0 and len(rows) > _SHOWN_WHOLE:
            return f"{width}; the first {_SHOWN_OF_MORE} rows", rows[:_SHOWN_OF_MORE]
        height = counted(max(self._rows, len(rows)), "row")
        if len(rows) < self._rows:
            return f"{height}, {width}; the first {len(rows)}", rows
        return f"{height}, {width}", rows

    def __repr__(self) -> str:
        from shutil import get_terminal_size

        caption, rows = self._preview()
        table = text_table(self.columns, rows, get_terminal_size((120, 24)).columns)
        notes = [printable(f"Note: {note}") for note in self.notes]
        return "\n".join([caption, table, *notes])

    def _repr_html_(self) -> str:
        caption, rows = self._preview()
        notes = "".join(f"<p>Note: {escape(note)}</p>" for note in self.notes)
        return html_table(self.columns, rows, caption) + notes
