"""Seeded random databases with branches of areas and of records."""

import random

from support.classic import Entity, Variable, area


def random_tree(seed):
    rng = random.Random(seed)

    def variables(rows):
        kinds = [
            Variable("A", [rng.choice([1, 2, 3, 9]) for _ in range(rows)], missing=9),
            Variable("B", [rng.choice([0, 50, 98]) for _ in range(rows)], not_applicable=98),
            Variable("T", [rng.choice(["", "ñu", "x y"]) for _ in range(rows)]),
        ]
        return kinds[: rng.randint(1, 3)]

    def records(name, parents, sizes, *makers):
        counts = [rng.choice(sizes) for _ in range(parents)]
        children = [make(sum(counts)) for make in makers if make]
        rng.shuffle(children)
        return Entity(name, counts, variables(sum(counts)), children)

    def maybe(name):
        return rng.random() < 0.6 and (lambda parents: records(name, parents, [0, 0, 1, 2]))

    def level(name, parents, sizes, *makers):
        counts = [rng.choice(sizes) for _ in range(parents)]
        codes = [f"{code:02}" for count in counts for code in rng.sample(range(1, 30), count)]
        children = [make(sum(counts)) for make in makers if make]
        rng.shuffle(children)
        return area(name, counts, codes, None, variables(sum(counts)), children)

    def persons(parents):
        return records("PERSONA", parents, [0, 1, 2, 3, 5])

    def households(parents):
        return records("HOGAR", parents, [0, 1, 1, 2, 3], persons, maybe("EMIGRA"), maybe("MUERTE"))

    def dwellings(parents):
        return records("VIVIENDA", parents, [0, 3, 5, 8], households, maybe("LOCAL"))

    def radios(parents):
        return level("RADIO", parents, [0, 2, 2, 3], dwellings, maybe("PLAZA"))

    def fractions(parents):
        return level("FRAC", parents, [2, 3], radios, maybe("CLINICA"))

    def zones(parents):
        return level("ZONA", parents, [2, 3], lambda rows: records("ESCUELA", rows, [0, 2, 3]))

    return Entity("CENSO", children=[level("PROV", 1, [2], fractions, rng.random() < 0.5 and zones)])
