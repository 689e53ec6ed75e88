"""Opening folders and ZIP files."""

import io
import json
import os
import subprocess
import sys
import warnings
import zipfile

import pytest

import rxdb
from support import classic, town
from support.system import TEMPORARY_FOLDER_VARIABLE, WINDOWS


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
    output = folder / ("k=v [a]" if WINDOWS else "k=v *")  # no name there may have a star
    dataset = rxdb.open(classic.write(folder / "base", town.tree())).extract(output, validation_level="full")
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
    again = json.loads(subprocess.check_output(command, env={**os.environ, TEMPORARY_FOLDER_VARIABLE: str(scratch)}))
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


def packed(entries):
    """The bytes of a ZIP file with exactly these names and contents."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(), zipfile.ZipFile(buffer, "w") as out:
        warnings.simplefilter("ignore")  # about repeated names
        for name, content in entries:
            out.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def under(prefix, entries):
    return [(prefix + name, content) for name, content in entries]


def lay_out(folder, entries):
    for name, content in entries:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture
def files(town_path):
    return [(file.name, file.read_bytes()) for file in sorted(town_path.parent.iterdir())]


OFFICE = packed([("[Content_Types].xml", b"<Types/>")])
PAPERS = [("tablas.xlsx", OFFICE), ("manual.docx", OFFICE), ("anexo", OFFICE), ("docs.zip", packed([("a.pdf", b"")]))]
RAR, SEVEN_ZIP = b"Rar!\x1a\x07\x01\x00 and so on", b"7z\xbc\xaf\x27\x1c and so on"
# What lies in the user's folder, and the path that the user gives.
DOWNLOADS = {
    "a / entry": (lambda f: [("c.zip", packed([("/", b""), ("./", b""), *f]))], "c.zip"),
    "names from /": (lambda f: [("c.zip", packed(under("/Base/", f)))], "c.zip"),
    "an unmarked folder": (lambda f: [("c.zip", packed([("Base", b""), *under("Base/", f)]))], "c.zip"),
    "a repeated note": (lambda f: [("c.zip", packed([("LEEME.txt", b"1"), *f, ("LEEME.txt", b"2")]))], "c.zip"),
    "everything twice": (lambda f: [("c.zip", packed(f + f))], "c.zip"),
    "a ZIP inside": (lambda f: [("c.zip", packed([*PAPERS, ("datos/base.zip", packed(f))]))], "c.zip"),
    "no extension": (lambda f: [("descarga", packed(f))], "descarga"),
    "another extension": (lambda f: [("descarga.php", packed(f))], "descarga.php"),
    "four folders deep": (lambda f: under("a/b/c/d/", f), "."),
    "four folders deep in a ZIP": (lambda f: [("c.zip", packed(under("a/b/c/d/", f)))], "c.zip"),
    "a folder with one ZIP": (lambda f: [*PAPERS, ("mapas.rar", RAR), ("c.zip", packed(f))], "."),
    "a folder with one bare ZIP": (lambda f: [*PAPERS, ("censo v1.2", packed(f))], "."),
    "a ZIP beside what it held": (lambda f: [*PAPERS, ("c.zip", b"cut short"), *under("Base/", f)], "."),
}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_downloads_open_as_they_come(files, tmp_path, monkeypatch, name):
    entries, given = DOWNLOADS[name]
    lay_out(tmp_path / "mine", entries(files))
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv(TEMPORARY_FOLDER_VARIABLE, str(tmp_path / "scratch"))
    with rxdb.open(tmp_path / "mine" / given) as database, rxdb.open(database.path) as again:
        assert again.path == database.path
        assert [row["EDAD"] for row in database.read("PERSONA", "EDAD").to_pylist()] == [42, 40, 3, None, 0, 67]
    assert os.listdir(tmp_path / "scratch") == []


@pytest.mark.parametrize("name", ["test0001.ptr", "test.dicx"])
def test_a_database_file_with_two_contents_is_ambiguous(files, tmp_path, name):
    for entries in [(name, b"other"), *files], [*files, (name, b"other")]:
        lay_out(tmp_path, [("c.zip", packed(entries))])
        with pytest.raises(rxdb.DatabaseOpenError, match=f"ambiguous: it holds {name} more than once"):
            rxdb.open(tmp_path / "c.zip")


def test_one_of_several_zips_must_be_named(files, tmp_path):
    lay_out(tmp_path, [("c.zip", packed([("2010.zip", packed(files)), ("2022.zip", packed(files)), *PAPERS]))])
    with pytest.raises(rxdb.DatabaseOpenError, match=r"- 2010\.zip\n  - 2022\.zip\nName one"):
        rxdb.open(tmp_path / "c.zip")
    assert len(rxdb.open(tmp_path / "c.zip/2022.zip").read("PERSONA")) == 6


def test_zips_within_zips_have_an_end(files, tmp_path):
    for _ in range(5):
        files = [("c.zip", packed(files))]
    lay_out(tmp_path, files)
    with pytest.raises(rxdb.DatabaseOpenError, match="within 4 ZIP files"):
        rxdb.open(tmp_path / "c.zip")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [("c.rar", RAR, "RAR"), ("c.7z", SEVEN_ZIP, "7z"), ("c", RAR, "RAR"), ("c.zip", SEVEN_ZIP, "7z")],
)
def test_other_archives_are_named(tmp_path, name, content, kind):
    entries = [(name, content), *PAPERS]
    lay_out(tmp_path, [*under("folder/", entries), ("outer.zip", packed(entries))])
    for given in f"folder/{name}", "folder", "outer.zip":
        with pytest.raises(rxdb.DatabaseOpenError, match=f"{name} is a {kind} archive.*unpack it"):
            rxdb.open(tmp_path / given)


def test_what_a_killed_process_unpacked_goes_at_the_next_run(town_path, tmp_path, monkeypatch):
    zipped, scratch = archive(tmp_path / "c.zip", town_path.parent, ""), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv(TEMPORARY_FOLDER_VARIABLE, str(scratch))
    script = "import sys, rxdb; database = rxdb.open(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script, zipped], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        rxdb.open(zipped).close()
        assert len(list(scratch.rglob("test.dicx"))) == 1
        run.kill()
    rxdb.open(town_path).close()
    assert os.listdir(scratch) == []
