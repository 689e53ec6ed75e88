"""Exports for SPSS, Stata and SAS, through pyreadstat. The core chooses the names, labels and columns."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rxdb import _native
from rxdb._arguments import optional
from rxdb._files import replacing
from rxdb.errors import OutputError, UsageError
from rxdb.table import Export, Table

_STATE_LABELS = {"missing": "Missing", "not_applicable": "Not applicable"}
_STATA_CODES = {"missing": "a", "not_applicable": "b"}
_STATA_FURTHER_CODES = "cdefghijklmnopqrstuvwxyz"
_SPSS_MISSING_CODES = 3  # or a range and one code
_STATA_LONG = range(-2_147_483_647, 2_147_483_621)  # the rest of 32 bits stands for missing values
_EXACT_IN_DOUBLE = 2**53


class _Column:
    """One column as pyreadstat takes it: values, value labels and the codes that mean missing."""

    def __init__(self, layout: dict[str, Any], data: Any, format: str) -> None:
        self.pa, self.compute = (optional(f"pyarrow{part}", f"a {format} export") for part in ("", ".compute"))
        self.layout = layout
        self.missing: list[Any] = []
        self.values = self._storable(data.column(layout["values"]))
        self.is_text = self.pa.types.is_string(self.values.type)
        self.is_integer = self.pa.types.is_integer(self.values.type)
        self.labels: dict[Any, str] = {
            item["code"] if self.is_text else float(item["code"]): item["label"] for item in layout["categories"]
        }
        if format == "dta":
            # Stata labels only integers of 32 bits.
            numeric = () if self.is_text else self.labels.items()
            self.labels = {int(code): label for code, label in numeric if code % 1 == 0 and int(code) in _STATA_LONG}
        self.no_answers = [item["code"] if self.is_text else float(item["code"]) for item in layout["no_answers"] or ()]
        if self.is_text:
            self.series = self._for_text(format)
        elif layout["states"] >= 0:
            states = data.column(layout["states"])
            self.series = self._for_stata(states) if format == "dta" else self._for_spss(states)
        else:
            # SPSS and SAS have only doubles, and pyreadstat wants labels' codes of the column's own type.
            as_double = format != "dta"
            self.series = self._series(self.values.cast(self.pa.float64()) if as_double else self.values)

    def _storable(self, values: Any) -> Any:
        """All three formats hold only text, doubles and, in Stata, small integers. No digit may be lost."""
        pa, kind = self.pa, values.type
        if pa.types.is_boolean(kind):
            return values.cast(pa.int32())
        if pa.types.is_floating(kind):
            return values
        if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
            low, high = (bound or 0 for bound in self.compute.min_max(values).as_py().values())
            if max(-low, high) <= _EXACT_IN_DOUBLE:
                small = pa.types.is_integer(kind) and low in _STATA_LONG and high in _STATA_LONG
                return values.cast(pa.int32() if small else pa.float64())
        return values.cast(pa.string())

    def _series(self, values: Any) -> Any:
        pd = optional("pandas", "this export")
        if self.is_text:
            # pyreadstat goes cell by cell, which is several times slower through pandas' own string type.
            return pd.Series(values.to_numpy(), dtype=object)
        return values.to_pandas(types_mapper={self.pa.int32(): pd.Int32Dtype()}.get)

    def _rows_in(self, states: Any, state: str) -> Any:
        return self.compute.equal(states.cast(self.pa.string()), state)

    def _rows_with(self, code: Any) -> Any:
        return self.compute.fill_null(self.compute.equal(self.values, code), False)

    def _for_text(self, format: str) -> Any:
        """SPSS can declare a few short texts missing. Otherwise they are left empty, as other nulls are."""
        values = self.values
        short = all(len(str(code).encode()) <= 8 for code in self.no_answers)
        if format == "sav" and short and len(self.no_answers) <= _SPSS_MISSING_CODES:
            self.missing = list(self.no_answers)
        else:
            for code in self.no_answers:
                values = self.compute.if_else(self._rows_with(code), None, values)
        return self._series(values)

    def _for_spss(self, states: Any) -> Any:
        """Put back the stored special codes, declared as missing. Where one is unknown or taken, use a free one."""
        values = self.values.cast(self.pa.float64())
        for state, label in _STATE_LABELS.items():
            rows, code = self._rows_in(states, state), self.layout[state]
            if not self.compute.any(rows).as_py():
                continue
            if code is None or self.compute.any(self.compute.equal(values, float(code))).as_py():
                code = max(self.compute.max(values).as_py() or 0, *self.labels, 0) // 1 + 1
            values = self.compute.if_else(rows, float(code), values)
            self.labels.setdefault(float(code), label)
            self.missing.append(float(code))
        self.missing = sorted(self.missing + self.no_answers)
        if len(self.missing) > _SPSS_MISSING_CODES:
            values = self._gather_missing(values)
        return self._series(values)

    def _gather_missing(self, values: Any) -> Any:
        """Declare many codes as a range and one more. Where valid values lie among them, move them above those."""
        codes = self.missing
        valid = {*self.compute.unique(values).drop_null().to_pylist(), *self.labels} - set(codes)
        for run, single in (codes[1:], codes[0]), (codes[:-1], codes[-1]):
            if not any(run[0] <= value <= run[-1] for value in valid):
                self.missing = [{"lo": run[0], "hi": run[-1]}, single]
                return values
        first = max(*valid, *codes) // 1 + 1
        for moved, code in enumerate(codes, start=int(first)):
            values = self.compute.if_else(self.compute.equal(values, code), float(moved), values)
            self.labels[float(moved)] = self.labels.pop(code, f"{code:g}")
        self.missing = [{"lo": first, "hi": first + len(codes) - 1}]
        return values

    def _for_stata(self, states: Any) -> Any:
        """Missing is .a and not applicable is .b. No-answer codes follow, from .c."""
        series = self._series(self.values)
        for state, letter in _STATA_CODES.items():
            rows = self._rows_in(states, state).to_numpy()
            if rows.any():
                series = series.astype(object).mask(rows, letter)
                self.labels[letter] = self.labels.pop(self.layout[state], _STATE_LABELS[state])
                self.missing.append(letter)
        if len(self.no_answers) > len(_STATA_FURTHER_CODES):
            raise UsageError(f"{self.layout['name']} has more missing codes than Stata's 26")
        for code, letter in zip(self.no_answers, _STATA_FURTHER_CODES, strict=False):
            series = series.astype(object).mask(self._rows_with(code).to_numpy(), letter)
            self.labels[letter] = self.labels.pop(code, f"{code:g}")
            self.missing.append(letter)
        return series


def _check_label_sets(labelled: Iterable[str]) -> None:
    """pyreadstat names a Stata label set by its variable and its number, so P11's can collide with P1's."""
    owners: dict[str, str] = {}
    for number, name in enumerate(labelled):
        if (other := owners.setdefault(f"{name}{number}", name)) != name:
            raise UsageError(f"in this order, {other} would get the value labels of {name}; put {name} before {other}")


def _holds_every_row(transport_file: str, rows: int) -> bool:
    """pyreadstat ignores a failed write in this format, which also records no number of rows."""
    card, variable = 80, 140  # the sizes of a header record, and of a variable's description
    with open(transport_file, "rb") as file:
        first_cards = file.read(8 * card)
        count = int(first_cards[7 * card + 48 : 7 * card + 58].strip() or 0)
        described = file.read(count * variable)
        row_size = sum(int.from_bytes(described[at + 4 : at + 6], "big") for at in range(0, len(described), variable))
        file.read(-file.tell() % card)
        while record := file.read(card):
            if record.startswith(b"HEADER RECORD*******OBS"):
                return Path(transport_file).stat().st_size - file.tell() >= -(rows * row_size // -card) * card
    return False


def write(table: Table, path: str, format: str, overwrite: bool, memory_limit: int | None) -> Export:
    readstat, pd = (optional(package, f"a {format} export") for package in ("pyreadstat", "pandas"))
    laid_out = _native.call("table.layout", table=table._handle, format=format, memory_limit=memory_limit)
    source, layouts = Table(laid_out["table"]), laid_out["columns"]
    names = zip(table.columns, (layout["name"] for layout in layouts), strict=True)
    renamed = {name: legal for name, legal in names if name != legal}

    with ExitStack() as files:
        temporary = files.enter_context(replacing(path, overwrite))
        if renamed:
            mapping = files.enter_context(replacing(f"{path}.names.csv", overwrite))
            Path(mapping).write_bytes(laid_out["mapping"].encode())
        data = source.to_arrow()
        columns = {layout["name"]: _Column(layout, data, format) for layout in layouts}
        frame = pd.DataFrame({name: column.series for name, column in columns.items()}, copy=False)
        options: dict[str, Any] = {"column_labels": {layout["name"]: layout["label"] or None for layout in layouts}}
        if format != "xpt":
            options["variable_value_labels"] = {name: c.labels for name, c in columns.items() if c.labels}
            missing = {name: c.missing for name, c in columns.items() if c.missing}
            options["missing_ranges" if format == "sav" else "missing_user_values"] = missing
        if format == "dta":
            _check_label_sets(options["variable_value_labels"])
        if format == "sav":
            options["variable_format"] = {name: "F10.0" for name, c in columns.items() if c.is_integer}
            options["row_compress"] = True
        writer = {"sav": readstat.write_sav, "dta": readstat.write_dta, "xpt": readstat.write_xport}[format]
        try:
            writer(frame, temporary, **options)
        except (readstat.ReadstatError, readstat.PyreadstatError) as error:
            raise OutputError(f"cannot write {path}: {error}. Check that the disk has room") from error
        if format == "xpt" and not _holds_every_row(temporary, len(frame)):
            raise OutputError(f"cannot write {path}: the file was cut short. Check that the disk has room")
    return Export(path, len(frame), renamed)
