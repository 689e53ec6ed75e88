"""`define` and `recode`, and the sources that they return."""

import csv
import json
import pickle
from pathlib import Path

import pyreadstat
import pytest
from analysis.country import Null, with_state

import rxdb
from support import classic, town

M, NA = Null.MISSING, Null.NOT_APPLICABLE
AGES = {"child": (0, 14), "adult": (15, None)}


def values(source, entity, name, **request):
    return [with_state(record, name) for record in source.read(entity, name, states=True, **request).to_pylist()]


@pytest.mark.parametrize(
    ("entity", "expression", "expected"),
    [
        ("PERSONA", "7", [7] * 6),
        ("PERSONA", "'ñ'", ["ñ"] * 6),
        ("PERSONA", "EDAD > 40", [1, 0, 0, M, 0, 1]),
        ("PERSONA", "EDAD + NIVEL", [45, 42, NA, M, NA, 72]),
        ("PERSONA", "nullif(P02, 1)", [M, 2, 2, M, M, 2]),
        ("PERSONA", "CASE WHEN EDAD < 15 THEN 'young' END", [M, M, "young", M, "young", M]),
        ("PERSONA", "EDAD * 1000000000 -- a remark", [42e9, 40e9, 3e9, M, 0, 67e9]),
        ("PERSONA", "EDAD * 0.5", [21, 20, 1.5, M, 0, 33.5]),
        ("PERSONA", "DPTO || '/' || persona_seq", [f"02007/{n}" for n in (1, 2, 3, 4)] + ["06007/1", "06007/2"]),
        ("HOGAR", "count(PERSONA.persona_key)", [3, 1, 0, 2]),
        ("HOGAR", "count(PERSONA.EDAD)", [3, 0, 0, 2]),
        ("HOGAR", "count_if(PERSONA.EDAD < 15)", [1, 0, 0, 1]),
        ("HOGAR", "count(PERSONA) + count(EMIGRANTE)", [3, 1, 2, 3]),
        ("HOGAR", "avg(PERSONA.EDAD) / ROOMS", [85 / 6, M, M, 8.375]),
        ("HOGAR", "bool_or(PERSONA.EDAD > 60)", [0, M, M, 1]),
        ("HOGAR", "arg_max(SEXO, PERSONA.EDAD)", [1, M, M, 2]),
        ("HOGAR", "string_agg(SEXO, '' ORDER BY PERSONA.EDAD)", ["221", "1", M, "12"]),
        ("DPTO", "count(HOGAR)", [2, 0, 2]),
        ("DPTO", "count(DISTINCT hogar_key) FILTER (SEXO = 2)", [1, 0, 1]),
        ("PROV", "count(DPTO)", [2, 1]),
        ("PROV", "sum(ESCUELA.TIPO)", [7, 17]),
        ("PUEBLO", "sum(HA) + count(PERSONA)", [27.75]),
    ],
)
def test_expressions(town_source, entity, expression, expected):
    found = values(town_source.define(f"{entity}.x", expression), entity, "x")
    assert found == [pytest.approx(value) if isinstance(value, float) else value for value in expected]


def test_a_root_without_variables_gets_a_table(town_source):
    view = town_source.define("PUEBLO.n", "count(PERSONA)")
    assert view.sql("SELECT n FROM PUEBLO").to_pylist() == [{"n": 6}]
    assert view.tabulate("PUEBLO", sum="n").to_pylist() == [{"count": 1, "sum_n": 6, "valid_n": 1}]


def test_a_defined_condition_serves_as_a_condition_and_as_a_number(town_source):
    view = town_source.define("PERSONA.old", "EDAD >= 40").define("HOGAR.elders", "sum(old)")
    assert values(view, "HOGAR", "elders") == [2, M, M, 1]
    for where in "old", "old = 1", "old IS TRUE", "old AND old + 1 = 2":
        assert values(view, "PERSONA", "EDAD", where=where) == [42, 40, 67]
    assert values(view, "PERSONA", "EDAD", where="NOT old") == [3, 0]


def test_a_condition_may_hold_an_aggregate_or_no_column(town_source):
    assert values(town_source, "HOGAR", "ROOMS", where="count(PERSONA) > 1") == [2, 4]
    assert values(town_source, "HOGAR", "ROOMS", where="true") == [2, M, 1, 4]
    assert values(town_source, "HOGAR", "ROOMS", where="false") == []


def test_a_ratio_of_nothing_is_null(town_source):
    view = town_source.define("DPTO.ratio", "count(PERSONA) / count(HOGAR)")
    first, empty, last = view.read("DPTO", "ratio").to_arrow()["ratio"].to_pylist()
    assert (first, last) == (2, 1)
    assert empty is None
    assert view.tabulate("DPTO", "ratio").to_arrow()["count"].to_pylist() == [1, 1, 1]


def test_recoding_by_ranges_lists_and_codes(town_source):
    view = town_source.recode("PERSONA.level", "NIVEL", {"high": 5, "low": [1, (2, 3)]})
    assert values(view, "PERSONA", "level") == [2, 2, NA, M, NA, 1]
    view = town_source.recode("HOGAR.place", "DPTO", {"west": "06007", "east": ["02007"]})
    assert values(view, "HOGAR", "place") == [2, 2, 1, 1]


