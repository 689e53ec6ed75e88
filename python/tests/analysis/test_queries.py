"""`sql` on a database and on a source with variables of the user's."""

import os
import subprocess
import sys
import textwrap

import pyreadstat
import pytest
from analysis.questions import PATHS

import rxdb


@pytest.mark.parametrize(
    "query",
    [
        *(f"FROM {entity}" for entity in PATHS),
        "SELECT count(*) FROM PERSON",
        "SELECT LEVEL__state, count(*), max(JOB) FROM PERSON GROUP BY ALL ORDER BY 2, 3",
        "SELECT WATER, sum(AGE) FROM PERSON JOIN HOME USING (home_key) GROUP BY ALL ORDER BY ALL",
        "SELECT count(*) FROM PERSON a JOIN PERSON b USING (home_key) WHERE a.AGE < b.AGE",
        "SELECT home_key FROM HOME h WHERE NOT EXISTS (FROM PERSON p WHERE p.home_key = h.home_key) ORDER BY 1",
        "SELECT AGE FROM PERSON UNION ALL SELECT YEARS FROM DEATH ORDER BY 1",
        "FROM (PIVOT (SELECT SEX, LEVEL FROM PERSON) ON SEX USING count(*)) ORDER BY LEVEL",
    ],
)
def test_a_database_answers_as_its_dataset_does(database, dataset, query):
    expected = dataset.sql(query).to_arrow()
    assert expected.num_rows > 0
    assert database.sql(query).to_arrow().equals(expected)


@pytest.mark.parametrize(
    ("query", "labelled"),
    [
        ("SELECT SEXO, age, count(*) AS n FROM PERSONA GROUP BY ALL", {"SEXO": "Mujer", "age": "child"}),
        ("WITH p AS (FROM PERSONA) SELECT q.SEXO AS s FROM p q JOIN HOGAR USING (hogar_key)", {"s": "Mujer"}),
        ("SELECT 3 - SEXO AS SEXO FROM PERSONA", {}),
        ("SELECT * REPLACE (3 - SEXO AS SEXO) FROM (SELECT SEXO, age FROM PERSONA)", {"age": "child"}),
        ("SELECT SEXO FROM PERSONA UNION ALL SELECT TIPO FROM HOGAR", {}),
        ("WITH PERSONA AS (SELECT TIPO AS SEXO FROM HOGAR) FROM PERSONA", {}),
        ("SELECT SEXO FROM PERSONA FULL JOIN (SELECT TIPO FROM ESCUELA) e(SEXO) USING (SEXO)", {}),
        ("SELECT SEXO FROM PERSONA NATURAL RIGHT JOIN (VALUES (7)) e(SEXO)", {}),
        ("SELECT SEXO FROM PERSONA JOIN (VALUES (1)) e(SEXO) USING (SEXO)", {"SEXO": "Mujer"}),
        ("SELECT SEXO FROM HOGAR FULL JOIN PERSONA USING (hogar_key)", {"SEXO": "Mujer"}),
        ("SELECT e.SEXO FROM PERSONA, (VALUES (1)) e(SEXO)", {}),
    ],
)
def test_only_columns_that_pass_through_keep_their_labels(town_source, query, labelled, tmp_path):
    view = town_source.recode("PERSONA.age", "EDAD", {"child": (0, 14), "adult": (15, None)})
    _, meta = pyreadstat.read_sav(view.sql(query).export(tmp_path / "out.sav").path)
    assert {name: labels[1] for name, labels in meta.variable_value_labels.items()} == labelled


def test_only_the_columns_used_are_decoded_and_errors_keep_their_type(town_path):
    for file in town_path.parent.glob("*.rbf"):
        if b"=1+1" in file.read_bytes():
            file.unlink()
    assert rxdb.open(town_path).sql("SELECT max(EDAD) AS oldest FROM PERSONA").to_pylist() == [{"oldest": 67}]
    with pytest.raises(rxdb.DatabaseOpenError, match="NOTA"):
        rxdb.open(town_path).sql("SELECT max(NOTA) FROM PERSONA").to_pylist()


def test_a_recodings_error_comes_through(town_source):
    view = town_source.recode("PERSONA.age", "EDAD", {"child": (0, 14)})
    with pytest.raises(rxdb.UsageError, match=r"^EDAD has the value 4\d, in no group"):
        view.sql("SELECT max(age) FROM PERSONA").to_pylist()


def test_a_query_reads_only_the_files_named(town_database, tmp_path):
    file = tmp_path / "names.csv"
    file.write_text("SEXO,word\n1,she\n")
    query = f"SELECT count(*) AS n FROM PERSONA JOIN '{file}' USING (SEXO)"
    with pytest.raises(rxdb.UsageError, match="`files`"):
        town_database.sql(query)
    assert town_database.sql(query, files=file).to_pylist() == [{"n": 3}]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_and_an_open_stream_at_exit(census):
    script = """
        import os, signal, sys, threading, pyarrow, rxdb
        database = rxdb.open(sys.argv[1])
        view = database.define("HOGAR.size", "count(PERSONA)")
        vast = "SELECT sum(hash(a.EDAD, b.EDAD, c.EDAD, d.EDAD)) FROM PERSONA a, PERSONA b, PERSONA c, PERSONA d"
        endless = "WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT max(n + size) FROM t, HOGAR) SELECT max(n) FROM t"
        for query in vast, endless:
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                view.sql(query).to_pylist()
            except KeyboardInterrupt:
                print("interrupted")
        reader = pyarrow.RecordBatchReader.from_stream(database.sql("SELECT a.EDAD FROM PERSONA a, PERSONA b"))
        database.close()
        print(reader.read_next_batch().num_rows > 0)
    """
    command = [sys.executable, "-c", textwrap.dedent(script), census]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout.split()) == (0, ["interrupted", "interrupted", "True"]), done.stderr
