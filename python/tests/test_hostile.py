"""Dictionaries that are damaged, oversized, or made to reach where they should not."""

import struct

import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.readers import with_duckdb


def simple(folder, entity="E", variable="X"):
    return write(folder, Entity("R", children=[Entity(entity, [2], [Variable(variable, [5, 6])])]))


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("declared", ["..\\secret.rbf", "../secret.rbf", "{outside}", "db/../../secret.rbf"])
def test_a_path_never_leaves_the_databases_folder(tmp_path, declared):
    path = simple(tmp_path / "db")
    (column,) = path.parent.glob("*.rbf")
    column.rename(tmp_path / "secret.rbf")
    replace(path, column.name, declared.format(outside=tmp_path / "secret.rbf"))
    with pytest.raises(rxdb.DatabaseOpenError, match=r"secret\.rbf is absent"):
        rxdb.open(path).extract(tmp_path / "out")


@pytest.mark.parametrize("name", ["../E", "a/b", "a\\b", "..", "C:", "_SUCCESS", "_checkpoints", "codebook.json"])
def test_an_entity_cannot_name_another_place(tmp_path, name):
    with pytest.raises(rxdb.SchemaError, match="folder"):
        rxdb.open(simple(tmp_path / "db", entity=name))


def test_names_stay_names_in_sql(tmp_path):
    name = "x\"); DROP VIEW E; --'"
    dataset = rxdb.open(simple(tmp_path / "db", "E'[1];", name)).extract(tmp_path / "out", validation_level="full")
    assert dataset.sql('FROM "E\'[1];"').to_arrow()[name].to_pylist() == [5, 6]


def test_a_private_file_is_not_taken_for_its_namesake(tmp_path):
    path = write(tmp_path, Entity("R", children=[Entity("E", [1], [Variable("A", [1]), Variable("B", [2])])]))
    first, second = sorted(file.name for file in tmp_path.glob("*.rbf"))
    replace(path, second, f"D:\\private\\{first}")
    with pytest.raises(rxdb.DatabaseOpenError, match=r"E\.B.*belongs to another variable"):
        rxdb.open(path).read("E")


@pytest.mark.parametrize(
    "body",
    [
        "<entity><name>E</name>" * 100_000,
        "<x>" * 100_000,
        "".join(f"<entity><name>E{n}</name></entity>" for n in range(2001)),
        "".join(f"<variable><name>V{n}</name></variable>" for n in range(50_001)),
    ],
    ids=["entities deep", "elements deep", "entities", "variables"],
)
def test_a_dictionary_beyond_the_limits_is_refused(tmp_path, body):
    (tmp_path / "big.dicx").write_text(f"<redDictionary_XML><root><name>R</name>{body}</root></redDictionary_XML>")
    with pytest.raises(rxdb.SchemaError, match="beyond the limits"):
        rxdb.open(tmp_path / "big.dicx")


def test_a_huge_file_or_row_count_is_refused(tmp_path):
    path = simple(tmp_path / "db")
    max(path.parent.glob("*.ptr")).write_bytes(struct.pack("<2I", 0, 4_000_000_000))
    with pytest.raises(rxdb.DatabaseOpenError, match="beyond the limit"):
        rxdb.open(path).extract(tmp_path / "out")
    with path.open("r+b") as file:
        file.truncate(65 << 20)
    with pytest.raises(rxdb.DatabaseOpenError, match="beyond the limit"):
        rxdb.open(path)


@pytest.mark.parametrize(
    ("codec", "declared"),
    [("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16"), ("cp1252", "windows-1252"), ("latin1", "ISO-8859-1")],
)
def test_a_dicx_as_editors_save_it(town_path, town_dataset, tmp_path, codec, declared):
    text = town_path.read_text(encoding="utf-8").replace("UTF-8", declared).replace("><", ">\r\n<")
    town_path.write_bytes(text.encode(codec))
    dataset = rxdb.open(town_path).extract(tmp_path / "out")
    assert dataset.fingerprint == town_dataset.fingerprint
    assert dataset.schema.variable("NIVEL").label == "Nivel de educación"


@pytest.mark.parametrize(("codes", "why"), [(["01", "01"], "repeats"), (["01", "  "], "blank")])
def test_a_selectable_entity_with_bad_codes_holds_records(tmp_path, codes, why):
    database = rxdb.open(write(tmp_path / "db", Entity("R", children=[area("A", [2], codes)])))
    assert any(why in warning for warning in database.inspect().to_dict()["warnings"])
    assert with_duckdb(database.extract(tmp_path / "out").path, "A")["a_key"] == ["1", "2"]
