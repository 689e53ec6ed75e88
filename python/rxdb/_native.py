"""Calls into the Go library, which is loaded on first use so that a process may still fork before then."""

from __future__ import annotations

import json
import os
import sys
import weakref
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from rxdb import errors

_POLL_MILLISECONDS = 50


def library_path() -> str:
    name = {"win32": "rxdb.dll", "darwin": "librxdb.dylib"}.get(sys.platform, "librxdb.so")
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "_lib", name)


@cache
def _load() -> tuple[Any, Any]:
    try:
        from rxdb._lib.bindings import ffi

        # Not RTLD_DEEPBIND: it corrupts the heap where another allocator is preloaded, as in hosted notebooks.
        return ffi, ffi.dlopen(library_path())
    except (ImportError, OSError) as error:
        raise errors.IncompatibleRuntimeError(
            f"the rxdb library does not load: {error}. Reinstall rxdb or, in a checkout, run `make build`"
        ) from error


@cache
def _configure() -> None:
    """Tell the core how to start RedEngine's worker processes."""
    _run("redengine.configure", None, {"python": sys.executable, "library": library_path()})


@lru_cache(maxsize=1)
def _share_temporary_folder(folder: str) -> None:
    _run("temporary_folder", None, {"folder": folder})


def forked() -> bool:
    """Whether this process was forked after the library was loaded, which leaves the library unusable."""
    return _load.cache_info().currsize > 0 and bool(_load()[1].rxdb_forked())


def _encode(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Handle):
        return value.number
    if hasattr(value, "__index__"):  # NumPy's integers
        return value.__index__()
    raise errors.UsageError(f"{value!r} cannot be an argument of rxdb")


def call(operation: str, on_progress: Callable[[dict[str, Any]], None] | None = None, /, **request: object) -> Any:
    """Run an operation of the core and return its result. Ctrl-C cancels it, and waits for it to stop."""
    if forked():
        raise errors.UsageError(
            "rxdb cannot run in a process that was forked after rxdb was first used. Start workers with the "
            "'spawn' method: multiprocessing.get_context('spawn')"
        )
    _configure()
    _share_temporary_folder(os.environ.get("TMPDIR", ""))
    return _run(operation, on_progress, request)


def _run(operation: str, on_progress: Callable[[dict[str, Any]], None] | None, request: dict[str, object]) -> Any:
    ffi, lib = _load()
    body = json.dumps({key: value for key, value in request.items() if value is not None}, default=_encode)

    def wait() -> dict[str, Any]:
        text = lib.rxdb_wait(number, _POLL_MILLISECONDS)
        try:
            reply: dict[str, Any] = json.loads(ffi.string(text))
            return reply
        finally:
            lib.rxdb_free_reply(text)

    number = lib.rxdb_begin(operation.encode(), body.encode())
    try:
        while "progress" in (reply := wait()):
            if on_progress and reply["progress"]:
                on_progress(reply["progress"])
    except BaseException:
        lib.rxdb_cancel(number)
        while "progress" in (reply := wait()):
            pass
        # The call may have finished all the same, and may hold a lock.
        if isinstance(result := reply.get("result"), dict) and "handle" in result:
            lib.rxdb_release(result["handle"])
        raise
    if "error" in reply:
        raise errors.named(reply["error"]["type"], reply["error"]["message"])
    return reply["result"]


def _release(number: int) -> None:
    if not forked():
        _load()[1].rxdb_release(number)


class Handle:
    """A value that lives in the core until this object is closed or collected."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.close = weakref.finalize(self, _release, number)

    def __reduce__(self) -> str:
        raise errors.UsageError("this rxdb object belongs to one process; send its path and open it again there")


@cache
def _capsule_maker() -> Callable[[int], object]:
    import ctypes

    ffi, lib = _load()
    pointer = ctypes.c_void_p
    get_pointer = ctypes.cast(ctypes.pythonapi.PyCapsule_GetPointer, pointer).value
    destructor = int(ffi.cast("uintptr_t", lib.rxdb_capsule_destructor(ffi.cast("void *", get_pointer))))
    name = int(ffi.cast("uintptr_t", lib.rxdb_capsule_name()))
    # A prototype of our own, because other packages set argtypes on the shared one.
    new = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, pointer, pointer)(("PyCapsule_New", ctypes.pythonapi))
    return lambda address: new(address, name, destructor)


def stream_capsule(table: Handle) -> object:
    """Return a fresh, unread Arrow stream of a table."""
    return _capsule_maker()(call("table.stream", table=table))
