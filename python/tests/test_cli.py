"""The command: its output, its JSON and its exit statuses."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import rxdb


def test_the_main_job(cli, tmp_path):
    assert cli("sample", tmp_path / "db", "--persons", "500").status == 0
    extracted = cli("extract", tmp_path / "db", "--output", tmp_path / "out")
    assert (extracted.status, extracted.err) == (0, "")
    assert ["PERSONA", "500"] in [line.split() for line in extracted.out.splitlines()]
    validated = cli("validate", tmp_path / "out", "--level", "full", "--source", tmp_path / "db")
    assert validated.status == 0
    assert "passed validation at level full" in validated.out


def test_options_mean_what_the_keywords_do(cli, town_database, tmp_path):
    options = [
        "--selection",
        "DPTO=02014",
        "--selection",
        "PROV=06",
        "--variables",
        "P02, HOGAR.ROOMS",
        "--keep-codes",
        "ROOMS",
    ]
    printed = cli("extract", town_database.path, "--output", tmp_path / "a", *options, "--json").json
    selection = {"DPTO": "02014", "PROV": "06"}
    dataset = town_database.extract(
        tmp_path / "b", selection=selection, variables=["P02", "HOGAR.ROOMS"], keep_codes="ROOMS"
    )
    assert (printed["fingerprint"], printed["rows"]["PERSONA"]) == (dataset.fingerprint, 2)


def test_inspect_json(cli, town_database):
    found = cli("inspect", town_database.path, "--json").json
    assert [(e["name"], e["parent"], e["selectable"]) for e in found["entities"][:2]] == [
        ("PUEBLO", None, False),
        ("PROV", "PUEBLO", True),
    ]
    assert found["record_entities"] == ["HOGAR", "PERSONA", "EMIGRANTE", "ESCUELA", "FINCA"]
    assert found["entities"][4]["selectable_ancestors"] == ["PROV", "DPTO"]


def test_commands_that_take_a_database_or_a_dataset(cli, town_source, tmp_path):
    path = town_source.path
    assert "PERSONA.NIVEL" in cli("inspect", path, "--search", "educacion").out
    assert "Varón" in cli("inspect", path, "--variable", "p02").out
    assert cli("areas", path, "seco", "--json").json["areas"][0]["code"] == "02014"
    assert cli("tabulate", path, "--entity", "HOGAR", "--by", "TIPO", "--json").json["rows"] == [
        {"TIPO": 1, "count": 2},
        {"TIPO": 2, "count": 2},
    ]
    file = tmp_path / "h.txt"
    options = ["--columns", "ROOMS,TIPO", "--selection", "PROV=06", "--format", "csv", "--delimiter", "tab"]
    assert cli("export", path, "--entity", "HOGAR", *options, "--output", file, "--json").json["rows"] == 2
    assert file.read_text(encoding="utf-8-sig") == '"ROOMS"\t"TIPO"\n1\t2\n4\t2\n'


def test_sql_and_plan(cli, town_database, town_dataset):
    assert cli("sql", town_dataset, "SELECT max(EDAD) AS oldest FROM PERSONA").out.split() == ["oldest", "------", "67"]
    assert ["PERSONA", "6"] in [line.split()[:2] for line in cli("plan", town_database.path).out.splitlines()]


def test_info_has_unprobed_capabilities_as_null(cli, town_database, monkeypatch):
    monkeypatch.delenv("RXDB_REDENGINE", raising=False)
    alone = cli("info", "--json").json
    assert (alone["rxdb_version"], alone["capabilities"]["selection"]) == (rxdb.__version__, None)
    assert cli("info", town_database.path, "--json").json["capabilities"]["selection"] is True
    assert "rxdb_version" in cli("info").out


@pytest.mark.parametrize(
    ("arguments", "status", "kind"),
    [
        (["extract", "DB"], 2, "UsageError"),
        (["extract", "DB", "-o", "OUT", "--selection", "02"], 2, "UsageError"),
        (["sample", "OUT", "--persons", "0"], 2, "UsageError"),
        (["inspect", "OUT"], 12, "DatabaseOpenError"),
        (["extract", "DB", "-o", "OUT", "--variables", "EDAD"], 15, "VariableAmbiguityError"),
    ],
)
def test_errors_have_their_status_and_keep_stdout_json(cli, town_database, tmp_path, arguments, status, kind):
    run = cli(*({"DB": town_database.path, "OUT": tmp_path / "out"}.get(word, word) for word in arguments), "--json")
    assert (run.status, run.json["error"]["type"]) == (status, kind)
    assert run.json["error"]["message"] in run.err


def test_a_failed_validation_reports_and_fails(cli, town_dataset, tmp_path):
    copy = shutil.copytree(town_dataset, tmp_path / "copy")
    next(copy.glob("HOGAR/*")).write_bytes(b"PAR1")
    run = cli("validate", copy, "--json")
    assert (run.status, run.json["ok"]) == (18, False)
    assert "HOGAR" in cli("validate", copy).out
    assert "HOGAR" in rxdb.validate(copy)._repr_html_()


@pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")
def test_a_terminal_shows_time_remaining_and_ctrl_c_exits_130(tmp_path):
    import pty

    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "rxdb", "sample", tmp_path, "--persons", "100000000"]
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        shown, deadline = b"", time.monotonic() + 30
        os.close(terminal)
        while b" left" not in shown and time.monotonic() < deadline:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    os.close(screen)
    assert b" left" in shown
    assert not list(tmp_path.glob("*.dic*"))


@pytest.mark.parametrize("mark", ["_checkpoints", ".rxdb-next"])
def test_a_dataset_that_was_only_begun_is_not_taken_for_a_database(cli, tmp_path, mark):
    (tmp_path / mark).mkdir()
    run = cli("inspect", tmp_path)
    assert run.status == rxdb.OutputCorruptionError.exit_code
    assert "unfinished" in run.err
