"""CSV files are read back, and every export guards its destination."""

import csv
import subprocess
import sys

import pandas
import pytest

import rxdb

COLUMNS = ["persona_key", "SEXO", "NIVEL", "PESO", "NOTA", "HOGAR.ROOMS"]
NOTES = ["=1+1", 'a "b", c', "", "ñ;€", "007", "-x"]


def read_csv(path, delimiter=","):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def values(series):
    return [None if pandas.isna(value) else value for value in series]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_keeps_values_and_defuses_formulas(town_source, tmp_path, delimiter):
    table = town_source.read("PERSONA", COLUMNS, labels=True).head(4)
    written = table.export(tmp_path / "p.csv", delimiter=delimiter, decimal=".")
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
    export = ["export", census_dataset.path, "--entity", "PERSONA", "--columns", "EDAD,P02,persona_key"]
    done = subprocess.run([sys.executable, "-B", "-c", script, *export, "--output", tmp_path / f"x.{format}"])
    assert (done.returncode, list(tmp_path.iterdir())) == (rxdb.OutputError.exit_code, [])
