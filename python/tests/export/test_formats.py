"""What each statistical format makes of labels, special codes, weights and values that it cannot hold."""

import pandas
import pyreadstat
import pytest

import rxdb
from export import tables
from export.readers import PYREADSTAT, pspp, values, with_pandas, with_pspp, with_pyreadstat
from support import classic
from support.classic import Entity, Variable

COLUMNS = ["persona_key", "SEXO", "NIVEL", "PESO", "NOTA", "HOGAR.ROOMS"]
NOTES = ["=1+1", 'a "b", c', "", "ñ;€", "007", "-x"]


@pytest.mark.parametrize("labels", [False, True])
def test_spss_has_codes_labels_and_declared_missing_values(town_source, tmp_path, labels):
    written = town_source.read("PERSONA", COLUMNS, labels=labels).export(tmp_path / "p.sav")
    frame, meta = pyreadstat.read_sav(written.path, user_missing=True)
    assert (list(frame.NIVEL), list(frame.HOGAR_ROOMS), list(frame.NOTA)) == (
        [3, 2, 0, 9, 0, 5],
        [2, 2, 2, 9, 4, 4],
        NOTES,
    )
    assert meta.variable_value_labels["SEXO"] == {1: "Mujer", 2: "Varón"}
    assert meta.variable_value_labels["NIVEL"] == {
        0: "Not applicable",
        1: "Ninguno",
        2: "Otro (2)",
        3: "Otro (3)",
        9: "Missing",
    }
    assert meta.column_names_to_labels["NIVEL"] == "Nivel de educación"
    assert values(pyreadstat.read_sav(written.path)[0].NIVEL) == [3, 2, None, None, None, 5]
    assert written.renamed == {"HOGAR.ROOMS": "HOGAR_ROOMS"}
    assert (tmp_path / "p.sav.names.csv").read_text("utf-8-sig").split()[1:] == ['"HOGAR.ROOMS","HOGAR_ROOMS"']


def test_stata_tells_missing_from_not_applicable(town_source, tmp_path):
    path = town_source.read("PERSONA", COLUMNS).export(tmp_path / "p.dta").path
    frame = pandas.read_stata(path, convert_categoricals=False, convert_missing=True)
    assert [str(value) for value in frame.NIVEL] == ["3", "2", ".b", ".a", ".b", "5"]
    assert (list(frame.PESO), list(frame.NOTA)) == ([1.5, 2.5, 1, 1, 2, 0.5], NOTES)
    meta = pyreadstat.read_dta(path, user_missing=True)[1]
    assert meta.variable_value_labels["NIVEL"] == {
        1: "Ninguno",
        2: "Otro (2)",
        3: "Otro (3)",
        "a": "Missing",
        "b": "Not applicable",
    }
    assert meta.column_names_to_labels["NIVEL"] == "Nivel de educación"


def test_sas_transport_has_values_and_variable_labels(town_source, tmp_path):
    path = town_source.read("PERSONA", COLUMNS).export(tmp_path / "p.xpt").path
    frame, meta = pyreadstat.read_xport(path)
    assert (values(frame.NIVEL), list(frame.NOTA)) == ([3, 2, None, None, None, 5], NOTES)
    assert meta.column_names_to_labels["NIVEL"] == "Nivel de educación"


def test_sas_transport_has_the_codes_or_labels_that_were_asked_for(town_dataset, tmp_path):
    def read_back(**options):
        table = town_dataset.read("PERSONA", ["NIVEL", "SEXO"], **options).head(4)
        return with_pyreadstat(table.export(tmp_path / "p.xpt", overwrite=True).path)

    assert read_back(codes=True)["NIVEL"].values == [3, 2, 0, 9]
    assert read_back(labels=True)["SEXO"].values == ["Mujer", "Varón", "Varón", "Mujer"]


