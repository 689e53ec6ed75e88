"""A database opened with `skip_unavailable` does without what cannot be read, unless the user names it."""

import csv
import pickle

import pyreadstat
import pytest

import rxdb
from support import classic, town
from support.classic import Entity, Variable
from support.standin import as_rxdb

pytestmark = pytest.mark.filterwarnings("error::rxdb.ExtractionWarning")

SKIPPED = r"cannot be read: PERSONA\.EDAD, PERSONA\.NIVEL$"


@pytest.fixture
def path(tmp_path):
    """The town, in which NIVEL is its own alias, as Argentina's HNVUA is."""
    tree = town.tree()
    persons = next(e for e in tree.walk() if e.name == "PERSONA")
    persons.variables[2].alias = "NIVEL"
    return as_rxdb(classic.write(tmp_path / "town", tree))


@pytest.fixture
def engine(standin):
    return standin(rejected="PERSONA.EDAD")


@pytest.fixture
def database(engine, path):
    with engine.open(path, skip_unavailable=True) as opened:
        yield opened


@pytest.mark.parametrize("options", [{}, {"states": True}, {"labels": True, "selection": "PROV=06"}])
def test_a_read_leaves_them_out_with_one_warning(database, standin, path, options):
    with pytest.warns(rxdb.ExtractionWarning, match=SKIPPED) as warned:
        table = database.read("PERSONA", **options)
    assert [(str(w.message), w.filename) for w in warned] == [(*table.notes, __file__)]

    whole = standin(own_alias="fine").open(path).read("PERSONA", **options).to_pylist()
    expected = [{name: row[name] for name in row if not name.startswith(("EDAD", "NIVEL"))} for row in whole]
    assert table.to_pylist() == expected
    assert table.head(1).to_pylist() == expected[:1]


def test_a_statistical_export_leaves_them_out(database, tmp_path):
    with pytest.warns(rxdb.ExtractionWarning, match=SKIPPED):
        table = database.read("PERSONA")
    frame, _ = pyreadstat.read_sav(table.export(tmp_path / "persons.sav").path)
    assert list(frame)[-3:] == ["SEXO", "PESO", "NOTA"]
    assert frame["SEXO"].tolist() == [1, 2, 2, 1, 1, 2]


def test_a_named_variable_is_still_an_error(database, tmp_path):
    calls = [
        lambda: database.read("PERSONA", ["SEXO", "EDAD"]),
        lambda: database.tabulate("PERSONA", "EDAD"),
        lambda: database.tabulate("PERSONA", weight="EDAD"),
        lambda: database.extract(tmp_path / "out", variables=["SEXO", "PERSONA.EDAD"]),
    ]
    for call in calls:
        with pytest.raises(rxdb.VariableAmbiguityError, match=r"PERSONA\.EDAD"):
            call()


def test_without_the_option_the_error_names_it(engine, path):
    with pytest.raises(rxdb.VariableAmbiguityError, match=r"(?s)EDAD.*NIVEL.*`skip_unavailable=True`"):
        engine.open(path).read("PERSONA")


def test_only_what_a_request_needs_is_tried(database, engine):
    engine.forget()
    assert [row["TIPO"] for row in database.read("HOGAR").to_pylist()] == [1, 1, 2, 2]
    assert [row["count"] for row in database.tabulate("PERSONA", "SEXO").to_pylist()] == [3, 3]
    programs = "".join(engine.programs())
    assert [name for name in ("ROOMS", "SEXO", "EDAD", "NIVEL", "NOTA") if name in programs] == ["ROOMS", "SEXO"]


def test_a_lost_weight_is_said_to_be_one(tmp_path):
    persons = Entity("PERSONA", [6], [Variable("PESO", [2] * 6)], weight="PESO")
    path = classic.write(tmp_path, Entity("R", children=[persons]))
    (tmp_path / "test0002.rbf").unlink()
    with pytest.raises(rxdb.DatabaseOpenError, match="skip_unavailable"):
        rxdb.open(path).tabulate("PERSONA")
    database = rxdb.open(path, skip_unavailable=True)
    with pytest.warns(rxdb.ExtractionWarning, match=r"Without the weight PERSONA\.PESO"):
        assert database.tabulate("PERSONA").to_pylist() == [{"count": 6}]
    with pytest.raises(rxdb.DatabaseOpenError):
        database.tabulate("PERSONA", weight="PESO")


def test_extract_and_plan_follow_open(database, tmp_path):
    copy = pickle.loads(pickle.dumps(database))
    assert any("PERSONA.NIVEL" in warning for warning in copy.plan()["warnings"])
    with pytest.warns(rxdb.ExtractionWarning):
        skipped = database.extract(tmp_path / "out").manifest["skipped"]
    assert [problem["variable"] for problem in skipped] == ["EDAD", "NIVEL"]
    with pytest.raises(rxdb.VariableAmbiguityError):
        database.plan(skip_unavailable=False)


def test_the_command_line(engine, path, tmp_path, cli):
    source = path, "--redengine", engine.library, "--entity", "PERSONA"
    export = "export", *source, "--output", tmp_path / "persons.csv"
    refused = cli(*export)
    assert (refused.status, "--skip-unavailable" in refused.err) == (15, True)

    done = cli(*export, "--skip-unavailable", "--json")
    assert (done.status, done.err.count("PERSONA.EDAD, PERSONA.NIVEL"), len(done.json["notes"])) == (0, 1, 1)
    with open(tmp_path / "persons.csv", encoding="utf-8-sig") as file:
        assert next(csv.reader(file))[-3:] == ["SEXO", "PESO", "NOTA"]
    assert cli("tabulate", *source, "--by", "EDAD", "--skip-unavailable").status == 15


def test_damage_in_a_classic_database(tmp_path):
    variables = [Variable("GONE", [1, 2]), Variable("LETTER", ["12", "X"], type="INTEGER"), Variable("OK", [3, 4])]
    children = [Entity("P", [2], variables), Entity("LOST", [1], [Variable("V", [1])])]
    path = classic.write(tmp_path, Entity("R", variables=[Variable("YEAR", [2022])], children=children))
    for name in "test0001.rbf", "test0003.rbf", "test0006.ptr":  # YEAR, GONE and LOST
        (tmp_path / name).unlink()
    database = rxdb.open(path, skip_unavailable=True)

    with pytest.warns(rxdb.ExtractionWarning, match=r"P\.GONE, P\.LETTER$"):
        assert [row["OK"] for row in database.read("P").to_pylist()] == [3, 4]
    for entity in "LOST", "R":
        with pytest.raises(rxdb.DatabaseOpenError, match="is absent"):
            database.read(entity)
