"""RedEngine's route and the native one must give the same records."""

import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.standin import as_rxdb

from .conftest import census_tree

PARENTS = {child.name: parent.name for parent in census_tree().walk() for child in parent.children}


@pytest.mark.parametrize("version", ["1.1.0", "1.3.0"])
def test_every_partition_level_and_batch_width(standin, database_path, native, tmp_path, version):
    engine = standin(version=version)
    database = engine.open(database_path)
    for level in ["PROV", "FRAC", "RADIO"]:
        engine.forget()
        assert database.extract(tmp_path / level, partition=level).fingerprint == native.fingerprint
        assert {f"NUMBER {level}" in program for program in engine.programs() if "PERSONA.SEXO BY" in program} == {True}
    for width in range(1, 9):
        engine.forget()
        assert database.extract(tmp_path / str(width), batch_width=width).fingerprint == native.fingerprint
        tables = [line for program in engine.programs() for line in program.splitlines() if "BY PERSONA.SEXO" in line]
        assert {table.count(" BY ") for table in tables} == {width}


@pytest.mark.parametrize(
    "switches",
    [
        {"version": "1.1.0", "session_close": False},
        {"version": "1.2.1", "relay": "works"},
        {"missing_mask": 4, "missing_order": "last"},
        {"missing_mask": 2, "missing_totals": "in", "missing_value": "code"},
        {"number_scope": "selection"},
        {"number_root": "rejected"},
        {"number_root": "rejected", "version": "1.1.0"},
        {"unselectable": "PROV"},
        {"unselectable": "PROV,FRAC"},
        {"unselectable": "RADIO"},
        {"tables": "one"},
        {"tables": "first"},
        {"defines": "kept"},
        {"empty": "no_session"},
        {"empty": "no_output"},
        {"strings": "padded"},
        {"strings": "padded", "version": "1.1.0"},
        {"strings": "empty_is_null"},
        {"max_dimensions": 6, "version": "1.1.0"},
        {"number_type": "real", "count_type": "real"},
        {"weight": "column"},
        {"foreign": "null"},
        {"foreign": "zero"},
        {"order": "breadth"},
        {"order": "breadth", "foreign": "null", "version": "1.1.0"},
        {"virtual": 1, "type_name": "lower"},
        {"code_var": "qualified", "version": "1.1.0"},
        {"code_var": "absent"},
        {"lifetime": "callback", "thread": "other"},
        {"shuffle": 1},
        {"shuffle": 1, "version": "1.1.0"},
        {"noise": 1},
        {"errors": "thrown"},
        {"crash_on": "NUMBER CENSO"},
        {"crash_on": "@cmpcode"},
        {"crash_on": "SELECTION PROV"},
    ],
    ids=lambda switches: ",".join(f"{name}={value}" for name, value in switches.items()),
)
def test_every_behaviour(standin, database_path, native, tmp_path, switches, capfd):
    dataset = standin(**switches).open(database_path).extract(tmp_path / "out")
    assert dataset.fingerprint == native.fingerprint
    assert capfd.readouterr() == ("", "")


def test_a_list_in_no_order_needs_parents(standin, database_path, native, tmp_path):
    engine = standin(order="upside_down")
    with pytest.raises(rxdb.SchemaError, match="parents="):
        engine.open(database_path)
    assert engine.open(database_path, parents=PARENTS).extract(tmp_path / "out").fingerprint == native.fingerprint


@pytest.mark.parametrize(
    "request_",
    [
        {"selection": {"RADIO": "02103"}},
        {"selection": {"RADIO": "02101"}},
        {"selection": ["FRAC=021", "RADIO=06204"]},
        {"selection": {"PROV": "06"}, "variables": ["PERSONA.EDAD", "NOMPROV"]},
        {"entity": "MUERTE"},
        {"entity": "RADIO"},
    ],
)
@pytest.mark.parametrize("switches", [{}, {"version": "1.1.0", "unselectable": "PROV"}])
def test_part_of_a_database(standin, database_path, dicx, tmp_path, request_, switches):
    through_engine = standin(**switches).open(database_path).extract(tmp_path / "engine", **request_)
    assert through_engine.fingerprint == rxdb.open(dicx).extract(tmp_path / "native", **request_).fingerprint


def test_read_and_tabulate(standin, database_path, native):
    database = standin().open(database_path)
    arguments = "PERSONA", ["persona_key", "OFICIO", "HIJOS", "HOGAR.H10", "PROV.NOMPROV", "URBANO"], "FRAC=021,062"
    assert database.read(*arguments).to_arrow().to_pylist() == native.read(*arguments).to_arrow().to_pylist()
    by = "PERSONA", ["PROV.IDPROV", "HIJOS"]
    counts = [source.tabulate(*by).to_arrow()["count"].to_pylist() for source in (database, native)]
    assert counts[0] == counts[1]


def people(counts):
    return Entity("P", counts, [Variable("X", list(range(sum(counts))))])


def below_root(*children):
    return Entity("ROOT", children=list(children))


@pytest.mark.parametrize("version", ["1.1.0", "1.3.0"])
@pytest.mark.parametrize(
    "root",
    [
        pytest.param(below_root(Entity("H", [3], children=[people([2, 0, 3])])), id="no areas"),
        pytest.param(below_root(area("A", [3], ["9", "2", "5"], children=[people([2, 0, 3])])), id="unsorted"),
        pytest.param(below_root(area("A", [3], ["1", "2", "1"], children=[people([2, 1, 3])])), id="repeated code"),
        pytest.param(below_root(area("A", [3], ["1", " ", "3"], children=[people([2, 1, 3])])), id="blank code"),
        pytest.param(below_root(area("A", [2], ["1", "22"], children=[people([2, 1])])), id="padded code"),
        pytest.param(below_root(area("A", [2], ["x" * 20, "x" * 19 + "y"], children=[people([2, 1])])), id="long code"),
        pytest.param(below_root(area("A", [2], ['1" FREQ', "2\\"], children=[people([2, 1])])), id="quote in code"),
        pytest.param(below_root(area("A", [3], [0, 1, 12], children=[people([2, 1, 3])])), id="numeric code"),
        pytest.param(below_root(area("A", [2], ["1", "2"], children=[people([0, 0])])), id="no records"),
    ],
)
def test_unusual_databases(standin, tmp_path, root, version):
    dicx = write(tmp_path / "año 2022", root)
    engine = standin(version=version)
    through_engine = engine.open(as_rxdb(dicx)).extract(tmp_path / "engine")
    assert through_engine.fingerprint == rxdb.open(dicx).extract(tmp_path / "native").fingerprint
    assert not any('" FREQ' in program for program in engine.programs())


def test_an_area_code_that_is_declared_special_never_changes_the_keys(standin, tmp_path):
    code = Variable("ID", [0, 1], missing=99, not_applicable=0)
    dicx = write(tmp_path / "db", below_root(Entity("A", [2], [code], [people([1, 1])], code="ID")))
    assert standin().open(dicx).read("P").to_arrow()["p_key"].to_pylist() == ["0:1", "1:1"]
    with pytest.raises(rxdb.MissingCapabilityError, match="cmpcode"):
        standin(version="1.1.0").open(dicx)


def test_the_sample_as_a_dicx_passes_full_validation(standin, tmp_path):
    dicx = rxdb.sample(tmp_path / "sample", persons=3000)
    dataset = standin().open(dicx).extract(tmp_path / "engine", validation_level="full")
    assert dataset.fingerprint == rxdb.open(dicx).extract(tmp_path / "native").fingerprint
