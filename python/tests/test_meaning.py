"""What a code means: the same valid values by every way of reading, and from every kind of source."""

import csv
import json
import pickle
from collections import Counter
from pathlib import Path

import pyarrow.parquet
import pyreadstat
import pytest

import rxdb
from support import classic, contradictions
from support.classic import Entity, Variable
from support.readers import with_pyarrow
from support.standin import as_rxdb

# Written by the first release, which followed every declaration.
FORMAT_1 = Path(__file__).parent / "data" / "format-1"
M, NA = "missing", "not_applicable"

RULES = {
    "HIJOS": [0, M, 3, M, M, NA],
    "ESCO": [12, M, 0, 6, M, 24],
    "CURSO": [0, 1, NA, 2, 0, NA],
    "LEE": [1, 2, M, M, 1, 1],
    "EDAD": [40, 998, 5, 33, 6, 2],
    "LUZ": [1, 1, 3, 9, 9, NA],
}
DECLARED = RULES | {
    "HIJOS": [0, 98, 3, 99, M, NA],
    "ESCO": [12, 99, 0, 6, 99, 24],
    "CURSO": [M, 1, NA, 2, M, NA],
    "LUZ": [M, M, 3, 9, 9, NA],
}
READINGS = {
    "rules": ({}, RULES),
    "as_declared": ({"as_declared": True}, DECLARED),
    "keep_codes": (
        {"keep_codes": ["HIJOS", "LUZ"]},
        RULES | {"HIJOS": [0, 98, 3, 99, 100, 101], "LUZ": [1, 1, 3, 9, 9, 0]},
    ),
    "missing": (
        {"missing": {"EDAD": [998], "HOGAR.LUZ": [1, 9], "HIJOS": [1, 2, 3]}},
        RULES | {"EDAD": [40, M, 5, 33, 6, 2], "LUZ": [M, M, 3, M, M, NA], "HIJOS": [0, M, M, M, M, NA]},
    ),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return classic.write(tmp_path_factory.mktemp("contradictions"), contradictions.tree())


@pytest.fixture(scope="module")
def written(path, tmp_path_factory):
    return rxdb.open(path).extract(tmp_path_factory.mktemp("written")).path


@pytest.fixture(params=["database", "dataset", "first release's dataset"])
def opener(request, path, written):
    if request.param == "database":
        return lambda **options: rxdb.open(path, **options)
    return lambda **options: rxdb.load(written if request.param == "dataset" else FORMAT_1, **options)


@pytest.fixture(params=READINGS)
def case(request, opener):
    options, expected = READINGS[request.param]
    return opener(**options), expected


def nulled(values):
    return [None if value in (M, NA) else value for value in values]


def valid(values):
    return [value for value in nulled(values) if value is not None]


def with_states(rows, name):
    return [row[f"{name}__state"] if row[name] is None else row[name] for row in rows]


def test_read(case):
    source, expected = case
    table = source.read("PERSONA", list(expected), states=True)
    labelled = source.read("PERSONA", list(expected), labels=True).to_arrow()
    for name, values in expected.items():
        assert with_states(table.to_pylist(), name) == values
        assert labelled[name].is_null().to_pylist() == [value in (M, NA) for value in values]
        assert labelled.schema.field(name).nullable or len(valid(values)) == len(values)


@pytest.mark.parametrize("labels", [False, True])
def test_tabulate(case, labels):
    source, expected = case
    for name, values in expected.items():
        counts = Counter()
        for row in source.tabulate("PERSONA", name, labels=labels).to_pylist():
            counts[with_states([row], name)[0]] += row["count"]
        if labels:
            assert (counts[M], counts[NA]) == (values.count(M), values.count(NA))
        else:
            assert counts == Counter(values)


def test_sql(case):
    source, expected = case
    rows = source.sql("FROM PERSONA JOIN HOGAR USING (hogar_key) ORDER BY persona_key").to_pylist()
    assert {name: with_states(rows, name) for name in expected} == expected


@pytest.mark.parametrize("format", ["csv", "sav", "dta", "xpt"])
def test_exports(case, format, tmp_path):
    source, expected = case
    file = source.read("PERSONA", list(expected)).export(tmp_path / f"persons.{format}").path
    if format == "csv":
        with open(file, encoding="utf-8-sig", newline="") as text:
            rows = list(csv.DictReader(text))
        found = {name: [int(row[name]) for row in rows if row[name]] for name in expected}
    else:
        frame, _ = {"sav": pyreadstat.read_sav, "dta": pyreadstat.read_dta, "xpt": pyreadstat.read_xport}[format](file)
        found = {name: frame[name].dropna().tolist() for name in expected}
    assert found == {name: valid(values) for name, values in expected.items()}


def test_each_no_answer_code_stays_apart(opener, tmp_path):
    source = opener()
    table = source.tabulate("PERSONA", "HIJOS", labels=True).to_pylist()
    nulls = [(row["HIJOS__label"], row["HIJOS__state"], row["count"]) for row in table if row["HIJOS"] is None]
    assert nulls == [("No responde", M, 1), ("No sabe", M, 1), (None, M, 1), (None, NA, 1)]
    persons = source.read("PERSONA", ["HIJOS", "CURSO"], codes=True).to_arrow()
    assert persons.to_pydict() == {"HIJOS": [0, 98, 3, 99, 100, 101], "CURSO": [0, 1, 10, 2, 0, 10]}

    spss, meta = pyreadstat.read_sav(source.read("PERSONA").export(tmp_path / "p.sav").path, user_missing=True)
    assert spss["HIJOS"].tolist() == [0, 98, 3, 99, 100, 101]
    assert meta.variable_value_labels["HIJOS"][98] == "No responde"
    stata, meta = pyreadstat.read_dta(source.read("PERSONA").export(tmp_path / "p.dta").path, user_missing=True)
    assert stata["HIJOS"].tolist() == [0, "c", 3, "d", "a", "b"]
    assert meta.variable_value_labels["HIJOS"]["d"] == "No sabe"


def test_labels_of_answers_and_of_nulls(opener):
    source = opener()
    assert source.read("HOGAR", "LUZ", labels=True).to_arrow()["LUZ"].to_pylist() == [
        "Sí",
        "No",
        "No especificado",
        None,
    ]
    last = source.tabulate("PERSONA", "CURSO", labels=True).to_pylist()[-1]
    assert (last["CURSO"], last["CURSO__label"], last["CURSO__state"]) == (None, "Menores de 6 años", NA)


def test_parquet_has_the_answers_and_the_no_answer_codes(written):
    persons = with_pyarrow(written, "PERSONA")
    assert (persons["CURSO"], persons["ESCO"]) == (nulled(RULES["CURSO"]), DECLARED["ESCO"])
    metadata = pyarrow.parquet.read_table(Path(written, "PERSONA")).schema.field("HIJOS").metadata
    assert json.loads(metadata[b"missing_codes"]) == {"98": M, "99": M}


@pytest.mark.parametrize("reading", READINGS)
def test_an_extraction_keeps_its_reading_and_validates_as_written(path, tmp_path, reading):
    options, expected = READINGS[reading]
    dataset = rxdb.open(path, **options).extract(tmp_path)
    assert all(dataset.manifest["request"][name] for name in options)
    assert rxdb.validate(dataset, "full", source=path).ok
    later = RULES if reading == "as_declared" else expected
    for source, values in (pickle.loads(pickle.dumps(dataset)), expected), (rxdb.load(tmp_path), later):
        assert source.read("PERSONA", list(values)).to_arrow().to_pydict() == {n: nulled(v) for n, v in values.items()}


def test_the_first_releases_dataset_is_whole(path, tmp_path):
    report = rxdb.validate(FORMAT_1, "full", source=path)
    assert report.ok
    assert {check.name for check in report.checks} & {"links", "value_order", "source_counts"} == {"source_counts"}
    assert with_pyarrow(FORMAT_1, "PERSONA")["CURSO"] == nulled(DECLARED["CURSO"])
    assert rxdb.open(path, as_declared=True).extract(tmp_path).fingerprint == rxdb.load(FORMAT_1).fingerprint


def test_through_redengine_no_answers_are_null_and_declared_codes_stay_hidden(path, standin, tmp_path):
    database = standin().open(as_rxdb(path, tmp_path / "rxdb"))
    expected = RULES | {"CURSO": DECLARED["CURSO"], "LUZ": DECLARED["LUZ"]}
    for source in database, database.extract(tmp_path / "out"):
        rows = source.read("PERSONA", list(expected), states=True).to_pylist()
        assert {name: with_states(rows, name) for name in expected} == expected


def test_a_blank_is_never_taken_for_an_answer(tmp_path):
    light = Variable("LUZ", ["1", " ", "3"], type="INTEGER", missing=1, categories=contradictions.YES_NO)
    database = rxdb.open(classic.write(tmp_path / "db", Entity("R", children=[Entity("H", [3], [light])])))
    for source in database, database.extract(tmp_path / "out"):
        assert source.read("H", "LUZ", codes=True).to_arrow()["LUZ"].to_pylist() == [1, None, 3]


def test_text_can_be_missing_too(town_database, town_dataset):
    options = {"missing": {"NOTA": ["007", ""]}}
    dataset = rxdb.load(town_dataset, **options)
    tables = [source.read("PERSONA", "NOTA") for source in (rxdb.open(town_database.path, **options), dataset)]
    for table in *tables, dataset.sql("SELECT NOTA FROM PERSONA"):
        assert table.to_arrow()["NOTA"].to_pylist() == ["=1+1", 'a "b", c', None, "ñ;€", None, "-x"]


def test_decisions_are_shown(path, written, cli, tmp_path):
    for source in path, written:
        variable = cli("inspect", source, "--variable", "CURSO").out
        assert '0 "Kinder" is read as valid: declared missing, but in range and labelled as an answer' in variable
        assert all(text in cli("inspect", source).out for text in ["PERSONA.ESCO", "No especificado", "HOGAR.LUZ"])
        assert "Kinder" not in cli("inspect", source, "--as-declared").out
        for format in "csv", "html":
            file = tmp_path / f"codebook.{format}"
            cli("inspect", source, "--output", file, "--overwrite")
            assert "is read as missing" in file.read_text("utf-8")
    decisions = rxdb.open(path).schema.variable("HIJOS").decisions
    assert [(d.code, d.label, d.state, d.rule) for d in decisions] == [
        (98, "No responde", M, "no_answer"),
        (99, "No sabe", M, "no_answer"),
    ]
    lines = [line for line in cli("extract", path, "-o", tmp_path / "out").err.splitlines() if "PERSONA.CURSO" in line]
    assert len(lines) == 1
    assert all(text in lines[0] for text in ["HOGAR.LUZ", "PERSONA.ESCO", "--as-declared"])


def test_every_command_that_reads_takes_the_options(path, written, cli, tmp_path):
    options = "--as-declared", "--missing", "EDAD=998,40", "--keep-codes", "LEE", "--json"
    query = "SELECT count(EDAD) AS a, count(LEE) AS b, count(ESCO) AS c FROM PERSONA"
    assert cli("sql", written, query, *options).json["rows"] == [{"a": 4, "b": 6, "c": 6}]
    for source in path, written:
        rows = cli("tabulate", source, "--entity", "PERSONA", "--by", "EDAD", *options).json["rows"]
        assert [row["EDAD__label"] for row in rows if row["EDAD"] is None] == ["40", "998"]
        cli(
            "export",
            source,
            "--entity",
            "PERSONA",
            "--columns",
            "LEE",
            "-o",
            tmp_path / "x.csv",
            "--overwrite",
            *options,
        )
        assert (tmp_path / "x.csv").read_text("utf-8-sig").split()[1:] == list("129911")


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"missing": {"EDAD": ["x"]}}, "holds values of type int32"),
        ({"missing": {"EDAD": [1.5]}}, "holds values of type int32"),
        ({"missing": [99]}, "codes by variable"),
        ({"keep_codes": "EDA"}, "did you mean EDAD"),
    ],
)
def test_a_wrong_override_is_refused_at_once(opener, options, why):
    with pytest.raises(rxdb.UsageError, match=why):
        opener(**options)


def test_a_default_read_carries_the_inherited_weight(opener, tmp_path):
    source = opener()
    assert source.read("PERSONA").to_arrow()["PESO"].to_pylist() == [10, 10, 20, 30, 30, 40]
    assert source.read("HOGAR").columns.count("PESO") == 1
    assert "PESO" not in source.read("DPTO").columns + source.read("PERSONA", "EDAD").columns
    frame, _ = pyreadstat.read_sav(source.read("PERSONA").export(tmp_path / "p.sav").path)
    assert frame["PESO"].sum() == source.tabulate("PERSONA").to_pylist()[0]["weighted_count"] == 140


def test_an_inherited_weight_whose_name_is_taken_is_named_in_full(tmp_path):
    persons = Entity("P", [2], [Variable("PESO", [70, 80])])
    path = classic.write(
        tmp_path, Entity("R", children=[Entity("H", [1], [Variable("PESO", [5])], [persons], weight="PESO")])
    )
    assert [(row["PESO"], row["H.PESO"]) for row in rxdb.open(path).read("P").to_pylist()] == [(70, 5), (80, 5)]
