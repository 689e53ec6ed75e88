"""Finished Parquet datasets."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from rxdb import _native
from rxdb._arguments import PathLike, absolute, positive
from rxdb._display import escape
from rxdb.source import Source
from rxdb.table import Table


class Dataset(Source):
    """A finished dataset. `extract` and `rxdb.load` return one, and it serves wherever a path does.

    Attributes:
        fingerprint: a digest of the logical rows, equal across engines, partitions and workers.
        extraction: what the run that returned this object did (rows, parts reused and recomputed, warnings),
            or None after `load`.
    """

    def __init__(self, path: PathLike, extraction: dict[str, Any] | None = None) -> None:
        self.path = absolute(path)
        loaded = _native.call("load", path=self.path)
        self._handle = _native.Handle(loaded["handle"])
        self.fingerprint: str = loaded["fingerprint"]
        self.extraction = extraction

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The content of dataset-manifest.json."""
        manifest: dict[str, Any] = _native.call("manifest", source=self._handle)
        return manifest

    def sql(self, query: str, *, files: PathLike | Iterable[PathLike] = (), memory_limit: int | None = None) -> Table:
        """Run one query with the embedded DuckDB, in which each entity is a view.

        Args:
            query: a query that only reads. It can reach nothing but the views and `files`.
            files: other files, such as CSV or Parquet, that the query may read by their paths.
            memory_limit: the bytes beyond which DuckDB spills to a temporary folder.
        """
        listed = [files] if isinstance(files, str) or not isinstance(files, Iterable) else files
        paths = [absolute(path) for path in listed]
        limit = positive(memory_limit=memory_limit)
        return Table(_native.call("sql", source=self._handle, query=query, files=paths, **limit))

    def __fspath__(self) -> str:
        return self.path

    def __reduce__(self) -> tuple[type[Dataset], tuple[str, dict[str, Any] | None]]:
        return Dataset, (self.path, self.extraction)

    def __repr__(self) -> str:
        return f"Dataset {self.path}\nFingerprint {self.fingerprint}\n{self.schema!r}"

    def _repr_html_(self) -> str:
        heading = f"<p><b>Dataset</b> {escape(self.path)}<br>Fingerprint <code>{escape(self.fingerprint)}</code></p>"
        return heading + self.schema._repr_html_()


def load(path: PathLike) -> Dataset:
    """Open a finished dataset. An unfinished one is refused."""
    return Dataset(path)
