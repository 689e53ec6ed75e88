"""Selecting areas: mistakes, and datasets that hold only some."""

import warnings
from pathlib import Path

import pytest

import rxdb
from support import classic, tamper
from support.classic import Entity, Variable, area


@pytest.mark.parametrize(
    ("selection", "hint"),
    [
        ("PROV=2", 'did you mean "02"'),
        ("PROV=002", 'did you mean "02"'),
        ("DPTO=007", 'starts with that of its PROV, as in "02007", "06007"'),
        ("DPTO=rio seco", r'is a name, .*"02014" \(Río Seco, Córdoba\)'),
        ("DPTO=99999", 'its codes look like "02007"'),
        ("SEXO=1", "PERSONA.SEXO is a variable, and a selection takes an area; the areas here are: PROV, DPTO"),
        ("IDPROV=02", "name the entity PROV"),
    ],
)
def test_the_hint_fits_the_mistake(town_source, selection, hint):
    with pytest.raises(rxdb.UsageError, match=hint):
        town_source.read("PERSONA", selection=selection)


def test_hints_spell_options_as_the_interface_does(town_database, town_dataset, cli):
    with pytest.raises(rxdb.OutputError, match="`resume=True`") as refused:
        town_database.extract(town_dataset)
    assert "--" not in str(refused.value).replace(town_dataset.path, "")
    run = cli("extract", town_database.path, "-o", town_dataset, "--json")
    for message in run.err, run.json["error"]["message"]:
        assert "--resume" in message
        assert "=True" not in message
    assert "`rxdb areas` lists" in cli("plan", town_database.path, "--selection", "PROV=99").err
    assert '"06" (Neuquén)' in cli("plan", town_database.path, "--selection", "PROV=Neuquen").err


def test_a_code_that_ends_in_a_blank_is_found(tmp_path, cli):
    persons = Entity("P", [1, 2], [Variable("X", [1, 2, 3])])
    path = classic.write(tmp_path / "db", Entity("R", children=[area("A", [2], ["11", "1"], children=[persons])]))
    assert cli("extract", path, "-o", tmp_path / "out", "--selection", "A=1").status == 0
    for source in path, tmp_path / "out":
        assert cli("tabulate", source, "--entity", "P", "--selection", "A=1 ", "--json").json["rows"] == [{"count": 2}]


@pytest.fixture
def district(town_database, tmp_path):
    return town_database.extract(tmp_path / "district", selection={"DPTO": ["02007", "06007"]})


def test_a_partly_present_area_cannot_be_selected(district):
    with pytest.raises(rxdb.UsageError, match="only part of PROV 02: it was extracted for DPTO 02007, DPTO 06007"):
        district.read("PERSONA", selection="PROV=02")
    assert len(district.read("PERSONA", selection="DPTO=02007")) == 4
    assert len(district.read("PERSONA", selection="PROV=06")) == 2  # it has no other district
    assert len(district.read("PROV", selection="PROV=02")) == 1


def test_a_subset_says_so(district, cli):
    assert "subset" in repr(district)
    assert "subset" in district._repr_html_()
    assert "subset of its source: only DPTO 02007" in cli("inspect", district).out
    with pytest.warns(rxdb.SubsetWarning, match="only part of PROV 02$"):
        table = district.tabulate("PERSONA", "PROV")
    assert "subset" in repr(table)
    run = cli("tabulate", district, "--entity", "PERSONA", "--by", "SEXO", "--json")
    assert "only part of the source" in run.err
    assert "subset" in run.json["notes"][0]


def test_whole_areas_need_no_note(district, town_database, town_dataset, tmp_path):
    everything = town_database.extract(tmp_path / "all", selection={"PROV": ["02", "06"]})
    assert everything.subset is town_dataset.subset is None
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert district.tabulate("PERSONA", ["PROV", "DPTO"]).notes == []
        assert district.tabulate("PERSONA", "SEXO", "PROV=06").notes == []
        assert everything.tabulate("PERSONA").notes == []


def test_a_manifest_that_lists_no_whole_areas_vouches_only_for_its_selection(district):
    folder = Path(district)
    before = tamper.hashes(folder)
    tamper.edit_json(folder / "dataset-manifest.json", lambda manifest: manifest.pop("whole_areas"))
    tamper.cover_up(folder, before)
    assert len(rxdb.load(folder).read("PERSONA", selection="DPTO=06007")) == 2
    with pytest.raises(rxdb.UsageError, match="only part of PROV 06"):
        rxdb.load(folder).read("PERSONA", selection="PROV=06")
