"""Households and areas that straddle batches, row groups and parts, against Polars."""

import numpy as np
import polars as pl
import pyarrow
import pytest
from polars.testing import assert_frame_equal, assert_series_equal

import rxdb
from support.classic import Entity, Variable, area, write

HOMES = [50_000, 0, 3, 24_000]
CODES = ["1", "2", "3", "4"]


@pytest.fixture(scope="module")
def members():
    sizes = np.random.default_rng(1).integers(0, 7, sum(HOMES))
    sizes[20_000] = 140_000  # more than any batch
    sizes[30_000:31_000] = 0
    return sizes


@pytest.fixture(scope="module")
def persons(members):
    rng = np.random.default_rng(2)
    n = members.sum()
    assert n > 300_000
    home = np.repeat(np.arange(len(members)), members)
    columns = {
        "home": home,
        "REGION": np.repeat(CODES, HOMES)[home],
        "AGE": rng.integers(0, 100, n),
        "SEX": rng.integers(1, 3, n),
        "WAGE": rng.integers(0, 1 << 30, n),
        "HEIGHT": rng.integers(0, 1 << 20, n) / 8,
        "NAME": np.char.mod("n%d", rng.integers(0, 200_000, n)),
    }
    return pl.DataFrame(columns).with_columns(pl.col("AGE").replace(99, None))


@pytest.fixture(scope="module")
def large_database(members, persons, tmp_path_factory):
    variables = [
        Variable("AGE", persons["AGE"].fill_null(99).to_numpy(), missing=99),
        Variable("SEX", persons["SEX"].to_numpy()),
        Variable("WAGE", persons["WAGE"].to_numpy()),
        Variable("HEIGHT", persons["HEIGHT"].to_numpy(), "DBL"),
        Variable("NAME", persons["NAME"].to_list()),
    ]
    homes = Entity("HOME", HOMES, children=[Entity("PERSON", list(members), variables)])
    root = Entity("COUNTRY", children=[area("REGION", [4], CODES, children=[homes])])
    return rxdb.open(write(tmp_path_factory.mktemp("large"), root))


@pytest.fixture(scope="module")
def large_dataset(large_database, tmp_path_factory):
    return large_database.extract(tmp_path_factory.mktemp("large-dataset"), part_rows=200_000)


@pytest.fixture(params=["large_database", "large_dataset"])
def large(request):
    return request.getfixturevalue(request.param)


def assert_same(table, expected):
    assert_frame_equal(table.to_polars().select(expected.columns), expected, check_dtypes=False, rel_tol=1e-12)


def test_aggregates_of_households(large, persons, members):
    view = large.define("HOME.young", "count(*) FILTER (AGE < 15)").define("HOME.middle", "median(AGE)")
    view = view.define("HOME.wages", "sum(WAGE)").define("HOME.last", "max(NAME)")
    view = view.define("HOME.eldest", "first(AGE)")
    homes = persons.group_by("home").agg(
        young=(pl.col("AGE") < 15).sum(),
        middle=pl.col("AGE").median(),
        wages=pl.col("WAGE").sum(),
        last=pl.col("NAME").max(),
        eldest=pl.col("AGE").first(),
    )
    names = homes.columns[1:]
    every_home = pl.DataFrame({"home": range(len(members))}).join(homes, "home", "left", maintain_order="left")
    assert_same(view.read("HOME", names), every_home.with_columns(pl.col("young").fill_null(0)).drop("home"))
    of_women = persons.filter(SEX=1).join(homes, "home", maintain_order="left")
    assert_same(view.read("PERSON", names, where="SEX = 1"), of_women.select(names))


def test_aggregates_of_areas_and_of_the_root(large, persons):
    view = large.define("REGION.names", "count(DISTINCT NAME)").define("COUNTRY.middle", "median(HEIGHT)")
    view = view.define("PERSON.gap", "HEIGHT - middle + names")
    gaps = persons.with_columns(gap=pl.col("HEIGHT") - pl.median("HEIGHT") + pl.n_unique("NAME").over("REGION"))
    assert_same(view.read("PERSON", "gap", {"REGION": ["3", "4"]}), gaps.filter(pl.col("REGION") > "2").select("gap"))


def test_scalars_of_many_values(large, persons):
    view = large.define("PERSON.product", "WAGE * AGE").define("PERSON.tag", "upper(NAME) || AGE")
    view = view.define("PERSON.few", "AGE // 10 + SEX")
    expected = persons.filter(pl.col("WAGE") % 3 > 0).select(
        product=pl.col("WAGE") * pl.col("AGE"),
        tag=pl.col("NAME").str.to_uppercase() + pl.col("AGE").cast(str),
        few=pl.col("AGE") // 10 + pl.col("SEX"),
    )
    assert_same(view.read("PERSON", expected.columns, where="WAGE % 3 > 0"), expected)
    assert_same(view.sql("SELECT product, tag, few FROM PERSON WHERE WAGE % 3 > 0"), expected)


def test_a_filtered_table_with_means(large, persons):
    view = large.define("HOME.size", "count(PERSON)")
    table = view.tabulate("PERSON", ["REGION", "size"], where="HEIGHT > 900 AND AGE < 70", mean="HEIGHT", sum="WAGE")
    kept = persons.with_columns(size=pl.len().over("home")).filter(pl.col("HEIGHT") > 900, pl.col("AGE") < 70)
    cells = kept.group_by("REGION", "size").agg(count=pl.len(), mean_HEIGHT=pl.mean("HEIGHT"), sum_WAGE=pl.sum("WAGE"))
    assert_same(table, cells.sort("REGION", "size"))


def test_head_looks_past_batches_that_keep_nothing(large, persons):
    table = large.read("PERSON", "WAGE", where="REGION = '4' AND AGE = 7")
    expected = persons.filter(REGION="4", AGE=7).select("WAGE")
    assert_same(table.head(3), expected.head(3))
    assert len(table) == len(expected)


def test_a_sample_has_its_share_of_whole_households(large_database, large_dataset, members):
    drawn = {"sample": 0.1, "seed": 5}
    homes = large_database.read("HOME", "home_key", **drawn).to_polars()["home_key"]
    assert len(homes) == pytest.approx(len(members) / 10, abs=330)  # four standard errors
    everyone = large_database.read("PERSON", "home_key").to_polars()["home_key"]
    for source in large_database, large_dataset:
        found = source.read("PERSON", "home_key", sample_by="HOME", **drawn).to_polars()["home_key"]
        assert_series_equal(found, everyone.filter(everyone.is_in(homes.implode())))


def test_a_query_can_be_left_unfinished(large_database, persons):
    table = large_database.define("HOME.size", "count(PERSON)").sql("SELECT WAGE FROM PERSON, (FROM HOME LIMIT 1)")
    for _ in range(3):
        reader = pyarrow.RecordBatchReader.from_stream(table)
        assert 0 < reader.read_next_batch().num_rows < len(persons)
        reader.close()
    assert len(table.head(2).to_pylist()) == 2
    assert len(table) == len(persons)
