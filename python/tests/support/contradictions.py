"""A database whose dictionary contradicts itself, as real ones do. `data/format-1` was extracted from it."""

from support.classic import Entity, Variable, area

YES_NO = {1: "Sí", 3: "No", 9: "No especificado"}


def tree():
    persons = [
        # A quantity with undeclared codes for non-response, beside its declared ones.
        Variable(
            "HIJOS",
            [0, 98, 3, 99, 100, 101],
            range=(0, 99),
            missing=100,
            not_applicable=101,
            categories={0: "Ninguno", 98: "No responde", 99: "No sabe"},
        ),
        # The same with no declared codes, and so no state column in Parquet.
        Variable("ESCO", [12, 99, 0, 6, 99, 24], range=(0, 99), categories={99: "No especificado"}),
        Variable(
            "CURSO",
            [0, 1, 10, 2, 0, 10],
            range=(0, 10),
            missing=0,
            not_applicable=10,
            categories={0: "Kinder", 1: "Primero", 2: "Segundo", 10: "Menores de 6 años"},
        ),
        Variable("LEE", [1, 2, 9, 9, 1, 1], range=(1, 9), missing=9, categories={1: "Sí", 2: "No", 9: "Ignorado"}),
        Variable("EDAD", [40, 998, 5, 33, 6, 2], range=(0, 999)),
    ]
    households = [
        Variable("LUZ", [1, 3, 9, 0], range=(1, 9), missing=1, not_applicable=0, categories=YES_NO),
        Variable("PESO", [10, 20, 30, 40]),
    ]
    homes = Entity("HOGAR", [2, 1, 1], households, [Entity("PERSONA", [2, 1, 2, 1], persons)], weight="PESO")
    districts = area("DPTO", [2, 1], ["1", "2", "1"], ["Norte", "Sur", "Este"], children=[homes])
    return Entity("PAIS", children=[area("PROV", [2], ["02", "06"], ["Alfa", "Beta"], children=[districts])])
