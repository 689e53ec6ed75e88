"""--define and --recode."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from typing import TypeAlias

from rxdb._groups import Range
from rxdb.cli import common
from rxdb.source import Source

Step: TypeAlias = Callable[[Source], Source]

_NUMBER = r"(-?\d+(?:\.\d+)?)"
_BETWEEN = re.compile(rf"{_NUMBER}\s*(?:-|\.\.)\s*{_NUMBER}")
_FROM = re.compile(rf"{_NUMBER}\s*(?:\+|\.\.)")
_UP_TO = re.compile(rf"\.\.\s*{_NUMBER}")


def add_options(parser: common.Parser) -> None:
    group = parser.add_argument_group("variables of your own, made in the order given")
    group.add_argument(
        "--define",
        dest="steps",
        action="append",
        type=_definition,
        metavar="ENTITY.NAME=EXPR",
        help="a variable, in SQL",
    )
    group.add_argument(
        "--recode",
        dest="steps",
        action="append",
        type=_recoding,
        metavar="ENTITY.NAME=VARIABLE:GROUP,...",
        help="groups such as 0-14,15-64,65+ or Low=..2,High=3|4|7..",
    )


def open_source(options: common.Options) -> Source:
    source: Source = common.open_source(options)
    for step in options.steps or ():
        source = step(source)
    return source


def _definition(text: str) -> Step:
    name, _, expression = text.partition("=")
    if not name.strip() or not expression.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form ENTITY.NAME=EXPRESSION")
    return lambda source: source.define(name.strip(), expression)


def _recoding(text: str) -> Step:
    name, _, rest = text.partition("=")
    variable, _, listed = rest.partition(":")
    groups: dict[str, list[str | Range]] = {}
    if len({"=" in group for group in listed.split(",")}) > 1:
        raise argparse.ArgumentTypeError(f"in {text!r}, label every group or none, and join a group's codes with |")
    for group in listed.split(","):
        label, _, members = group.rpartition("=")
        if not members.strip():
            raise argparse.ArgumentTypeError(f"{text!r} is not of the form PERSONA.age=EDAD:0-14,15-64,65+")
        groups.setdefault((label or members).strip(), []).extend(_member(item.strip()) for item in members.split("|"))
    return lambda source: source.recode(name.strip(), variable.strip(), groups)


def _member(text: str) -> str | Range:
    if bounds := _BETWEEN.fullmatch(text):
        return float(bounds[1]), float(bounds[2])
    if bounds := _FROM.fullmatch(text):
        return float(bounds[1]), None
    if bounds := _UP_TO.fullmatch(text):
        return None, float(bounds[1])
    if text.startswith(("<", ">")):
        raise argparse.ArgumentTypeError(f"write an open range as ..14 or 65+, and not {text}")
    return text
