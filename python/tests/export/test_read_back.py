"""Independent readers find the values, labels and missing codes of random tables and of real dictionaries."""

import pytest

import rxdb
from export import tables
from export.expected import check
from export.readers import with_foreign, with_haven, with_pandas, with_pspp, with_pyreadstat, xpt_version
from support.classic import Variable

READERS = {
    "dta": [with_pyreadstat, with_pandas],
    "sav": [with_pyreadstat, with_pspp, with_foreign],
    "xpt": [with_pyreadstat, with_haven],
}
PAIRS = [(format, reader) for format, readers in READERS.items() for reader in readers]
PAIRS_WITHOUT_FOREIGN = [pair for pair in PAIRS if pair[1] is not with_foreign]
OF_VERSION_5 = [with_pyreadstat, with_pandas, with_foreign]
WITH_DATA = [
    "nmir/NmirEsp.dic",
    "nmir/NmirPrt.dic",
    "galapagos/cg15.dic",
    "galapagos/cg15.dicX",
    "uru2011mini/uru2011mini.dic",
    "uru2011mini/uru2011mini.dicx",
    "uruguay2011-depto",
]
WITHOUT_DATA = ["ar-eph", "ecu2010", "gtm2018", "mex2020"]


@pytest.fixture(scope="module", params=range(3))
def random_source(request, tmp_path_factory):
    return tables.random_database(tmp_path_factory.mktemp("random"), request.param)


@pytest.mark.parametrize(("format", "reader"), PAIRS)
def test_random_tables(random_source, tmp_path, format, reader):
    check(reader, random_source.read("T").export(tmp_path / f"t.{format}"), random_source, "T")


@pytest.mark.parametrize("reader", OF_VERSION_5)
def test_a_random_table_that_fits_version_5(tmp_path, reader):
    source = tables.random_database(tmp_path / "db", seed=5, short=True)
    written = source.read("T").export(tmp_path / "t.xpt")
    assert xpt_version(written.path) == 5
    check(reader, written, source, "T")


@pytest.mark.parametrize("reader", OF_VERSION_5)
@pytest.mark.parametrize("columns", [["N"], ["N", "S"]])
def test_short_rows_of_version_5_are_counted_right(tmp_path, reader, columns):
    variables = [Variable("N", [1, 2, 3]), Variable("S", ["a long enough text", "", "x"])]
    source = tables.database(tmp_path / "db", variables)
    check(reader, source.read("T", columns).export(tmp_path / "t.xpt"), source, "T", columns=columns)


@pytest.mark.parametrize(("format", "reader"), PAIRS_WITHOUT_FOREIGN)
def test_no_rows(town_dataset, tmp_path, format, reader):
    nobody = {"selection": {"DPTO": "02014"}}
    written = town_dataset.read("PERSONA", **nobody).export(tmp_path / f"t.{format}")
    assert written.rows == 0
    check(reader, written, town_dataset, "PERSONA", **nobody)


@pytest.mark.parametrize("options", [{"where": "EDAD > 60 AND P02 = 1"}, {"sample": 0.05, "sample_by": "HOGAR"}])
def test_filtered_records(census_dataset, tmp_path, format, options):
    written = census_dataset.read("PERSONA", **options).export(tmp_path / f"t.{format}")
    assert 0 < written.rows < 500
    check(with_pyreadstat, written, census_dataset, "PERSONA", **options)


@pytest.mark.parametrize("options", [{}, {"where": "EDAD > 30"}])
def test_first_rows(census_dataset, tmp_path, format, options):
    written = census_dataset.read("PERSONA", **options).head(77).export(tmp_path / f"t.{format}")
    check(with_pyreadstat, written, census_dataset, "PERSONA", rows=77, **options)


@pytest.fixture(scope="module", params=WITH_DATA + WITHOUT_DATA)
def real_tables(request, corpus, tmp_path_factory):
    """Each entity of a dictionary, as a source and its name there."""
    source = rxdb.open(corpus / request.param)
    entities = [entity for entity in source.schema.entities if entity.variables and entity.parent]
    if request.param in WITH_DATA:
        return [(source, entity.name) for entity in entities]
    return [(tables.filled(tmp_path_factory.mktemp("filled"), entity), "T") for entity in entities]


@pytest.mark.parametrize(("format", "reader"), PAIRS_WITHOUT_FOREIGN)
def test_real_dictionaries(real_tables, tmp_path, format, reader):
    for source, entity in real_tables:
        written = source.read(entity).head(40).export(tmp_path / f"t.{format}", overwrite=True)
        check(reader, written, source, entity, rows=40)
