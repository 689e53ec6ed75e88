"""What only Windows does: files held open, device names, verbatim paths and code pages."""

import subprocess
import sys
import threading

import pytest

import rxdb
from support.classic import Entity, Variable, area, write

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="about Windows")


def test_overwrite_leaves_the_old_dataset_whole_while_a_part_is_open(census, tmp_path):
    database = rxdb.open(census)
    old = database.extract(tmp_path / "out")
    part = sorted((tmp_path / "out" / "PERSONA").iterdir())[-1]
    changed = {"entity": "HOGAR"}
    with part.open("rb"), pytest.raises(rxdb.OutputError, match=f"{part.name} is open in another program.*resume"):
        database.extract(tmp_path / "out", overwrite=True, **changed)
    assert rxdb.validate(tmp_path / "out", level="full").ok
    assert rxdb.load(tmp_path / "out").fingerprint == old.fingerprint
    new = database.extract(tmp_path / "out", resume=True, **changed)
    assert new.fingerprint == database.extract(tmp_path / "other", **changed).fingerprint != old.fingerprint


def test_an_export_over_an_open_file_names_it_and_keeps_it(census_dataset, tmp_path):
    path = tmp_path / "areas.csv"
    path.write_bytes(b"mine")
    with path.open("rb"), pytest.raises(rxdb.OutputError, match=r"areas\.csv is open in another program.*close it"):
        census_dataset.read("PROV").export(path, overwrite=True)
    assert path.read_bytes() == b"mine"
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_is_open_for_a_moment_is_waited_for(census_dataset, tmp_path):
    path = tmp_path / "areas.csv"
    path.write_bytes(b"mine")
    table = census_dataset.read("PROV")
    threading.Timer(0.3, path.open("rb").close).start()
    table.export(path, overwrite=True)
    assert b"prov_cmpcode" in path.read_bytes()


def test_verbatim_paths(census, tmp_path):
    dataset = rxdb.open(rf"\\?\{census}").extract(rf"\\?\{tmp_path}\out")
    assert rxdb.validate(rf"\\?\{tmp_path}\out", level="full").ok
    counted = dataset.sql("SELECT count(*) AS n FROM PERSONA").to_arrow()
    assert counted["n"].to_pylist() == [3000]


def test_an_entity_named_like_a_device_is_refused_before_any_work(tmp_path):
    records = Entity("AUX", [2], [Variable("V", [1, 2])])
    root = Entity("ROOT", [1], children=[area("ZONE", [1], ["1"], children=[records])])
    database = rxdb.open(write(tmp_path / "source", root))
    with pytest.raises(rxdb.SchemaError, match="no folder named AUX"):
        database.extract(tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert database.read("AUX").to_arrow()["V"].to_pylist() == [1, 2]


def test_redirected_output_keeps_every_letter(census):
    done = subprocess.run([sys.executable, "-m", "rxdb", "inspect", census], capture_output=True, check=True)
    assert "└" in done.stdout.decode("utf-8")


def test_a_library_that_does_not_load_is_explained_without_gaps(tmp_path):
    library = tmp_path / "engine.dll"
    library.write_bytes(b"not a library")
    database = tmp_path / "census.rxdb"
    database.write_bytes(b"")
    with pytest.raises(rxdb.IncompatibleRuntimeError) as caught:
        rxdb.open(database, "redengine", redengine=library)
    assert "%1" not in str(caught.value)