def test_a_value_in_no_group_matters_only_if_it_is_read(town_source):
    view = town_source.recode("PERSONA.age", "EDAD", {"child": (0, 14), "adult": (15, 64)})
    with pytest.raises(rxdb.UsageError, match="67, in no group"):
        view.tabulate("PERSONA", "age")
    assert values(view, "PERSONA", "age", where="EDAD < 65") == [2, 2, 1, 1]
    assert values(view, "PERSONA", "age", selection={"PROV": "02"}) == [2, 2, 1, M]


def test_the_recoded_pyramid_is_redatams_printed_table(corpus):
    groups = {f"{age}-{age + 4}": (age, age + 4) for age in range(0, 80, 5)} | {"80+": (80, None)}
    view = rxdb.open(corpus / "nmir/NmirEsp.dic").recode("PERSON.age", "PERSON.EDAD", groups)
    printed = json.loads((corpus / "nmir/printed-tables.json").read_text("utf-8"))["PERSON.EDQUINQ by PERSON.SEXO"]
    table = view.tabulate("PERSON", ["age", "SEXO"]).to_pylist()
    assert [[row["age"], row["SEXO"], row["count"]] for row in table] == printed


def test_the_old_source_is_unchanged(town_source):
    one = town_source.define("PERSONA.x", "1", label="One")
    two = town_source.define("PERSONA.x", "2")
    assert (values(one, "PERSONA", "x"), values(two, "PERSONA", "x")) == ([1] * 6, [2] * 6)
    assert one.schema.variable("PERSONA.x").label == "One"
    assert "x" in one.read("PERSONA").columns
    assert "x" not in town_source.read("PERSONA").columns
    assert len(town_source.schema.variables) == len(one.schema.variables) - 1


def test_definitions_survive_pickling(town_source):
    view = town_source.recode("PERSONA.age", "EDAD", AGES).define("HOGAR.adults", "count(*) FILTER (age = 2)")
    assert values(pickle.loads(pickle.dumps(view)), "HOGAR", "adults") == [2, 0, 0, 1]


def test_extract_writes_only_what_is_stored(town_database, town_dataset, tmp_path):
    extracted = town_database.define("HOGAR.size", "count(PERSONA)").extract(tmp_path)
    assert extracted.fingerprint == town_dataset.fingerprint
    assert "size" not in extracted.read("HOGAR").columns


def test_definitions_follow_a_database_that_changes(town_path):
    view = rxdb.open(town_path).define("HOGAR.oldest", "max(PERSONA.EDAD)")
    assert values(view, "HOGAR", "oldest") == [42, M, M, 67]
    changed = town.tree()
    persons = next(entity for entity in changed.walk() if entity.name == "PERSONA")
    persons.counts = [1, 1, 2, 2]
    persons.label = "Another, longer label"
    classic.write(town_path.parent, changed)
    assert values(view, "HOGAR", "oldest") == [42, 40, 3, 67]


def test_an_aggregate_of_an_area_that_is_partly_held_is_refused(database, rows, tmp_path):
    subset = database.extract(tmp_path, selection={"DISTRICT": "103"})
    for owner in "REGION", "COUNTRY":
        with pytest.raises(rxdb.UsageError, match="only part"):
            subset.define(f"{owner}.n", "count(PERSON)").read("HOME", "n", {"DISTRICT": "103"}).to_pylist()
    view = subset.define("DISTRICT.n", "count(PERSON)")
    expected = sum(row["DISTRICT"] == "103" for row in rows["PERSON"])
    assert values(view, "DISTRICT", "n", selection={"DISTRICT": "103"}) == [expected]


@pytest.fixture
def labelled(town_source):
    view = town_source.recode("PERSONA.age", "EDAD", AGES, label="Age group")
    return view.define("PERSONA.schooled", "NIVEL > 2", categories={0: "No", 1: "Yes"})


def test_labels(labelled):
    table = labelled.read("PERSONA", ["age", "schooled"], labels=True, where="SEXO = 2").to_arrow()
    assert table.to_pydict() == {"age": ["adult", "child", "adult"], "schooled": ["No", None, "Yes"]}
    assert table["age"].chunk(0).dictionary.to_pylist() == ["child", "adult"]


def test_codes_leave_a_derived_null_as_it_is(labelled):
    table = labelled.read("PERSONA", ["EDAD", "age"], codes=True, where="SEXO = 1").to_arrow()
    assert table.to_pydict() == {"EDAD": [42, 99, 0], "age": [2, None, 1]}


def test_exports(labelled, tmp_path):
    table = labelled.read("PERSONA", ["age", "schooled"], where="SEXO = 2")
    written = table.export(tmp_path / "men.csv")
    assert written.rows == 3
    lines = Path(written.path).read_text(encoding="utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [["age", "schooled"], ["2", "0"], ["1", ""], ["2", "1"]]
    frame, meta = pyreadstat.read_sav(table.export(tmp_path / "men.sav").path)
    assert frame.fillna(-1).to_dict("list") == {"age": [2, 1, 2], "schooled": [0, -1, 1]}
    schooled = {0: "No", 1: "Yes", 2: "Not applicable"}
    assert meta.variable_value_labels == {"age": {1: "child", 2: "adult"}, "schooled": schooled}
    assert meta.column_names_to_labels["age"] == "Age group"


def test_head_and_len_count_the_rows_that_are_kept(town_source):
    table = town_source.read("PERSONA", "EDAD", where="SEXO = 2")
    assert table.head(2).to_pylist() == [{"EDAD": 40}, {"EDAD": 3}]
    assert [len(table.head(0)), len(table.head(2)), len(table.head(9)), len(table)] == [0, 2, 3, 3]
    assert len(town_source.read("PERSONA", where="EDAD > 200")) == 0
