"""The stand-in is only worth testing against if it behaves as the engine is known to."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.redc import Client, RejectedError, ThrownError
from support.standin import as_rxdb
from support.system import WINDOWS, not_on_windows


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


# The tests below work out their answers from the drawing in support/town.py.

IN_02 = 'RUNDEF A SELECTION PROV == "02"'
IN_02007 = 'RUNDEF A SELECTION DPTO == "02007"'
SEXES = "FREQ PERSONA.SEXO"
PLACES = "DEFINE PERSONA.X AS NUMBER HOGAR FREQ PERSONA.X"
DEPARTMENTS = "DEFINE DPTO.X AS NUMBER PROV FREQ DPTO.X"
SIBLINGS = "DEFINE EMIGRANTE.X AS PERSONA.PESO FREQ EMIGRANTE.X"


def counts(rows):
    """The counts of a one-way table's ordinary values."""
    return {value: count for value, _, mask, count in rows if mask == 0}


def in_another_process(engine, path, program):
    script = "import sys; from support.redc import Client; Client(*sys.argv[1:3]).run(sys.argv[3])"
    command = [sys.executable, "-c", script, engine.library, path, program]
    return subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("switches", "program", "expected"),
    [
        # Two emigrants' household has no persons, so they see the last of the household before.
        ({"foreign": "first"}, SIBLINGS, [{1.0: 2, 2.0: 1}]),
        ({"foreign": "last"}, SIBLINGS, [{1.0: 2, 0.5: 1}]),
        ({}, DEPARTMENTS, [{1: 2, 2: 1}]),
        ({"area_number": "running"}, DEPARTMENTS, [{1: 1, 2: 1, 3: 1}]),
        ({"area_number": "running"}, PLACES, [{1: 3, 2: 2, 3: 1}]),
        ({"area_number": "gaps"}, "DEFINE DPTO.X AS NUMBER PUEBLO FREQ DPTO.X", [{1: 1, 3: 1}]),
        ({"area_number": "rejected", "max_number": 3}, PLACES, [{1: 3, 2: 2, 3: 1}]),
        ({"number_scope": "selection"}, "DEFINE HOGAR.X AS NUMBER DPTO FREQ HOGAR.X", [{1: 1, 2: 1, 3: 1, 4: 1}]),
        ({"max_tables": 2}, f"{IN_02} {SEXES} {SEXES}", [{1: 2, 2: 2}, {1: 2, 2: 2}]),
        ({"tables": "first_selected"}, f"{IN_02} {SEXES} {SEXES}", [{1: 2, 2: 2}, {1: 3, 2: 3}]),
        ({"max_categories": 3, "max_dimensions": 1}, SEXES, [{1: 3, 2: 3}]),
        ({"profile": "floor"}, "FREQ PROV.IDPROV", [{"02": 1, "06": 1}]),
        ({"profile": "floor"}, f"{IN_02007} {PLACES}", [{1: 2, 2: 1, 3: 1}]),
        (
            {"profile": "floor"},
            f"{IN_02007} DEFINE HOGAR.X AS NUMBER DPTO DEFINE PERSONA.X AS HOGAR.X FREQ PERSONA.X",
            [{1: 3, 2: 1}],
        ),
        (
            {"profile": "floor"},
            f"{IN_02} DEFINE HOGAR.X AS DPTO@cmpcode TYPE STRING SIZE 5 FREQ HOGAR.X",
            [{"02007": 2}],
        ),
    ],
)
def test_what_a_program_counts(standin, town_path, switches, program, expected):
    outputs = Client(standin(**switches).library, town_path).run(program)
    assert [counts(rows) for rows in outputs] == expected


@pytest.mark.parametrize(
    ("switches", "program", "message"),
    [
        ({"national_define": "rejected"}, PLACES, "needs RUNDEF"),
        ({"area_define": "rejected"}, DEPARTMENTS, "define a variable on DPTO"),
        ({"area_define": "rejected"}, "DEFINE HOGAR.X AS DPTO.NOMDPTO FREQ HOGAR.X", "inherit from DPTO"),
        ({"area_number": "rejected"}, DEPARTMENTS, "cannot number areas"),
        ({"max_tables": 1}, f"{SEXES} {SEXES}", "too many tables"),
        ({"max_dimensions": 1}, f"{SEXES} BY HOGAR.TIPO", "too many dimensions"),
        ({"profile": "floor"}, PLACES, "needs RUNDEF"),
        ({"profile": "floor"}, f"{IN_02} {DEPARTMENTS}", "define a variable on DPTO"),
        ({"profile": "floor"}, f"{IN_02} DEFINE HOGAR.X AS NUMBER DPTO FREQ HOGAR.X", "neither selected nor"),
        ({"profile": "floor"}, f"{IN_02} DEFINE PERSONA.X AS HOGAR.TIPO FREQ PERSONA.X", "stored variable"),
        ({"profile": "floor"}, f"{IN_02} DEFINE PERSONA.Y AS NUMBER HOGAR DEFINE PERSONA.X AS PERSONA.Y", "copy"),
        ({"profile": "floor"}, f"{SEXES} {SEXES}", "exactly one table"),
        ({"profile": "floor"}, SEXES + " BY HOGAR.TIPO" * 6, "too many dimensions"),
        ({"profile": "floor"}, "FREQ DPTO@cmpcode", "needs a DEFINE"),
    ],
)
def test_a_switch_rejects_what_compiles_without_it(standin, town_path, switches, program, message):
    Client(standin().library, town_path).run(program)
    with pytest.raises(RejectedError, match=message) as refusal:
        Client(standin(**switches).library, town_path).run(program)
    assert refusal.type is RejectedError


