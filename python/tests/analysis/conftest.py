from pathlib import Path

import pytest
from analysis import country

import rxdb
from support.classic import write


@pytest.fixture(scope="package")
def dicx(tmp_path_factory):
    return write(tmp_path_factory.mktemp("country") / "classic", country.tree())


@pytest.fixture(scope="package")
def database(dicx):
    return rxdb.open(dicx)


@pytest.fixture(scope="package")
def dataset(database, tmp_path_factory):
    extracted = database.extract(tmp_path_factory.mktemp("dataset"), part_rows=40)
    assert len(list(Path(extracted).glob("PERSON/*.parquet"))) > 1
    return extracted


@pytest.fixture(params=["database", "dataset"])
def source(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def rows():
    return country.rows_of(country.tree())
