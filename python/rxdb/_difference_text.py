"""A comparison as a short report: a section for each kind of difference, with long lists cut and counted."""

from __future__ import annotations

from typing import Any, TypeAlias

from rxdb._display import counted, quoted, some

Fields: TypeAlias = dict[str, Any]

_LINES_SHOWN = 12
_NAMES_SHOWN = 8
_WIDEST_LABEL = 60


def report(fields: Fields) -> str:
    heading = "\n".join([f"A: {fields['a']}", f"B: {fields['b']}", *fields["notes"]])
    return "\n\n".join([heading, *sections(fields), _verdict(fields)])


def sections(fields: Fields) -> list[str]:
    lines = {
        "Tables": _members(fields["tables"]),
        "Variables": _members(fields["variables"]),
        "Labels": _labels(fields["labels"]),
        "Areas": [line for level in fields["areas"] for line in _areas(level)],
        "Counts": _capped([_counts(table) for table in fields["counts"]], "table"),
        "Values": _capped([_values(variable) for variable in fields["values"]], "variable"),
    }
    return ["\n  ".join([title, *found]) for title, found in lines.items() if found]


def _verdict(fields: Fields) -> str:
    if fields["equal"]:
        return "A and B are equal."
    if fields["values"]:
        return "A and B differ."
    if not fields["compared"]:
        return "A and B differ. No values could be matched by table, variable and key, so none were compared."
    return f"A and B differ, but not in the {counted(fields['compared'], 'value')} that could be matched."


def _capped(lines: list[str], noun: str) -> list[str]:
    hidden = len(lines) - _LINES_SHOWN
    return lines[:_LINES_SHOWN] + ([f"and {counted(hidden, f'more {noun}')}"] if hidden > 0 else [])


def _by_name(changes: list[Fields]) -> dict[str, list[Fields]]:
    groups: dict[str, list[Fields]] = {}
    for change in changes:
        groups.setdefault(change["name"], []).append(change)
    return groups


def _members(members: Fields) -> list[str]:
    only = {"A": members["removed"], "B": members["added"]}
    lines = [f"only in {side}: {some(names, _NAMES_SHOWN)}" for side, names in only.items() if names]
    changed = [f"{name}: {'; '.join(map(_fact, facts))}" for name, facts in _by_name(members["changed"]).items()]
    return lines + _capped(changed, "change")


def _fact(change: Fields) -> str:
    return f"{change['field']} {change['a'] or 'none'} -> {change['b'] or 'none'}"


def _wording(change: Fields) -> str:
    a, b = (quoted(change[side], _WIDEST_LABEL) if change[side] else "none" for side in "ab")
    unseen = " (they differ in spacing, or further on)" if a == b else ""
    return f"{a} -> {b}{unseen}"


def _labels(changes: list[Fields]) -> list[str]:
    entries = []
    for name, group in _by_name(changes).items():
        lines = [f"{change['field']} {_wording(change)}" for change in group if "code" not in change]
        values = [change for change in group if "code" in change]
        if values:
            which = "value label" if len(values) == 1 else f"{len(values):,} value labels, such as that"
            lines.append(f"{which} of {values[0]['code']}: {_wording(values[0])}")
        entries.append(f"{name}: " + "\n    ".join(lines))
    return _capped(entries, "relabelled name")


def _place(area: Fields) -> str:
    return " ".join([area["code"], *area["name"].split()])


def _areas(level: Fields) -> list[str]:
    lines = []
    for side, codes, outermost in zip("AB", (level["removed"], level["added"]), level["outermost"], strict=True):
        inner = len(codes) - len(outermost)
        parts = [some([_place(area) for area in outermost], _NAMES_SHOWN)] if outermost else []
        if inner:
            parts.append(f"{inner:,} within the areas above")
        if codes:
            lines.append(f"{level['level']} only in {side}: {'; '.join(parts)}")
    return lines


def _where(found: Fields, figures: list[str]) -> str:
    """A line of the areas that differ, at the level that they were added up to."""
    if not figures:
        return ""
    level = found["summary"]["level"]
    lower = "" if level == found["level"] else f"{len(found['by_area']):,} of {found['level']}, by "
    return f"\n    in {lower}{level}: {some(figures, _NAMES_SHOWN)}"


def _counts(table: Fields) -> str:
    figures = [f"{_place(area)} ({area['rows'][0]:,} -> {area['rows'][1]:,})" for area in table["summary"]["areas"]]
    text = f"{table['table']}: {table['a']:,} -> {table['b']:,} records{_where(table, figures)}"
    if table["shifted"]:
        where = f" in {counted(table['shifted'], 'area')}" if table["level"] else ""
        text += f"\n    values were not compared{where}, as another count shifts the records' numbers"
    return text


def _values(variable: Fields) -> str:
    table = variable["table"]
    subject = f"{table}.{variable['variable']}" if variable["variable"] else f"{table}'s {variable['parent']}"
    areas = sorted(variable["summary"]["areas"], key=lambda area: -area["rows"])
    figures = [f"{_place(area)} ({area['rows']:,})" for area in areas]
    example = f", such as {variable['example']}" if "example" in variable else ""
    rows = counted(variable["compared"], "row")
    return f"{subject}: changed in {variable['changed']:,} of {rows}{example}{_where(variable, figures)}"
