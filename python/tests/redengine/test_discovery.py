import json
import shutil

import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.standin import as_rxdb


def shape(schema):
    keys = "name", "parent", "children", "selectable", "area", "rows", "code_variable"
    return [
        ([e[key] for key in keys], [(v["name"], v["alias"], v["type"]) for v in e["variables"]])
        for e in schema.to_dict()["entities"]
    ]


def test_the_tree_comes_from_the_database_alone(standin, database_path, dicx):
    found = standin().open(database_path).inspect()
    assert shape(found) == shape(rxdb.open(dicx).inspect())
    assert [file["name"] for file in found.to_dict()["source"]["files"]] == [
        "test.rxdb",
        "test-000.rbfx",
        "test-001.rbfx",
    ]


@pytest.mark.parametrize(
    ("switches", "lacking"),
    [
        ({}, set()),
        ({"version": "1.1.0", "session_close": False}, {"cmpcode", "session_close"}),
        ({"version": "1.3.0", "without": "CMPCODE"}, {"cmpcode"}),
        ({"tables": "first", "process": "once"}, {"several_tables", "process_reuse"}),
        ({"number_scope": "selection", "number_root": "rejected"}, {"number_restarts", "number_root"}),
    ],
)
def test_capabilities_come_from_probes(standin, database_path, switches, lacking):
    info = rxdb.info(standin(**switches).open(database_path))
    assert info["redengine_version"] == switches.get("version", "1.3.0") + "-standin"
    assert {name for name, has in info["capabilities"].items() if not has} == lacking | {"table_view"}


def test_without_a_database_they_are_unknown(standin):
    info = rxdb.info(redengine=standin().library)
    assert (info["redengine_version"], info["capabilities"]["freq"]) == ("1.3.0-standin", None)


@pytest.mark.parametrize(
    ("without", "capability"),
    [("FREQ", "freq"), ("SELECTION", "selection"), ("NUMBER", "number"), ("INHERITANCE", "inherited_define")],
)
def test_a_missing_critical_capability_is_fatal(standin, database_path, without, capability):
    with pytest.raises(rxdb.MissingCapabilityError, match=f'"{capability}"'):
        standin(without=without).open(database_path)


@pytest.mark.parametrize(
    ("parents", "error"),
    [
        ({"PERSONAS": "HOGAR"}, rxdb.UsageError),
        ({"HOGAR": "PERSONA", "PERSONA": "HOGAR"}, rxdb.UsageError),
        ({"CENSO": "PROV"}, rxdb.UsageError),
        ({"MUERTE": "PERSONA"}, rxdb.SchemaError),
    ],
)
def test_wrong_parents_are_refused(standin, database_path, parents, error):
    with pytest.raises(error, match="parents"):
        standin().open(database_path, parents=parents)


def test_an_entity_that_the_engine_cannot_name_is_unavailable(standin, tmp_path):
    children = [Entity("P", [1, 2], [Variable("X", [1, 2, 3])]), Entity("A FREQ", [1, 1])]
    path = as_rxdb(write(tmp_path / "db", Entity("ROOT", children=[area("A", [2], ["1", "2"], children=children)])))
    database = standin().open(path)
    with pytest.raises(rxdb.SPCCompileError, match="A FREQ"):
        database.extract(tmp_path / "out")
    with pytest.warns(rxdb.ExtractionWarning, match="A FREQ"):
        assert len(database.extract(tmp_path / "out", skip_unavailable=True).read("P")) == 3


def test_a_database_that_the_engine_refuses(standin, tmp_path):
    (tmp_path / "broken.rxdb").write_text("not a database")
    with pytest.raises(rxdb.DatabaseOpenError, match=r"broken\.rxdb"):
        standin().open(tmp_path / "broken.rxdb")


def test_labels_and_masks_reach_the_codebook(standin, database_path, tmp_path):
    standin(missing_mask=5).open(database_path).extract(tmp_path / "out")
    entities = json.loads((tmp_path / "out" / "codebook.json").read_text("utf-8"))["entities"]
    variables = {v["name"]: v for e in entities if e["name"] == "PERSONA" for v in e["variables"]}
    assert variables["SEXO"]["categories"] == [{"code": "1", "label": "Mujer"}, {"code": "2", "label": "Varón"}]
    assert not variables["EDAD"]["categories"] and not variables["INGRESO"]["categories"]
    assert variables["HIJOS"]["masks"] == [
        {"state": "not_applicable", "mask": 2, "label": "__na__"},
        {"state": "missing", "mask": 5, "label": "__mv__"},
    ]


@pytest.mark.parametrize(("switches", "level"), [({}, "FRAC"), ({"number_scope": "selection"}, "RADIO")])
def test_plan_shows_the_programs_that_extract_runs(standin, database_path, tmp_path, switches, level):
    engine = standin(**switches)
    database = engine.open(database_path)
    plan = database.plan()
    assert not any("BY PERSONA.SEXO" in program for program in engine.programs())
    engine.forget()
    database.extract(tmp_path / "out")
    assert plan["programs"] == len(engine.programs())
    assert 0.5 < plan["freq_rows"] / engine.usage().rows < 2
    assert all(f"SELECTION {level} ==" in program for program in engine.programs() if "PERSONA.SEXO" in program)


def test_resume_skips_finished_parts_until_the_source_or_runtime_changes(standin, database_path, tmp_path):
    path = shutil.copytree(database_path.parent, tmp_path / "copy") / database_path.name

    def reads_records(engine):
        engine.open(path).extract(tmp_path / "out", resume=True)
        return any("BY PERSONA.SEXO" in program for program in engine.programs())

    assert reads_records(standin())
    assert not reads_records(standin())
    path.with_name("test-001.rbfx").write_text("changed")
    assert reads_records(standin())
    assert reads_records(standin(tables="one"))


@pytest.mark.parametrize("name", ["galapagos/cg15.dicX", "uru2011mini/uru2011mini.dicx"])
@pytest.mark.parametrize("version", ["1.1.0", "1.3.0"])
@pytest.mark.filterwarnings("ignore::rxdb.ExtractionWarning")
def test_real_classic_databases_agree(standin, corpus, tmp_path, name, version):
    through_engine = standin(version=version, files="any_case").open(corpus / name).extract(tmp_path / "engine")
    assert through_engine.fingerprint == rxdb.open(corpus / name).extract(tmp_path / "native").fingerprint
