"""Nothing is counted before it is needed, and nothing is discovered twice."""

import shutil
import zipfile
from concurrent.futures import ProcessPoolExecutor

import pytest

import rxdb
from support.standin import as_rxdb


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RXDB_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "cache"


@pytest.fixture(scope="module")
def nation(tmp_path_factory):
    return rxdb.sample(tmp_path_factory.mktemp("nation") / "classic", persons=30_000)


@pytest.mark.parametrize("switches", [{}, {"version": "1.1.0"}, {"national_define": "rejected", "foreign": "last"}])
def test_one_radio_scans_no_records_nationally(standin, nation, tmp_path, switches):
    radio = {"RADIO": rxdb.open(nation).areas(entity="RADIO")[5].code}
    engine = standin(**switches)
    dataset = engine.open(as_rxdb(nation)).extract(tmp_path / "out", selection=radio)
    assert dataset.fingerprint == rxdb.open(nation).extract(tmp_path / "native", selection=radio).fingerprint
    of_records = [text for text in engine.programs() if any(e in text for e in ["VIVIENDA.", "HOGAR.", "PERSONA."])]
    assert of_records and all("SELECTION RADIO" in text or "SELECTION FRAC" in text for text in of_records)


def test_a_second_inspect_runs_no_program(standin, database_path, cli, cache):
    engine = standin()
    command = "inspect", database_path, "--redengine", engine.library, "--json"
    first = cli(*command).json
    assert engine.programs()
    engine.forget()
    assert cli(*command).json == first
    assert not engine.programs()


def test_a_zip_file_is_known_again(standin, database_path, tmp_path, cache):
    with zipfile.ZipFile(tmp_path / "census.zip", "w") as archive:
        for file in database_path.parent.iterdir():
            archive.write(file, file.name)
    engine = standin()
    engine.open(tmp_path / "census.zip").inspect()
    engine.forget()
    engine.open(tmp_path / "census.zip").inspect()
    assert not engine.programs()


@pytest.mark.parametrize("change", ["source", "engine", "flipped", "cut"])
def test_a_stale_or_damaged_entry_is_discarded(standin, database_path, tmp_path, cache, change):
    path = shutil.copytree(database_path.parent, tmp_path / "copy") / database_path.name
    engine = standin()
    before = engine.open(path).inspect().to_dict()["entities"]
    (entry,) = cache.iterdir()
    stored = entry.read_bytes()
    changed, contents = {
        "source": (path.with_name("test-001.rbfx"), b"another release"),
        "engine": (tmp_path / "newer", engine.library.read_bytes()),
        "flipped": (entry, stored[:-9] + bytes([stored[-9] ^ 1]) + stored[-8:]),
        "cut": (entry, stored[:40]),
    }[change]
    changed.write_bytes(contents)
    if change == "engine":
        changed.replace(engine.library)
    engine.forget()
    assert engine.open(path).inspect().to_dict()["entities"] == before
    assert engine.programs() and list(cache.iterdir()) == [entry]


def test_no_value_is_kept(standin, database_path, tmp_path, cache):
    standin().open(database_path).extract(tmp_path / "out")
    (entry,) = cache.iterdir()
    assert b"PERSONA" in entry.read_bytes()
    assert not any(value.encode() in entry.read_bytes() for value in ["ñandú", "Córdoba", "Mujer"])


def test_workers_are_handed_the_findings_even_without_a_cache(standin, database_path, native, tmp_path, cache):
    cache.parent.write_text("a file, so that no folder can be made")
    engine = standin()
    database = engine.open(database_path)
    planned = database.plan(part_rows=20)["programs"]
    engine.forget()
    with ProcessPoolExecutor(2) as processes:
        assert database.extract(tmp_path / "out", part_rows=20, executor=processes).fingerprint == native.fingerprint
    assert len(engine.programs()) == planned
