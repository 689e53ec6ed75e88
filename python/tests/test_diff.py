"""Two releases of a census, whose differences the tests make themselves."""

import json
from collections import Counter

import numpy as np
import pytest

import rxdb
from rxdb.testing import assert_same
from support import classic, town
from support.classic import Entity, Variable, area

KINDS = "tables", "variables", "labels", "areas", "counts", "values"


def edited_town(folder, edit):
    tree = town.tree()
    entities = {entity.name: entity for entity in tree.walk()}
    edit(entities, {f"{e.name}.{v.name}": v for e in tree.walk() for v in e.variables})
    return classic.write(folder, tree)


def kinds(found):
    fields = found.to_dict()
    return [k for k in KINDS if (any(fields[k].values()) if isinstance(fields[k], dict) else fields[k])]


def facts(changes):
    return {(c["name"], c.get("code", c["field"])): (c["a"], c["b"]) for c in changes}


def test_a_database_equals_its_datasets(town_source, town_database, tmp_path):
    found = rxdb.diff(town_source, town_database.extract(tmp_path / "out", part_rows=1))
    assert (found.equal, found.notes, kinds(found)) == (True, [], [])
    with pytest.raises(TypeError, match="equal"):
        bool(found)


def test_the_dictionary(town_source, tmp_path):
    def edit(entities, variables):
        del entities["PUEBLO"].children[1], entities["HOGAR"].variables[1]
        entities["HOGAR"].children.append(Entity("MASCOTA", [1, 0, 0, 0]))
        entities["PERSONA"].variables.append(Variable("NUEVA", [1] * 6))
        entities["PERSONA"].weight = ""
        variables["PERSONA.SEXO"].label = "<b>Sex</b>\x7f"
        variables["PERSONA.SEXO"].categories = {1: "Woman", 3: "Other"}
        variables["PERSONA.EDAD"].range = 0, 110
        variables["PERSONA.EDAD"].missing = variables["PERSONA.EDAD"].values[3] = 127
        variables["ESCUELA.TIPO"].type = "REAL"
        variables["HOGAR.ROOMS"].storage, variables["HOGAR.ROOMS"].size = "LNG", 32

    found = rxdb.diff(town_source, edited_town(tmp_path, edit))
    tables, variables, labels = (found.to_dict()[kind] for kind in KINDS[:3])
    assert kinds(found) == ["tables", "variables", "labels"]
    assert (tables["added"], tables["removed"]) == (["MASCOTA"], ["FINCA"])
    assert facts(tables["changed"]) == {("PERSONA", "weight"): ("PESO", "")}
    assert (variables["added"], variables["removed"]) == (["PERSONA.NUEVA"], ["HOGAR.TIPO"])
    assert facts(variables["changed"]) == {
        ("PERSONA.EDAD", "ranges"): ("0 to 98", "0 to 110"),
        ("PERSONA.EDAD", "missing"): ("99", "127"),
        ("ESCUELA.TIPO", "type"): ("INTEGER", "REAL"),
    }
    assert facts(labels) == {
        ("PERSONA.SEXO", "label"): ("Sexo", "<b>Sex</b>\x7f"),
        ("PERSONA.SEXO", "1"): ("Mujer", "Woman"),
        ("PERSONA.SEXO", "2"): ("Varón", ""),
        ("PERSONA.SEXO", "3"): ("", "Other"),
    }
    assert "<b>" not in found._repr_html_()
    assert "\x7f" not in repr(found)


def test_labels_fail_diff_but_not_assert_same(town_dataset, tmp_path):
    path = edited_town(tmp_path / "db", lambda _, variables: variables["PERSONA.SEXO"].categories.clear())
    other = rxdb.open(path).extract(tmp_path / "out")
    assert kinds(rxdb.diff(town_dataset, other)) == ["labels"]
    assert_same(town_dataset, other)


def test_moved_records_swapped_variables_and_records_under_the_root(town_source, tmp_path):
    def edit(entities, variables):
        entities["PERSONA"].counts = [2, 2, 0, 2]
        variables["HOGAR.ROOMS"].values[0], variables["HOGAR.TIPO"].values[0] = 1, 2
        variables["FINCA.HA"].values[1] = 77.125

    found = rxdb.diff(town_source, edited_town(tmp_path, edit))
    assert {(v["table"], v["variable"] or v["parent"]): v["by_area"] for v in found.to_dict()["values"]} == {
        ("HOGAR", "ROOMS"): {"02007": 1},
        ("HOGAR", "TIPO"): {"02007": 1},
        ("PERSONA", "HOGAR"): {"02007": 1},
        ("FINCA", "HA"): {"": 1},
    }
    assert "77.125" not in repr(found) + json.dumps(found.to_dict())


def test_a_lost_empty_household_moves_nobody(town_source, tmp_path):
    def edit(entities, variables):
        entities["HOGAR"].counts = [2, 0, 1]
        entities["PERSONA"].counts = [3, 1, 2]
        entities["EMIGRANTE"].counts = [0, 0, 3]
        del variables["HOGAR.ROOMS"].values[2], variables["HOGAR.TIPO"].values[2]

    found = rxdb.diff(town_source, edited_town(tmp_path, edit))
    assert kinds(found) == ["counts"]
    assert [(c["table"], c["by_area"]) for c in found.to_dict()["counts"]] == [("HOGAR", {"06007": [2, 1]})]
    assert "values were not compared in 1 area" in repr(found)


