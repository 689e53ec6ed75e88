"""Exports for SPSS, Stata and SAS, through pyreadstat. The core chooses the names, labels and columns."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from rxdb._arguments import optional
from rxdb._statistical_column import Column
from rxdb.errors import OutputError, UsageError

_WRITE_FUNCTIONS = {"sav": "write_sav", "dta": "write_dta", "xpt": "write_xport"}

# A SAS transport file is cards of one size. The eighth counts the variables, whose descriptions follow.
_CARD = 80
_VARIABLE_COUNT = slice(7 * _CARD + 48, 7 * _CARD + 58)
_DESCRIPTION = 140
_WIDTH_IN_DESCRIPTION = slice(4, 6)


class Writer:
    """Writes one file. Making it fails if a package that it needs is absent."""

    def __init__(self, path: str, format: str) -> None:
        self.readstat = optional("pyreadstat", f"a {format} export")
        self.pd = optional("pandas", f"a {format} export")
        self.path = path
        self.format = format

    def write(self, data: Any, layouts: list[dict[str, Any]], temporary: str) -> int:
        """Write an Arrow table under a temporary name, and return its number of rows."""
        columns = {layout["name"]: Column(layout, data, self.format) for layout in layouts}
        frame = self.pd.DataFrame({name: column.series for name, column in columns.items()}, copy=False)
        options = self._options(columns)
        write = getattr(self.readstat, _WRITE_FUNCTIONS[self.format])
        try:
            write(frame, temporary, **options)
        except (self.readstat.ReadstatError, self.readstat.PyreadstatError) as error:
            raise OutputError(f"cannot write {self.path}: {error}. Check that the disk has room") from error
        if self.format == "xpt" and not _holds_every_row(temporary, len(frame)):
            raise OutputError(f"cannot write {self.path}: the file was cut short. Check that the disk has room")
        return len(frame)

    def _options(self, columns: dict[str, Column]) -> dict[str, Any]:
        column_labels = {name: column.layout["label"] or None for name, column in columns.items()}
        options: dict[str, Any] = {"column_labels": column_labels}
        if self.format == "xpt":
            return options
        value_labels = {name: column.labels for name, column in columns.items() if column.labels}
        missing = {name: column.missing for name, column in columns.items() if column.missing}
        options["variable_value_labels"] = value_labels
        if self.format == "dta":
            _check_label_sets(value_labels)
            options["missing_user_values"] = missing
        else:
            options["missing_ranges"] = missing
            options["variable_format"] = {name: "F10.0" for name, column in columns.items() if column.is_integer}
            options["row_compress"] = True
        return options


def _check_label_sets(labelled: Iterable[str]) -> None:
    """pyreadstat names a Stata label set by its variable and its number, so P11's can collide with P1's."""
    owners: dict[str, str] = {}
    for number, name in enumerate(labelled):
        other = owners.setdefault(f"{name}{number}", name)
        if other != name:
            raise UsageError(f"in this order, {other} would get the value labels of {name}; put {name} before {other}")


def _in_whole_cards(size: int) -> int:
    return (size + _CARD - 1) // _CARD * _CARD


def _holds_every_row(transport_file: str, rows: int) -> bool:
    """pyreadstat ignores a failed write in this format, which also records no number of rows."""
    with open(transport_file, "rb") as file:
        first_cards = file.read(8 * _CARD)
        variables = int(first_cards[_VARIABLE_COUNT].strip() or 0)
        descriptions = [file.read(_DESCRIPTION) for _ in range(variables)]
        row_size = sum(int.from_bytes(description[_WIDTH_IN_DESCRIPTION], "big") for description in descriptions)
        file.seek(_in_whole_cards(file.tell()))
        while card := file.read(_CARD):
            if card.startswith(b"HEADER RECORD*******OBS"):
                written = os.path.getsize(transport_file) - file.tell()
                return written >= _in_whole_cards(rows * row_size)
    return False
