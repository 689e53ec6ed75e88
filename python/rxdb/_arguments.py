"""The forms in which users may give names, selections and paths, and the one form that the core takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any, TypeAlias

from rxdb.errors import IncompatibleRuntimeError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
Code: TypeAlias = int | float | str
MissingCodes: TypeAlias = Mapping[str, Code | Iterable[Code]]
Selection: TypeAlias = Mapping[str, Names] | str | Iterable["str | Mapping[str, Names] | tuple[str, ...]"]


def absolute(path: PathLike) -> str:
    """Fix a path's meaning, whatever the working directory later becomes."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise UsageError(f"{path!r} is not a path")
    whole = os.path.abspath(os.path.expanduser(path))
    if any("\ud800" <= character <= "\udfff" for character in whole):
        raise UsageError(f"{whole!a} is not named in UTF-8; rename it or, if it came in a ZIP, open that")
    return whole


def engine_library(path: PathLike | None) -> str | None:
    """The RedEngine to use. The variable is read here because Go sees the environment only as it was at start-up."""
    path = path or os.environ.get("RXDB_REDENGINE")
    return absolute(path) if path else None


def names(value: Names | None, argument: str) -> list[str] | None:
    """Take names in a list or between commas. A codebook's entities and variables stand for their names."""
    if value is None:
        return None
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, Iterable):
        items = [items]
    return [_name(item, argument) for item in items]


def some_names(value: Names | None, argument: str) -> list[str] | None:
    """Like names, where None means all, so that an empty list must not."""
    listed = names(value, argument)
    if listed == []:
        raise UsageError(f"{argument} is empty; name at least one, or leave it out to get all")
    return listed


def positive(**numbers: int | None) -> dict[str, int | None]:
    """Pass on counts of which the core takes 0 for "not given"."""
    for argument, number in numbers.items():
        if isinstance(number, int) and number < 1:
            raise UsageError(f"{argument} must be 1 or more, not {number}; leave it out for the default")
    return numbers


def reading(as_declared: bool, keep_codes: Names | None, missing: MissingCodes | None) -> dict[str, Any]:
    """What the user says of the codes' meaning."""
    if missing is not None and not isinstance(missing, Mapping):
        raise UsageError(f'`missing` takes codes by variable, as in `missing={{"EDAD": [99]}}`, not {missing!r}')
    codes = {}
    for name, given in (missing or {}).items():
        codes[_name(name, "missing")] = [str(code) for code in _listed(given)]
    return {"as_declared": as_declared, "keep_codes": names(keep_codes, "keep_codes"), "missing": codes or None}


def _name(item: object, argument: str) -> str:
    name = getattr(item, "full_name", item)
    if not isinstance(name, str):
        raise UsageError(f"{argument} takes names, not {item!r}")
    return name


def areas(selection: Selection | None) -> list[dict[str, str]] | None:
    """Take {"PROV": "02"}, {"PROV": ["02", "06"]}, "PROV=02", an Area, or a list of any of them."""
    if selection is None:
        return None
    pairs = _pairs(selection)
    if not pairs:
        raise UsageError("selection is empty; name at least one area, or leave it out to get all")
    for entity, code in pairs:
        if not isinstance(code, str):
            raise UsageError(f"area codes are text, with their leading zeros: give {entity} a string, not {code!r}")
    return [{"entity": entity, "code": code} for entity, code in pairs]


def _pairs(selection: Any) -> list[tuple[str, Any]]:
    if isinstance(selection, str) and "=" in selection:
        entity, _, codes = selection.partition("=")
        return [(entity.strip(), code.strip()) for code in codes.split(",")]
    if isinstance(selection, Mapping):
        return [(entity, code) for entity, codes in selection.items() for code in _listed(codes)]
    if hasattr(selection, "entity") and hasattr(selection, "code"):
        return [(selection.entity, selection.code)]
    if _is_entity_and_codes(selection):
        entity, codes = selection
        return _pairs({entity: codes})
    if isinstance(selection, Iterable) and not isinstance(selection, str):
        return [pair for item in selection for pair in _pairs(item)]
    raise UsageError(f"a selection names an entity and a code, as in PROV=02; {selection!r} does not")


def _is_entity_and_codes(selection: object) -> bool:
    """Tell ("PROV", "02") from two selections, such as ("PROV=02", "PROV=06")."""
    if not isinstance(selection, tuple) or len(selection) != 2:
        return False
    return isinstance(selection[0], str) and "=" not in selection[0]


def _listed(codes: Any) -> Iterable[Any]:
    return codes if isinstance(codes, Iterable) and not isinstance(codes, str | bytes) else [codes]


def optional(package: str, purpose: str) -> Any:
    """Import a package that rxdb does not require."""
    try:
        return import_module(package)
    except ImportError as error:
        raise _MissingPackageError(f"{purpose} needs {package}; run `pip install {package}`") from error


class _MissingPackageError(IncompatibleRuntimeError, ImportError):
    pass
