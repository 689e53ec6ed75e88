"""A seeded table of awkward values, with what each column must read back as."""

import random

import rxdb
from support import classic
from support.classic import Entity, Variable

TEXTS = ["=1+1", "+5", "-x", "@a", "007", "1e5", "1/2", "TRUE", "ñandú €", "<b>&amp;", 'a "b", c', " left"]
LEVELS = {1: "Zeta", 2: "=Alfa", 3: "Nunca usado", 4: "Más"}


def make(folder, seed, rows):
    """Return the database, and the columns of its ROW as `read(labels=True)` must give them."""
    draw = random.Random(seed)
    levels = [draw.choice([1, 2, 4, 9, 0]) for _ in range(rows)]
    counts = [draw.choice([draw.randrange(10**6), 10**6]) for _ in range(rows)]
    reals = [round(draw.uniform(-1e4, 1e4), 3) for _ in range(rows)]
    texts = [draw.choice(TEXTS) for _ in range(rows)]
    variables = [
        Variable("LEVEL", levels, label="Nivel", range=(1, 4), missing=9, not_applicable=0, categories=LEVELS),
        Variable("COUNT", counts, range=(0, 10**6 - 1), missing=10**6),
        Variable("REAL", reals, "DBL"),
        Variable("TEXT", texts),
    ]
    areas = classic.area("AREA", [1], ["02"], children=[Entity("ROW", [rows], variables)])
    expected = {
        "area_cmpcode": ["02"] * rows,
        "row_key": [f"02:{number}" for number in range(1, rows + 1)],
        "row_seq": list(range(1, rows + 1)),
        "LEVEL": [LEVELS.get(code) for code in levels],
        "COUNT": [None if count == 10**6 else count for count in counts],
        "REAL": reals,
        "TEXT": texts,
    }
    return rxdb.open(classic.write(folder, Entity("ROOT", children=[areas]))), expected
