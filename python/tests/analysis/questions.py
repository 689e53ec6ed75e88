"""Random definitions and conditions, each as SQL and as plain Python."""

import operator
import statistics
from collections.abc import Callable
from typing import NamedTuple

from analysis.country import Null

PATHS = {
    "COUNTRY": ["COUNTRY"],
    "REGION": ["COUNTRY", "REGION"],
    "SCHOOL": ["COUNTRY", "REGION", "SCHOOL"],
    "DISTRICT": ["COUNTRY", "REGION", "DISTRICT"],
    "HOME": ["COUNTRY", "REGION", "DISTRICT", "HOME"],
    "PERSON": ["COUNTRY", "REGION", "DISTRICT", "HOME", "PERSON"],
    "DEATH": ["COUNTRY", "REGION", "DISTRICT", "HOME", "DEATH"],
    "FARM": ["COUNTRY", "FARM"],
}
# The values are multiples of 1/8, so that sums are exact in any order and nothing turns on rounding.
EXACT_NUMBERS = {
    "COUNTRY": ["CENSUS"],
    "REGION": [],
    "SCHOOL": ["PUPILS"],
    "DISTRICT": ["URBAN"],
    "HOME": ["ROOMS", "WATER", "FACTOR"],
    "PERSON": ["SEX", "AGE", "LEVEL", "KIDS", "INCOME", "HEIGHT"],
    "DEATH": ["YEARS"],
    "FARM": ["HECTARES"],
}
COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">=": operator.ge}
ARITHMETIC = {"+": operator.add, "-": operator.sub}
AGGREGATES = {
    "count({})": len,
    "count(DISTINCT {})": lambda values: len(set(values)),
    "sum({})": lambda values: sum(values) if values else None,
    "sum(DISTINCT {})": lambda values: sum(set(values)) if values else None,
    "min({})": lambda values: min(values, default=None),
    "max({})": lambda values: max(values, default=None),
    "median({})": lambda values: statistics.median(values) if values else None,
}


class Term(NamedTuple):
    sql: str
    of: Callable  # of a Row; None is null
    inputs: tuple = ()  # the columns outside aggregates, whose states a null result follows


def combine(template, function, *terms):
    """`function` sees nulls."""
    sql = template.format(*(term.sql for term in terms))
    inputs = tuple(name for term in terms for name in term.inputs)
    return Term(f"({sql})", lambda row: function(*(term.of(row) for term in terms)), inputs)


def strict(function):
    return lambda *values: None if None in values else function(*values)


def both(a, b):
    return False if False in (a, b) else None if None in (a, b) else True


def either(a, b):
    return True if True in (a, b) else None if None in (a, b) else False


def count(rows, test):
    return sum(bool(test.of(row)) for row in rows)


def column(name, sql=None):
    return Term(sql or name, lambda row: row.value(name), (name,))


