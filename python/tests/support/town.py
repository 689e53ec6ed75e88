"""A branching database small enough to work out answers by eye.

PROV   DPTO   HOGAR (ROOMS)   PERSONA (EDAD)
02     02007  2               42, 40, 3
              missing         missing
       02014  (none)
06     06007  1               (none)
              4               0, 67
"""

from support.classic import Entity, Variable, area


def tree():
    persons = [
        Variable("SEXO", [1, 2, 2, 1, 1, 2], label="Sexo", alias="P02", categories={1: "Mujer", 2: "Varón"}),
        Variable("EDAD", [42, 40, 3, 99, 0, 67], label="Edad", range=(0, 98), missing=99, categories={0: "Bebé"}),
        Variable(
            "NIVEL",
            [3, 2, 0, 9, 0, 5],
            label="Nivel de educación",
            range=(1, 5),
            missing=9,
            not_applicable=0,
            categories={1: "Ninguno", 2: "Otro", 3: "Otro"},
        ),
        Variable("PESO", [15, 25, 10, 10, 20, 5], decimals=1, label="Ponderador"),
        Variable("NOTA", ["=1+1", 'a "b", c', "", "ñ;€", "007", "-x"], label="<script>alert(1)</script>"),
    ]
    households = Entity(
        "HOGAR",
        [2, 0, 2],
        [Variable("ROOMS", [2, 9, 1, 4], range=(1, 8), missing=9), Variable("TIPO", [1, 1, 2, 2])],
        [
            Entity("PERSONA", [3, 1, 0, 2], persons, weight="PESO", label="Persona"),
            Entity("EMIGRANTE", [0, 0, 2, 1], [Variable("EDAD", [30, 31, 25])]),
        ],
    )
    schools = Entity("ESCUELA", [1, 2], [Variable("TIPO", [7, 8, 9])])
    departments = area("DPTO", [2, 1], ["007", "014", "007"], ["Capital", "Río Seco", "Capital"], children=[households])
    provinces = area("PROV", [2], ["02", "06"], ["Córdoba", "Neuquén"], children=[departments, schools])
    farms = Entity("FINCA", [2], [Variable("HA", [1.5, 20.25], "DBL")])
    return Entity("PUEBLO", children=[provinces, farms])
