"""Messages name an option as Python does, in backticks. The command shows it as it is typed there."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

_MENTION = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")
_COMMANDS = ("areas", "extract")


def respell(message: str, keywords: Collection[str]) -> str:
    """Turn `resume=True` into --resume, and `encoding="cp850"` into --encoding cp850. Other backticks stay."""
    return _MENTION.sub(lambda mention: _as_option(mention, keywords), message)


def _as_option(mention: re.Match[str], keywords: Collection[str]) -> str:
    import ast  # here, as few messages need them and every command would wait
    import shlex

    keyword, literal = mention.groups()
    if keyword in _COMMANDS:
        return f"`rxdb {keyword}`"
    if keyword not in keywords:
        return mention[0]
    option = "--" + keyword.replace("_", "-")
    try:
        value = ast.literal_eval(literal or "True")
    except (ValueError, SyntaxError):
        return mention[0]
    return option if value is True else f"{option} {shlex.quote(_typed(value))}"


def _typed(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(f"{key}={_typed(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ",".join(map(_typed, value))
    return str(value)