def test_awkward_names_and_values_survive(tmp_path, format):
    names = ["AÑO", "ANO", "_X", "1A", "with", "L" * 70, "L" * 71]
    variables = [Variable(name, [i, i], label="é" * 300, categories={i: "ñ" * 200}) for i, name in enumerate(names)]
    variables += [
        Variable("WIDE", [2**32 - 1, 1], categories={2**32 - 1: "Top", 1: "One"}),
        Variable("HUGE", [2**53 + 1, 1], "CHR"),
        Variable("GONE", [9, 9], missing=9, categories={1: "Yes"}),
        Variable("SCALED", [990, 99], decimals=1, missing=99),
        Variable("CODE", ["01", "02"], categories={"01": "First"}),
    ]
    table = rxdb.open(classic.write(tmp_path, Entity("R", children=[Entity("T", [2], variables)]))).read("T")
    written = table.export(tmp_path / f"t.{format}")
    frame = PYREADSTAT[format](written.path)[0]
    assert "ANO" not in written.renamed
    for variable in variables:
        expected = [str(value) for value in variable.values] if variable.name == "HUGE" else variable.expected()
        assert values(frame[written.renamed.get(variable.name, variable.name)]) == expected, variable.name


def test_tabulations_queries_and_empty_tables_export_too(town_dataset, tmp_path, format):
    def round_trip(table):
        return PYREADSTAT[format](table.export(tmp_path / f"t.{format}", overwrite=True).path)[0].to_dict("list")

    assert round_trip(town_dataset.tabulate("PERSONA", "SEXO", labels=True))["SEXO"] == ["Mujer", "Varón"]
    assert round_trip(town_dataset.sql("SELECT sum(EDAD) AS n, true AS b FROM PERSONA")) == {"n": [152], "b": [1]}
    assert round_trip(town_dataset.read("PERSONA", ["NIVEL", "NOTA"], {"DPTO": "02014"})) == {"NIVEL": [], "NOTA": []}


def test_stata_never_gets_another_variables_labels(tmp_path):
    names = ["P11", *(f"X{i}" for i in range(9)), "P1"]
    source = tables.database(tmp_path, [Variable(name, [1], categories={1: name}) for name in names])
    path = source.read("T", names).export(tmp_path / "t.dta").path
    assert pandas.read_stata(path).to_dict("list") == {name: [name] for name in names}


def test_stata_gets_format_118_and_the_narrowest_types(tmp_path):
    tops = {"int8": 100, "int16": 101, "int32": 32741, "double": 2147483621}
    variables = [Variable(f"X{top}", [1], range=(0, top)) for top in tops.values()]
    table = tables.database(tmp_path, variables).read("T", [variable.name for variable in variables])
    meta = pyreadstat.read_dta(table.export(tmp_path / "t.dta").path)[1]
    assert list(meta.readstat_variable_types.values()) == list(tops)
    assert b"<release>118</release>" in (tmp_path / "t.dta").read_bytes()


@pytest.fixture
def zones(tmp_path):
    labels = {"U": "Urbano", "R": "Otro", "S": "Otro"}
    return tables.database(tmp_path / "db", [Variable("ZONA", ["U", "S", "X", "R", ""], categories=labels)])


@pytest.mark.parametrize(("labels", "text", "twin"), [(False, "ZONA", "ZONA__label"), (True, "ZONA__code", "ZONA")])
def test_stata_gets_a_numbered_twin_of_labelled_text(zones, tmp_path, labels, text, twin):
    frame = pandas.read_stata(zones.read("T", "ZONA", labels=labels).export(tmp_path / "t.dta").path)
    assert list(frame[text]) == ["U", "S", "X", "R", ""]
    assert values(frame[twin]) == ["Urbano", "Otro (S)", "X", "Otro (R)", None]


def test_a_tabulation_has_its_labels_once(zones, tmp_path, format):
    table = zones.tabulate("T", "ZONA")
    written = table.export(tmp_path / f"t.{format}")
    found = with_pyreadstat(written.path)
    assert (list(found), written.renamed, written.notes) == (table.columns, {}, [])
    assert found["ZONA__label"].values[found["ZONA"].values.index("U")] == "Urbano"


def test_the_weight_is_on_in_spss_and_noted_in_stata(town_dataset, tmp_path):
    table = town_dataset.read("PERSONA", ["persona_key", "SEXO", "PESO"])
    assert b"[pweight=PESO]" in (tmp_path / table.export(tmp_path / "p.dta").path).read_bytes()
    rows = pspp(table.export(tmp_path / "p.sav").path, "FREQUENCIES SEXO /STATISTICS=NONE.")["Sexo"]
    assert {row[1]: float(row[2]) for row in rows[1:3]} == {"Mujer": 1.5 + 1 + 2, "Varón": 2.5 + 1 + 0.5}


