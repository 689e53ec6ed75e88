"""One column as SPSS, Stata or SAS can hold it."""

from __future__ import annotations

from typing import Any

from rxdb._arguments import optional
from rxdb.errors import UsageError

_STATE_LABELS = {"missing": "Missing", "not_applicable": "Not applicable"}
_STATA_CODES = {"missing": "a", "not_applicable": "b"}
_STATA_FURTHER_CODES = "cdefghijklmnopqrstuvwxyz"
_SPSS_MISSING_CODES = 3  # or a range and one code
_SPSS_MISSING_TEXT_BYTES = 8
_STATA_LONG = range(-2_147_483_647, 2_147_483_621)  # the rest of 32 bits stands for missing values
_EXACT_IN_DOUBLE = 2**53


def _whole_number_above(*numbers: float) -> float:
    return max(numbers) // 1 + 1


class Column:
    """One column as pyreadstat takes it: values, value labels and the codes that mean missing."""

    def __init__(self, layout: dict[str, Any], data: Any, format: str) -> None:
        self.pa = optional("pyarrow", f"a {format} export")
        self.compute = optional("pyarrow.compute", f"a {format} export")
        self.layout = layout
        self.missing: list[Any] = []
        self.values = self._storable(data.column(layout["values"]))
        self.is_text = self.pa.types.is_string(self.values.type)
        self.is_integer = self.pa.types.is_integer(self.values.type)
        self.labels: dict[Any, str] = {self._code(item): item["label"] for item in layout["categories"]}
        if format == "dta":
            self.labels = self._labels_for_stata()
        self.no_answers = [self._code(item) for item in layout["no_answers"] or ()]
        if self.is_text:
            self.series = self._for_text(format)
        elif layout["states"] >= 0:
            states = data.column(layout["states"])
            self.series = self._for_stata(states) if format == "dta" else self._for_spss(states)
        else:
            # SPSS and SAS have only doubles, and pyreadstat wants labels' codes of the column's own type.
            as_double = format != "dta"
            self.series = self._series(self.values.cast(self.pa.float64()) if as_double else self.values)

    def _code(self, item: dict[str, Any]) -> Any:
        return item["code"] if self.is_text else float(item["code"])

    def _labels_for_stata(self) -> dict[Any, str]:
        """Stata labels only integers of 32 bits."""
        if self.is_text:
            return {}
        whole = {int(code): label for code, label in self.labels.items() if code % 1 == 0}
        return {code: label for code, label in whole.items() if code in _STATA_LONG}

    def _storable(self, values: Any) -> Any:
        """All three formats hold only text, doubles and, in Stata, small integers. No digit may be lost."""
        pa = self.pa
        kind = values.type
        if pa.types.is_boolean(kind):
            return values.cast(pa.int32())
        if pa.types.is_floating(kind):
            return values
        if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
            bounds = self.compute.min_max(values).as_py()
            low = bounds["min"] or 0
            high = bounds["max"] or 0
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

    def _occurs(self, code: float, values: Any) -> bool:
        return bool(self.compute.any(self.compute.equal(values, code)).as_py())

    def _for_text(self, format: str) -> Any:
        """SPSS can declare a few short texts missing. Otherwise they are left empty, as other nulls are."""
        values = self.values
        short = all(len(str(code).encode()) <= _SPSS_MISSING_TEXT_BYTES for code in self.no_answers)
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
            rows = self._rows_in(states, state)
            if not self.compute.any(rows).as_py():
                continue
            code = self.layout[state]
            if code is None or self._occurs(float(code), values):
                largest = self.compute.max(values).as_py() or 0
                code = _whole_number_above(largest, *self.labels, 0)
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
        occurring = self.compute.unique(values).drop_null().to_pylist()
        valid = {*occurring, *self.labels} - set(codes)
        lowest_apart = (codes[1:], codes[0])
        highest_apart = (codes[:-1], codes[-1])
        for run, single in lowest_apart, highest_apart:
            if not any(run[0] <= value <= run[-1] for value in valid):
                self.missing = [{"lo": run[0], "hi": run[-1]}, single]
                return values
        first = _whole_number_above(*valid, *codes)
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
