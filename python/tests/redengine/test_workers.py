import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.standin import as_rxdb
from support.system import is_running, not_on_windows


def running(pids):
    return {pid for pid in pids if is_running(pid)}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_engine_runs_only_in_workers_which_end_with_the_database(standin, database_path, tmp_path):
    engine = standin()
    with engine.open(database_path) as database:
        database.extract(tmp_path / "out", workers=3)
        assert 1 <= len(running(engine.process_ids())) <= 3
    assert os.getpid() not in engine.process_ids()
    assert not running(engine.process_ids())


def test_a_leaking_worker_is_replaced(standin, database_path, native, tmp_path):
    engine = standin()
    engine.open(database_path).plan()  # so that only the extraction runs below
    engine.switch(leak_mb=200)
    engine.forget()
    dataset = engine.open(database_path).extract(tmp_path / "out", partition="RADIO", workers=1)
    assert dataset.fingerprint == native.fingerprint
    assert len(engine.programs()) / 3 <= len(engine.process_ids()) < len(engine.programs())
    assert len(running(engine.process_ids())) <= 1


def interrupt(parent):
    os.killpg(parent.pid, signal.SIGINT)  # as a terminal does
    assert parent.wait(30) == 130


def kill(parent):
    parent.kill()
    assert parent.wait(30) != 0


@pytest.mark.parametrize("end", [pytest.param(interrupt, marks=not_on_windows("signals")), kill])
def test_no_worker_outlives_its_parent_even_in_a_hang(standin, database_path, tmp_path, end):
    engine = standin(fault="hang", fault_on="PERSONA.HIJOS")
    command = "extract", database_path, "--output", tmp_path / "out", "--redengine", engine.library
    with subprocess.Popen([sys.executable, "-m", "rxdb", *command], start_new_session=True) as parent:
        try:
            wait_until(lambda: any("BY PERSONA.HIJOS" in program for program in engine.programs()))
            assert running(engine.process_ids())
            end(parent)
        finally:
            parent.kill()
    wait_until(lambda: not running(engine.process_ids()))
    assert not (tmp_path / "out" / "_SUCCESS").exists()


def test_eight_threads_run_eight_programs_at_once(standin, tmp_path):
    people = Entity("P", [3] * 8, [Variable("X", list(range(24)))])
    path = write(tmp_path / "db", Entity("ROOT", children=[area("A", [8], list("12345678"), children=[people])]))
    engine = standin()
    engine.open(path).plan()
    engine.switch(fault="hang", fault_on="P.X")
    engine.forget()
    with engine.open(path, timeout=3) as database, ThreadPoolExecutor(8) as threads, pytest.raises(rxdb.EngineError):
        database.extract(tmp_path / "out", part_rows=1, executor=threads)
    # Each program hangs until the time-out, and the first failure cancels those that have not begun.
    assert sum("BY P.X" in program for program in engine.programs()) == 8


def test_workers_start_inside_an_application_that_embeds_python(standin, database_path, tmp_path):
    script = "import sys; sys.executable = sys.argv[1]; import rxdb; "
    script += "print(rxdb.open(sys.argv[2], redengine=sys.argv[3]).schema.name)"
    engine = standin()
    arguments = [tmp_path / "qgis-bin", database_path, engine.library]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert engine.process_ids()


def test_folders_with_accents(standin, dicx, native, tmp_path):
    path = as_rxdb(dicx, tmp_path / "Censo de José")
    with standin().open(path) as database:
        extracted = database.extract(tmp_path / "Población")
    assert extracted.fingerprint == native.fingerprint
