"""Workbooks, and the options of CSV that spreadsheets and pipelines need."""

import csv
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

import rxdb
from support import random_table


def sheets(path):
    book = openpyxl.load_workbook(path)
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    return {sheet.title: list(sheet.values) for sheet in book}


def as_rows(columns):
    return [tuple(columns), *zip(*columns.values(), strict=True)]


def through_libreoffice(path):
    """The first sheet, in which text is quoted and numbers are not."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = Path(path).parent
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    to_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,false"
    command = ["soffice", profile, "--headless", "--convert-to", to_csv, "--outdir", folder, path]
    subprocess.run(command, cwd=os.path.dirname(path), check=True, capture_output=True, timeout=120)
    with open(Path(path).with_suffix(".csv"), encoding="utf-8", newline="") as file:
        rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
        return [tuple(None if value == "" else value for value in row) for row in rows]


@pytest.mark.parametrize(("seed", "rows"), [(1, 0), (2, 1), (3, 300)])
def test_a_random_table_reads_back(tmp_path, seed, rows):
    database, expected = random_table.make(tmp_path / "db", seed, rows)
    written = database.read("ROW", labels=True).export(tmp_path / "t.xlsx")
    assert (written.rows, written.notes) == (rows, [])
    assert sheets(written.path)["Data"] == as_rows(expected)


def test_libreoffice_finds_numbers_as_numbers_and_text_as_text(tmp_path):
    database, expected = random_table.make(tmp_path / "db", 4, 300)
    written = database.read("ROW", labels=True).export(tmp_path / "t.xlsx")
    assert through_libreoffice(written.path) == as_rows(expected)


def test_nueva_miranda_reads_back(corpus, tmp_path):
    table = rxdb.open(corpus / "nmir/NmirEsp.dic").read("PERSON", labels=True).head(500)
    path = table.export(tmp_path / "t.xlsx").path
    expected = as_rows(table.to_arrow().to_pydict())
    assert sheets(path)["Data"] == expected
    assert through_libreoffice(path) == expected


def test_the_second_sheet_explains_the_columns(town_source, tmp_path):
    path = town_source.read("PERSONA", ["dpto_cmpcode", "NIVEL"]).export(tmp_path / "t.xlsx").path
    assert sheets(path)["Codebook"] == [
        ("Column", "Label", "Code", "Category", "Read as"),
        ("dpto_cmpcode", "Full code of the DPTO", None, None, None),
        ("NIVEL", "Nivel de educación", 1, "Ninguno", None),
        ("NIVEL", "Nivel de educación", 2, "Otro", None),
        ("NIVEL", "Nivel de educación", 3, "Otro", None),
        ("NIVEL", "Nivel de educación", 9, None, "Missing"),
        ("NIVEL", "Nivel de educación", 0, None, "Not applicable"),
    ]
    with zipfile.ZipFile(path) as archive:  # Excel calls a file damaged if these are out of order
        assert re.findall(r'<col min="(\d+)"', archive.read("xl/worksheets/sheet2.xml").decode()) == list("12345")


def test_what_excel_cannot_hold_is_reported(town_dataset, tmp_path):
    query = """SELECT 999999999999999 AS fits, -1000000000000001 AS long, 'nan'::DOUBLE AS nan, 1.25 AS exact,
        'a' || chr(1) AS control, repeat('😀', 20000) AS wide, true AS yes, 'a' || chr(10) || 'b' AS lines"""
    with pytest.warns(rxdb.ExportWarning):
        written = town_dataset.sql(query).export(tmp_path / "t.xlsx")
    row = (999999999999999, "-1000000000000001", "NaN", 1.25, "a\ufffd", "😀" * 16383, True, "a\nb")
    assert sheets(written.path)["Data"][1] == row
    assert [note.rpartition(": ")[2] for note in written.notes] == ["long", "nan", "control", "wide"]


def test_too_many_rows_are_refused(town_dataset, tmp_path):
    with pytest.raises(rxdb.UsageError, match="1,048,575 rows"):
        town_dataset.sql("FROM range(1000000000000)").export(tmp_path / "t.xlsx")
    counted = town_dataset.sql("FROM range(1048576)")._collect()
    with pytest.raises(rxdb.UsageError, match="1,048,575 rows"):
        counted.export(tmp_path / "new" / "t.xlsx")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("language", "titles", "states"),
    [
        ("en", ["Data", "Codebook"], ["valid", "missing", "not_applicable"]),
        ("es", ["Datos", "Diccionario"], ["Válido", "Sin dato", "No aplica"]),
        ("pt-BR", ["Dados", "Dicionário"], ["Válido", "Sem informação", "Não se aplica"]),
    ],
)
def test_states_and_headings_are_translated(town_dataset, tmp_path, language, titles, states):
    expected = dict(zip(states, [3, 1, 2], strict=True))
    for table in town_dataset.read("PERSONA", ["NIVEL__state"]), town_dataset.sql("SELECT NIVEL__state FROM PERSONA"):
        book = sheets(table.export(tmp_path / "t.xlsx", language=language, overwrite=True).path)
        assert list(book) == titles
        assert Counter(state for (state,) in book[titles[0]][1:]) == expected
        text = Path(table.export(tmp_path / "t.csv", language=language, overwrite=True).path).read_text("utf-8")
        assert Counter(line.strip('"') for line in text.splitlines()[1:]) == expected


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({}, '29.797,-0.5,1.5,"1.5"'),
        ({"delimiter": ";"}, '29,797;-0,5;1,5;"1.5"'),
        ({"delimiter": ";", "decimal": "."}, '29.797;-0.5;1.5;"1.5"'),
        ({"format": "tsv", "decimal": ","}, '29,797\t-0,5\t1,5\t"1.5"'),
    ],
)
def test_the_decimal_mark(town_dataset, tmp_path, options, line):
    table = town_dataset.sql("SELECT 29.797::DOUBLE, -0.5, 1.5::FLOAT, '1.5'")
    assert Path(table.export(tmp_path / "t.csv", **options).path).read_text("utf-8").splitlines()[1] == line


@pytest.mark.parametrize(("name", "decimal"), [("t.csv", ","), ("t.csv", ""), ("t.csv", "x"), ("t.xlsx", ",")])
def test_a_decimal_mark_that_cannot_work_is_refused(town_dataset, tmp_path, name, decimal):
    with pytest.raises(rxdb.UsageError, match="decimal"):
        town_dataset.read("FINCA").export(tmp_path / name, decimal=decimal)
    assert os.listdir(tmp_path) == []


def test_stdout_gets_the_rows_and_nothing_else(cli, town_path):
    command = "export", town_path, "--entity", "FINCA", "--columns", "HA", "--output", "-"
    assert cli(*command)[:2] == (0, '"HA"\n1.5\n20.25\n')
    assert cli(*command, "--format", "tsv", "--decimal", ",").out == '"HA"\n1,5\n20,25\n'
    assert cli(*command, "--json").json["error"]["type"] == "UsageError"
    assert cli(*command, "--format", "xlsx")[:2] == (rxdb.UsageError.exit_code, "")
    hidden = cli("tabulate", town_path, "--entity", "PERSONA", "--by", "PROV", "--suppress", "3", "--output", "-")
    assert hidden.out.splitlines()[1:] == ['"02","Córdoba",4,6'] and "fewer" in hidden.err


def test_a_closed_pipe_ends_quietly(town_path):
    command = [sys.executable, "-m", "rxdb", "sql", town_path, "FROM range(1000000000000)", "--output", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b'"range"\n'
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (141, b"")
