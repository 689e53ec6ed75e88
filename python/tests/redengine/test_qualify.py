import re

import pytest

import rxdb
from support.classic import Entity, Variable, area, write


def test_a_sound_engine_qualifies(standin, dicx, cli):
    done = cli("qualify", dicx, "--redengine", standin().library, "--json")
    assert (done.status, done.json["ok"]) == (0, True)
    assert [step["name"] for step in done.json["steps"][3:]] == [
        "width 1, by FRAC",
        "width 2, by FRAC",
        "width 3, by FRAC",
        "validated against one-way counts, by RADIO",
        "the native engine",
        "measure the costs",
        "the largest partition",
        "plan the whole database",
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


def tables_of(engine):
    return [line for program in engine.programs() for line in program.splitlines() if line.startswith("FREQ")]


def test_dear_tables_are_measured_and_then_spared(standin, tmp_path):
    people = Entity("P", [4] * 6, [Variable(name, [1, 2, 3] * 8) for name in "UVWXY"])
    radios = area("RADIO", [2, 2, 2], ["1", "2"] * 3, children=[people])
    path = write(tmp_path / "db", Entity("ROOT", children=[area("FRAC", [3], ["1", "2", "3"], children=[radios])]))
    engine = standin(table_ms=25)
    unmeasured = engine.open(path).plan(entity="P")
    report = rxdb.qualify(path, redengine=engine.library)
    assert report["costs"]["table"] >= 0.0125 and "should take the engine about" in report["text"]

    engine.forget()
    database = engine.open(path)
    assert "engine_seconds" not in unmeasured and database.plan()["engine_seconds"] > 0
    assert database.extract(tmp_path / "out").fingerprint == rxdb.open(path).extract(tmp_path / "native").fingerprint
    assert tables_of(engine).count("FREQ P.U") == 1
    assert sum("BY P.U BY P.V BY P.W BY P.X BY P.Y" in table for table in tables_of(engine)) == 3


def test_the_largest_partition_is_tried(standin, tmp_path):
    sizes = [5000, 12000]
    people = Entity("P", sizes, [Variable("X", [1] * sum(sizes))])
    path = write(tmp_path / "db", Entity("ROOT", children=[area("A", [2], ["1", "2"], children=[people])]))
    report = rxdb.qualify(path, redengine=standin(max_number=6992).library)
    failed = [step for step in report["steps"] if step["error"]]
    assert [step["name"] for step in failed] == ["the largest partition"]
    assert "out of range" in failed[0]["detail"]


def test_the_log_has_every_program_and_no_value_or_small_count(standin, database_path, tmp_path, cli):
    engine = standin(rejected="PERSONA.SALDO", fault="drop", fault_on="PERSONA.HIJOS")
    command = "qualify", database_path, "--redengine", engine.library, "--log", tmp_path / "log.txt"
    assert cli(*command).status == 17
    log = (tmp_path / "log.txt").read_text(encoding="utf-8")
    assert all(program in log for program in engine.programs())
    assert "ambiguous variable PERSONA.SALDO (SM_0003" in log and 'output "$table1": under 100 rows' in log
    assert not any(value in log for value in ["ñandú", "Córdoba", "70000", "1234.56", "Mujer"])
    assert not re.search(r"(?<![\w.])\d{1,2} (records|rows of)|count is \d{1,2}\b", log)

    assert "new file" in cli(*command).err
    assert (tmp_path / "log.txt").read_text(encoding="utf-8") == log