@pytest.mark.parametrize("reader", [with_pyreadstat, with_pspp])
@pytest.mark.parametrize(("codes", "are_kept"), [([0, 96, 97, 98, 99], True), ([1, 3, 5, 7, 9], False)])
def test_spss_declares_many_missing_codes(tmp_path, reader, codes, are_kept):
    source = tables.database(tmp_path, [Variable("X", [2, 4, 8, *codes])], missing={"X": codes})
    written = source.read("T", "X").export(tmp_path / "t.sav")
    column = reader(written.path)["X"]
    assert column.values == [2, 4, 8] + [None] * 5
    assert (column.specials[3:] == codes, not written.notes) == (are_kept, are_kept)
    assert are_kept or column.value_labels[3:] == [str(code) for code in codes]


def test_stata_has_letters_for_24_no_answer_codes(tmp_path):
    def export(codes):
        source = tables.database(tmp_path, [Variable("X", list(range(30)))], missing={"X": list(range(codes))})
        return source.read("T", "X").export(tmp_path / f"{codes}.dta")

    assert with_pandas(export(24).path)["X"].specials[22:25] == ["y", "z", None]
    with pytest.raises(rxdb.UsageError, match="X has more missing codes"):
        export(25)


def test_what_is_no_number_is_left_empty_with_a_warning(town_dataset, tmp_path, format):
    table = town_dataset.sql("SELECT unnest(['1.5', 'nan', 'inf', '-inf', NULL, '-2'])::DOUBLE AS x")
    with pytest.warns(rxdb.ExportWarning, match="cannot hold NaN.*: x$"):
        written = table.export(tmp_path / f"t.{format}")
    assert with_pyreadstat(written.path)["x"].values == [1.5, None, None, None, None, -2]


def test_the_types_of_a_query(town_dataset, tmp_path, format):
    cases = {
        "false": 0,
        "-5::TINYINT": -5,
        "0.1::FLOAT": 0.1,
        "-12.25::DECIMAL(6, 2)": -12.25,
        "NULL": None,
        "(-9223372036854775808)::BIGINT": "-9223372036854775808",
        "18446744073709551615::UBIGINT": "18446744073709551615",
        "99999999999999999999999::HUGEINT": "99999999999999999999999",
        "DATE '2022-05-18'": "2022-05-18",
        "'b'::ENUM('a', 'b')": "b",
        "[1, 2]": "[1,2]",
    }
    table = town_dataset.sql("SELECT " + ", ".join(f"{value} AS x{n}" for n, value in enumerate(cases)))
    found = with_pyreadstat(table.export(tmp_path / f"t.{format}").path)
    assert [column.values for column in found.values()] == [[value] for value in cases.values()]


@pytest.mark.parametrize(
    ("format", "value", "note"),
    [("dta", "'a' || chr(0) || 'b'", "NUL"), ("sav", "'a '", "spaces at the end"), ("xpt", "1e-100", "round")],
)
def test_small_losses_are_noted(town_dataset, tmp_path, format, value, note):
    [found] = town_dataset.sql(f"SELECT {value} AS x").export(tmp_path / f"t.{format}").notes
    assert note in found


@pytest.mark.parametrize("format", ["sav", "xpt"])
def test_text_too_wide_is_refused(town_dataset, tmp_path, format):
    with pytest.raises(rxdb.UsageError, match="x has a text of 32768 bytes"):
        town_dataset.sql("SELECT repeat('a', 32768) AS x").export(tmp_path / f"t.{format}")
    assert list(tmp_path.iterdir()) == []


def test_a_collected_table_keeps_its_values_and_labels(town_dataset, tmp_path, format):
    table = town_dataset.read("PERSONA", COLUMNS)._collect()
    column = with_pyreadstat(table.export(tmp_path / f"t.{format}").path)["NIVEL"]
    assert (column.label, column.values) == ("Nivel de educación", [3, 2, None, None, None, 5])
    assert format == "xpt" or column.value_labels[0] == "Otro (3)"


def test_a_real_census_gets_few_notes(corpus, tmp_path, format):
    persons = rxdb.open(corpus / "nmir/NmirEsp.dic").read("PERSON")
    assert len(persons.export(tmp_path / f"p.{format}").notes) == (2 if format == "xpt" else 0)
