"""Every storage type and width comes back unchanged, through independent readers and through rxdb's own."""

import random

import pytest

import rxdb
from support import classic
from support.classic import Entity, Variable, area
from support.readers import READERS, parquet_bytes, with_pyarrow

ROWS = 1003


def variables():
    rng = random.Random(1)

    def integers(bits):
        return [0, 2**bits - 1] + [rng.getrandbits(bits) for _ in range(ROWS - 2)]

    for storage in "BIN", "PCK":
        for bits in range(1, 33):
            yield Variable(f"{storage}{bits}", integers(bits), storage, bits)
            yield Variable(f"{storage}{bits}S", integers(bits), storage, bits, missing=2**bits - 1, not_applicable=0)
    yield Variable("INT", integers(16), "INT")
    yield Variable("LNG", integers(32), "LNG")
    yield Variable("SIGNED_INT", [n - 2**15 for n in integers(16)], "INT", range=(-(2**15), 2**15 - 1), missing=-1)
    yield Variable("SIGNED_LNG", [n - 2**31 for n in integers(32)], "LNG", range=(-(2**31), 2**31 - 1))
    yield Variable("DBL", [1e308, 5e-324, *(rng.uniform(-9, 9) for _ in range(ROWS - 2))], "DBL", decimals=2)
    yield Variable("FIXED", integers(20), decimals=4, missing=2**20 - 1)
    yield Variable("FIXED_SMALL", integers(5), decimals=1)
    yield Variable("DIGITS", integers(7), "CHR", missing=127)
    yield Variable("LONG_DIGITS", integers(50), "CHR")
    yield Variable("TEXT", ["".join(rng.choices("añ€' 0", k=rng.randrange(12))).rstrip() for _ in range(ROWS)])
    yield Variable("BLANK", [""] * ROWS)
    yield Variable("ALL_NULL", [rng.choice([8, 9]) for _ in range(ROWS)], missing=9, not_applicable=8)
    yield Variable("ALL_NULL_WIDE", [2**31] * ROWS, missing=2**31)
    yield Variable("ALL_NULL_REAL", [9] * ROWS, decimals=1, missing=9)
    yield Variable("CONSTANT", [3] * ROWS)
    yield Variable("ZERO_IS_A_VALUE", integers(2), missing=0, not_applicable=0)
    yield Variable("ONE_SPECIAL_CODE", integers(2), missing=3, not_applicable=3)


VARIABLES = list(variables())


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    empty = [Variable("N", [], missing=1), Variable("R", [], "DBL"), Variable("T", [], "CHR", type="STRING")]
    tables = [Entity("ALL", [3, 0, ROWS - 3], VARIABLES), Entity("EMPTY", [0, 0, 0], empty)]
    root = Entity("ROOT", children=[area("ZONE", [3], ["1", "2", "3"], children=tables)])
    return rxdb.open(classic.write(tmp_path_factory.mktemp("storage"), root))


@pytest.fixture(scope="module")
def dataset(database, tmp_path_factory):
    return database.extract(tmp_path_factory.mktemp("storage-dataset"), validation_level="full")


def check(table, rows=slice(None)):
    for variable in VARIABLES:
        assert table[variable.name] == variable.expected()[rows], variable.name
        states = variable.states()[rows]
        assert table.get(f"{variable.name}__state", ["valid"] * len(states)) == states, variable.name


@pytest.mark.parametrize("read", READERS)
def test_other_readers_get_every_value(dataset, read):
    check(read(dataset, "ALL"))
    empty = read(dataset, "EMPTY")
    assert [empty[name] for name in ("empty_key", "N", "N__state", "R", "T")] == [[]] * 5


@pytest.mark.parametrize("kind", ["database", "dataset"])
def test_read_gets_every_value(request, kind):
    source = request.getfixturevalue(kind)
    check(source.read("ALL", states=True).to_arrow().to_pydict())
    # Three rows in, no width but 32 starts on a word.
    check(source.read("ALL", selection={"ZONE": "3"}, states=True).to_arrow().to_pydict(), slice(3, None))
    assert source.read("EMPTY").to_arrow().shape == (0, 6)


def test_types_follow_the_dictionary(dataset):
    types = {field.name: str(field.type) for field in dataset.read("ALL").to_arrow().schema}
    expected = {"PCK1": "int32", "PCK31": "int32", "PCK32": "int64", "FIXED": "double", "DIGITS": "int32"}
    assert {name: types[name] for name in expected} == expected


def test_the_binary_dictionary_gives_the_same_dataset(database, dataset, tmp_path):
    assert rxdb.open(database.path.removesuffix("x")).extract(tmp_path).fingerprint == dataset.fingerprint


def test_workers_do_not_change_the_bytes(database, dataset, tmp_path):
    for workers in 1, 5:
        assert parquet_bytes(database.extract(tmp_path / str(workers), workers=workers)) == parquet_bytes(dataset)


def test_keep_codes_leaves_special_codes_as_values(database, tmp_path):
    table = with_pyarrow(database.extract(tmp_path, variables=["ALL_NULL"], keep_codes=["ALL_NULL"]), "ALL")
    assert table["ALL_NULL"] == next(v.values for v in VARIABLES if v.name == "ALL_NULL")
