"""Redatam databases: opening, inspecting and extracting them."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rxdb import _native
from rxdb._arguments import (
    MissingCodes,
    Names,
    PathLike,
    Selection,
    absolute,
    areas,
    engine_library,
    names,
    positive,
    reading,
    some_names,
)
from rxdb._progress import ProgressOption, reporting
from rxdb.codebook import Schema
from rxdb.dataset import Dataset
from rxdb.errors import Error, ExtractionWarning
from rxdb.source import Source

if TYPE_CHECKING:
    from pathlib import Path

    from rxdb._executor import Executor


class Database(Source):
    """An open Redatam database. Use `rxdb.open` to get one."""

    _note_category = ExtractionWarning

    def __init__(self, options: dict[str, Any]) -> None:
        opened = _native.call("open", **options)
        self._handle = opened["handle"]
        self._options = options
        self._skip_unavailable = options["skip_unavailable"]
        self.path: str = opened["path"]
        self.engine: str = opened["engine"]

    def inspect(self) -> Schema:
        """The codebook, with every entity's rows, the source's hashes, the engine's capabilities and any warnings."""
        return self._schema_of(_native.call("inspect", source=self._handle))

    def plan(
        self,
        entity: Names | None = None,
        selection: Selection | None = None,
        partition: str | None = None,
        variables: Names | None = None,
        batch_width: int | None = None,
        skip_unavailable: bool | None = None,
        keep_codes: Names | None = None,
        *,
        part_rows: int | None = None,
    ) -> dict[str, Any]:
        """The tables, parts, engine programs and size that `extract` would come to, without extracting."""
        request = self._request(entity, selection, partition, variables, batch_width, skip_unavailable, keep_codes)
        request |= positive(part_rows=part_rows)
        described: dict[str, Any] = _native.call("plan", source=self._handle, **request)
        return described

    def extract(
        self,
        output: PathLike,
        entity: Names | None = None,
        selection: Selection | None = None,
        partition: str | None = None,
        variables: Names | None = None,
        batch_width: int | None = None,
        workers: int | None = None,
        resume: bool = False,
        overwrite: bool = False,
        validation_level: str = "reaggregate",
        skip_unavailable: bool | None = None,
        keep_codes: Names | None = None,
        *,
        part_rows: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> Dataset:
        """Write a validated Parquet dataset.

        Args:
            output: a new or empty folder, or an earlier dataset with `resume` or `overwrite`.
            entity: the tables to write, which bring their ancestors'; by default all.
            selection: the areas to write, such as {"PROV": ["02", "06"]}; by default all.
            partition: the level of area that one engine query selects.
            variables: the variables to write; by default all.
            batch_width: variables in one RedEngine table.
            workers: how many to run at once; by default as cores and memory allow.
            resume: keep the parts that are already written and verified.
            overwrite: replace an earlier dataset, once the new one has passed.
            validation_level: structural, counts, reaggregate or full.
            skip_unavailable: go on without what cannot be read, and record it in the manifest; by default as
                given to `open`, unless `variables` names some.
            keep_codes: variables whose every code is a valid value, beside those named to `open`.
            part_rows: about how many rows make a part, the unit of resume and of an executor's work.
            executor: a `concurrent.futures.Executor` or Dask client to run the parts, on shared storage.
            progress: False for silence, True to log even without a terminal, or a function to call.
        """
        request = self._request(entity, selection, partition, variables, batch_width, skip_unavailable, keep_codes)
        request |= {"output": absolute(output), "validation_level": validation_level}
        request |= {"source": self._handle, "resume": resume, "overwrite": overwrite}
        request |= positive(workers=workers, part_rows=part_rows)
        warned: set[str] = set()

        def warn(message: str) -> None:
            if message not in warned:
                warned.add(message)
                warnings.warn(message, ExtractionWarning, stacklevel=3)

        with reporting(progress) as show:

            def report(update: dict[str, Any]) -> None:
                if update["stage"] == "warning":
                    warn(update["message"])
                else:
                    show(update)

            if executor is None:
                outcome = _native.call("extract", report, **request)
            else:
                from rxdb._executor import extract  # only here, as multiprocessing is slow to import

                outcome = extract(executor, self._options, request, report)
        for warning in outcome["warnings"] or ():
            warn(warning)
        # The dataset's codebook remembers the other choices.
        return Dataset(request["output"], outcome, {"as_declared": self._options["as_declared"]})

    def _request(
        self,
        entity: Names | None,
        selection: Selection | None,
        partition: str | None,
        variables: Names | None,
        batch_width: int | None,
        skip_unavailable: bool | None,
        keep_codes: Names | None,
    ) -> dict[str, Any]:
        if skip_unavailable is None:
            skip_unavailable = self._skip_unavailable and variables is None
        return {
            "entity": some_names(entity, "entity"),
            "selection": areas(selection),
            "partition": partition,
            "variables": some_names(variables, "variables"),
            **positive(batch_width=batch_width),
            "skip_unavailable": skip_unavailable,
            "keep_codes": names(keep_codes, "keep_codes"),
        }

    def close(self) -> None:
        """Let go of the files and of any engine processes, once the tables read from here are gone too."""
        self._handle.close()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self._options,), self._definitions

    def __repr__(self) -> str:
        return f"<Database {self.path} ({self.engine})>"

    def _repr_html_(self) -> str:
        return self.schema._repr_html_()


