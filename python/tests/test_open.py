"""Opening folders and ZIP files."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

import rxdb
from support import classic, town


def archive(path, folder, *prefixes):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as out:
        for prefix in prefixes:
            for file in folder.iterdir():
                out.write(file, prefix + file.name)
    return path


def test_a_folder_with_twin_dictionaries_is_one_database(town_path):
    assert rxdb.open(town_path.parent).path == str(town_path)
    assert rxdb.open(town_path.parent.parent).path == str(town_path)


def test_two_databases_in_a_folder_are_listed(town_path):
    classic.write(town_path.parent, town.tree(), stem="other")
    with pytest.raises(rxdb.DatabaseOpenError, match=r"(?s)other\.dicx.*test\.dicx"):
        rxdb.open(town_path.parent)


def test_what_is_no_database_says_so(tmp_path, town_dataset):
    for path, words in (
        (tmp_path, "no Redatam dictionary"),
        (tmp_path / "x.dic", "no file"),
        (town_dataset, "rxdb.load"),
    ):
        with pytest.raises(rxdb.DatabaseOpenError, match=words):
            rxdb.open(path)


def test_awkward_paths(town_dataset, tmp_path):
    folder = tmp_path / "Censo [año 2022] o'higgins"
    dataset = rxdb.open(classic.write(folder / "base", town.tree())).extract(folder / "k=v *", validation_level="full")
    assert dataset.fingerprint == town_dataset.fingerprint
    assert dataset.sql("SELECT count(*) AS n FROM PERSONA").to_pylist() == [{"n": 6}]


def test_another_code_page(tmp_path):
    tree = town.tree()
    tree.children[0].children[0].children = []
    path = classic.write(tmp_path, tree, encoding="cp850")
    assert [area.name for area in rxdb.open(path, encoding="cp850").areas(entity="PROV")] == ["Córdoba", "Neuquén"]


def test_a_zip_extracts_resumes_and_leaves_nothing_unpacked(town_path, town_dataset, tmp_path):
    zipped = archive(tmp_path / "Censo.ZIP", town_path.parent, "Censo/Base/", "__MACOSX/")
    with rxdb.open(zipped) as database:
        source = database.inspect().to_dict()["source"]
        assert source["path"] == database.path == str(zipped / "Censo/Base/test.dicx")
        assert database.extract(tmp_path / "out").fingerprint == town_dataset.fingerprint
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "rxdb", "extract", zipped, "--output", tmp_path / "out", "--resume", "--json"]
    again = json.loads(subprocess.check_output(command, env={**os.environ, "TMPDIR": str(scratch)}))
    assert again["reused"] == again["parts"]
    assert os.listdir(scratch) == []


def test_one_of_several_databases_in_a_zip_can_be_named(town_path, tmp_path):
    zipped = archive(tmp_path / "c.zip", town_path.parent, "Base X/", "Base Y\\")
    # A name as Windows in Spanish writes it: code page 850, and no UTF-8 flag.
    zipped.write_bytes(zipped.read_bytes().replace(b"Base X/", "Base Ó/".encode("cp850")))
    with pytest.raises(rxdb.DatabaseOpenError, match=r"(?s)Base Y/test\.dicx.*Base Ó/test\.dicx"):
        rxdb.open(zipped)
    for within in "Base Ó/test.dic", "Base Y":
        assert len(rxdb.open(zipped / within).read("PERSONA")) == 6


def test_a_zip_cannot_write_outside_its_folder(town_path, tmp_path):
    zipped = archive(tmp_path / "c.zip", town_path.parent, "")
    with zipfile.ZipFile(zipped, "a") as out:
        out.writestr("../escaped.txt", "x")
    with pytest.raises(rxdb.DatabaseOpenError, match="leads outside"):
        rxdb.open(zipped)


def test_a_damaged_zip_is_refused(town_path, tmp_path):
    stored = tmp_path / "stored.zip"
    with zipfile.ZipFile(stored, "w") as out:
        for file in town_path.parent.iterdir():
            out.write(file, file.name)
    whole = stored.read_bytes()
    for damaged, words in (whole[:-40], "not a readable ZIP"), (whole.replace(b"Capital", b"Kapital"), "checksum"):
        stored.write_bytes(damaged)
        with pytest.raises(rxdb.DatabaseOpenError, match=words):
            rxdb.open(stored)


def test_a_closed_database_says_so_but_its_tables_live_on(town_path):
    with rxdb.open(town_path) as database:
        table, schema = database.read("FINCA", "HA"), database.schema
    with pytest.raises(rxdb.UsageError, match="closed"):
        database.read("FINCA")
    assert table.to_pylist() == [{"HA": 1.5}, {"HA": 20.25}]
    assert schema.variable("HA").type == "REAL"
