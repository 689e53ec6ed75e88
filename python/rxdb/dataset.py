"""Finished Parquet datasets."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from rxdb import _native
from rxdb._arguments import MissingCodes, Names, PathLike, absolute, reading
from rxdb._display import escape, printable
from rxdb.source import Source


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

    def __fspath__(self) -> str:
        return self.path

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self.path, self.extraction, self._reading), self._definitions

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
