"""Seeded random requests agree with plain Python."""

import random
from collections import defaultdict

import pytest
from analysis.country import Null, with_state
from analysis.questions import PATHS, Questions

from support.standin import as_rxdb


def check_variables(questions):
    for entity, name, _ in questions.defined:
        reader = questions.rng.choice([e for e, path in PATHS.items() if entity in path])
        selection, rows = questions.selection(reader)
        test = questions.condition(reader) if questions.rng.random() < 0.5 else None
        print("read", reader, name, selection, test and test.sql)
        table = questions.source.read(reader, [name], selection, states=True, where=test and test.sql)
        expected = [row[name] for row in rows if test is None or test.of(row)]
        assert [with_state(record, name) for record in table.to_pylist()] == expected


def totals(rows, weight, quantity):
    def size(row):
        return (row.value(weight) or 0) if weight else 1

    valid = [row for row in rows if row.value(quantity) is not None]
    base = sum(size(row) for row in valid)
    total = sum(size(row) * row[quantity] for row in valid)
    cell = {"count": len(rows), f"valid_{quantity}": base}
    cell[f"sum_{quantity}"] = total if base else None
    cell[f"mean_{quantity}"] = total / base if base else None
    if weight:
        cell["weighted_count"] = sum(size(row) for row in rows)
    return cell


def add_percentages(cells, size):
    """Over the last dimension."""
    bases = defaultdict(float)
    for key, cell in cells.items():
        if not isinstance(key[-1], Null):
            bases[key[:-1]] += cell[size]
    for key, cell in cells.items():
        has_share = not isinstance(key[-1], Null) and bases[key[:-1]] > 0
        cell["percent"] = 100 * cell[size] / bases[key[:-1]] if has_share else None


def check_table(questions):
    rng = questions.rng
    entity = rng.choice(["PERSON", "PERSON", "HOME", "DEATH"])
    selection, rows = questions.selection(entity)
    test = questions.condition(entity) if rng.random() < 0.7 else None
    names = questions.names(entity)
    by = rng.sample([*names, "REGION", "DISTRICT"], rng.randint(1, 3))
    quantity = rng.choice(names)
    asked, weight = rng.choice([(None, "FACTOR"), (False, None), ("ROOMS", "ROOMS")])
    if asked is None and getattr(questions.source, "engine", "") == "redengine":
        asked = weight  # that engine does not name the declared one
    request = {"where": test and test.sql, "mean": quantity, "sum": quantity, "percent": by[-1], "weight": asked}
    print("tabulate", entity, by, selection, request)

    members = defaultdict(list)
    for row in rows:
        if test is None or test.of(row):
            members[tuple(row[name] for name in by)].append(row)
    expected = {key: totals(group, weight, quantity) for key, group in members.items()}
    add_percentages(expected, "weighted_count" if weight else "count")

    records = questions.source.tabulate(entity, by, selection, **request).to_pylist()
    found = {tuple(with_state(record, name) for name in by): record for record in records}
    assert len(records) == len(found)
    assert found.keys() == expected.keys()
    for key, cell in expected.items():
        assert {name: found[key][name] for name in cell} == pytest.approx(cell), key
        assert ("weighted_count" in found[key]) == bool(weight)


def check_sql(questions):
    entity, name, _ = questions.defined[-1]
    records = questions.source.sql(f"SELECT COLUMNS('^{name}') FROM {entity}").to_pylist()
    assert [with_state(record, name) for record in records] == [row[name] for row in questions.rows[entity]]


def ask(seed, source, rows):
    questions = Questions(random.Random(seed), source, rows)
    for _ in range(5):
        questions.define()
        print(questions.defined[-1])
    check_variables(questions)
    check_sql(questions)
    for _ in range(3):
        check_table(questions)


@pytest.mark.parametrize("seed", range(20))
def test_random_requests(source, rows, seed):
    ask(seed, source, rows)


@pytest.mark.parametrize("seed", [100, 101])
def test_random_requests_through_the_stand_in(standin, dicx, rows, seed):
    with standin().open(as_rxdb(dicx)) as database:
        ask(seed, database, rows)


def test_the_engine_is_asked_only_for_the_variables_used(standin, dicx, rows):
    engine = standin()
    view = engine.open(as_rxdb(dicx)).define("HOME.young", "count(*) FILTER (AGE < 15)")
    view = view.define("PERSON.unused", "KIDS + HEIGHT")
    engine.forget()
    (cell,) = view.tabulate("PERSON", where="young > 0 AND SEX = 1", weight=False).to_pylist()
    (oldest,) = view.sql("SELECT max(YEARS) AS years FROM DEATH").to_pylist()

    def has_young(home):
        return any(person.value("AGE") in range(15) for person in home.below["PERSON"])

    assert cell["count"] == sum(has_young(row.parent) and row["SEX"] == 1 for row in rows["PERSON"])
    assert oldest["years"] == max(row.value("YEARS") or 0 for row in rows["DEATH"])
    programs = "\n".join(engine.programs())
    names = ["AGE", "SEX", "YEARS", "KIDS", "HEIGHT", "INCOME", "JOB", "ROOMS", "WATER", "FACTOR", "PUPILS"]
    assert [name for name in names if f".{name}" in programs] == ["AGE", "SEX", "YEARS"]
