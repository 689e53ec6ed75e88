"""Columns of official totals that stand for an entity with a condition."""

import shutil

import openpyxl
import pytest

import rxdb
from rxdb.testing import assert_totals
from support import classic
from support.classic import Entity, Variable, area

SEXES = {"Hombres": "PERSONA WHERE SEXO = 1", "Mujeres": "PERSONA WHERE SEXO = 2"}
BY_SEX = "PROV;Hombres;Mujeres\n0;3;4\n2;2;3\n6;1;1\n9;0;0\n"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """Province 02 has an urban household of 3 and a rural one of 2, 06 an urban one of 2, and 09 nobody."""
    variables = [
        Variable("SEXO", [1, 2, 2, 1, 2, 1, 2], categories={1: "Hombre", 2: "Mujer"}),
        Variable("EDAD", [40, 38, 4, 70, 99, 14, 15], missing=99),
        Variable("APODO", ["a,b", "c)", "d", "d", "d", "a,b", "d"]),
        Variable("FACTOR", [10] * 7),
    ]
    persons = Entity("PERSONA", [3, 2, 2], variables, weight="FACTOR")
    households = Entity("HOGAR", [2, 1, 0], [Variable("ZONA", [1, 2, 1])], children=[persons])
    root = Entity("R", children=[area("PROV", [3], ["02", "06", "09"], children=[households])])
    return rxdb.open(classic.write(tmp_path_factory.mktemp("where") / "db", root))


@pytest.fixture(scope="module")
def dataset(database, tmp_path_factory):
    return database.extract(tmp_path_factory.mktemp("where") / "out")


@pytest.fixture
def controls(tmp_path):
    def write(text):
        (tmp_path / "totals.csv").write_text(text, encoding="utf-8")
        return tmp_path / "totals.csv"

    return write


def test_counts_by_sex_are_unweighted(dataset, controls):
    assert "weighted_count" in dataset.tabulate("PERSONA", "SEXO").to_arrow().column_names
    report = rxdb.validate(dataset, controls=controls(BY_SEX), control_columns=SEXES)
    assert report.ok, report
    assert report.controls["columns"] == {"PROV": "PROV", **SEXES}
    assert report.controls["areas_compared"] == 3


def test_a_difference_names_the_area_the_condition_and_the_column(dataset, controls):
    path = controls("PROV;Hombres;Mujeres\n2;2;3\n6;1;1\n9;0;5\n")
    report = rxdb.validate(dataset, controls=path, control_columns=SEXES)
    assert report.controls["differences"] == [
        {"code": "09", "entity": "PERSONA", "where": "SEXO = 2", "column": "Mujeres", "expected": 5, "actual": 0}
    ]
    with pytest.raises(AssertionError, match=r'PROV 09 has 0 rows of PERSONA where SEXO = 2.*"Mujeres" says 5 \(-5\)'):
        assert_totals(dataset, path, SEXES)


def test_signs_tell_headings_apart_and_a_missing_age_is_in_neither(dataset, controls):
    path = controls("PROV;<15;15+;Rural\n2;1;3;2\n6;1;1;0\n9;0;0;0\n")
    columns = {"<15": "persona where EDAD < 15", "15 +": "PERSONA WHERE NOT EDAD < 15", "Rural": "PERSONA WHERE ZONA=2"}
    assert_totals(dataset, path, columns)
    assert_totals(dataset, path, {"<15": columns["<15"]})
    with pytest.raises(rxdb.UsageError, match='names ">15"'):
        assert_totals(dataset, path, {**columns, ">15": "PERSONA WHERE EDAD > 15"})


def test_a_workbook_with_the_sexes_under_one_heading(dataset, tmp_path):
    book = openpyxl.Workbook()
    for row in ["Código", "Población"], [None, "Total", *SEXES], [2, 5, 2, 3], [6, 2, 1, 1], [9, 0, 0, 0]:
        book.active.append(row)
    book.save(tmp_path / "totals.xlsx")
    report = rxdb.validate(
        dataset, controls=tmp_path / "totals.xlsx", control_columns={"Población": "PERSONA", **SEXES}
    )
    assert report.ok, report
    assert list(report.controls["columns"].values()) == ["PROV", *SEXES.values(), "PERSONA"]


def test_a_condition_on_an_upper_heading_takes_its_total(dataset, controls):
    path = controls("PROV;Mujeres;;\n;Urbana;Rural;Total\n2;2;1;3\n6;1;0;1\n9;0;0;0\n")
    assert_totals(dataset, path, {"Mujeres": SEXES["Mujeres"]})


def test_a_subset_lacks_the_other_areas(database, controls, tmp_path):
    subset = database.extract(tmp_path / "subset", selection={"PROV": "06"})
    result = rxdb.validate(subset, controls=controls(BY_SEX), control_columns=SEXES).controls
    assert (result["differences"], result["only_in_controls"], result["areas_compared"]) == ([], ["02", "09"], 1)


def test_a_damaged_file_is_a_failure_and_no_mistake(dataset, controls, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    next(path for path in copy.rglob("*.parquet") if "persona" in str(path.relative_to(copy)).lower()).write_text("x")
    report = rxdb.validate(copy, controls=controls(BY_SEX), control_columns=SEXES)
    assert {"files", "controls"} <= {check.name for check in report.checks if not check.ok}


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("PERSONA WHERE EDAD > 1 AND SEXX = 2", r'(?s)"Mujeres".*\n  EDAD > 1 AND SEXX = 2\n {15}\^'),
        ("PERSONA WHERE SEXO = 'Mujer'", "codes, and not labels"),
        ("PERSONA WHERE SEXO", "not a condition"),
        ("PERSONA WHERE ", "must follow WHERE"),
        ("SEXO = 2", "ENTITY WHERE CONDITION"),
        ("PROV WHERE SEXO = 2", "PROV is an area"),
        ("PERSONA WHERE SEXO = 1", 'both "Hombres" and "Mujeres" stand for'),
    ],
)
def test_a_mistake_is_refused_before_the_other_checks(dataset, controls, subject, message):
    reports = []
    columns = {**SEXES, "Mujeres": subject}
    with pytest.raises(rxdb.UsageError, match=message):
        rxdb.validate(dataset, "full", controls=controls(BY_SEX), control_columns=columns, progress=reports.append)
    assert reports == []


def test_the_command_line_keeps_the_signs_and_commas_of_a_condition(dataset, controls, cli):
    path = controls("Sitio;Edad>=15;Con sexo;Apodados;Total\n2;3;5;2;5\n6;1;2;1;2\n9;0;0;0;0\n")
    columns = [
        "Sitio=PROV",
        "Edad>=15=PERSONA WHERE EDAD>=15",
        "Con sexo = PERSONA where SEXO IN (1, 2)",
        "Apodados=PERSONA WHERE APODO = 'c)' OR APODO = 'a,b'",
        "Total=PERSONA",
    ]
    command = ["validate", dataset, "--controls", path]
    assert cli(*command, "--control-columns", ",".join(columns)).status == 0
    assert cli(*command, *(f"--control-columns={column}" for column in columns)).status == 0
    assert cli(*command, "--control-columns", ",".join(columns).replace("(1, 2)", "(1, 3)")).status == 17