class Questions:
    """Defines the same variables in a source and in its rows."""

    def __init__(self, rng, source, rows):
        self.rng = rng
        self.source = source
        self.rows = rows
        self.numbers = {entity: list(names) for entity, names in EXACT_NUMBERS.items()}
        self.defined = []  # entity, name and what it is

    def names(self, entity):
        return [name for level in PATHS[entity] for name in self.numbers[level]]

    def number(self, entity, own=False):
        levels = [entity] if own else PATHS[entity]
        choices = [(level, name) for level in levels for name in self.numbers[level]]
        level, name = self.rng.choice(choices + choices[-3:] * 2)
        return column(name, self.rng.choice([name, name.lower(), f"{level}.{name}"]))

    def constant(self, entity, term):
        """A value that the term takes."""
        value = self.rng.choice([term.of(row) for row in self.rows[entity]]) or 1
        return Term(f"({value + 0})", lambda _: value)

    def comparison(self, entity):
        term = self.number(entity)
        a = self.constant(entity, term)
        b = self.constant(entity, term)
        sign = self.rng.choice(list(COMPARISONS))
        choices = [combine(f"{{}} {sign} {{}}", strict(COMPARISONS[sign]), term, a)] * 3 + [
            combine("{} IN ({}, {})", strict(lambda x, *listed: x in listed), term, a, b),
            combine("{} NOT BETWEEN {} AND {}", strict(lambda x, low, high: not low <= x <= high), term, a, b),
            combine("{} IS NULL", lambda x: x is None, term),
            combine("{} <= {}", strict(operator.le), term, self.number(entity)),
        ]
        if entity == "PERSON":
            choices.append(combine("{} IN ('o''clock', 'ñandú')", lambda x: x in ("o'clock", "ñandú"), column("JOB")))
            choices.append(Term("(KIDS__state = 'missing')", lambda row: row["KIDS"] is Null.MISSING))
        if "DISTRICT" in PATHS[entity]:
            choices.append(combine("{} <> '102'", lambda code: code != "102", column("DISTRICT")))
        return self.rng.choice(choices)

    def condition(self, entity):
        a = self.comparison(entity)
        b = self.comparison(entity)
        conjunction = combine("{} AND {}", both, a, b)
        negation = combine("NOT {}", strict(operator.not_), conjunction)
        return self.rng.choice([a, conjunction, negation, combine("{} OR {}", either, a, b)])

    def scalar(self, entity):
        a = self.number(entity)
        b = self.number(entity)
        sign = self.rng.choice(list(ARITHMETIC))
        test = self.condition(entity)
        choices = [
            test,
            combine(f"{{}} {sign} 2 * {{}}", strict(lambda x, y: ARITHMETIC[sign](x, 2 * y)), a, b),
            combine("coalesce({}, 0) + {}", lambda x, y: None if y is None else (x or 0) + y, a, b),
            combine("CASE WHEN {} THEN {} + 0 ELSE -1 END", lambda chosen, x: x if chosen else -1, test, a),
        ]
        if entity == "PERSON":
            choices.append(combine("length({}) + {}", strict(lambda text, x: len(text) + x), column("JOB"), a))
        return self.rng.choice(choices)

    def aggregate(self, entity):
        below = [name for name, path in PATHS.items() if entity in path[:-1] and self.numbers[name]]
        over = self.rng.choice(below)
        argument = self.number(over, own=True)
        if argument.inputs[0] not in EXACT_NUMBERS[over] or self.rng.random() < 0.3:
            argument = combine("{} + 0", lambda x: x, argument)  # which makes a number of a condition
        template = self.rng.choice(list(AGGREGATES))
        sql = template.format(argument.sql)
        test = Term("", lambda _: True)
        if self.rng.random() < 0.5:
            test = self.condition(over)
            sql += f" FILTER ({test.sql})"

        def of(row):
            values = [argument.of(member) for member in row.below.get(over, []) if test.of(member)]
            return AGGREGATES[template]([value for value in values if value is not None])

        term = Term(sql, of)
        size = Term(f"count({over})", lambda row: len(row.below.get(over, [])))
        if test.sql and self.rng.random() < 0.3:
            size = Term(f"count({over}) FILTER ({test.sql})", lambda row: count(row.below.get(over, []), test))
        others = [size, self.number(entity)]
        return self.rng.choice([term, term, *(combine("{} - {}", strict(operator.sub), term, x) for x in others)])

    def define(self):
        name = f"v{len(self.defined)}"
        make = self.rng.choice([self.add_scalar, self.add_aggregate, self.add_aggregate, self.add_recoding])
        entity, description = make(name)
        self.numbers[entity].append(name)
        self.defined.append((entity, name, description))

    def add_scalar(self, name):
        entity = self.rng.choice(["PERSON", "PERSON", "HOME", "DISTRICT", "DEATH"])
        return self.add(entity, name, self.scalar(entity))

    def add_aggregate(self, name):
        entity = self.rng.choice(["HOME", "HOME", "DISTRICT", "REGION", "COUNTRY"])
        return self.add(entity, name, self.aggregate(entity))

    def add(self, entity, name, term):
        self.source = self.source.define(f"{entity}.{name}", term.sql)
        for row in self.rows[entity]:
            value = term.of(row)
            if value is not None:
                row[name] = value + 0
            elif any(row[used] is Null.NOT_APPLICABLE for used in term.inputs):
                row[name] = Null.NOT_APPLICABLE
            else:
                row[name] = Null.MISSING
        return entity, term.sql

    def add_recoding(self, name):
        entity = self.rng.choice(["PERSON", "HOME"])
        term = self.number(entity)
        cut = self.constant(entity, term).of(None)
        groups = {"high": (cut + 0.001, None), "at": [cut], "low": (None, cut - 0.001)}
        self.source = self.source.recode(f"{entity}.{name}", term.sql, groups)
        for row in self.rows[entity]:
            value = row[term.inputs[0]]
            row[name] = value if isinstance(value, Null) else 1 if value > cut else 2 if value == cut else 3
        return entity, f"{term.sql} in {groups}"

    def selection(self, entity):
        """A selection, and the rows that it has."""
        choices = [None]
        if "REGION" in PATHS[entity]:
            choices += [{"REGION": ["4", "1"]}, {"REGION": ["2", "3"]}]
        if "DISTRICT" in PATHS[entity]:
            choices += [{"DISTRICT": ["103"]}, {"DISTRICT": ["302", "101", "405"]}]
        chosen = self.rng.choice(choices)
        return chosen, selected(self.rows[entity], chosen)


def selected(rows, selection):
    return [row for row in rows if all(row[level] in codes for level, codes in (selection or {}).items())]
