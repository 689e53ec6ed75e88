"""One Parquet file of a table, as pandas's two engines and R read it."""

import datetime
import shutil
import subprocess
from decimal import Decimal

import pandas
import pyarrow.parquet as pq
import pytest

import rxdb
from support import random_table

pytestmark = pytest.mark.filterwarnings("ignore:The '(fastparquet' engine|future.infer_string' option) is deprecated")
engines = pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])


def columns(frame):
    return {name: [None if pandas.isna(value) else value for value in frame[name]] for name in frame}


@engines
@pytest.mark.parametrize(("seed", "rows"), [(1, 0), (2, 1), (3, 5000)])
def test_a_random_table_reads_back(tmp_path, engine, seed, rows):
    database, expected = random_table.make(tmp_path / "db", seed, rows)
    written = database.read("ROW", labels=True).export(tmp_path / "t.parquet")
    frame = pandas.read_parquet(written.path, engine=engine)
    assert (written.rows, columns(frame)) == (rows, expected)
    assert frame["COUNT"].dtype == "Int32"
    if rows:
        assert list(frame["LEVEL"].cat.categories) == list(random_table.LEVELS.values())
        assert frame["LEVEL"].cat.ordered


@engines
def test_nueva_miranda_reads_back(corpus, tmp_path, engine):
    table = rxdb.open(corpus / "nmir/NmirEsp.dic").read("PERSON", labels=True, states=True)
    frame = pandas.read_parquet(table.export(tmp_path / "t.parquet").path, engine=engine)
    pandas.testing.assert_frame_equal(frame, table.to_pandas(), check_dtype=False, check_categorical=False)


@engines
def test_categories_hold_across_row_groups(town_dataset, tmp_path, engine):
    query = """SELECT (CASE WHEN range >= 1200000 THEN 'a' WHEN range < 5 THEN 'z' END)::ENUM('z', 'm', 'a') AS kind,
        nullif(range % 3, 0) AS rest FROM range(1300000)"""
    path = town_dataset.sql(query).export(tmp_path / "t.parquet").path
    assert pq.ParquetFile(path).num_row_groups == 2
    frame = pandas.read_parquet(path, engine=engine)
    assert list(frame["kind"].value_counts(sort=False).items()) == [("z", 5), ("m", 0), ("a", 100000)]
    assert (frame["rest"].sum(), frame["rest"].isna().sum()) == (1299999, 433334)


@engines
def test_a_column_of_nulls_reads_back(town_dataset, tmp_path, engine):
    table = town_dataset.read("PERSONA", ["NIVEL", "EDAD", "HOGAR.ROOMS"], labels=True, where="EDAD IS NULL")
    frame = pandas.read_parquet(table.export(tmp_path / "t.parquet").path, engine=engine)
    assert columns(frame) == {"NIVEL": [None], "EDAD": [None], "HOGAR.ROOMS": [None]}


def test_a_query_keeps_its_types_or_says_so(town_dataset, tmp_path):
    query = """SELECT -5::TINYINT AS tiny, 18446744073709551615::UBIGINT AS huge, -1.25 AS exact, true AS yes,
        1.5::FLOAT AS single, DATE '2022-05-18' AS day, [1, 2] AS list"""
    with pytest.warns(rxdb.ExportWarning, match="as text: list"):
        path = town_dataset.sql(query).export(tmp_path / "t.parquet").path
    expected = [-5, 2**64 - 1, Decimal("-1.25"), True, 1.5, datetime.date(2022, 5, 18), "[1,2]"]
    assert list(pq.read_table(path).to_pylist()[0].values()) == expected
    for engine in "pyarrow", "fastparquet":
        assert list(pandas.read_parquet(path, engine=engine).iloc[0])[:5] == expected[:5]


def test_variables_keep_their_labels(town_source, tmp_path):
    path = town_source.read("PERSONA", ["NIVEL"]).export(tmp_path / "t.parquet").path
    assert pq.read_schema(path).field("NIVEL").metadata[b"label"].decode() == "Nivel de educación"


@pytest.mark.parametrize("package", ["arrow", "nanoparquet"])
def test_r_reads_factors(town_dataset, tmp_path, package):
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", f"library({package})"]).returncode:
        pytest.skip(f"R's {package} is not installed")
    path = town_dataset.read("PERSONA", ["SEXO", "EDAD"], labels=True).export(tmp_path / "t.parquet").path
    script = f"t <- {package}::read_parquet(commandArgs(TRUE)); cat(levels(t$SEXO)[1], as.integer(t$SEXO), t$EDAD)"
    said = subprocess.run(["Rscript", "-e", script, path], capture_output=True, text=True, check=True)
    assert said.stdout == "Mujer 1 2 2 1 1 2 42 40 3 NA 0 67"
