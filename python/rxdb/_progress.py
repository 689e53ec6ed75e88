"""Progress with the time remaining, in a terminal, a notebook or a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from rxdb._display import escape

_QUIET_SECONDS = 0.4  # shorter work shows nothing, and loads no display library
_LOG_SECONDS = 10.0


class Progress(NamedTuple):
    """How far a stage of the work has come. `total` is 0 and `seconds_left` None where they are not known."""

    stage: str
    done: int
    total: int
    message: str
    seconds_left: float | None

    def summary(self) -> str:
        parts = [f"{min(self.done / self.total, 1):.0%}"] if self.total else []
        if self.seconds_left is not None:
            minutes, seconds = divmod(round(self.seconds_left), 60)
            hours, minutes = divmod(minutes, 60)
            parts.append(f"{hours}:{minutes:02}:{seconds:02} left")
        if self.message:
            parts.append(self.message)
        return ", ".join(parts)


ProgressOption: TypeAlias = bool | Callable[[Progress], None] | None


class _Log:
    def __init__(self) -> None:
        self.last = time.monotonic()

    def show(self, progress: Progress) -> None:
        if time.monotonic() - self.last >= _LOG_SECONDS:
            self.last = time.monotonic()
            print(f"{progress.stage}: {progress.summary()}", file=sys.stderr, flush=True)

    def close(self) -> None:
        pass


class _Terminal:
    def __init__(self) -> None:
        from rich import console, progress

        stage = progress.TextColumn("{task.fields[stage]}", markup=False)
        summary = progress.TextColumn("{task.fields[summary]}", markup=False)
        columns = stage, progress.BarColumn(), summary
        self.bar = progress.Progress(
            *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
        )
        self.task = self.bar.add_task("", total=None, stage="", summary="")
        self.bar.start()

    def show(self, progress: Progress) -> None:
        fields: dict[str, Any] = {"stage": progress.stage, "summary": progress.summary()}
        self.bar.update(self.task, completed=progress.done, total=progress.total or None, **fields)

    def close(self) -> None:
        self.bar.stop()


class _Notebook:
    def __init__(self) -> None:
        from IPython import display

        self.html = display.HTML
        self.output = display.display(self.html(""), display_id=True)

    def show(self, progress: Progress) -> None:
        amount = f' value="{progress.done}" max="{progress.total}"' if progress.total else ""
        line = f"{escape(progress.stage)} <progress{amount}></progress> {escape(progress.summary())}"
        self.output.update(self.html(line))

    def close(self) -> None:
        self.output.update(self.html(""))


def _display_for(option: ProgressOption) -> type[_Log | _Terminal | _Notebook] | None:
    if option is False or callable(option):
        return None
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return _Notebook
    if sys.stderr and sys.stderr.isatty():
        return _Terminal
    return _Log if option else None


@contextmanager
def reporting(option: ProgressOption) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Give a function that shows the core's progress reports as the user asked."""
    began = time.monotonic()
    kind = _display_for(option)
    display: _Log | _Terminal | _Notebook | None = None
    first_seen: dict[str, tuple[float, int]] = {}

    def report(update: dict[str, Any]) -> None:
        nonlocal display
        now = time.monotonic()
        stage = update["stage"]
        done = update["done"]
        total = max(update["total"], 0)
        # The rate counts only what was seen being done, so that resumed work does not flatter it.
        since, start = first_seen.setdefault(stage, (now, done))
        left = (now - since) * (total - done) / (done - start) if start < done <= total else None
        progress = Progress(stage, done, total, update.get("message", ""), left)
        if callable(option):
            option(progress)
        elif kind and now - began >= _QUIET_SECONDS:
            display = display or kind()
            display.show(progress)

    try:
        yield report
    finally:
        if display:
            display.close()
