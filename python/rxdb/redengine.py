"""Installing and qualifying RedEngine, the vendor's library that alone reads .rxdb databases."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rxdb import _native
from rxdb._arguments import PathLike, absolute, engine_library
from rxdb._progress import ProgressOption, reporting


def install_engine(
    source: PathLike | None = None, sha256: str | None = None, *, version: str | None = None
) -> dict[str, Any]:
    """Install RedEngine for this user, and return its path, version, licence terms and the archive's hash.

    Args:
        source: a ZIP file or an http(s) URL; by default the vendor's archive for this platform.
        sha256: the hash that the archive must have. Alone, it chooses the known build that has it.
        version: the vendor's build, such as "1.1.0". By default it is 1.3.0 or, if that does not load, 1.1.0;
            the result's "passed_over" then says why.
    """
    if source is not None and not str(source).startswith(("http://", "https://")):
        source = absolute(source)
    installed: dict[str, Any] = _native.call("redengine.install", source=source, sha256=sha256, version=version)
    return installed


def qualify(
    path: PathLike,
    encoding: str | None = None,
    *,
    redengine: PathLike | None = None,
    parents: Mapping[str, str] | None = None,
    area_codes: Mapping[str, str] | None = None,
    timeout: float | None = None,
    log: PathLike | None = None,
    progress: ProgressOption = None,
) -> dict[str, Any]:
    """Try RedEngine on a small area of a database, in several ways that must agree.

    It also measures the engine's costs, which later plans go by. The result holds no record values. Its "ok" says
    whether every step passed, and its "text" is fit for a bug report. `log` names a new file for each program, with
    its diagnostics and the shapes of its outputs. The other arguments are those of `rxdb.open`.
    """
    options = {
        "path": absolute(path),
        "encoding": encoding,
        "timeout": timeout,
        "parents": parents and dict(parents),
        "area_codes": area_codes and dict(area_codes),
        "log": None if log is None else absolute(log),
    }
    library = engine_library(redengine)
    with reporting(progress) as report:
        found: dict[str, Any] = _native.call("redengine.qualify", report, redengine=library, **options)
    return found
