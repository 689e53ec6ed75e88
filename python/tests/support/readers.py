"""Three independent readers of a table's Parquet files, each giving {column: values}."""

from pathlib import Path

import duckdb
import polars
import pyarrow.parquet


def with_pyarrow(dataset, table):
    return pyarrow.parquet.read_table(Path(dataset, table)).to_pydict()


def with_polars(dataset, table):
    return polars.read_parquet(Path(dataset, table)).to_dict(as_series=False)


def with_duckdb(dataset, table):
    relation = duckdb.read_parquet(str(Path(dataset, table, "*.parquet")))
    rows = relation.fetchall()
    return {name: [row[i] for row in rows] for i, name in enumerate(relation.columns)}


READERS = [with_pyarrow, with_polars, with_duckdb]


def parquet_bytes(dataset):
    return {str(file.relative_to(dataset)): file.read_bytes() for file in Path(dataset).rglob("*.parquet")}
