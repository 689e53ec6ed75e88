"""The command line's options for analysis."""

import json
import shlex

import pytest


@pytest.fixture
def run(cli, town_path):
    def command(text):
        name, *options = shlex.split(text)
        return cli(name, town_path, *options)

    return command


def columns(result, *names):
    assert result.status == 0, result.err
    return [[row[name] for name in names] for row in result.json["rows"]]


def test_definitions_are_made_in_order(run):
    result = run(
        "tabulate --entity PERSONA --recode PERSONA.age=EDAD:0-14,15-64,65+ "
        "--define 'HOGAR.young=count(*) FILTER (age = 1)' --where 'young = 1 AND EDAD < 60' "
        "--by age --mean EDAD --sum EDAD --percent age --zeros --no-weight --labels --json"
    )
    assert columns(result, "age", "count", "percent", "mean_EDAD", "sum_EDAD") == [
        ["0-14", 2, 50, 1.5, 3],
        ["15-64", 2, 50, 41, 82],
        ["65+", 0, 0, None, None],
    ]


def test_named_groups_and_the_declared_weight(run):
    result = run("tabulate --entity PERSONA --recode 'PERSONA.g=EDAD:Low=..2,High=3|40|42..' --by g --labels --json")
    assert columns(result, "g", "weighted_count") == [["Low", 2], ["High", 5.5], [None, 1]]


def test_sql_on_a_database(run):
    result = run("sql 'SELECT size FROM HOGAR' --define 'HOGAR.size=count(PERSONA)' --json")
    assert columns(result, "size") == [[3], [1], [0], [2]]


def test_a_ratio_of_nothing_leaves_the_json_valid(run):
    result = run("sql 'SELECT x FROM DPTO' --define 'DPTO.x=count(PERSONA) / count(HOGAR)' --json")
    assert len(json.loads(result.out, parse_constant=pytest.fail)["rows"]) == 3


def test_export_takes_a_sample(cli, dicx, database, tmp_path):
    options = "--entity PERSON --columns person_key --where SEX=1 --sample 0.3 --sample-by HOME --seed 4"
    assert cli("export", dicx, *options.split(), "-o", tmp_path / "out.csv").status == 0
    table = database.read("PERSON", "person_key", where="SEX = 1", sample=0.3, sample_by="HOME", seed=4)
    written = (tmp_path / "out.csv").read_text("utf-8").split()[1:]
    assert written
    assert written == [f'"{row["person_key"]}"' for row in table.to_pylist()]


@pytest.mark.parametrize("output", ["", "--overwrite -o out.csv"])
def test_what_is_hidden_is_said(run, output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = f"tabulate --entity PERSONA --by ROOMS --suppress 3 {output}"
    assert run(f"{command} --json").json["hidden"] == {"cells": 2, "records": 3}
    result = run(command)
    assert "2 of them, with 3 records" in result.out + result.err


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--where 'EDDA > 1'", "^"),
        ("--define PERSONA.x", "ENTITY.NAME=EXPRESSION"),
        ("--recode PERSONA.x=EDAD", "0-14"),
        ("--recode PERSONA.x=EDAD:0-14 --by x", "--where"),
        ("--percent SEXO", "--by"),
        ("--weight PESO --no-weight", "not allowed"),
    ],
)
def test_mistakes_are_usage_errors(run, options, said):
    result = run(f"tabulate --entity PERSONA {options}")
    assert result.status == 2
    assert said in result.err
