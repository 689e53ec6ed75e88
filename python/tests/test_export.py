"""Each export is read back."""

import csv
import os
import subprocess
import sys

import pandas
import pyreadstat
import pytest

import rxdb
from support import classic
from support.classic import Entity, Variable

COLUMNS = ["persona_key", "SEXO", "NIVEL", "PESO", "NOTA", "HOGAR.ROOMS"]
NOTES = ["=1+1", 'a "b", c', "", "ñ;€", "007", "-x"]


def read_csv(path, delimiter=","):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def values(series):
    return [None if pandas.isna(value) else value for value in series]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_keeps_values_and_defuses_formulas(town_source, tmp_path, delimiter):
    written = town_source.read("PERSONA", COLUMNS, labels=True).head(4).export(tmp_path / "p.csv", delimiter=delimiter)
    assert written.rows == 4
    header, *rows = read_csv(written.path, delimiter)
    assert header == COLUMNS
    assert [row[:2] + row[3:] for row in rows] == [
        ["02007:1", "Mujer", "1.5", "'=1+1", "2"],
        ["02007:2", "Varón", "2.5", 'a "b", c', "2"],
        ["02007:3", "Varón", "1", "", "2"],
        ["02007:4", "Mujer", "1", "ñ;€", ""],
    ]


def test_csv_of_many_batches_equals_the_table(tmp_path):
    table = rxdb.open(rxdb.sample(tmp_path / "db", persons=150_000)).read("PERSONA", ["persona_key", "EDAD", "P15"])
    frame = pandas.read_csv(table.export(tmp_path / "p.csv").path, dtype={"EDAD": "Int32", "P15": "Int32"})
    pandas.testing.assert_frame_equal(frame, table.to_pandas())


def test_csv_of_a_query_keeps_numbers_and_null_rows(town_dataset, tmp_path):
    query = "SELECT -1 AS a, -0.1::DOUBLE AS b, 123456789012345678901234.5 AS c, DATE '2022-05-18' AS \"=d\""
    town_dataset.sql(query).export(tmp_path / "q.csv")
    assert read_csv(tmp_path / "q.csv") == [
        ["a", "b", "c", "'=d"],
        ["-1", "-0.1", "123456789012345678901234.5", "2022-05-18"],
    ]
    town_dataset.read("HOGAR", "ROOMS").export(tmp_path / "h.csv")
    assert values(pandas.read_csv(tmp_path / "h.csv").ROOMS) == [2, None, 1, 4]


@pytest.mark.parametrize("labels", [False, True])
def test_spss_has_codes_labels_and_declared_missing_values(town_source, tmp_path, labels):
    written = town_source.read("PERSONA", COLUMNS, labels=labels).export(tmp_path / "p.sav")
    frame, meta = pyreadstat.read_sav(written.path, user_missing=True)
    assert (list(frame.NIVEL), list(frame.HOGAR_ROOMS), list(frame.NOTA)) == (
        [3, 2, 0, 9, 0, 5],
        [2, 2, 2, 9, 4, 4],
        NOTES,
    )
    assert meta.variable_value_labels["SEXO"] == {1: "Mujer", 2: "Varón"}
    assert meta.variable_value_labels["NIVEL"] == {
        0: "Not applicable",
        1: "Ninguno",
        2: "Otro",
        3: "Otro",
        9: "Missing",
    }
    assert meta.column_names_to_labels["NIVEL"] == "Nivel de educación"
    assert values(pyreadstat.read_sav(written.path)[0].NIVEL) == [3, 2, None, None, None, 5]
    assert written.renamed == {"HOGAR.ROOMS": "HOGAR_ROOMS"} == dict(read_csv(tmp_path / "p.sav.names.csv")[1:])


def test_stata_tells_missing_from_not_applicable(town_source, tmp_path):
    path = town_source.read("PERSONA", COLUMNS).export(tmp_path / "p.dta").path
    frame = pandas.read_stata(path, convert_categoricals=False, convert_missing=True)
    assert [str(value) for value in frame.NIVEL] == ["3", "2", ".b", ".a", ".b", "5"]
    assert (list(frame.PESO), list(frame.NOTA)) == ([1.5, 2.5, 1, 1, 2, 0.5], NOTES)
    meta = pyreadstat.read_dta(path, user_missing=True)[1]
    assert meta.variable_value_labels["NIVEL"] == {
        1: "Ninguno",
        2: "Otro",
        3: "Otro",
        "a": "Missing",
        "b": "Not applicable",
    }
    assert meta.column_names_to_labels["NIVEL"] == "Nivel de educación"


def test_sas_transport_has_values_and_variable_labels(town_source, tmp_path):
    path = town_source.read("PERSONA", COLUMNS).export(tmp_path / "p.xpt").path
    frame, meta = pyreadstat.read_xport(path)
    assert (values(frame.NIVEL), list(frame.NOTA)) == ([3, 2, None, None, None, 5], NOTES)
    assert meta.column_names_to_labels["NIVEL"] == "Nivel de educación"


READERS = {"sav": pyreadstat.read_sav, "dta": pyreadstat.read_dta, "xpt": pyreadstat.read_xport}


