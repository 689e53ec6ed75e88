"""Ctrl-C at each moment at which Python can raise it leaves no lock and no unpacked files."""

import dis
import itertools
import os
import shutil
import sys
from concurrent.futures import Executor, Future

import pytest

import rxdb
import rxdb._executor
from support.system import TEMPORARY_FOLDER_VARIABLE

WATCHED = {"_native.py", "_executor.py", "database.py"}


def in_finalizer(frame):
    return frame is not None and (frame.f_code.co_filename.endswith("weakref.py") or in_finalizer(frame.f_back))


class CtrlC:
    """Raises KeyboardInterrupt at the n'th moment when a function of the API starts, or a call within one returns."""

    def __init__(self, n):
        self.left = n
        self.in_call = set()

    def __call__(self, frame, event, _):
        if os.path.basename(frame.f_code.co_filename) not in WATCHED or frame.f_code.co_name == "<genexpr>":
            return None
        if event == "call" and in_finalizer(frame):
            return None  # Python ignores what a finalizer raises
        frame.f_trace_opcodes = True
        if event == "call" or (event == "opcode" and id(frame) in self.in_call):
            self.in_call.discard(id(frame))
            self.left -= 1
            if self.left == 0:
                raise KeyboardInterrupt
        if event == "opcode" and dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("CALL"):
            self.in_call.add(id(frame))
        return self


def interruptions(action):
    """Interrupt the action at each moment in turn. Yields while the exception is held, as a notebook holds it."""
    for n in itertools.count(1):
        held, tracer, ctrl_c = [], sys.gettrace(), CtrlC(n)
        sys.settrace(ctrl_c)
        try:
            action()
        except KeyboardInterrupt as error:
            held.append(error)
        finally:
            sys.settrace(tracer)
        if not held:
            assert ctrl_c.left > 0, "Ctrl-C was swallowed"
            assert n > 20, "the action was hardly interrupted"
            return
        yield held
        held.clear()


def test_open_leaves_nothing_unpacked(town_path, tmp_path, monkeypatch):
    zipped, scratch = shutil.make_archive(tmp_path / "town", "zip", town_path.parent), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv(TEMPORARY_FOLDER_VARIABLE, str(scratch))
    rxdb.open(zipped).close()
    for held in interruptions(lambda: rxdb.open(zipped)):
        held.clear()
        assert os.listdir(scratch) == []


class Untraced(Executor):
    """Runs parts at once, and out of Ctrl-C's reach."""

    def submit(self, function, *arguments):
        tracer, done = sys.gettrace(), Future()
        sys.settrace(None)
        done.set_result(function(*arguments))
        sys.settrace(tracer)
        return done


@pytest.mark.parametrize("executor", [None, Untraced()], ids=["here", "on an executor"])
def test_extract_lets_go_of_the_lock(town_database, tmp_path, executor):
    def extract():
        town_database.extract(tmp_path, entity="FINCA", overwrite=True, executor=executor)

    extract()
    for _ in interruptions(extract):
        assert not (tmp_path / ".rxdb-lock").exists()
