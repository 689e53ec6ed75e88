"""Go inside Python: lifetimes, errors, Ctrl-C and fork. What could crash or hang runs in a process of its own."""

import gc
import os
import pickle
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from ctypes.util import find_library

import polars
import pyarrow
import pytest

import rxdb
from support.system import TEMPORARY_FOLDER_VARIABLE

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def run(script, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", textwrap.dedent(script), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_stream_and_its_batches_outlive_everything_else(census):
    database = rxdb.open(census)
    reader = pyarrow.RecordBatchReader.from_stream(database.read("PERSONA", ["persona_seq"]))
    database.close()
    del database
    gc.collect()
    batch = reader.read_next_batch()
    reader.close()
    assert batch["persona_seq"][:3].to_pylist() == [1, 2, 3]


def test_threads_can_share_a_table(census_dataset):
    table = census_dataset.read("PERSONA")
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: table.to_arrow(), range(8))
    assert first.num_rows == 3000
    assert all(other.equals(first) for other in others)


def test_a_failure_while_streaming_is_typed_and_never_a_short_table(town_dataset, tmp_path):
    table = rxdb.load(shutil.copytree(town_dataset, tmp_path / "copy")).read("PERSONA")
    for file in tmp_path.glob("copy/PERSONA/*"):
        file.write_bytes(file.read_bytes()[:-20])
    for convert in table.to_arrow, table.to_polars, lambda: table.export(tmp_path / "out.csv"):
        with pytest.raises(rxdb.OutputCorruptionError, match="PERSONA"):
            convert()
    for consumer in pyarrow.table, polars.DataFrame:
        with pytest.raises(Exception, match=r"rxdb\.OutputCorruptionError"):
            consumer(table)
    assert os.listdir(tmp_path) == ["copy"]


def test_a_source_cut_short_under_a_table_is_an_error(tmp_path):
    script = """
        import pathlib, sys, rxdb
        table = rxdb.open(rxdb.sample(sys.argv[1], persons=50_000)).read("PERSONA", ["EDAD"])
        pathlib.Path(sys.argv[1], "sample_persona_edad.rbf").write_bytes(b"")
        try:
            table.to_pylist()
        except rxdb.DatabaseOpenError:
            print("refused")
    """
    assert run(script, tmp_path) == ["refused"]


def test_unread_capsules_are_freed_even_while_an_exception_unwinds(town_dataset, tmp_path):
    script = """
        import os, sys, rxdb
        os.environ[sys.argv[3]] = sys.argv[2]
        table = rxdb.load(sys.argv[1]).sql("FROM PERSONA")  # which holds a temporary folder
        try:
            [table.__arrow_c_stream__(), 1 / 0]
        except ZeroDivisionError:
            pass
        capsule = table.__arrow_c_stream__()
        del table
        print(len(os.listdir(sys.argv[2])))
        del capsule
        print(len(os.listdir(sys.argv[2])))
    """
    assert run(script, town_dataset, tmp_path, TEMPORARY_FOLDER_VARIABLE) == ["1", "0"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")
def test_reading_again_and_again_does_not_leak(census, census_dataset):
    script = """
        import sys, pyarrow, rxdb
        def churn():
            for _ in range(30):
                for source in sources:
                    source.read("PERSONA").to_arrow()
                    pyarrow.RecordBatchReader.from_stream(source.read("PERSONA")).read_next_batch()
            return int(open("/proc/self/statm").read().split()[1]) >> 8
        sources = rxdb.open(sys.argv[1]), rxdb.load(sys.argv[2])
        before = churn()
        print(churn() - before)
    """
    assert int(run(script, census, census_dataset)[0]) < 30  # megabytes; the tables add up to 90


@posix_only
def test_ctrl_c_stops_the_core_and_leaves_it_usable(town_dataset):
    script = """
        import os, signal, sys, threading, rxdb
        dataset = rxdb.load(sys.argv[1])
        endless = dataset.sql("SELECT sum(hash(range)) FROM range(1000000000000)")
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            endless.to_pylist()
        except KeyboardInterrupt:
            print("interrupted", len(dataset.read("PERSONA")))
    """
    assert run(script, town_dataset) == ["interrupted", "6"]


@posix_only
def test_a_forked_child_is_told_to_spawn_and_can_drop_what_it_inherited(census):
    script = """
        import gc, os, sys, pyarrow, rxdb
        database = rxdb.open(sys.argv[1])
        table = database.read("PERSONA", labels=True)
        held, reader = table.to_arrow(), pyarrow.RecordBatchReader.from_stream(table)
        if os.fork() == 0:
            for attempt in table.to_arrow, reader.read_next_batch:
                try:
                    attempt()
                except Exception as error:
                    print("spawn" in str(error))
            print(len(held["EDAD"].to_pylist()))
            del database, table, held, reader, attempt
            gc.collect()
            sys.exit()
        print(os.wait()[1], reader.read_all().num_rows)
    """
    assert run(script, census) == ["True", "True", "3000", "0", "3000"]


@posix_only
def test_pythons_duckdb_loaded_globally_does_not_answer_for_ours():
    script = """
        import os, sys
        if sys.argv[1:]:
            sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)
            import duckdb
        import rxdb
        print(rxdb.info()["duckdb_version"])
    """
    assert run(script, "global") == run(script)


@pytest.mark.skipif(not find_library("tcmalloc_minimal"), reason="needs tcmalloc")
def test_a_preloaded_allocator_is_no_trouble(town_dataset, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", find_library("tcmalloc_minimal"))
    assert run("import sys, rxdb; print(rxdb.validate(sys.argv[1], 'full').ok)", town_dataset) == ["True"]


def test_the_main_job_needs_no_other_package_and_names_a_missing_one(census, tmp_path):
    script = """
        import sys
        sys.modules.update(dict.fromkeys(["pyarrow", "pandas", "polars", "numpy", "duckdb", "pyreadstat", "rich"]))
        import rxdb
        print("_cffi_backend" in sys.modules)
        table = rxdb.open(sys.argv[1]).extract(sys.argv[2] + "/out").read("PERSONA")
        print(table.export(sys.argv[2] + "/p.csv").rows, "EDAD" in table._repr_html_())
        try:
            table.to_arrow()
        except rxdb.Error as error:
            print("pip install pyarrow" in str(error), isinstance(error, ImportError))
    """
    assert run(script, census, tmp_path) == ["False", "3000", "True", "True", "True"]


def test_databases_and_datasets_travel_to_other_processes_by_path(town_source):
    assert len(pickle.loads(pickle.dumps(town_source)).read("PERSONA")) == 6
    with pytest.raises(rxdb.UsageError, match="one process"):
        pickle.dumps(town_source.read("PERSONA"))