@pytest.mark.parametrize(
    ("switches", "program", "message"),
    [
        ({"max_number": 2}, PLACES, "out of range"),
        ({"max_categories": 2}, SEXES, "too many categories"),
        ({"empty": "thrown"}, f'RUNDEF A SELECTION DPTO == "02014" {SEXES}', "no cases"),
        ({"empty": "thrown"}, f'RUNDEF A SELECTION DPTO == "99999" {SEXES}', "no area"),
    ],
)
def test_a_switch_throws_on_what_runs_without_it(standin, town_path, switches, program, message):
    Client(standin().library, town_path).run(program)
    with pytest.raises(ThrownError, match=message):
        Client(standin(**switches).library, town_path).run(program)


@pytest.mark.parametrize("foreign", ["first", "last"])
@pytest.mark.parametrize("reference", ["PERSONA.X AS EMIGRANTE.EDAD", "HOGAR.X AS PERSONA.EDAD"])
def test_a_later_entity_or_a_descendant_stays_out_of_reach(standin, town_path, foreign, reference):
    with pytest.raises(RejectedError, match="is not above"):
        Client(standin(foreign=foreign).library, town_path).run(f"DEFINE {reference} {SEXES}")


def test_the_floor_limits_selections_and_numbers(standin, tmp_path):
    radios = area("RADIO", [2], ["1", "2"], children=[Entity("P", [6992, 6993], [Variable("V", [1] * 13985)])])
    provinces = area("PROV", [1], ["1"], children=[area("FRAC", [1], ["1"], children=[radios])])
    path = write(tmp_path / "db", Entity("R", children=[provinces]))

    def run(program):
        [rows] = Client(standin(profile="floor").library, path).run(f"RUNDEF A SELECTION {program}")
        return counts(rows)

    assert run('FRAC == "11" FREQ P.V') == {1: 13985}
    with pytest.raises(RejectedError, match="too far above"):
        run('PROV == "1" FREQ P.V')
    assert len(run('RADIO == "111" DEFINE P.X AS NUMBER RADIO FREQ P.X')) == 6992
    with pytest.raises(RejectedError, match="too many categories"):
        run('RADIO == "112" DEFINE P.X AS NUMBER RADIO FREQ P.X')


def runs(client, program):
    try:
        client.run(program)
    except RejectedError:
        return False
    return True


@pytest.mark.parametrize(
    ("defines", "expected"),
    [
        ("forgotten", [True, True, True]),
        ("kept", [True, False, True]),
        ("kept_refused", [False, False, True]),
        ("kept_reopen", [True, False, False]),
    ],
)
def test_how_long_a_defined_name_is_taken(standin, town_path, defines, expected):
    library = standin(defines=defines).library
    client = Client(library, town_path)
    assert not runs(client, f"{PLACES} BY PERSONA.UNKNOWN")
    after_a_refusal = runs(client, PLACES)
    after_a_success = runs(client, PLACES)
    client.close()
    after_reopening = runs(Client(library, town_path), PLACES)
    assert [after_a_refusal, after_a_success, after_reopening] == expected


@pytest.mark.parametrize("switches", [{"process": "once"}, {"profile": "floor"}])
@pytest.mark.parametrize(
    ("programs", "expected"),
    [([SEXES, SEXES, f"{IN_02} {PLACES}"], [True, True, False]), ([f"{IN_02} {PLACES}", SEXES], [True, False])],
)
def test_a_define_needs_a_process_of_its_own(standin, town_path, switches, programs, expected):
    library = standin(**switches).library
    assert [runs(Client(library, town_path), program) for program in programs] == expected


@pytest.mark.parametrize(("selection", "expected"), [("forgotten", {1: 3, 2: 3}), ("kept", {1: 2, 2: 2})])
def test_a_selection_can_outlive_its_program(standin, town_path, selection, expected):
    client = Client(standin(selection=selection).library, town_path)
    client.run(f"{IN_02} {SEXES}")
    assert counts(client.run(SEXES)[0]) == expected


@pytest.mark.parametrize(("outputs", "second", "value"), [("in_order", "$table2", 1), ("by_name", "$table10", 7)])
def test_the_order_of_outputs(standin, town_path, outputs, second, value):
    client = Client(standin(outputs=outputs).library, town_path)
    tables = client.run(f"{SEXES} " * 9 + "FREQ ESCUELA.TIPO")
    assert (client.names[1], min(counts(tables[1]))) == (second, value)


