import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest

import rxdb
from rxdb.cli import main
from support import classic, town
from support.few_cases import pytest_addoption, pytest_collection_modifyitems  # noqa: F401 (hooks)
from support.standin import standin  # noqa: F401 (a fixture)


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """Keep what tests discover or install out of the user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RXDB_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def corpus():
    """Real databases, which belong to their publishers and are not part of the project."""
    folder = Path(os.environ.get("RXDB_CORPUS") or Path(__file__).parents[3] / "shared" / "corpus")
    if not folder.is_dir():
        pytest.skip("the real databases are not here; set RXDB_CORPUS to their folder")
    return folder.absolute()


@pytest.fixture(scope="session")
def census(tmp_path_factory):
    """The path of a synthetic census of 3,000 persons."""
    return rxdb.sample(tmp_path_factory.mktemp("census"), persons=3000)


@pytest.fixture(scope="session")
def census_dataset(census, tmp_path_factory):
    return rxdb.open(census).extract(tmp_path_factory.mktemp("census-dataset"))


@pytest.fixture
def town_path(tmp_path):
    """A copy of the small branching database that a test may damage."""
    return classic.write(tmp_path / "town", town.tree())


@pytest.fixture(scope="session")
def town_database(tmp_path_factory):
    return rxdb.open(classic.write(tmp_path_factory.mktemp("town"), town.tree()))


@pytest.fixture(scope="session")
def town_dataset(town_database, tmp_path_factory):
    return town_database.extract(tmp_path_factory.mktemp("town-dataset"))


@pytest.fixture(params=["town_database", "town_dataset"])
def town_source(request):
    return request.getfixturevalue(request.param)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Run the command in this process."""

    def run(*arguments):
        status = main([os.fspath(argument) for argument in arguments])
        return Run(status, *capfd.readouterr())

    return run
