"""Small databases that are hard to export."""

import random

import rxdb
from support import classic
from support.classic import Entity, Variable

NAMES = ["AÑO", "ANO", "_X", "1A", "with", "L" * 70, "L" * 71, "P11", "P1", "byte", *(f"V{n}" for n in range(1, 60))]
WORDS = ["Sí", "Otro", "Otro", "Educación técnica", 'a "b", c', "ñ" * 200, "€ 100%", "Río; Añil"]
EDGES = [1, 100, 101, 127, 151, 152, 8192, 8193, 32740, 32741, 2**21 + 1, 2147483620, 2147483621, 2**32 - 1]


def database(folder, variables, weight="", **options):
    entity = Entity("T", [len(variables[0].values)], variables, weight=weight)
    return rxdb.open(classic.write(folder, Entity("R", children=[entity]), encoding="utf-8"), **options)


def random_database(folder, seed, short=False):
    """With `short`, names, labels and texts fit version 5 of SAS's format."""
    rng = random.Random(seed)
    rows = rng.randint(30, 60)
    kinds = [_category, _quantity, _signed, _real, _fixed_point, _text, _labelled_text] * 5
    names = [name for name in NAMES if not short or len(name) <= 8][: len(kinds)]
    rng.shuffle(names)
    variables, missing = [], {}
    for name, kind in zip(names, kinds, strict=True):
        pool, facts = kind(rng, 60 if short else rng.choice([8, 9, 255, 256, 504, 505, 2045, 2046]))
        if kind in (_quantity, _labelled_text):
            missing[name] = rng.sample(pool, rng.randint(1, min(6, len(pool))))
        label = rng.choice(["", "Año de llegada"] + ([] if short else ["é" * 40, "é" * 81, "xé" * 150]))
        variables.append(Variable(name, (pool + rng.choices(pool, k=rows))[:rows], label=label, **facts))
    return database(folder, variables, missing=missing, as_declared=True)


def _category(rng, _):
    codes = rng.sample(range(1, 99), 6)
    labels = {code: rng.choice(WORDS) for code in codes[1:]}
    return [*codes, 0, 99], {"categories": labels, "missing": 99, "not_applicable": rng.choice([None, 0, 99])}


def _quantity(rng, _):
    top = rng.choice(EDGES)
    codes = sorted({0, top, *(rng.randint(0, top) for _ in range(8))})
    return codes, {"missing": rng.choice([None, *codes[1:]]), "categories": {top: "Tope"}}


def _signed(rng, _):
    size = rng.choice([99, 100, 127, 128, 32767, 32768, 2**31 - 1, 2**31, 2**53 - 1, 2**53 + 1, 2**63 - 1])
    return [-size, -1, 0, rng.choice([1, size])], {"storage": "CHR"}


def _real(rng, _):
    return [0.0, -99.0, 151.0, *(rng.uniform(-1, 1) * 10 ** rng.randint(-60, 60) for _ in range(9))], {"storage": "DBL"}


def _fixed_point(rng, _):
    return [0, 99, 125, rng.choice([990, 9900])], {"decimals": rng.randint(1, 2), "missing": 99}


def _text(rng, size):
    widest = "x" * (size % 2) + "".join(rng.choices("ñéü", k=size // 2))
    return ["=1+1", "", " a", "007", widest], {"size": size}


def _labelled_text(rng, size):
    size = rng.choice([2, 8, 9, min(size, 300)])
    codes = [letter * size for letter in "ABCDEFG"]
    return codes, {"categories": {code: rng.choice(WORDS) for code in codes[1:]}}


def filled(folder, entity, rows=40):
    """Invented records for an entity of a dictionary that has none: its special codes, range and categories."""
    variables = []
    for real in entity.variables:
        labels = dict(real.categories)
        facts = {"label": real.label, "type": real.type, "decimals": real.decimals, "categories": labels}
        ends = [end for span in real.ranges for end in span]
        if real.type == "STRING":
            pool = list(labels) or ["texto"]
            facts["size"] = max(len(text.encode()) for text in pool)
        else:
            specials = {"missing": real.missing, "not_applicable": real.not_applicable}
            facts |= {name: int(code) for name, code in specials.items() if code is not None}
            facts["range"] = (min(ends), max(ends)) if ends else None
            codes = [*specials.values(), *(decision.code for decision in real.decisions), *ends, *labels, 1]
            pool = [int(code) for code in codes if code is not None]
            facts["storage"] = "PCK" if all(0 <= code < 2**32 for code in pool) else "CHR"
        variables.append(Variable(real.name, (pool * rows)[:rows], **facts))
    return database(folder, variables)
