"""Large tables, progress, Ctrl-C and bare installations."""

import signal
import subprocess
import sys
import time

import numpy
import pytest

import rxdb
from export.readers import PYREADSTAT


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return rxdb.open(rxdb.sample(tmp_path_factory.mktemp("large"), persons=150_000))


def test_many_batches_keep_their_order(large, tmp_path, format):
    table = large.read("PERSONA", ["persona_key", "P15"])
    frame = PYREADSTAT[format](table.export(tmp_path / f"t.{format}").path)[0]
    expected = table.to_arrow()
    assert frame.persona_key.tolist() == expected["persona_key"].to_pylist()
    numpy.testing.assert_array_equal(frame.P15.to_numpy(float), expected["P15"].to_numpy())


@pytest.mark.parametrize("memory_limit", [None, 1_000_000], ids=["held", "on disk"])
def test_a_query_is_run_once(town_dataset, tmp_path, monkeypatch, format, memory_limit):
    # A second run would give another widest text, for which the file has no room.
    query = """SELECT i, n, repeat('x', n) AS x
        FROM (SELECT i, CASE WHEN random() < 1e-4 THEN 1 + i % 50 ELSE 1 END AS n FROM range(100000) AS t(i))
        ORDER BY random()"""
    table = town_dataset.sql(query)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    frame = PYREADSTAT[format](table.export(tmp_path / f"t.{format}", memory_limit=memory_limit).path)[0]
    assert sorted(frame.i) == list(range(100_000)) != frame.i.tolist()
    assert frame.x.str.len().tolist() == frame.n.tolist()
    assert list(scratch.rglob("*.arrows")) == []


def test_long_stata_texts_of_many_batches(town_dataset, tmp_path):
    query = "SELECT i, CASE WHEN i % 9999 = 0 THEN repeat('é', 2000) || i END AS x FROM range(150000) AS t(i)"
    frame = PYREADSTAT["dta"](town_dataset.sql(query).export(tmp_path / "t.dta").path)[0]
    assert frame.x.tolist() == ["" if i % 9999 else "é" * 2000 + str(i) for i in frame.i]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("stage", ["running the query", "exporting"])
def test_progress_shows_and_ctrl_c_stops_at_once_leaving_no_file(town_dataset, tmp_path, stage):
    script = """if True:
        import signal, sys, rxdb
        signal.signal(signal.SIGINT, signal.default_int_handler)
        source, path, stage = sys.argv[1:]
        rows = 10**6 if stage == "exporting" else 10**12
        query = f"SELECT repeat('x', if(i = 0, 2000, 1)) AS x FROM range({rows}) AS t(i)"
        def show(progress):
            if progress.stage != "exporting" or progress.seconds_left:
                print(progress.stage, flush=True)
        rxdb.load(source).sql(query).export(path, progress=show)
    """
    command = [sys.executable, "-c", script, town_dataset.path, tmp_path / "t.dta", stage]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert f"{stage}\n" in process.stdout
        began = time.monotonic()
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate()[1]
    assert time.monotonic() - began < 3
    assert list(tmp_path.iterdir()) == []


def test_no_other_package_is_needed(town_dataset, tmp_path):
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["pyarrow", "pandas", "numpy", "pyreadstat"]))
        import rxdb
        for format in "dta", "sav", "xpt":
            rxdb.load(sys.argv[1]).read("FINCA", "HA").export(f"{sys.argv[2]}/t.{format}")
    """
    subprocess.run([sys.executable, "-c", script, town_dataset.path, tmp_path], check=True)
    for format, read in PYREADSTAT.items():
        assert read(tmp_path / f"t.{format}")[0].HA.tolist() == [1.5, 20.25]
