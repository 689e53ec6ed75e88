"""Finished Parquet datasets."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from rxdb import _native
from rxdb._arguments import MissingCodes, Names, PathLike, absolute, positive, reading
from rxdb._display import escape, printable
from rxdb.source import Source
from rxdb.table import Table


class Dataset(Source):
    """A finished dataset. `extract` and `rxdb.load` return one, and it serves wherever a path does.

    Attributes:
        fingerprint: a digest of the logical rows, equal across engines, partitions and workers.
        extraction: what the run that returned this object did (rows, parts reused and recomputed, warnings),
            or None after `load`.
        subset: the areas that were selected, or None if the dataset has all of its source's.
    """

    def __init__(
        self, path: PathLike, extraction: dict[str, Any] | None = None, reading: dict[str, Any] | None = None
    ) -> None:
        self.path = absolute(path)
        self._reading = reading or {}
        loaded = _native.call("load", path=self.path, **self._reading)
        self._handle: _native.Handle = loaded["handle"]
        self.fingerprint: str = loaded["fingerprint"]
        self.subset: str | None = loaded["subset"] or None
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
        if isinstance(files, str) or not isinstance(files, Iterable):
            files = [files]
        paths = [absolute(path) for path in files]
        limit = positive(memory_limit=memory_limit)
        return Table(_native.call("sql", source=self._handle, query=query, files=paths, **limit))

    def __fspath__(self) -> str:
        return self.path

    def __reduce__(self) -> tuple[type[Dataset], tuple[Any, ...]]:
        return Dataset, (self.path, self.extraction, self._reading)

    def _facts(self) -> list[str]:
        subset = [f"A subset of its source: only {self.subset}"] if self.subset else []
        return [f"Fingerprint {self.fingerprint}", *subset]

    def __repr__(self) -> str:
        return printable("\n".join([f"Dataset {self.path}", *self._facts(), repr(self.schema)]))

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, [self.path, *self._facts()]))
        return f"<p><b>Dataset</b> {lines}</p>{self.schema._repr_html_()}"


def is_dataset(path: PathLike) -> bool:
    """Whether a folder holds a dataset, finished or not."""
    return bool(_native.call("is_dataset", path=absolute(path)))


def load(
    path: PathLike, *, as_declared: bool = False, keep_codes: Names | None = None, missing: MissingCodes | None = None
) -> Dataset:
    """Open a finished dataset. An unfinished one is refused. The keywords are those of `rxdb.open`."""
    return Dataset(path, reading=reading(as_declared, keep_codes, missing))
