"""Writing a file that the user named, whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from rxdb import _native
from rxdb.errors import OutputError, UsageError


def format_of(path: str, asked: str | None, known: Collection[str]) -> str:
    chosen = (asked or os.path.splitext(path)[1]).lower().lstrip(".")
    if chosen not in known:
        raise UsageError(f"cannot tell what to write as {asked or path}; the formats are {', '.join(known)}")
    return chosen


@contextmanager
def replacing(path: str, overwrite: bool) -> Iterator[str]:
    """Give a temporary path for Python to write, which the core makes path if the block succeeds."""
    begun = _native.call("file.begin", path=path, overwrite=bool(overwrite))
    try:
        yield begun["temporary"]
        _native.call("file.commit", file=begun["handle"])
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        begun["handle"].close()
