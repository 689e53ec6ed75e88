"""The codebook as an object, its exports, and how things show."""

import csv
import hashlib
import re
from html import unescape
from pathlib import Path

import pytest

import rxdb
from support import classic


def test_entities_and_variables(town_source):
    schema = town_source.schema
    assert [entity.name for entity in schema.entities if entity.area] == ["PROV", "DPTO"]
    persons = schema.entity("persona")
    assert (persons.parent, persons.rows, persons.weight) == ("HOGAR", 6, "PESO")
    level = schema.variable("nivel")
    assert (level.label, level.ranges, level.missing, level.not_applicable) == ("Nivel de educación", [(1, 5)], 9, 0)
    assert level.categories == [(1, "Ninguno"), (2, "Otro"), (3, "Otro")]
    assert schema.variable("P02").full_name == "PERSONA.SEXO"
    with pytest.raises(rxdb.VariableAmbiguityError):
        schema.variable("EDAD")


def test_inspect_hashes_the_source(town_database):
    source = town_database.inspect().to_dict()["source"]
    for file in source["files"]:
        assert file["sha256"] == hashlib.sha256((Path(source["path"]).parent / file["name"]).read_bytes()).hexdigest()
    assert len(source["files"]) > 20


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("EDUCACION", ["NIVEL"]),
        ("educacio\u0301n nivel", ["NIVEL"]),
        ("varon", ["SEXO"]),
        ("p02", ["SEXO"]),
        ("zzz", []),
    ],
)
def test_search_ignores_case_and_accents(town_source, words, found):
    assert [variable.name for variable in town_source.schema.search(words)] == found


def test_found_variables_can_be_read(town_source):
    assert town_source.read("PERSONA", town_source.schema.search("educacion")).columns == ["PERSONA.NIVEL"]


def test_csv_codebook(town_source, tmp_path):
    with open(town_source.schema.export(tmp_path / "codebook.csv"), encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["code"], row["category"]) for row in rows if row["variable"] == "SEXO"] == [
        ("1", "Mujer"),
        ("2", "Varón"),
    ]
    assert {(r["range"], r["missing"], r["not_applicable"]) for r in rows if r["variable"] == "NIVEL"} == {
        ("1 to 5", "9", "0")
    }
    assert [row["variable"] for row in rows if row["weight"] == "true"] == ["PESO"]


def test_html_is_self_contained_and_labels_stay_text(town_source, tmp_path):
    schema = town_source.schema
    page = Path(schema.export(tmp_path / "codebook.html")).read_text(encoding="utf-8")
    assert "Varón" in page
    assert "http" not in page and "src=" not in page
    for html in page, schema._repr_html_(), schema.variable("NOTA")._repr_html_(), schema.search("nota")._repr_html_():
        assert "&lt;script&gt;alert" in html and "<script>alert" not in html


def bars(page, variable):
    """The code, label, count and percentage of each of a variable's bars."""
    row = page.split(f"<b>{variable}</b>")[1].split('class="variable"')[0]
    cells = r'<td>(.*?)</td> <td>(.*?)</td> <td class="bar">.*?"number">(.*?)</td> <td class="number">(.*?)</td>'
    return [tuple(map(unescape, bar)) for bar in re.findall(cells, row)]


def test_the_codebook_speaks_spanish_and_portuguese(town_path, tmp_path, cli):
    options = "--missing", "PERSONA.EDAD=67", "--language"
    assert cli("inspect", town_path, *options, "es", "--output", tmp_path / "c.html").status == 0
    page = (tmp_path / "c.html").read_text("utf-8")
    for text in 'lang="es"', ">No aplica<", "Categorías (3)", "1 a 5", "dentro de HOGAR", "67 se lee como sin dato":
        assert text in page
    assert not re.search("Label|Missing|Search|within|read as|Frequencies|Frecuencias", page)
    cli("inspect", town_path, *options, "pt", "--output", tmp_path / "c.csv")
    with open(tmp_path / "c.csv", encoding="utf-8-sig", newline="") as file:
        decided = [(row["variavel"], row["decisao"]) for row in csv.DictReader(file) if row["decisao"]]
    assert decided == [("EDAD", "67 é lido como sem informação: sem informação a pedido")]
    assert "en, es, pt" in cli("inspect", town_path, *options, "fr", "--output", tmp_path / "d.csv").err


def test_frequencies_show_as_bars(town_source, tmp_path):
    source = town_source.define("PERSONA.old", "EDAD > 41")
    page = Path(source.schema.export(tmp_path / "c.html", frequencies=True)).read_text("utf-8")
    assert bars(page, "NIVEL") == [
        ("2", "Otro", "1", "16.7%"),
        ("3", "Otro", "1", "16.7%"),
        ("5", "", "1", "16.7%"),
        ("", "Missing", "1", "16.7%"),
        ("", "Not applicable", "2", "33.3%"),
    ]
    assert [bar[2] for bar in bars(page, "old")] == ["3", "2", "1"]
    assert 'style="width:33.3%"' in page
    with pytest.raises(rxdb.UsageError, match="html"):
        source.schema.export(tmp_path / "c.csv", frequencies=True)


def test_many_values_are_binned_or_capped(tmp_path):
    variables = [
        classic.Variable("AGE", list(range(100))),
        classic.Variable("SHARE", [n / 100 for n in range(100)], "DBL"),
        classic.Variable("JOB", [min(n, 49) for n in range(100)], categories={n: f"<i>{'x' * n}" for n in range(50)}),
        classic.Variable("NAME", [f"name {n}" for n in range(100)]),
    ]
    path = classic.write(tmp_path / "db", classic.Entity("ROOT", children=[classic.Entity("ROW", [100], variables)]))
    page = Path(rxdb.open(path).schema.export(tmp_path / "c.html", frequencies=True)).read_text("utf-8")
    assert bars(page, "AGE") == [("", f"{n} to {n + 4}", "5", "5.0%") for n in range(0, 100, 5)]
    assert bars(page, "SHARE") == [("", f"{n / 20:g} to under {(n + 1) / 20:g}", "5", "5.0%") for n in range(20)]
    assert bars(page, "JOB")[24:] == [("49", "<i>" + "x" * 49, "51", "51.0%"), ("", "Other values", "25", "25.0%")]
    assert bars(page, "NAME") == [("", "Valid", "100", "100.0%")]
    assert "<i>" not in page


def test_the_schema_shows_as_a_tree_with_counts(town_database):
    assert [line[:34].rstrip() for line in repr(town_database.schema).splitlines()[3:]] == [
        "PUEBLO                1          0",
        "├ PROV                2          2",
        "│ ├ DPTO              3          2",
        "│ │ └ HOGAR           4          2",
        "│ │   ├ PERSONA       6          5",
        "│ │   └ EMIGRANTE     3          1",
        "│ └ ESCUELA           3          1",
        "└ FINCA               2          1",
    ]


def test_a_table_shows_its_size_and_first_rows(census_dataset, town_dataset):
    assert repr(town_dataset.read("HOGAR", ["hogar_key", "ROOMS"]).head(2)).splitlines() == [
        "2 rows, 2 columns",
        "hogar_key  ROOMS",
        "---------  -----",
        "02007:1        2",
        "02007:2     null",
    ]
    assert repr(census_dataset.read("PERSONA")).startswith("3,000 rows, 51 columns; the first 10\n")
    assert repr(census_dataset.sql("SELECT EDAD FROM PERSONA")).startswith("1 column; the first 10 rows\n")
    hostile = town_dataset.sql("SELECT '<b>' || chr(27) AS text")
    assert "<b>" not in hostile._repr_html_() and "\x1b" not in repr(hostile)
