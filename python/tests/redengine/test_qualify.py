import pytest

import rxdb
from support.classic import Entity, Variable, area, write


def test_a_sound_engine_qualifies(standin, dicx, cli):
    done = cli("qualify", dicx, "--redengine", standin().library, "--json")
    assert (done.status, done.json["ok"]) == (0, True)
    assert [step["name"] for step in done.json["steps"][2:]] == [
        "width 1, by FRAC",
        "width 2, by FRAC",
        "width 3, by FRAC",
        "validated against one-way counts, by RADIO",
        "the native engine",
    ]


@pytest.mark.parametrize(
    ("switches", "status", "words"),
    [
        ({"rejected": "PERSONA.SALDO", "number_scope": "selection"}, 0, "unavailable: PERSONA.SALDO"),
        ({"without": "SELECTION"}, 11, "FAILED open and probe"),
        ({"fault": "count2", "fault_on": "PERSONA.HIJOS"}, 17, "count 2"),
        ({"fault": "wrong_value", "fault_on": "VIVIENDA.V01"}, 17, "one-way counts; the details"),
        ({"fault": "wrong_value", "fault_on": "PERSONA.EDAD", "fault_times": 1}, 17, "differ from those of the first"),
    ],
)
def test_the_report_names_what_is_wrong_and_no_value(standin, database_path, cli, switches, status, words):
    done = cli("qualify", database_path, "--redengine", standin(**switches).library)
    assert done.status == status
    assert words in done.out
    assert not any(value in done.out + done.err for value in ["777", "ñandú", "Córdoba", "70000", "1234.56", "Mujer"])


@pytest.mark.parametrize("with_areas", [False, True])
def test_databases_with_one_level_or_none(standin, tmp_path, with_areas):
    top = Entity("P", [2], [Variable("X", [1, 2])])
    if with_areas:
        top = area("A", [1], ["1"], children=[top])
    path = write(tmp_path / "db", Entity("ROOT", children=[top]))
    assert rxdb.qualify(path, redengine=standin().library)["ok"]
