"""Conversions, exports, SQL, ZIP files and checks, each beside the plain way of doing the same."""

import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow
from measure import heading, remove, report, side_by_side

import rxdb
from rxdb.testing import assert_same, assert_totals

QUERY_VALUES = 6_000_000


def compare(name, ours, baseline, rounds=3, before=None):
    mine, theirs = side_by_side(ours, baseline, rounds=rounds, before=before)
    report(name, mine / theirs, f"{mine:.3f} s, {theirs:.3f} s")


def exports(scratch, table):
    compare("to_pandas / to_arrow", table.to_pandas, table.to_arrow)
    compare("to_polars / to_arrow", table.to_polars, table.to_arrow)
    frame = table.to_polars()
    compare(
        "CSV export / Polars' write from memory",
        lambda: table.export(scratch / "ours.csv", overwrite=True),
        lambda: frame.write_csv(scratch / "theirs.csv"),
        rounds=1,
    )


def queries(dataset, entity):
    connection = duckdb.connect()
    connection.sql(f"CREATE VIEW {entity.name} AS FROM read_parquet('{dataset.path}/{entity.name}/*')")
    for name, query in [
        ("GROUP BY", f"SELECT {entity.variables[0].name}, count(*) FROM {entity.name} GROUP BY 1"),
        ("all columns", f"FROM {entity.name} LIMIT {QUERY_VALUES // len(entity.variables)}"),
    ]:
        compare(
            f"sql, {name} / DuckDB's package",
            lambda query=query: dataset.sql(query).to_arrow(),
            lambda query=query: pyarrow.table(connection.sql(query)),
        )


def archive(scratch, source):
    zipped = shutil.make_archive(scratch / "census", "zip", source)

    def unzip():
        with zipfile.ZipFile(zipped) as opened:
            opened.extractall(scratch / "unzipped")

    compare(
        "open a ZIP / unzip it", lambda: rxdb.open(zipped).close(), unzip, before=lambda: remove(scratch / "unzipped")
    )


def checks(scratch, database, dataset, entity):
    with ThreadPoolExecutor(2) as pool:
        compare(
            "extract on two threads / without an executor",
            lambda: database.extract(scratch / "out", executor=pool),
            lambda: database.extract(scratch / "out"),
            rounds=1,
            before=lambda: remove(scratch / "out"),
        )
    area = [e.name for e in dataset.schema.entities if e.area][-1]
    totals = f"SELECT {area}_cmpcode, count({entity.name}_key) AS {entity.name} FROM {area} LEFT JOIN {entity.name}"
    dataset.sql(f"{totals} USING ({area}_cmpcode) GROUP BY 1").export(scratch / "totals.csv")
    other = database.extract(scratch / "other", keep_codes=[v for v in entity.variables if v.missing is not None][-1:])

    def differences():
        try:
            assert_same(dataset, other)
        except AssertionError as error:
            return error

    jobs = {
        "assert_totals for the smallest areas": lambda: assert_totals(dataset, scratch / "totals.csv"),
        "assert_same, one variable differing": differences,
        "list the smallest areas": lambda: dataset.areas(entity=area),
        "load and search the codebook": lambda: rxdb.load(dataset).schema.search("numero 12"),
        "codebook as HTML": lambda: dataset.schema.export(scratch / "codebook.html", overwrite=True),
        "show a table": lambda: dataset.read(entity.name)._repr_html_(),
    }
    for name, seconds in zip(jobs, side_by_side(*jobs.values(), rounds=1), strict=True):
        report(f"{name}, s", seconds)


def measure(work, name, source, folder):
    """source is the folder of a database, and folder its dataset. The last entity is the one that is timed."""
    heading(f"Other features: {name}")
    database, dataset, scratch = rxdb.open(source), rxdb.load(folder), work / "features"
    entity = dataset.schema.entities[-1]
    scratch.mkdir()
    exports(scratch, dataset.read(entity.name))
    queries(dataset, entity)
    archive(scratch, source)
    checks(scratch, database, dataset, entity)
    remove(scratch)
