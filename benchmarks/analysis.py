"""Reading and tabulating, beside pyarrow and DuckDB on the dataset's Parquet."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from measure import command, heading, remove, report, side_by_side

import rxdb


def read_beside_pyarrow(database, dataset, entity, rounds=5):
    """The seconds of db.read, ds.read and pyarrow, all for the same columns."""
    columns = dataset.read(entity).head(1).to_arrow().column_names
    return side_by_side(
        lambda: database.read(entity).to_arrow(),
        lambda: dataset.read(entity).to_arrow(),
        lambda: pq.read_table(Path(dataset.path) / entity, columns=columns),
        rounds=rounds,
    )


def first_read(setup, read):
    """The seconds of a read in a new process, which has no freed memory to use again."""
    script = f"import time, rxdb, pyarrow.parquet as pq; {setup}; began = time.perf_counter(); table = {read}"
    return float(subprocess.check_output([sys.executable, "-c", f"{script}; print(time.perf_counter() - began)"]))


def whole_tables(work, census, folder):
    heading("Reading and tabulating 4.5 million persons")
    database, dataset = rxdb.open(census), rxdb.load(folder)
    source, stored, pyarrow = read_beside_pyarrow(database, dataset, "PERSONA")
    report("pyarrow / db.read", pyarrow / source, f"{pyarrow:.2f} s, {source:.2f} s", at_least=2)
    report("ds.read / pyarrow", stored / pyarrow, f"{stored:.2f} s", at_most=1.2)
    setup = f"db = rxdb.open({str(census)!r}); columns = db.read('PERSONA').columns"
    reads = "db.read('PERSONA').to_arrow()", f"pq.read_table({str(folder / 'PERSONA')!r}, columns=columns)"
    rounds = [[first_read(setup, read) for read in reads] for _ in range(5)]
    source, pyarrow = map(statistics.median, zip(*rounds, strict=True))
    report("pyarrow / db.read, first in a process", pyarrow / source, f"{pyarrow:.2f} s, {source:.2f} s", at_least=2)
    connection = duckdb.connect()
    for by, sql in [
        ("EDAD,P02", "EDAD, P02"),
        ("DPTO,P02", "dpto_cmpcode, P02"),
        ("RADIO,EDAD", "radio_cmpcode, EDAD"),
    ]:
        query = f"SELECT {sql}, count(*) FROM read_parquet('{folder}/PERSONA/*.parquet') GROUP BY ALL"
        source, stored, baseline = side_by_side(
            lambda by=by: database.tabulate("PERSONA", by.split(",")).to_arrow(),
            lambda by=by: dataset.tabulate("PERSONA", by.split(",")).to_arrow(),
            lambda query=query: connection.sql(query).to_arrow_table(),
            rounds=9,
        )
        detail = f"{baseline * 1e3:.0f} ms, {source * 1e3:.0f} ms; ds.tabulate {stored * 1e3:.0f} ms"
        report(f"DuckDB / db.tabulate by {by}", baseline / source, detail, at_least=2)

    joined = ["EDAD", "P02", "HOGAR.H10", "PROV.NOMPROV"]
    for name, opened in [("db", database), ("ds", dataset)]:
        times = side_by_side(
            lambda opened=opened: opened.read("PERSONA", joined).to_arrow(),
            lambda opened=opened: opened.read("PERSONA", labels=True).to_arrow(),
            lambda opened=opened: opened.read("PERSONA", labels=True).head(5).to_arrow(),
            rounds=3,
        )
        for what, seconds in zip(["with ancestors' columns", "with labels", "head"], times, strict=True):
            report(f"{name}.read {what}, s", seconds)
    csv = ("export", folder, "--entity", "PERSONA", "--output", work / "timed" / "persons.csv")
    remove(work / "timed")
    (work / "timed").mkdir()
    report("rxdb export of all persons as CSV, s", side_by_side(lambda: command(*csv), rounds=1)[0])
    remove(work / "timed")


def small_area(census, folder, size):
    heading(f"One small area out of {size} persons")
    codes = pq.read_table(folder / "RADIO")["radio_cmpcode"]
    selection = {"RADIO": codes[len(codes) // 2].as_py()}
    for name, opener in [("database", lambda: rxdb.open(census)), ("dataset", lambda: rxdb.load(folder))]:
        opening, reading = side_by_side(
            opener, lambda opener=opener: opener().read("PERSONA", selection=selection).to_arrow(), rounds=9
        )
        report(f"{name}: ms beyond opening", (reading - opening) * 1e3, f"opening {opening * 1e3:.0f} ms", at_most=50)


def start_up(work):
    heading("Start-up")
    bare, imported = side_by_side(
        *(lambda code=code: subprocess.run([sys.executable, "-c", code], check=True) for code in ["", "import rxdb"]),
        rounds=15,
    )
    report("import rxdb, ms", (imported - bare) * 1e3, at_most=50)
    small, name = Path(os.environ.get("RXDB_CORPUS", "corpus")) / "nmir" / "NmirEsp.dic", "Nueva Miranda"
    if not small.exists():
        small, name = rxdb.sample(work / "small", persons=52_000), "a sample of 52,000"
    inspect, extract = side_by_side(
        lambda: command("inspect", small),
        lambda: command("extract", small, "--output", work / "timed"),
        before=lambda: remove(work / "timed"),
    )
    report(f"rxdb inspect of {name}, s", inspect, at_most=0.5)
    report(f"rxdb extract of {name}, s", extract, at_most=0.5)
