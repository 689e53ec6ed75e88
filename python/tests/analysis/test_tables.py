"""`zeros` and `suppress`, and percentages over several names."""

import itertools
from collections import Counter

import pytest
from analysis.country import Null, with_state
from analysis.questions import selected

import rxdb

TOTALS = ["count", "weighted_count", "percent", "mean_AGE", "sum_AGE", "valid_AGE"]


def cells(table, by):
    records = table.to_pylist()
    found = {tuple(with_state(record, name) for name in by): record for record in records}
    assert len(found) == len(records)
    return found


def counts(rows, by):
    return Counter(tuple(row[name] for name in by) for row in rows)


@pytest.mark.parametrize("selection", [None, {"REGION": ["1", "2"]}, {"DISTRICT": ["101"]}])
def test_zeros_cross_areas_and_categories_but_not_nulls(source, rows, selection):
    by = ["REGION", "DISTRICT", "URBAN", "LEVEL", "SEX"]
    expected = counts([row for row in selected(rows["PERSON"], selection) if row["SEX"] == 1], by)
    for district, level, sex in itertools.product(selected(rows["DISTRICT"], selection), [1, 2, 3, 4], [1, 2]):
        expected[district["REGION"], district["DISTRICT"], district["URBAN"], level, sex] += 0
    found = cells(source.tabulate("PERSON", by, selection, where="SEX = 1", zeros=True), by)
    assert {key: cell["count"] for key, cell in found.items()} == dict(expected)


def test_an_empty_cell_has_no_mean_and_no_share(town_source):
    view = town_source.recode("PERSONA.age", "EDAD", {"young": (0, 69), "old": (70, None)})
    table = view.tabulate("PERSONA", "age", zeros=True, mean="EDAD", sum="EDAD", percent="age", weight=False)
    names = ["age__label", "count", "percent", "mean_EDAD", "sum_EDAD", "valid_EDAD"]
    assert [[record[name] for name in names] for record in table.to_pylist()] == [
        ["young", 5, 100, 30.4, 152, 5],
        ["old", 0, 0, None, None, 0],
        [None, 1, None, None, None, 0],
    ]


def test_zeros_when_no_record_is_kept(town_source):
    assert town_source.tabulate("HOGAR", where="false", zeros=True).to_pylist() == [{"count": 0}]
    table = town_source.tabulate("PERSONA", "SEXO", where="false", zeros=True, labels=True, percent="SEXO")
    assert [(row["SEXO"], row["count"], row["percent"]) for row in table.to_pylist()] == [
        ("Mujer", 0, None),
        ("Varón", 0, None),
    ]
    assert town_source.tabulate("PERSONA", "SEXO", where="false", percent="SEXO", mean="EDAD").to_pylist() == []


def test_percentages_over_two_names(source, rows):
    by = ["SEX", "REGION", "LEVEL"]
    answered = [row for row in rows["PERSON"] if not isinstance(row["LEVEL"], Null)]
    bases = counts(answered, ["REGION"])
    expected = {key: 100 * n / bases[key[1:2]] for key, n in counts(answered, by).items()}
    found = cells(source.tabulate("PERSON", by, percent=["LEVEL", "SEX"], weight=False), by)
    assert {key: cell["percent"] for key, cell in found.items() if cell["percent"]} == pytest.approx(expected)


@pytest.mark.parametrize("zeros", [False, True])
def test_suppression_hides_and_counts_the_small_cells(source, rows, zeros):
    by = ["DISTRICT", "LEVEL", "SEX"]
    true = counts(rows["PERSON"], by)
    small = {key: n for key, n in true.items() if n < 5}
    request = {"mean": "AGE", "sum": "AGE", "percent": "SEX", "zeros": zeros}
    whole = source.tabulate("PERSON", by, **request)
    table = source.tabulate("PERSON", by, suppress=5, **request)
    assert whole.hidden is None
    assert table.hidden == {"cells": len(small), "records": sum(small.values())}
    assert f"{len(small)} of them, with {sum(small.values())} records" in repr(table)

    open_cells = cells(whole, by)
    found = cells(table, by)
    assert {key for key, cell in found.items() if cell["count"] is not None} == true.keys() - small.keys()
    bases_with_blanks = {key[:2] for key, cell in open_cells.items() if cell["count"] < 5}
    for key, cell in found.items():
        if true[key] < 5:
            assert [cell[name] for name in TOTALS] == [None] * len(TOTALS)
        elif key[:2] in bases_with_blanks:
            assert cell == open_cells[key] | {"percent": None}
        else:
            assert cell == open_cells[key]
    assert any(cell["percent"] for cell in found.values())


def test_hidden_cells_and_zeros_look_alike(source):
    by = ["DISTRICT", "LEVEL"]
    request = {"zeros": True, "suppress": 9, "mean": "AGE", "percent": "LEVEL", "labels": True}
    hiding = source.tabulate("PERSON", by, where="AGE < 9", **request)
    empty = source.tabulate("PERSON", by, where="false", **request)
    assert hiding.hidden["cells"] > 0
    assert empty.hidden == {"cells": 0, "records": 0}
    assert hiding.to_arrow().equals(empty.to_arrow())


def test_a_value_that_only_a_hidden_cell_has_gets_no_row(town_source):
    table = town_source.tabulate("PERSONA", "ROOMS", zeros=True, suppress=3)
    assert [(row["ROOMS"], row["count"]) for row in table.to_pylist()] == [(2, 3)]


def test_nothing_hidden_lies_under_the_nulls(town_source):
    table = town_source.tabulate("PERSONA", "SEXO", zeros=True, suppress=4, mean="EDAD", sum="EDAD", percent="SEXO")
    arrow = table.to_arrow()
    for name in "count", "weighted_count", "percent", "mean_EDAD", "sum_EDAD", "valid_EDAD":
        assert arrow[name].chunk(0).buffers()[1].to_pybytes()[:16] == bytes(16)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"percent": "EDAD"}, "not in `by`"),
        ({"mean": "NOTA"}, "not a numeric variable"),
        ({"sum": "persona_key"}, "not a numeric variable"),
        ({"weight": "NOTA"}, "not a numeric variable"),
    ],
)
def test_measures_that_make_no_sense(town_source, request_, message):
    with pytest.raises(rxdb.UsageError, match=message):
        town_source.tabulate("PERSONA", "SEXO", **request_)
