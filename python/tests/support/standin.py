"""The stand-in for RedEngine (see standin/README.md), built on first use.

engine = standin(version="1.1.0")  # the fixture; keywords are switches
database = engine.open(as_rxdb(dicx))  # or: rxdb extract DB --redengine {engine.library}
"""

import itertools
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import rxdb
from support.system import LIBRARY_SUFFIX

ROOT = Path(__file__).resolve().parents[3]


@cache
def _compiled():
    if "RXDB_STANDIN" in os.environ:
        return Path(os.environ["RXDB_STANDIN"])
    subprocess.run(["make", "-s", "-C", ROOT / "standin"], check=True)
    return ROOT / "build" / "standin"


class Usage(NamedTuple):
    """What the stand-in has done, by its own log."""

    programs: int
    rows: int
    fields: int
    largest_result_bytes: int
    seconds: float


class Engine:
    """A copy of the stand-in with its own switches and log."""

    def __init__(self, folder, session_close=True, **switches):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.library = self.folder / f"libredengine-{switches.get('version', '1.3.0')}-standin{LIBRARY_SUFFIX}"
        stem = "all" if session_close else "oldest"
        shutil.copy(_compiled() / f"{stem}{LIBRARY_SUFFIX}", self.library)
        self.switch(**switches)

    def switch(self, **switches):
        """Replace the switches. Only workers started afterwards see them."""
        (self.folder / "switches.txt").write_text("".join(f"{name}={value}\n" for name, value in switches.items()))

    def open(self, path, **options):
        return rxdb.open(path, "redengine", redengine=self.library, **options)

    def _log(self, kind):
        path = self.folder / "programs.log"
        lines = path.read_text("utf-8").splitlines() if path.exists() else []
        return [line.split("\t")[1:] for line in lines if line.startswith(kind)]

    def programs(self):
        """The text of every program that was started."""
        return [text.replace("|", "\n") for _, text in self._log("start")]

    def process_ids(self):
        return {int(pid) for pid, _ in self._log("start")}

    def usage(self):
        rows, fields, sizes, seconds = zip(*[map(float, line) for line in self._log("end")], strict=True)
        return Usage(len(rows), int(sum(rows)), int(sum(fields)), int(max(sizes)), sum(seconds))

    def forget(self):
        (self.folder / "programs.log").unlink(missing_ok=True)


def as_rxdb(dicx, folder=None):
    """Make a stand-in .rxdb, which only points at a classic database, with two data files for rxdb to hash."""
    dicx = Path(dicx).resolve()
    folder = Path(folder or dicx.parent.with_name(dicx.parent.name + "-rxdb"))
    folder.mkdir(exist_ok=True)
    for number in range(2):
        (folder / f"{dicx.stem}-{number:03}.rbfx").write_text(f"unused {number}")
    path = folder / f"{dicx.stem}.rxdb"
    path.write_text(f"stand-in {dicx}\n", "locale")  # the stand-in opens paths in the system's code page
    return path


@pytest.fixture
def standin(tmp_path):
    """A function that takes switches and returns an Engine."""
    if sys.platform != "linux" and "RXDB_STANDIN" not in os.environ:
        pytest.skip("the stand-in engine builds on Linux only; set RXDB_STANDIN to a folder of cross-built ones")
    numbers = itertools.count()
    return lambda **switches: Engine(tmp_path / f"engine{next(numbers)}", **switches)
