"""Tables, keys, selections and the errors of extraction."""

import json
import os
import struct

import pytest

import rxdb
from support import classic, town
from support.classic import Entity, Variable
from support.readers import with_pyarrow


def tables(dataset):
    return sorted(name for name in os.listdir(dataset) if name.isupper() and name != "_SUCCESS")


def file_of(town_path, entity, variable=None):
    """The data file that the test writer gave to an entity or a variable."""
    order = [(e.name, v) for e in town.tree().walk() for v in (None, *(v.name for v in e.variables))]
    return next(town_path.parent.glob(f"test{order.index((entity, variable)):04}.*"))


def test_columns_and_keys(town_dataset):
    assert tables(town_dataset) == ["DPTO", "EMIGRANTE", "ESCUELA", "FINCA", "HOGAR", "PERSONA", "PROV"]
    assert list(with_pyarrow(town_dataset, "EMIGRANTE").items()) == [
        ("prov_cmpcode", ["06"] * 3),
        ("dpto_cmpcode", ["06007"] * 3),
        ("hogar_key", ["06007:1", "06007:1", "06007:2"]),
        ("hogar_seq", [1, 1, 2]),
        ("emigrante_key", ["06007:1", "06007:2", "06007:3"]),
        ("emigrante_seq", [1, 2, 3]),
        ("emigrante_pos", [1, 2, 1]),
        ("EDAD", [30, 31, 25]),
    ]
    assert with_pyarrow(town_dataset, "DPTO")["dpto_cmpcode"] == ["02007", "02014", "06007"]
    assert with_pyarrow(town_dataset, "ESCUELA")["escuela_key"] == ["02:1", "06:1", "06:2"]
    assert with_pyarrow(town_dataset, "FINCA")["finca_key"] == ["1", "2"]


def test_an_areas_rows_are_the_same_alone_in_its_parent_and_in_the_whole(census, census_dataset, tmp_path):
    radio = census_dataset.areas(entity="RADIO")[20].code
    database = rxdb.open(census)
    alone = database.extract(tmp_path / "alone", selection={"RADIO": radio})
    in_parent = database.extract(tmp_path / "parent", selection={"DPTO": radio[:5]}, partition="FRAC")

    def rows(dataset, table):
        columns = with_pyarrow(dataset, table)
        return [row for row in zip(*columns.values(), strict=True) if row[3] == radio]

    for table in "RADIO", "VIVIENDA", "HOGAR", "PERSONA":
        assert rows(alone, table) == rows(in_parent, table) == rows(census_dataset, table) != []


def test_the_partition_does_not_change_the_fingerprint(census, census_dataset, tmp_path):
    for level in "PROV", "FRAC", "RADIO":
        assert rxdb.open(census).extract(tmp_path / level, partition=level).fingerprint == census_dataset.fingerprint


def test_selections_unite_and_leave_other_branches_out(town_database, tmp_path):
    dataset = town_database.extract(tmp_path, selection={"dpto": ["06007", "02014", "06007"]})
    assert tables(dataset) == ["DPTO", "EMIGRANTE", "HOGAR", "PERSONA", "PROV"]
    assert with_pyarrow(dataset, "PROV")["prov_cmpcode"] == ["02", "06"]
    assert with_pyarrow(dataset, "PERSONA")["persona_key"] == ["06007:1", "06007:2"]


def test_variables_narrow_the_tables(town_database, tmp_path):
    dataset = town_database.extract(tmp_path, entity="persona", variables=["p02", "ESCUELA.TIPO"])
    assert tables(dataset) == ["DPTO", "ESCUELA", "HOGAR", "PERSONA", "PROV"]
    assert list(with_pyarrow(dataset, "PERSONA"))[-2:] == ["persona_pos", "SEXO"]
    assert list(with_pyarrow(dataset, "HOGAR")) == ["prov_cmpcode", "dpto_cmpcode", "hogar_key", "hogar_seq"]