@pytest.mark.parametrize(
    ("switches", "category", "mean"),
    [
        ({}, 1.23456789, 1.23456789),
        ({"reals": "rounded"}, 1, 1.23456789),
        ({"reals": "float32"}, float(np.float32(1.23456789)), 1.23456789),
        ({"reals": "six_places"}, 1.234568, 1.23456789),
        ({"reals": "declared"}, 1.23, 1.23456789),
        ({"average": "rounded"}, 1.23456789, 1.234568),
    ],
)
def test_rounding(standin, tmp_path, switches, category, mean):
    root = Entity("R", children=[Entity("P", [1], [Variable("V", [1.23456789], "DBL", decimals=2)])])
    client = Client(standin(**switches).library, write(tmp_path / "db", root))
    frequencies, average = client.run("FREQ P.V TABLE M AS AVERAGE OF P.V")
    assert (counts(frequencies), average) == ({category: 1}, [(mean,)])


@pytest.mark.parametrize(("code", "expected"), [("007", {1: 1}), ("7", {})])
def test_an_integer_code_selects_at_the_width_of_its_field(standin, tmp_path, code, expected):
    persons = Entity("P", [1], [Variable("V", [1])])
    departments = Entity("DPTO", [1], [Variable("ID", [7], "CHR", size=3)], [persons], code="ID")
    client = Client(standin(version="1.1.0").library, write(tmp_path / "db", Entity("R", children=[departments])))
    assert counts(client.run(f'RUNDEF A SELECTION DPTO == "{code}" FREQ P.V')[0]) == expected


@pytest.mark.parametrize(("labels", "expected"), [("utf8", "Varón"), ("latin1", r"Var\xf3n")])
def test_the_encoding_of_labels(standin, town_path, labels, expected):
    [rows] = Client(standin(labels=labels).library, town_path).run(SEXES)
    assert rows[-1][:2] == (2, expected)


@pytest.mark.parametrize(("close", "status"), [("works", 0), ("crash", 3 if WINDOWS else -signal.SIGSEGV)])
def test_closing_a_session(standin, town_path, close, status):
    assert in_another_process(standin(close=close), town_path, SEXES).returncode == status


@pytest.mark.parametrize(("handles", "refused"), [("many", False), ("one", True)])
def test_a_handle_can_keep_other_processes_out(standin, town_path, handles, refused):
    engine = standin(handles=handles)
    client = Client(engine.library, town_path)
    assert ("cannot open" in in_another_process(engine, town_path, SEXES).stderr) == refused
    client.close()
    assert in_another_process(engine, town_path, SEXES).returncode == 0


def opens(engine, path):
    try:
        return runs(Client(engine.library, path), SEXES)
    except OSError:
        return False


@pytest.mark.parametrize(
    ("files", "on_disk", "from_elsewhere", "from_its_folder"),
    [
        ("exact", "Town", True, True),
        pytest.param("exact", "town", False, False, marks=not_on_windows("case-sensitive names")),
        ("any_case", "TOWN", True, True),
        pytest.param("lower", "Town", False, False, marks=not_on_windows("case-sensitive names")),
        ("lower", "town", False, True),
    ],
)
def test_finding_data_files(standin, tmp_path, monkeypatch, files, on_disk, from_elsewhere, from_its_folder):
    persons = Entity("PERSONA", [1], [Variable("SEXO", [1])])
    path = write(tmp_path / "db", Entity("R", children=[persons]), stem="Town")
    for file in list(path.parent.glob("Town0*")):
        file.rename(file.with_name(file.name.replace("Town", on_disk)))
    engine = standin(files=files)
    assert opens(engine, path) == from_elsewhere
    monkeypatch.chdir(path.parent)
    assert opens(engine, path) == from_its_folder


def test_the_sample_and_an_rxdb_suit_an_engine_that_wants_lower_case(standin, town_path, tmp_path, monkeypatch):
    engine = standin(files="lower")
    assert opens(engine, as_rxdb(town_path))
    path = rxdb.sample(tmp_path / "sample", persons=50)
    monkeypatch.chdir(path.parent)
    assert sum(counts(Client(engine.library, path).run("FREQ PERSONA.P02")[0]).values()) == 50


@pytest.mark.parametrize(("paths", "by_full_path"), [("any", True), ("ascii", False)])
def test_a_path_with_accents(standin, town_path, monkeypatch, paths, by_full_path):
    folder = town_path.parent.rename(town_path.parent.with_name("José"))
    engine = standin(paths=paths)
    monkeypatch.chdir(folder)
    assert opens(engine, folder / town_path.name) == by_full_path
    assert opens(engine, town_path.name)


@pytest.mark.parametrize(("switches", "seconds"), [({"program_ms": 100}, 0.1), ({"table_ms": 50}, 0.15)])
def test_costs(standin, town_path, switches, seconds):
    client = Client(standin(**switches).library, town_path)
    started = time.monotonic()
    client.run(f"{SEXES} " * 3)
    assert time.monotonic() - started >= seconds
