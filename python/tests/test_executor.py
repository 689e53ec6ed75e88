"""Parts run elsewhere give the bytes of a local run."""

import os
import shutil
import signal
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_all_start_methods, get_context

import pytest

import rxdb
from support.readers import parquet_bytes
from support.system import TEMPORARY_FOLDER_VARIABLE, WINDOWS, WINE
from support.tamper import hashes


@pytest.fixture(scope="module")
def local(town_database, tmp_path_factory):
    return town_database.extract(tmp_path_factory.mktemp("local"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("kind", ["threads", *sorted({"spawn", "fork"} & set(get_all_start_methods()))])
def test_pools_give_the_same_bytes(town_database, local, tmp_path, kind):
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(2, get_context(kind)) as pool:
        dataset = town_database.extract(tmp_path, executor=pool)
        # The pool's processes are still alive, and must not be holding the lock.
        again = town_database.extract(tmp_path, resume=True, executor=pool).extraction
    assert parquet_bytes(dataset) == parquet_bytes(local)
    assert again["reused"] == again["parts"]


def test_workers_leave_no_unpacked_zip_behind(town_path, local, tmp_path, monkeypatch):
    zipped, scratch = shutil.make_archive(tmp_path / "town", "zip", town_path.parent), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv(TEMPORARY_FOLDER_VARIABLE, str(scratch))
    for number, pool in enumerate([ThreadPoolExecutor(1), ProcessPoolExecutor(1, get_context("spawn"))]):
        with pool, rxdb.open(zipped) as database:
            assert database.extract(tmp_path / str(number), executor=pool).fingerprint == local.fingerprint
        assert os.listdir(scratch) == []


class Failing(Executor):
    """Runs the first part, and loses the others."""

    def __init__(self):
        self.pool, self.submitted = ThreadPoolExecutor(1), 0

    def submit(self, function, *arguments):
        self.submitted += 1
        return self.pool.submit(function, *arguments) if self.submitted == 1 else self.pool.submit(lambda: 1 / 0)


def test_the_redengine_route_runs_on_a_pool(standin, town_path, tmp_path):
    database = standin().open(town_path)
    here = database.extract(tmp_path / "here", part_rows=2)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        there = database.extract(tmp_path / "there", part_rows=2, executor=pool)
    assert parquet_bytes(there.path) == parquet_bytes(here.path)


def test_a_failed_executor_leaves_work_to_resume(town_database, local, tmp_path):
    with pytest.raises(rxdb.EngineError, match="resume"):
        town_database.extract(tmp_path, executor=Failing())
    assert not (tmp_path / "_SUCCESS").exists()
    dataset = town_database.extract(tmp_path, resume=True)
    assert dataset.extraction["reused"] == 1
    assert parquet_bytes(dataset) == parquet_bytes(local)


@contextmanager
def dask_client(folder):
    if WINE:
        pytest.skip("Dask hangs at its start, calibrating against Wine's clock")
    from dask.distributed import Client, LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(folder)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        yield client


def test_dask_survives_a_worker_killed_mid_run(tmp_path):
    database = rxdb.open(rxdb.sample(tmp_path / "db", persons=300_000))
    request = {"part_rows": 30_000}
    local = database.extract(tmp_path / "local", **request)
    with dask_client(tmp_path) as client:
        workers = client.run(os.getpid)
        killed = []

        def kill_a_busy_worker(progress):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if busy and not killed:
                killed.append(workers[busy[0]])
                os.kill(killed[0], signal.SIGTERM if WINDOWS else signal.SIGKILL)  # neither can be caught

        dataset = database.extract(tmp_path / "out", executor=client, progress=kill_a_busy_worker, **request)
    assert killed
    assert parquet_bytes(dataset) == parquet_bytes(local)
    assert rxdb.validate(dataset).ok


def state(folder):
    return sorted(folder.rglob("*")), hashes(folder)


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} never came"
        time.sleep(0.005)


def test_a_dask_part_that_outlives_a_failed_run_writes_nothing(town_database, local, tmp_path):
    out, started, returned, ended = (tmp_path / name for name in ("out", "started", "returned", "ended"))

    def wait_in_worker(path):  # a closure, since workers cannot import this module
        for _ in range(12_000):
            if not path.exists():
                time.sleep(0.005)

    def late(function, *arguments):
        started.touch()
        wait_in_worker(returned)
        try:
            function(*arguments)
        finally:
            ended.touch()

    def failing(*_):
        wait_in_worker(started)
        raise OSError("lost")

    class FirstLateThenFailing(Executor):
        def submit(self, *call):
            wrapper, worker = plan.pop(0) if plan else (failing, workers[1])
            return client.get_executor(pure=False, workers=[worker]).submit(wrapper, *call)

    with dask_client(tmp_path) as client:
        workers = list(client.run(os.getpid))
        plan = [(late, workers[0])]
        with pytest.raises(rxdb.EngineError, match="lost"):
            town_database.extract(out, executor=FirstLateThenFailing())
        before = state(out)
        returned.touch()
        wait_for(ended)
    assert state(out) == before
    assert parquet_bytes(town_database.extract(out, resume=True)) == parquet_bytes(local)


def test_a_part_that_is_half_written_when_the_run_fails_goes_no_further(tmp_path):
    database, out = rxdb.open(rxdb.sample(tmp_path / "db", persons=300_000)), tmp_path / "out"
    running = []

    class Disowning(Executor):
        """Calls a part lost while it still runs."""

        def submit(self, function, options, task):
            if any(table["entity"] == "PERSONA" for table in task["tables"]):
                running.append(pool.submit(function, options, task))
                wait_for(out / "VIVIENDA/part-00000.parquet")
            lost = Future()
            lost.set_exception(OSError("lost"))
            return lost

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(rxdb.EngineError, match="lost"):
            database.extract(out, executor=Disowning())
        before = state(out)
    assert len(running) == 1
    assert state(out) == before
