"""The stand-in is only worth testing against if it behaves as the engine is known to."""

import numpy as np
import pyarrow.parquet as pq
import pytest

from support.classic import Entity, Variable, area, write
from support.redc import Client, RejectedError


def test_margin_rule_reproduces_the_real_output_row_for_row(standin, corpus, tmp_path):
    saved = corpus / "redengine-freq/guatemala-dept02.parquet"
    real = [tuple(row.values()) for row in pq.read_table(saved).to_pylist()]
    cells = [row for row in real if 1 not in row[2::3]]
    counts = [row[-1] for row in cells]
    variables = [
        Variable(
            f"V{at}",
            np.repeat([255 if row[at + 2] else row[at] for row in cells], counts),
            not_applicable=255,
            categories={row[at]: row[at + 1] for row in cells if not row[at + 2]},
        )
        for at in range(3, 18, 3)
    ]
    department = area("DEPTO", [1], ["02"], children=[Entity("PERSONA", [sum(counts)], variables)])
    department.variables[0].categories = {"02": "El Progreso"}
    client = Client(standin().library, write(tmp_path / "db", Entity("GT", children=[department])))

    [rows] = client.run("FREQ DEPTO.IDDEPTO" + "".join(f" BY PERSONA.{v.name}" for v in variables))

    assert [row for row in rows if row[0] == "02"] == real


@pytest.mark.parametrize(
    "program",
    [
        "RUNDEF A SELECTION ALL FREQ PERSONA.SEXO",
        'SELECTION PROV == "02" FREQ PERSONA.SEXO',
        'RUNDEF A SELECTION PROV = "02" FREQ PERSONA.SEXO',
        'RUNDEF A SELECTION PROV == "02", "06" FREQ PERSONA.SEXO',
        'RUNDEF A SELECTION PROV@cmpcode == "02" FREQ PERSONA.SEXO',
        'RUNDEF A SELECTION HOGAR == "1" FREQ PERSONA.SEXO',
        "DEFINE PERSONA.ELEVENCHARS AS NUMBER HOGAR",
        "DEFINE PERSONA.X AS NUMBER HOGAR RANGE 1-1",
        "DEFINE PERSONA.anos AS NUMBER HOGAR",
        "DEFINE PERSONA.X AS RADIO.@cmpcode TYPE STRING SIZE 16",
        "FREQ PERSONA.SEXO // comment",
        "FREQ PERSONA.SEXO OPTIONS NOWEIGHT",
        "FREQ PERSONA.SEXO BY MUERTE.EDAD",
        "TABLE VIEW PERSONA",
    ],
)
def test_anything_outside_the_known_grammar_is_rejected(standin, database_path, program):
    with pytest.raises(RejectedError):
        Client(standin().library, database_path).run(program)


def test_relayed_inheritance_gives_nulls(standin, database_path):
    client = Client(standin().library, database_path)
    defines = "DEFINE VIVIENDA.X AS NUMBER RADIO DEFINE HOGAR.X AS VIVIENDA.X"
    [relayed] = client.run(f"{defines} DEFINE PERSONA.X AS HOGAR.X FREQ PERSONA.X")
    [direct] = client.run(f"{defines} DEFINE PERSONA.X AS VIVIENDA.X FREQ PERSONA.X")
    assert {row[0] for row in relayed} == {None}
    assert {row[0] for row in direct} > {None, 1, 2}


@pytest.mark.parametrize(("switch", "code"), [("full", "021"), ("local", "1")])
def test_arealist(standin, database_path, switch, code):
    [rows] = Client(standin(arealist_code=switch).library, database_path).run("AREALIST FRAC, IDFRAC")
    assert (len(rows), rows[0]) == (5, (code, "1"))