@pytest.mark.parametrize("format", READERS)
def test_awkward_names_and_values_survive(tmp_path, format):
    names = ["AÑO", "ANO", "_X", "1A", "with", "L" * 70, "L" * 71]
    variables = [Variable(name, [i, i], label="é" * 300, categories={i: "ñ" * 200}) for i, name in enumerate(names)]
    variables += [
        Variable("WIDE", [2**32 - 1, 1], categories={2**32 - 1: "Top", 1: "One"}),
        Variable("HUGE", [2**53 + 1, 1], "CHR"),
        Variable("GONE", [9, 9], missing=9, categories={1: "Yes"}),
        Variable("SCALED", [990, 99], decimals=1, missing=99),
        Variable("CODE", ["01", "02"], categories={"01": "First"}),
    ]
    table = rxdb.open(classic.write(tmp_path, Entity("R", children=[Entity("T", [2], variables)]))).read("T")
    written = table.export(tmp_path / f"t.{format}")
    frame = READERS[format](written.path)[0]
    assert "ANO" not in written.renamed
    for variable in variables:
        expected = [str(value) for value in variable.values] if variable.name == "HUGE" else variable.expected()
        assert values(frame[written.renamed.get(variable.name, variable.name)]) == expected, variable.name


@pytest.mark.parametrize("format", READERS)
def test_tabulations_queries_and_empty_tables_export_too(town_dataset, tmp_path, format):
    def round_trip(table):
        return READERS[format](table.export(tmp_path / f"t.{format}", overwrite=True).path)[0].to_dict("list")

    assert round_trip(town_dataset.tabulate("PERSONA", "SEXO", labels=True))["SEXO"] == ["Mujer", "Varón"]
    assert round_trip(town_dataset.sql("SELECT sum(EDAD) AS n, true AS b FROM PERSONA")) == {"n": [152], "b": [1]}
    assert round_trip(town_dataset.read("PERSONA", ["NIVEL", "NOTA"], {"DPTO": "02014"})) == {"NIVEL": [], "NOTA": []}


def test_stata_never_gets_another_variables_labels(tmp_path):
    names = ["P11", *(f"X{i}" for i in range(9)), "P1"]
    entity = Entity("T", [1], [Variable(name, [1], categories={1: name}) for name in names])
    database = rxdb.open(classic.write(tmp_path, Entity("R", children=[entity])))
    with pytest.raises(rxdb.UsageError, match="put P1 before P11"):
        database.read("T", names).export(tmp_path / "t.dta")
    path = database.read("T", sorted(names)).export(tmp_path / "t.dta").path
    assert pandas.read_stata(path).to_dict("list") == {name: [name] for name in names}


def test_an_export_too_large_for_memory_is_refused_beforehand(census_dataset, tmp_path):
    with pytest.raises(rxdb.UsageError, match="fewer columns"):
        census_dataset.read("PERSONA").export(tmp_path / "p.sav", memory_limit=100_000)
    assert os.listdir(tmp_path) == []


def test_a_file_is_replaced_only_when_asked(town_source, tmp_path):
    path, table = tmp_path / "p.csv", town_source.read("FINCA", "HA")
    path.write_text("mine")
    with pytest.raises(rxdb.UsageError, match="exists"):
        table.export(path)
    with pytest.raises(rxdb.UsageError, match="delimiter"):
        table.export(path, delimiter=".", overwrite=True)
    assert path.read_text() == "mine"
    table.export(path, overwrite=True)
    assert read_csv(path) == [["HA"], ["1.5"], ["20.25"]]


EXPORTS = {
    "csv": lambda source, path, **options: source.read("FINCA", "HA").export(path, "csv", **options),
    "sav": lambda source, path, **options: source.read("FINCA", "HA").export(path, "sav", **options),
    "codebook": lambda source, path, **options: source.schema.export(path, "html", **options),
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_every_export_guards_its_destination(town_dataset, tmp_path, export):
    path = tmp_path / "new" / "file"
    export(town_dataset, path)
    path.write_text("mine")
    with pytest.raises(rxdb.UsageError, match="exists; choose another name"):
        export(town_dataset, path)
    with pytest.raises(rxdb.UsageError, match="table of a dataset"):
        export(town_dataset, f"{town_dataset.path}/PERSONA/x")
    with pytest.raises(rxdb.OutputError, match=r"cannot write .*new: Is a directory$"):
        export(town_dataset, path.parent, overwrite=True)
    with pytest.raises(rxdb.OutputError, match=r"cannot write .*below: File exists$"):
        export(town_dataset, path / "below")
    assert path.read_text() == "mine"
    export(town_dataset, path, overwrite=True)
    assert b"HA" in path.read_bytes()
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("format", ["csv", "sav", "dta", "xpt"])
def test_a_file_that_is_cut_short_is_an_error(census_dataset, tmp_path, format):
    script = (
        "import resource, sys, rxdb.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000));"
        "sys.exit(rxdb.cli.main())"
    )
    export = ["export", census_dataset.path, "--entity", "PERSONA", "--columns", "EDAD,P02"]
    done = subprocess.run([sys.executable, "-B", "-c", script, *export, "--output", tmp_path / f"x.{format}"])
    assert (done.returncode, list(tmp_path.iterdir())) == (rxdb.OutputError.exit_code, [])
