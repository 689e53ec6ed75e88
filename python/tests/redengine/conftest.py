import random

import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.standin import as_rxdb


def census_tree():
    """Two branches of areas, two of records, empty areas, codes out of order and every kind of value."""
    rng = random.Random(3)

    def draw(rows, *choices):
        return [rng.choice(choices) for _ in range(rows)]

    dwellings = [5, 0, 9, 4, 1, 7, 0, 0, 6]
    households = draw(sum(dwellings), 0, 1, 1, 1, 2)
    persons = draw(sum(households), 1, 2, 3, 6)
    deaths = draw(sum(households), 0, 0, 0, 1, 2)
    n = sum(persons)
    person = [
        Variable("SEXO", draw(n, 1, 2), categories={1: "Mujer", 2: "Varón"}),
        Variable("EDAD", draw(n, *range(100), 253, 254, 255, 999), missing=999, alias="ANOS"),
        Variable("HIJOS", draw(n, 0, 1, 2, 98, 98, 99), missing=99, not_applicable=98, categories={0: "Ninguno"}),
        Variable("INGRESO", draw(n, 0, 1050, 99999, 123456), decimals=2, missing=99999),
        Variable("OFICIO", draw(n, "", "ñandú", 'a "b"', "__x", " 07")),
        Variable("SALDO", draw(n, -5, 0, 70000), "LNG", range=(-5, 70000)),
        Variable("ZZX2", draw(n, "007", "   ", "120"), type="INTEGER"),
        Variable("NADA", [9] * n, not_applicable=9),
        Variable("GRANDE", draw(n, 1, 2**32 - 1)),
    ]
    household = Entity(
        "HOGAR",
        households,
        [Variable("H10", draw(sum(households), 1, 2, 3, 9), missing=9)],
        [
            Entity("PERSONA", persons, person),
            Entity("MUERTE", deaths, [Variable("EDAD", draw(sum(deaths), *range(90)))]),
        ],
    )
    dwelling = Entity("VIVIENDA", dwellings, [Variable("V01", draw(sum(dwellings), 1, 2, 3))], [household])
    radio_codes = ["02", "01", "03", "01", "02", "01", "01", "05", "04"]
    radio = area("RADIO", [3, 2, 0, 1, 3], radio_codes, None, [Variable("URBANO", draw(9, 0, 1))], [dwelling])
    school = Entity("ESCUELA", [0, 2, 3], [Variable("AULAS", draw(5, 4, 8, 12))])
    frac = area("FRAC", [3, 2], ["1", "3", "2", "1", "2"], children=[radio])
    zone = area("ZONA", [1, 2], ["A", "A", "B"], children=[school])
    province = area("PROV", [2], ["02", "06"], ["Córdoba", "Salta"], children=[frac, zone])
    return Entity("CENSO", variables=[Variable("ANO", [2022])], children=[province])


@pytest.fixture(scope="package")
def dicx(tmp_path_factory):
    return write(tmp_path_factory.mktemp("census") / "classic", census_tree())


@pytest.fixture(scope="package")
def database_path(dicx):
    return as_rxdb(dicx)


@pytest.fixture(scope="package")
def native(dicx, tmp_path_factory):
    """The same data by the native route."""
    return rxdb.open(dicx).extract(tmp_path_factory.mktemp("native"))