def test_a_generated_name_gives_way_to_a_stored_one(tmp_path):
    clash = [Variable("T_KEY", [7]), Variable("N", [9], missing=9), Variable("n__STATE", [5])]
    database = rxdb.open(classic.write(tmp_path / "db", Entity("R", children=[Entity("T", [1], clash)])))
    table = with_pyarrow(database.extract(tmp_path / "out", validation_level="full"), "T")
    assert table == {
        "t_key_": ["1"],
        "t_seq": [1],
        "T_KEY": [7],
        "N": [None],
        "n__STATE": [5],
        "N__state_": ["missing"],
    }


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"entity": "PERSNA"}, rxdb.UsageError, "PERSNA.*PERSONA"),
        ({"variables": ["SEXXO"]}, rxdb.UsageError, "SEXXO.*SEXO"),
        ({"variables": ["EDAD"]}, rxdb.VariableAmbiguityError, "PERSONA.EDAD, EMIGRANTE.EDAD"),
        ({"variables": []}, rxdb.UsageError, "variables is empty"),
        ({"selection": {"PROV": "2"}}, rxdb.UsageError, "PROV"),
        ({"selection": {"PROV": 2}}, rxdb.UsageError, "leading zeros"),
        ({"selection": {"PROV": []}}, rxdb.UsageError, "selection is empty"),
        ({"selection": {"HOGAR": "1"}}, rxdb.UsageError, "HOGAR"),
        ({"selection": {"PROV": "02"}, "entity": "FINCA"}, rxdb.UsageError, "FINCA"),
        ({"partition": "PERSONA"}, rxdb.UsageError, "PERSONA"),
        ({"workers": "two"}, rxdb.UsageError, "workers"),
        ({"validation_level": "most"}, rxdb.UsageError, "most"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(town_database, tmp_path, arguments, error, words):
    with pytest.raises(error, match=words):
        town_database.extract(tmp_path / "out", **arguments)
    assert not list(tmp_path.glob("out/*"))


def test_every_damaged_file_is_named_at_once(town_path, tmp_path):
    short, absent, falling = (
        file_of(town_path, "FINCA", "HA"),
        file_of(town_path, "HOGAR", "TIPO"),
        file_of(town_path, "PERSONA"),
    )
    short.write_bytes(short.read_bytes()[:-1])
    absent.unlink()
    falling.write_bytes(struct.pack("<5I", 0, 3, 2, 4, 6))
    with pytest.raises(rxdb.DatabaseOpenError) as caught:
        rxdb.open(town_path).extract(tmp_path / "out")
    assert all(file.name in str(caught.value) for file in (short, absent, falling))
    assert not (tmp_path / "out/_SUCCESS").exists()


def test_skip_unavailable_leaves_a_recorded_gap(town_path, tmp_path):
    file_of(town_path, "HOGAR", "TIPO").unlink()
    with pytest.warns(rxdb.ExtractionWarning, match="HOGAR.TIPO"):
        dataset = rxdb.open(town_path).extract(tmp_path / "out", skip_unavailable=True)
    assert "TIPO" not in with_pyarrow(dataset, "HOGAR")
    assert [(gap["entity"], gap["variable"]) for gap in dataset.manifest["skipped"]] == [("HOGAR", "TIPO")]


def test_a_folder_of_other_files_is_left_alone(town_database, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(rxdb.Error):
        town_database.extract(tmp_path, overwrite=True)
    assert os.listdir(tmp_path) == ["thesis.txt"]


def test_an_open_database_follows_its_files(town_path):
    database = rxdb.open(town_path)
    assert database.schema.entity("FINCA").rows == 2
    changed = town.tree()
    changed.children[1] = Entity("FINCA", [3], [Variable("HA", [1.0, 2.0, 3.0], "DBL")])
    classic.write(town_path.parent, changed)
    assert database.read("FINCA", ["HA"]).to_pylist() == [{"HA": 1}, {"HA": 2}, {"HA": 3}]
    assert database.schema.entity("FINCA").rows == 3


def test_progress_reaches_a_callback(tmp_path):
    seen = []
    rxdb.sample(tmp_path, persons=1_000_000, progress=seen.append)
    assert [p.done for p in seen] == sorted(p.done for p in seen)
    assert {p.total for p in seen} == {1_000_000}


def test_a_name_that_is_anothers_alias_is_reached_in_quotes(tmp_path):
    variables = [Variable("B", [1]), Variable("C", [2], alias="B")]
    database = rxdb.open(classic.write(tmp_path / "db", Entity("R", children=[Entity("P", [1], variables)])))
    with pytest.raises(rxdb.VariableAmbiguityError, match=r"P\.B, P\.C"):
        database.read("P", "P.B")
    assert database.read("P", 'P."B"').to_pylist() == [{'P."B"': 1}]
    assert rxdb.validate(database.extract(tmp_path / "out"), source=database).ok


def test_an_open_database_finds_a_file_that_arrives(town_path, town_dataset, tmp_path):
    file = max(town_path.parent.glob("*.rbf"))
    aside = file.rename(tmp_path / "aside")
    database = rxdb.open(town_path)
    database.extract(tmp_path / "out", skip_unavailable=True)
    aside.rename(file)
    assert database.extract(tmp_path / "out", resume=True).fingerprint == town_dataset.fingerprint


@pytest.mark.parametrize(
    ("level", "checks"),
    [
        ("structural", ""),
        ("counts", "partition_rows keys parent_keys links"),
        ("reaggregate", "partition_rows keys parent_keys links frequencies value_order fingerprint"),
    ],
)
def test_the_report_has_the_checks_that_ran_and_no_others(town_database, standin, tmp_path, level, checks):
    native = ["manifests", "files", "schemas", "checkpoints", *checks.split()]
    through_engine = [name for name in native if name not in ("links", "value_order")]
    for name, source, expected in (
        ("a", town_database, native),
        ("b", standin().open(town_database.path), through_engine),
    ):
        dataset = source.extract(tmp_path / name, validation_level=level)
        sealed = json.loads((tmp_path / name / "validation.json").read_text("utf-8"))
        assert [check["name"] for check in sealed["checks"]] == expected
        assert [check.name for check in rxdb.validate(dataset, level).checks] == expected
