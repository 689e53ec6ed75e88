"""The tree, the areas' codes and real values are proved or refused."""

import pytest

import rxdb
from support.classic import Entity, Variable, area, write


def rows(name, counts, *children):
    return Entity(name, counts, [Variable("X", [1] * sum(counts))], list(children))


def in_one_area(folder, child):
    return write(folder, Entity("ROOT", children=[area("A", [1], ["1"], children=[child])]))


def parents(database):
    return {e.name: e.parent for e in database.schema.entities[1:]}


@pytest.mark.parametrize("foreign", ["first", "last"])
def test_emigrants_are_never_put_under_persons(standin, tmp_path, foreign):
    path = in_one_area(tmp_path, rows("H", [4], rows("P", [2, 3, 1, 2]), rows("E", [1, 2, 0, 1])))
    engine = standin(foreign=foreign)
    assert parents(engine.open(path)) == {"A": "ROOT", "H": "A", "P": "H", "E": "H"}
    with pytest.raises(rxdb.SchemaError, match="E lies below P"):
        engine.open(path, parents={"E": "P"})


@pytest.mark.parametrize("given", [None, {"E": "P"}])
@pytest.mark.parametrize("heirs", [[1, 0, 2, 0, 0], [0, 1, 0, 0, 2]], ids=["first", "last"])
def test_a_link_that_another_branch_would_imitate_is_refused(standin, tmp_path, heirs, given):
    path = in_one_area(tmp_path, rows("H", [2], rows("P", [2, 3], rows("E", heirs))))
    with pytest.raises(rxdb.SchemaError, match="always go with the first, or always the last") as refusal:
        standin().open(path, parents=given)
    assert '`parents={"E": "H"}`' in str(refusal.value)


def test_such_a_link_is_taken_from_an_engine_that_rejects_other_branches(standin, tmp_path):
    persons = rows("P", [2, 3], rows("E", [1, 0, 2, 0, 0]))
    path = in_one_area(tmp_path, rows("H", [2], persons, rows("M", [1, 1])))
    assert parents(standin().open(path))["E"] == "P"


def test_one_household_to_every_dwelling(standin, tmp_path):
    path = in_one_area(tmp_path, rows("V", [3], rows("H", [1, 0, 1], rows("P", [2, 3]))))
    assert parents(standin().open(path))["P"] == "H"
    with pytest.raises(rxdb.SchemaError, match="below H or beside it"):
        standin(national_define="rejected").open(path)
    assert parents(standin(national_define="rejected").open(path, parents={"P": "H"}))["P"] == "H"


@pytest.fixture
def short_codes(tmp_path):
    """No code fills its field."""
    lower = Entity(
        "B", [2, 1], [Variable("ID", ["007", "012", "007"], type="INTEGER")], [rows("P", [1, 2, 1])], code="ID"
    )
    upper = Entity("A", [2], [Variable("ID", ["02", "06"], type="INTEGER")], [lower], code="ID")
    return write(tmp_path / "db", Entity("ROOT", children=[upper]))


@pytest.mark.parametrize("unselectable", ["", "A"])
def test_a_numeric_code_gets_the_width_at_which_it_selects_its_area(standin, short_codes, unselectable):
    database = standin(version="1.1.0", unselectable=unselectable).open(short_codes)
    assert database.read("P").to_arrow()["p_key"].to_pylist() == ["02007:1", "02012:1", "02012:2", "06007:1"]


def test_a_width_that_nothing_shows_is_refused(standin, short_codes):
    with pytest.raises(rxdb.MissingCapabilityError, match=r"codes of B are in doubt.*--version 1\.3\.0"):
        standin(version="1.1.0", unselectable="B").open(short_codes)


def test_code_variables_that_the_engine_does_not_name(standin, database_path, native, tmp_path, cli):
    engine = standin(version="1.1.0", code_var="absent")
    command = "extract", database_path, "--output", tmp_path / "out", "--redengine", engine.library
    refused = cli(*command)
    assert refused.status == 11 and "--area-codes PROV=VARIABLE,FRAC=VARIABLE" in refused.err
    assert cli(*command, "--area-codes", "PROV=IDPROV,FRAC=IDFRAC,RADIO=IDRADIO,ZONA=IDZONA").status == 0
    assert rxdb.load(tmp_path / "out").fingerprint == native.fingerprint
    with pytest.raises(rxdb.UsageError, match=r"area_codes.*IDPROV"):
        engine.open(database_path, area_codes={"PROV": "IDPRV"})


def with_reals(folder, by_area):
    values = [value for values in by_area for value in values]
    people = Entity("P", [len(values) for values in by_area], [Variable("W", values, "DBL", decimals=2)])
    codes = [f"{number:02}" for number in range(len(by_area))]
    return write(folder, Entity("ROOT", children=[area("A", [len(codes)], codes, children=[people])]))


@pytest.mark.parametrize("reals", ["float32", "six_places", "declared"])
def test_rounding_whose_errors_cancel_overall_is_seen(standin, tmp_path, reals):
    path = with_reals(tmp_path / "db", [[1.10000021, 3.1], [1.09999979, 3.1]])
    with pytest.raises(rxdb.MissingCapabilityError, match=r"P\.W: .*RedEngine rounds them"):
        standin(reals=reals).open(path).extract(tmp_path / "out")


def test_rounding_is_seen_beyond_the_areas_that_were_tried(standin, tmp_path):
    path = with_reals(tmp_path / "db", [[1.0, 2.0]] * 19 + [[1.004, 2.0]])
    with pytest.raises(rxdb.MissingCapabilityError, match=r"P\.W: .*RedEngine rounds them"):
        standin(reals="declared").open(path).extract(tmp_path / "out")
    assert not (tmp_path / "out" / "_SUCCESS").exists()


def test_a_rounded_average_refuses_only_values_that_may_be_rounded(standin, tmp_path):
    engine = standin(average="rounded")
    exact = [1 / 3, 2 / 7, 10 / 9]
    assert engine.open(with_reals(tmp_path / "a", [exact])).read("P").to_arrow()["W"].to_pylist() == exact
    with pytest.raises(rxdb.MissingCapabilityError, match="cannot tell"):
        engine.open(with_reals(tmp_path / "b", [[0.1, 0.2, 0.7]])).read("P")
