"""The groups of a recoding and the categories of a definition, in the form that the core takes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias

from rxdb._arguments import Code
from rxdb.codebook import Category
from rxdb.errors import UsageError

Range: TypeAlias = tuple[float | None, float | None]
Group: TypeAlias = Range | Code | Iterable[Code | Range]


def groups(given: Mapping[Any, Group]) -> list[dict[str, Any]]:
    if not isinstance(given, Mapping):
        raise UsageError(f'groups go by label, as in {{"0-14": (0, 14), "15+": (15, None)}}, not {given!r}')
    return [_group(str(label), members) for label, members in given.items()]


def _group(label: str, members: Any) -> dict[str, Any]:
    if isinstance(members, tuple | str) or not isinstance(members, Iterable):
        members = [members]
    codes = []
    ranges = []
    for member in members:
        if isinstance(member, tuple):
            ranges.append(_range(label, member))
        else:
            codes.append(_code(member))
    return {"label": label, "codes": codes, "ranges": ranges}


def _range(label: str, bounds: tuple[Any, ...]) -> dict[str, float | None]:
    if len(bounds) != 2 or not all(bound is None or isinstance(bound, Real) for bound in bounds):
        raise UsageError(f"a tuple is a range of two numbers, and {label!r} has {bounds!r}; put codes in a list")
    low, high = bounds
    return {"low": _bound(label, low, -math.inf), "high": _bound(label, high, math.inf)}


def _bound(label: str, bound: float | None, open_end: float) -> float | None:
    if bound is None or bound == open_end:
        return None
    if not math.isfinite(bound):
        raise UsageError(f"the range of the group {label!r} cannot have {bound} there; an open end is None")
    return float(bound)


def _code(code: object) -> str:
    if isinstance(code, Integral):
        return str(int(code))
    if isinstance(code, Real):
        from decimal import Decimal  # slow to import, and seldom needed

        return format(Decimal(repr(float(code))), "f")
    if isinstance(code, str):
        return code
    raise UsageError(f"{code!r} is not a code")


def categories(given: Mapping[Code, str] | list[Category] | None) -> list[dict[str, str]]:
    if isinstance(given, list) and all(isinstance(item, Category) for item in given):
        given = dict(given)
    if not isinstance(given, Mapping | None):
        raise UsageError(f'`categories` takes labels by code, as in {{0: "No", 1: "Yes"}}, not {given!r}')
    return [{"code": _code(code), "label": str(label)} for code, label in (given or {}).items()]