def open(
    path: PathLike,
    engine: str | None = None,
    encoding: str | None = None,
    *,
    data: PathLike | None = None,
    as_declared: bool = False,
    keep_codes: Names | None = None,
    missing: MissingCodes | None = None,
    skip_unavailable: bool = False,
    redengine: PathLike | None = None,
    parents: Mapping[str, str] | None = None,
    area_codes: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Database:
    """Open a dictionary (.dic, .dicx or .rxdb), or a folder or ZIP file that holds exactly one database.

    Args:
        engine: "native" or "redengine"; by default native, which cannot read .rxdb.
        encoding: the code page of a classic database's text; by default UTF-8 or Windows-1252, whichever it is.
        data: the folder of a classic database's data files, where that is not the dictionary's.
        as_declared: follow the dictionary's missing codes to the letter, as Redatam does, whatever their labels say.
        keep_codes: variables whose every code is a valid value.
        missing: further codes that mean missing, by variable, such as {"EDAD": [998, 999]}.
        skip_unavailable: leave out, with a warning, the variables that cannot be read and that a call does not name.
        redengine: the RedEngine library or its folder, if it is not in a usual place.
        parents: each entity's parent, where RedEngine's probes cannot tell.
        area_codes: each area's code variable, or "" for none, where RedEngine does not name them.
        timeout: the seconds that one RedEngine program may take.
    """
    options = {
        "path": absolute(path),
        "engine": engine,
        "encoding": encoding,
        "timeout": timeout,
        "data": None if data is None else absolute(data),
        **reading(as_declared, keep_codes, missing),
        "skip_unavailable": skip_unavailable,
        "redengine": engine_library(redengine),
        "parents": parents and dict(parents),
        "area_codes": area_codes and dict(area_codes),
    }
    return Database(options)


def source_of(dataset: PathLike, path: PathLike, **options: Any) -> Database:
    """Open a dataset's source, with the encoding that it was extracted with unless another is given."""
    through_redengine = options.get("engine") == "redengine" or absolute(path).lower().endswith(".rxdb")
    with suppress(Error):  # the validation reports what is wrong with the dataset
        runtime = Dataset(dataset).manifest["runtime"]
        # RedEngine returns text in its own encoding, whatever the files have.
        if runtime["engine"] == "redengine" or not through_redengine:
            options["encoding"] = options.get("encoding") or runtime.get("encoding")
    return open(path, **options)


def info(database: Database | PathLike | None = None, *, redengine: PathLike | None = None) -> dict[str, Any]:
    """Versions, platform and engine capabilities. Those that need a database to probe are None without one."""
    if database is not None and not isinstance(database, Database):
        with open(database, redengine=redengine) as opened:
            return info(opened)
    source = database._handle if database else None
    found: dict[str, Any] = _native.call("info", source=source, redengine=engine_library(redengine))
    return found


def sample(folder: PathLike, persons: int = 10_000, seed: int = 0, *, progress: ProgressOption = None) -> Path:
    """Write a synthetic census shaped like Argentina's of 2022, and return the path of its dictionary."""
    from pathlib import Path

    with reporting(progress) as report:
        written = _native.call("sample", report, folder=absolute(folder), persons=persons, seed=seed)
    return Path(written["path"])