def test_a_level_that_lost_its_codes_is_compared_by_totals(town_source, tmp_path):
    found = rxdb.diff(town_source, edited_town(tmp_path, lambda entities, _: setattr(entities["DPTO"], "code", "")))
    assert facts(found.to_dict()["tables"]["changed"]) == {("DPTO", "kind"): ("areas", "records")}
    assert any("PERSONA" in note and "totals" in note for note in found.notes)


def test_a_subset_says_so(town_database, tmp_path):
    found = rxdb.diff(town_database, town_database.extract(tmp_path / "out", selection={"PROV": "02"}))
    assert found.notes[0].startswith("B is a subset: it was extracted only for PROV 02")
    assert {a["level"]: a["removed"] for a in found.to_dict()["areas"]} == {"PROV": ["06"], "DPTO": ["06007"]}
    assert "PROV only in A: 06 Neuquén\n  DPTO only in A: 1 within" in repr(found)
    assert found.to_dict()["values"] == []
    # PROV, DPTO, HOGAR, PERSONA and ESCUELA in 02; a selection leaves FINCA out.
    assert found.to_dict()["compared"] == 1 * 2 + 2 * 2 + 2 * 2 + 4 * 5 + 1


def test_engines_are_no_difference(town_path, standin, tmp_path):
    with standin().open(town_path) as other:
        assert kinds(rxdb.diff(town_path, other)) == []
        assert kinds(rxdb.diff(other.extract(tmp_path / "out"), town_path)) == []


def write_nation(folder, districts, order):
    """`districts` has an array of records by full code, and `order` is that of the provinces."""
    codes = [[code for code in districts if code[0] == province] for province in order]
    flat = [code for within in codes for code in within]
    records = np.concatenate([districts[code] for code in flat])
    variables = [Variable(f"V{i}", records[:, i]) for i in range(3)]
    persons = Entity("PERSON", [len(districts[code]) for code in flat], variables)
    lower = area("DIST", [len(within) for within in codes], [code[1:] for code in flat], children=[persons])
    return classic.write(folder, Entity("NATION", children=[area("PROV", [len(order)], list(order), children=[lower])]))


@pytest.mark.parametrize("seed", range(4))
def test_random_edits(seed, tmp_path):
    random = np.random.default_rng(seed)
    sizes = {f"{p}{d:02}": int(random.integers(2, 60)) for p in "123" for d in range(12)}
    sizes["205"] = 140_000  # more than a batch
    old = {code: random.integers(0, [2, 200, 100_000], (size, 3)) for code, size in sizes.items()}
    first = write_nation(tmp_path / "a", old, "123")
    new = {str(code): old[code].copy() for code in random.permutation(list(old))}
    assert rxdb.diff(first, write_nation(tmp_path / "shuffled", new, "312")).equal

    gone, shorter, *edited = random.choice([code for code in old if code != "205"], 20, replace=False).tolist()
    for code in [*edited, "205"]:
        new[code] += random.random(new[code].shape) < [0, 0.3, 0.01]
    new["399"] = new.pop(gone)
    new[shorter] = new[shorter][1:]
    second = rxdb.open(write_nation(tmp_path / "b", new, "231"))
    if seed % 2:
        second = second.extract(tmp_path / "out", part_rows=500)
    fields = rxdb.diff(first, second).to_dict()

    assert [(a["added"], a["removed"]) for a in fields["areas"]] == [(["399"], [gone])]
    (counts,) = fields["counts"]
    size = sizes[shorter]
    assert counts["by_area"] == {gone: [sizes[gone], 0], "399": [0, sizes[gone]], shorter: [size, size - 1]}
    assert counts["shifted"] == 1
    assert [v["variable"] for v in fields["values"]] == ["V1", "V2"]
    for i, found in enumerate(fields["values"], 1):
        changed = +Counter({code: int((old[code][:, i] != new[code][:, i]).sum()) for code in [*edited, "205"]})
        assert (found["by_area"], found["changed"]) == (changed, changed.total())
        assert found["compared"] == sum(sizes.values()) - sizes[gone] - size
        shown = Counter()
        for code, rows in changed.items():
            shown[code[0] if len(changed) > 8 else code] += rows
        assert {a["code"]: a["rows"] for a in found["summary"]["areas"]} == shown


def test_the_command_caps_text_but_not_json(tmp_path, cli):
    def write(name, value):
        records = Entity("R", [1], [Variable(f"V{i}", [value]) for i in range(30)])
        return str(classic.write(tmp_path / name, Entity("ROOT", children=[records])))

    a, b = write("a", 1), write("b", 2)
    status, out, _ = cli("diff", a, a)
    assert (status, out.splitlines()[-1]) == (0, "A and B are equal.")
    status, out, _ = cli("diff", a, b)
    assert status == 17
    assert "and 18 more variables" in out
    status, out, _ = cli("diff", a, b, "--json")
    assert (status, len(json.loads(out)["values"])) == (17, 30)
    assert cli("diff", a, tmp_path / "absent")[0] == 12
