"""Filters, means and derived variables, beside the duckdb package on the dataset's Parquet."""

import duckdb
from measure import heading, peak_megabytes, report, side_by_side

import rxdb

WOMEN = "P02 = 1 AND EDAD BETWEEN 15 AND 49"
CHILDREN = "count(*) FILTER (PERSONA.EDAD < 15)"


def filtered(source):
    return source.tabulate("PERSONA", ["DPTO", "MNI"], where=WOMEN, mean="HNV").to_arrow()


def of_households(source):
    return source.define("HOGAR.children", CHILDREN).tabulate("HOGAR", "children").to_arrow()


def queries(folder):
    persons, households = (f"read_parquet('{folder}/{entity}/*.parquet')" for entity in ["PERSONA", "HOGAR"])
    members = f"SELECT hogar_key, count(*) FILTER (EDAD < 15) AS n FROM {persons} GROUP BY ALL"
    return (
        f"SELECT dpto_cmpcode, MNI, count(*), avg(HNV), count(HNV) FROM {persons} WHERE {WOMEN} GROUP BY ALL",
        f"SELECT coalesce(n, 0), count(*) FROM {households} LEFT JOIN ({members}) USING (hogar_key) GROUP BY ALL",
    )


def measure(census, folder):
    heading("Filters and derived variables, 4.5 million persons")
    sources = {"database": rxdb.open(census), "dataset": rxdb.load(folder)}
    connection = duckdb.connect()
    jobs = ("a filtered two-way table with a mean", filtered, 0.5), ("households by children", of_households, 0.25)
    for (name, job, target), query in zip(jobs, queries(folder), strict=True):
        *ours, baseline = side_by_side(
            *(lambda job=job, source=source: job(source) for source in sources.values()),
            lambda query=query: connection.sql(query).to_arrow_table(),
            rounds=9,
        )
        for kind, seconds in zip(sources, ours, strict=True):
            detail = f"{seconds * 1e3:.0f} ms, {baseline * 1e3:.0f} ms"
            report(f"{name}, {kind} / DuckDB", seconds / baseline, detail, at_most=target)


def nation(small, large):
    heading("Filters and derived variables, 46 million persons")
    sources = rxdb.load(small), rxdb.load(large)
    fewer, more = (source.schema.entity("PERSONA").rows for source in sources)
    commands = {
        filtered: ("--entity", "PERSONA", "--by", "DPTO,MNI", "--where", WOMEN, "--mean", "HNV"),
        of_households: ("--entity", "HOGAR", "--by", "children", "--define", f"HOGAR.children={CHILDREN}"),
    }
    for job, options in commands.items():
        short, long = side_by_side(*(lambda job=job, source=source: job(source) for source in sources))
        report(f"{job.__name__}: time a row, against 4.5 million", long / more / (short / fewer), at_most=1)
        report(f"{job.__name__}: peak MB", peak_megabytes("tabulate", large, *options), at_most=512)
