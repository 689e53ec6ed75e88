"""Real databases, against values that Redatam and open-redatam gave for them."""

import csv
import json
from collections import Counter

import pytest

import rxdb
from support.readers import with_pyarrow


def extract(path, output):
    return rxdb.open(path).extract(output, validation_level="full")


@pytest.fixture(scope="module")
def miranda(corpus, tmp_path_factory):
    return extract(corpus / "nmir/NmirEsp.dic", tmp_path_factory.mktemp("miranda"))


def test_nueva_miranda(miranda):
    assert (len(miranda.schema.entities), len(miranda.schema.variables)) == (18, 140)
    persons, dwellings = with_pyarrow(miranda, "PERSON"), with_pyarrow(miranda, "VIVIEN")
    assert (len(dwellings["vivien_key"]), len(persons["person_key"])) == (13_919, 52_189)
    assert len(set(dwellings["vivien_key"]) - set(persons["vivien_key"])) == 2_480
    states = Counter(persons["NHIJOS__state"])
    assert (states["missing"], states["not_applicable"]) == (1_044, 39_550)
    assert persons["NHIJOS"].count(None) == 1_044 + 39_550
    assert persons["EDAD"].count(0) == 1_290
    assert with_pyarrow(miranda, "MANZAN")["manzan_cmpcode"][0] == "501101001"


def test_nueva_miranda_in_portuguese(corpus, tmp_path):
    dataset = extract(corpus / "nmir/NmirPrt.dic", tmp_path)
    assert len(dataset.schema.variables) == 140
    assert {13_919, 52_189} <= {entity.rows for entity in dataset.schema.entities}


@pytest.mark.parametrize("kind", ["database", "dataset"])
def test_tabulate_reproduces_redatams_printed_tables(corpus, miranda, kind):
    source = miranda if kind == "dataset" else rxdb.open(corpus / "nmir/NmirEsp.dic")
    for title, cells in json.loads((corpus / "nmir/printed-tables.json").read_text("utf-8")).items():
        row, column = title.split(" by ")
        table = source.tabulate(column.split(".")[0], [row, column]).to_pylist()
        assert [[r[row], r[column], r["count"]] for r in table if None not in (r[row], r[column])] == cells


@pytest.mark.parametrize(
    ("dic", "dicx"), [("galapagos/cg15.dic", "cg15.dicX"), ("uru2011mini/uru2011mini.dic", "uru2011mini.dicx")]
)
def test_twins_agree_with_each_other_and_with_open_redatam(corpus, tmp_path, dic, dicx):
    folder = (corpus / dic).parent
    dataset = extract(corpus / dic, tmp_path / "dic")
    assert extract(folder / dicx, tmp_path / "dicx").fingerprint == dataset.fingerprint
    assert rxdb.open(folder).path == str(folder / dicx)

    def keys(entity):
        return with_pyarrow(dataset, entity.name)[entity.name.lower() + ("_cmpcode" if entity.area else "_key")]

    for entity in dataset.schema.entities[1:]:
        with open(folder / "dic-to-csv" / f"{entity.name}.csv", encoding="cp1252") as file:
            expected = list(csv.DictReader(file, delimiter=";"))
        table = with_pyarrow(dataset, entity.name)
        for variable in entity.variables:
            assert [str(value) for value in table[variable.name]] == [row[variable.name].rstrip() for row in expected]
        parent = dataset.schema.entity(entity.parent)
        if parent.parent:
            links = table[parent.name.lower() + ("_cmpcode" if parent.area else "_key")]
            parent_keys = keys(parent)
            assert links == [parent_keys[int(row[f"{parent.name}_REF_ID"]) - 1] for row in expected]


def test_uruguay_departments(corpus, tmp_path):
    dataset = extract(corpus / "uruguay2011-depto", tmp_path)
    table = with_pyarrow(dataset, dataset.schema.variable("REDCODEN").entity)
    assert table["REDCODEN"] == [int(code) for code in table["DEPTO"]] == list(range(1, 20))
    assert [area.code for area in dataset.areas("paysandu")] == ["11"]


@pytest.mark.parametrize(
    ("folder", "entities", "variables"),
    [("ar-eph", 7, 109), ("ecu2010", 10, 176), ("gtm2018", 7, 144), ("mex2020", 7, 222)],
)
def test_a_dictionary_without_data_inspects_but_does_not_extract(corpus, cli, tmp_path, folder, entities, variables):
    found = cli("inspect", corpus / folder, "--json").json
    assert len(found["entities"]) == entities
    assert sum(len(entity["variables"]) for entity in found["entities"]) == variables
    assert any(".ptr" in warning.lower() for warning in found["warnings"])
    assert cli("inspect", corpus / folder, "--output", tmp_path / "codebook.html").status == 0
    assert cli("extract", corpus / folder, "--output", tmp_path / "out").status == 12
    assert not (tmp_path / "out/_SUCCESS").exists()


@pytest.mark.parametrize(
    ("dictionary", "expected"),
    [
        (
            "mex2020",
            {
                "ELECTRICIDAD": {1: "valid"},
                "ESCOACUM": {99: "missing"},
                "INGTRHOG": {999999: "missing"},
                "PERSONA.edad": {199: "missing"},
                "COCINA": {},
            },
        ),
        ("ecu2010", {"P36": {98: "missing", 99: "missing"}, "P091": {}, "P39M": {}}),
        ("ar-eph", {"QUINQUEN": {9: "valid"}, "CH03": {9: "valid"}, "CH06": {}}),
        ("nmir/NmirEsp.dic", {"PERSON.CURSO": {0: "valid"}, "PERSON.NHIJOS": {}}),
    ],
)
def test_what_real_dictionaries_mean(corpus, dictionary, expected):
    schema = rxdb.open(corpus / dictionary).schema
    assert {name: {d.code: d.state for d in schema.variable(name).decisions} for name in expected} == expected


def test_kindergarten_is_an_answer_and_the_warning_stands_out(miranda):
    assert with_pyarrow(miranda, "PERSON")["CURSO"].count(0) == 4_876
    first, *others = miranda.extraction["warnings"]
    assert "Kinder" in first
    assert len(others) == 1
