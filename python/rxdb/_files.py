"""Writing a file that the user named, whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from rxdb.errors import OutputError, UsageError


def format_of(path: str, asked: str | None, known: Collection[str]) -> str:
    chosen = (asked or os.path.splitext(path)[1]).lower().lstrip(".")
    if chosen not in known:
        raise UsageError(f"cannot tell what to write as {asked or path}; the formats are {', '.join(known)}")
    return chosen


@contextmanager
def replacing(path: str, overwrite: bool) -> Iterator[str]:
    """Give a temporary path, which becomes path if the block succeeds."""
    if os.path.lexists(path) and not overwrite:
        raise UsageError(f"{path} exists; choose another name, or add `overwrite=True`")
    folder = os.path.dirname(path)
    if os.path.exists(os.path.join(folder, "part-00000.parquet")) and os.path.exists(
        os.path.join(folder, os.pardir, "dataset-manifest.json")
    ):
        raise UsageError(f"{folder} is a table of a dataset, which another file would spoil; choose another folder")
    temporary = os.path.join(folder, f".rxdb-{os.urandom(6).hex()}.tmp")
    try:
        os.makedirs(folder, exist_ok=True)
        yield temporary
        os.replace(temporary, path)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(temporary)
