"""Calls into the Go library, which is loaded on first use so that a process may still fork before then."""

from __future__ import annotations

import json
import os
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from rxdb import errors

_POLL_MILLISECONDS = 50


def library_path() -> str:
    name = {"win32": "rxdb.dll", "darwin": "librxdb.dylib"}.get(sys.platform, "librxdb.so")
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "_lib", name)


def interpreter() -> str:
    """Return the Python program. Inside an application such as QGIS, sys.executable is that application."""
    if os.path.basename(sys.executable or "").lower().startswith(("python", "pypy")):
        return sys.executable
    if sys.platform == "win32":
        return os.path.join(sys.base_exec_prefix, "python.exe")
    return os.path.join(sys.base_exec_prefix, "bin", f"python3.{sys.version_info.minor}")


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


def start_loading() -> None:
    """Load the library now. Go then starts up on a thread of its own, and the first call reports any failure."""
    with suppress(errors.Error):
        _load()


@cache
def _configure() -> None:
    """Tell the core how to start RedEngine's worker processes."""
    _run("redengine.configure", None, {"python": interpreter(), "library": library_path()})


@lru_cache(maxsize=1)
def _share_temporary_folder(folder: str) -> None:
    _run("temporary_folder", None, {"folder": folder})


def forked() -> bool:
    """Whether this process was forked after the library was loaded, which leaves the library unusable."""
    if _load.cache_info().currsize == 0:
        return False
    _, lib = _load()
    return bool(lib.rxdb_forked())


def _encode(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Handle):
        return value.number
    if hasattr(value, "__index__"):  # NumPy's integers
        return value.__index__()
    raise errors.UsageError(f"{value!r} cannot be an argument of rxdb")


def call(operation: str, on_progress: Callable[[dict[str, Any]], None] | None = None, /, **request: object) -> Any:
    """Run an operation of the core and return its result. Ctrl-C cancels it, and waits for it to stop.

    A result's "handle" is a `Handle` already, so that it is let go even if the caller never gets to keep it.
    """
    if forked():
        raise errors.UsageError(
            "rxdb cannot run in a process that was forked after rxdb was first used. Start workers with the "
            "'spawn' method: multiprocessing.get_context('spawn')"
        )
    _configure()
    _share_temporary_folder(os.environ.get("TMPDIR", ""))
    return _run(operation, on_progress, request)


def _run(operation: str, on_progress: Callable[[dict[str, Any]], None] | None, request: dict[str, object]) -> Any:
    given = {key: value for key, value in request.items() if value is not None}
    body = json.dumps(given, default=_encode)
    running = _Call()
    try:
        running.begin(operation, body)
        reply = running.wait()
        while "progress" in reply:
            if on_progress and reply["progress"]:
                on_progress(reply["progress"])
            reply = running.wait()
        if _holds_handle(reply):
            reply["result"]["handle"] = Handle(reply["result"]["handle"])
        running.free_reply()
    except BaseException:
        running.abandon()
        reply = {}  # or a traceback would keep its handle open
        raise
    if "error" in reply:
        raise errors.named(reply["error"]["type"], reply["error"]["message"])
    return reply["result"]


def _holds_handle(reply: dict[str, Any]) -> bool:
    return isinstance(reply.get("result"), dict) and "handle" in reply["result"]


class _Call:
    """A call in the core, whose number and last reply survive Ctrl-C at any moment.

    Python can raise KeyboardInterrupt between a function's return and the assignment of its value.
    `list.extend(map(...))` calls and stores in one step, in C.
    """

    def __init__(self) -> None:
        self.ffi, self.lib = _load()
        self.number: list[int] = []
        self.reply: list[Any] = []

    def begin(self, operation: str, body: str) -> None:
        self.number.extend(map(self.lib.rxdb_begin, [operation.encode()], [body.encode()]))

    def wait(self) -> dict[str, Any]:
        self.free_reply()
        self.reply.extend(map(self.lib.rxdb_wait, self.number, [_POLL_MILLISECONDS]))
        return self.read_reply()

    def read_reply(self) -> dict[str, Any]:
        reply: dict[str, Any] = json.loads(self.ffi.string(self.reply[0]))
        return reply

    def free_reply(self) -> None:
        if self.reply:
            self.lib.rxdb_free_reply(self.reply.pop())

    def abandon(self) -> None:
        """Stop the call. It may have finished all the same, and its result may hold a lock or unpacked files."""
        if not self.number:
            return
        self.lib.rxdb_cancel(self.number[0])
        reply = self.read_reply() if self.reply else self.wait()
        while "progress" in reply:
            reply = self.wait()
        if _holds_handle(reply):
            _release(reply["result"]["handle"])
        self.free_reply()


def _release(number: int) -> None:
    if not forked():
        _load()[1].rxdb_release(number)


class Handle:
    """A value that lives in the core until this object is closed or collected."""

    def __init__(self, number: int) -> None:
        self.number = number
        weakref.finalize(self, _release, number)

    def close(self) -> None:
        """Let go now. If this is interrupted, another call or the finalizer still does."""
        _release(self.number)

    def __reduce__(self) -> str:
        raise errors.UsageError("this rxdb object belongs to one process; send its path and open it again there")


@cache
def _capsule_maker() -> Callable[[int], object]:
    import ctypes

    ffi, lib = _load()
    pointer = ctypes.c_void_p
    get_pointer = ctypes.cast(ctypes.pythonapi.PyCapsule_GetPointer, pointer).value
    destroy = lib.rxdb_capsule_destructor(ffi.cast("void *", get_pointer))
    destructor = int(ffi.cast("uintptr_t", destroy))
    name = int(ffi.cast("uintptr_t", lib.rxdb_capsule_name()))
    # A prototype of our own, because other packages set argtypes on the shared one.
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, pointer, pointer)
    new = prototype(("PyCapsule_New", ctypes.pythonapi))
    return lambda address: new(address, name, destructor)


def stream_capsule(table: Handle) -> object:
    """Return a fresh, unread Arrow stream of a table."""
    return _capsule_maker()(call("table.stream", table=table))
