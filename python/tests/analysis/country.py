"""A branching database with weights, nulls, empty households and empty areas, and its rows in plain Python."""

import random
from enum import Enum

from support.classic import Entity, Variable, area


class Null(Enum):
    MISSING = "missing"
    NOT_APPLICABLE = "not_applicable"


def tree():
    rng = random.Random(12)

    def draw(rows, *choices):
        return [rng.choice(choices) for _ in range(rows)]

    homes = [30, 0, 25, 1, 40, 0, 22]
    households = sum(homes)
    members = draw(households, 0, 1, 2, 3, 4, 7)
    members[0] = members[55] = members[-1] = 0  # the first, the last, and the only one of its area
    deaths = draw(households, 0, 0, 0, 1, 2)
    n = sum(members)
    levels = {1: "None", 2: "Primary", 3: "Secondary", 4: "Doctorate"}
    person = [
        Variable("SEX", draw(n, 1, 2), range=(1, 2), categories={1: "Female", 2: "Male"}, label="Sex"),
        Variable("AGE", draw(n, *range(90), *[127] * 5), range=(0, 110), missing=127),
        Variable("LEVEL", draw(n, 0, 1, 2, 2, 3, 9), range=(1, 4), missing=9, not_applicable=0, categories=levels),
        Variable("KIDS", draw(n, 0, 1, 2, 5, 98, 98, 99), range=(0, 20), missing=99, not_applicable=98),
        Variable("INCOME", draw(n, *range(0, 900_000, 1025), *[999_999] * 90), decimals=2, missing=999_999),
        Variable("HEIGHT", [rng.randrange(400, 1600) / 8 for _ in range(n)], "DBL"),
        Variable("JOB", draw(n, "", "ñandú", "o'clock", "a rather long name of a trade", "07")),
    ]
    household = [
        Variable("ROOMS", draw(households, 1, 2, 3, 4, 9), range=(1, 8), missing=9),
        Variable("WATER", draw(households, 0, 1, 1, 2), not_applicable=0, missing=9, categories={1: "Tap", 2: "Well"}),
        Variable("FACTOR", draw(households, 0, 5, 10, 15, 125, 999), decimals=1, missing=999),
    ]
    records = [
        Entity("PERSON", members, person),
        Entity("DEATH", deaths, [Variable("YEARS", draw(sum(deaths), *range(95), 99), missing=99)]),
    ]
    districts = area(
        "DISTRICT",
        [3, 0, 2, 2],
        ["02", "01", "03", "01", "02", "01", "05"],
        variables=[Variable("URBAN", [1, 0, 0, 1, 0, 1, 1])],
        children=[Entity("HOME", homes, household, records, weight="FACTOR")],
    )
    schools = Entity("SCHOOL", [2, 3, 0, 1], [Variable("PUPILS", draw(6, 40, 85, 300))])
    regions = area("REGION", [4], ["1", "2", "3", "4"], ["N", "S", "E", "W"], children=[districts, schools])
    farms = Entity("FARM", [3], [Variable("HECTARES", [1.5, 20.25, 3.0], "DBL")])
    return Entity("COUNTRY", variables=[Variable("CENSUS", [2022])], children=[regions, farms])


class Row(dict):
    """A row's own values, with Null for those that are none. An area's name gives its full code."""

    def __init__(self, parent):
        self.parent = parent
        self.below = {}  # the descendants, by entity

    def __missing__(self, name):
        if self.parent is None:
            raise KeyError(name)
        return self.parent[name]

    def value(self, name):
        return None if isinstance(self[name], Null) else self[name]

    def ancestors(self):
        return [] if self.parent is None else [self.parent, *self.parent.ancestors()]


def rows_of(root):
    """The rows of each entity, made from the values that were given to the writer."""
    rows = {}

    def add(entity, parents):
        own = rows[entity.name] = [Row(parent) for parent in parents]
        for variable in entity.variables:
            for row, value, state in zip(own, variable.expected(), variable.states(), strict=True):
                row[variable.name] = value if state == "valid" else Null(state)
        for row in own:
            if entity.code:
                row[entity.name] = row.parent.get("REGION", "") + row[entity.code]
            for ancestor in row.ancestors():
                ancestor.below.setdefault(entity.name, []).append(row)
        for child in entity.children:
            add(child, [own[parent] for parent in child.parent_rows()])

    add(root, [None])
    return rows


def with_state(record, name):
    """A value of a result, in the form that a Row has it."""
    return Null(record[f"{name}__state"]) if record[name] is None else record[name]
