"""Running an extraction's parts on an executor or a Dask cluster, against shared storage."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable
from concurrent import futures
from functools import lru_cache
from multiprocessing.util import Finalize
from typing import Any, Protocol, TypeAlias
from weakref import WeakValueDictionary

from rxdb import _native, errors


class DaskClient(Protocol):
    def get_executor(self, **options: Any) -> futures.Executor: ...


Executor: TypeAlias = futures.Executor | DaskClient


# The databases that are being extracted from this process, which tasks on its threads share.
_driving: WeakValueDictionary[str, _native.Handle] = WeakValueDictionary()


def extract(
    executor: Executor, opening: dict[str, Any], request: dict[str, Any], report: Callable[[dict[str, Any]], None]
) -> Any:
    """Plan and finish here, under the dataset's lock, and leave each part to the executor.

    `opening` is the request that opened the source, with which other processes open it again.
    """
    if hasattr(executor, "get_executor"):
        # Not pure: Dask must never answer with a remembered result instead of writing the part.
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise errors.UsageError(f"executor takes a concurrent.futures.Executor or a Dask client, not {executor!r}")
    begun = None
    try:
        begun = _native.call("extract.begin", report, **request)
        options = json.dumps(opening | {"findings": begun["findings"]})  # so that no worker discovers them again
        _driving[options] = request["source"]
        _run_all(executor, options, begun["tasks"] or [], report)
        outcome = _native.call("extract.finish", report, job=begun["handle"])
        begun["handle"].close()  # here too, so that the lock goes even if Ctrl-C cuts one of the two short
        return outcome
    finally:
        if begun:
            begun["handle"].close()


def _run_all(executor: Any, options: str, tasks: list[Any], report: Callable[[dict[str, Any]], None]) -> None:
    submitted: list[futures.Future[None]] = []
    try:
        report({"stage": "running parts", "done": 0, "total": len(tasks)})
        submitted.extend(executor.submit(run_task, options, task) for task in tasks)
        for done, future in enumerate(futures.as_completed(submitted), start=1):
            future.result()
            report({"stage": "running parts", "done": done, "total": len(tasks)})
    except errors.Error:
        raise
    except (Exception, futures.CancelledError) as error:
        raise errors.EngineError(
            f"the executor failed: {type(error).__name__}: {error}. "
            "Finished parts are kept; run again with `resume=True`"
        ) from error
    finally:
        # Parts that have started may finish, and be kept. Dask calls them cancelled while they still run:
        # those are shut out of the folder when the lock is let go.
        started = [future for future in submitted if not future.cancel()]
        futures.wait(started)


class _Reopened:
    """A worker's own opening of a database."""

    def __init__(self, options: str) -> None:
        self.handle: _native.Handle = _native.call("open", **json.loads(options))["handle"]
        # A pool's processes skip atexit, and would leave an unpacked ZIP file behind.
        Finalize(self, self.handle.close, exitpriority=0)


@lru_cache(maxsize=1)
def _reopened(options: str) -> _Reopened:
    return _Reopened(options)


def run_task(options: str, task: Any) -> None:
    """Write one part and its checkpoint. This runs in the worker."""
    if not _native.forked():
        source = _driving.get(options)
        if source is None:
            reopened = _reopened(options)  # named, so that it stays open if another thread takes the cache
            source = reopened.handle
        _native.call("extract.task", source=source, task=task)
        return
    # Go cannot run in a forked pool, which is Python's default on Linux, so a new interpreter does the work.
    request = json.dumps([options, task]).encode()
    command = [_native.interpreter(), "-m", __name__]
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True)
    if done.stdout:
        raise errors.named(*json.loads(done.stdout))


if __name__ == "__main__":
    try:
        run_task(*json.load(sys.stdin))
    except errors.Error as failure:
        print(json.dumps([type(failure).__name__, str(failure)]))
