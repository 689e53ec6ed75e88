"""The format of a file that the user named."""

from __future__ import annotations

import os
from collections.abc import Collection

from rxdb.errors import UsageError


def format_of(path: str, asked: str | None, known: Collection[str]) -> str:
    chosen = (asked or os.path.splitext(path)[1]).lower().lstrip(".")
    if chosen not in known:
        raise UsageError(f"cannot tell what to write as {asked or path}; the formats are {', '.join(known)}")
    return chosen
