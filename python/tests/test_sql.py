"""What a query may reach, and how much memory it and a tabulation may take."""

import os
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rxdb
from support.tamper import hashes


@pytest.fixture
def dataset(town_dataset, tmp_path):
    """A copy, beside two files of the user's."""
    (tmp_path / "mine.csv").write_text("prov_cmpcode,km2\n02,10\n06,20\n")
    (tmp_path / "mine.json").write_text('{"n": 1}')
    return rxdb.load(shutil.copytree(town_dataset, tmp_path / "out"))


def test_named_files_can_be_joined(dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pq.write_table(pa.table({"km2": [10], "size": ["small"]}), "año's.parquet")
    query = "SELECT prov_cmpcode, size FROM PROV JOIN 'mine.csv' USING (prov_cmpcode) JOIN 'año''s.parquet' USING (km2)"
    joined = dataset.sql(query, files=["mine.csv", tmp_path / "año's.parquet"])
    assert joined.to_pylist() == [{"prov_cmpcode": "02", "size": "small"}]
    for one in "mine.csv", tmp_path / "mine.csv":
        assert len(dataset.sql(f"FROM '{tmp_path}/mine.csv'", files=one)) == 2


@pytest.mark.parametrize("source", ["read_text('{}/mine.csv')", "'{}/mine.csv'", "glob('{}/*')"])
def test_other_files_are_out_of_reach(dataset, tmp_path, source):
    with pytest.raises(rxdb.UsageError, match="named with `files`"):
        dataset.sql("FROM " + source.format(tmp_path), files=tmp_path / "mine.json").to_pylist()


@pytest.mark.parametrize("name", ["absent.csv", "out"])
def test_files_must_be_files(dataset, tmp_path, name):
    with pytest.raises(rxdb.UsageError, match="not a file"):
        dataset.sql("SELECT 1", files=tmp_path / name)


LOG = "(storage = 'file', storage_path = '{folder}/mine.csv')"
WRITES = [
    "EXPORT DATABASE '{folder}/exported'",
    "EXPORT DATABASE '{folder}/out/PERSONA/exported'",
    "COPY (FROM PERSONA LIMIT 1) TO '{part}'",
    "COPY (FROM PERSONA LIMIT 1) TO '{part}' (USE_TMP_FILE false); SELECT 1",
    "EXPLAIN ANALYZE COPY (FROM PERSONA LIMIT 1) TO '{part}' (USE_TMP_FILE false)",
    "COPY (SELECT 1) TO '{folder}/mine.csv'",
    "ATTACH '{folder}/new.db'; SELECT 1",
    "SET enable_external_access = true; SELECT 1",
    f"FROM enable_logging{LOG}",
    f'CREATE TABLE t AS FROM system.main."Enable_Logging" /**/ {LOG}; SELECT 1',
    f"CREATE TABLE t AS FROM enable_logging\u00a0{LOG}; SELECT 1",
    f"CREATE TABLE t AS FROM query('FROM enable_' || $$logging{LOG}$$); SELECT 1",
    f"FROM json_execute_serialized_sql(json_serialize_sql('FROM enable_' || $$logging{LOG}$$))",
    "CREATE TABLE t AS FROM enable_profiling(format = 'json', save_location = '{folder}/mine.json'); SELECT 1",
]


@pytest.mark.parametrize("query", WRITES)
def test_a_query_writes_nothing(dataset, tmp_path, query):
    before = hashes(tmp_path), sorted(tmp_path.rglob("*"))
    query = query.format(folder=tmp_path, part=tmp_path / "out/PERSONA/part-00000.parquet")
    with pytest.raises(rxdb.UsageError):
        dataset.sql(query, files=tmp_path.glob("mine.*")).to_pylist()
    assert (hashes(tmp_path), sorted(tmp_path.rglob("*"))) == before


def test_words_like_the_refused_calls_are_free(dataset):
    query = "WITH subquery(query) AS (SELECT 'enable_logging') SELECT upper(query) AS query FROM subquery"
    assert dataset.sql(query).to_pylist() == [{"query": "ENABLE_LOGGING"}]


def test_tables_can_be_listed_and_pivoted(dataset):
    assert {"name": "PERSONA"} in dataset.sql("SHOW TABLES").to_pylist()
    assert dataset.sql("PIVOT (SELECT prov_cmpcode FROM PROV) ON prov_cmpcode").to_pylist() == [{"02": 1, "06": 1}]


def test_a_sort_beyond_the_limit_spills(dataset):
    rows = 1_000_000  # of 200 bytes
    query = f"SELECT range AS n, repeat('x', 200) || range FROM range({rows}) ORDER BY n DESC"
    spilled = "SELECT sum(size) > 0 AS spilled FROM duckdb_temporary_files()"
    table = dataset.sql(
        f"CREATE TABLE sorted AS {query}; SELECT *, (SELECT n FROM sorted LIMIT 1) FROM ({spilled})",
        memory_limit=100 << 20,
    )
    assert list(table.to_pylist()[0].values()) == [True, rows - 1]


def test_a_want_of_memory_is_named(dataset):
    with pytest.raises(rxdb.OutputError, match=r"out of memory, under a limit of 8 MB.*`memory_limit`"):
        dataset.sql("SELECT list(range) FROM range(10000000)", memory_limit=8 << 20).to_pylist()


@pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")
def test_a_limit_on_address_space_is_heeded(tmp_path):
    dataset = rxdb.open(rxdb.sample(tmp_path / "census", persons=600_000)).extract(tmp_path / "out")
    script = """if True:
        import resource, sys, rxdb
        dataset = rxdb.load(sys.argv[1])
        persons = next(table for table in dataset.manifest["tables"] if table["name"] == "PERSONA")
        by = [column["name"] for column in persons["columns"] if column["name"].isupper()][:30]
        len(dataset.tabulate("PERSONA", "EDAD")), len(dataset.sql("FROM PROV"))  # start the threads
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + (450 << 20), resource.RLIM_INFINITY))
        print(dataset.sql("SELECT parse_formatted_bytes(current_setting('memory_limit')) AS n").to_pylist()[0]["n"])
        try:
            dataset.tabulate("PERSONA", by)
        except rxdb.UsageError as error:
            print(error)
    """
    environment = {**os.environ, "GOMAXPROCS": "2"}
    command = [sys.executable, "-c", script, dataset.path]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    assert done.returncode == 0, done.stderr
    limit, refusal = done.stdout.splitlines()
    assert int(limit) <= 150 << 20
    assert "name fewer in `by`" in refusal
