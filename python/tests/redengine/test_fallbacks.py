"""An engine that is merely awkward gives the native route's records, and the manifest says what was given up."""

import random
from concurrent.futures import ProcessPoolExecutor

import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.standin import as_rxdb

from .trees import random_tree

ONLY_STORED = {"cmpcode", "number_root", "area_numbers", "wide_define"}

AWKWARD = [
    ({"profile": "floor"}, ONLY_STORED | {"number_restarts", "process_reuse", "several_tables"}),
    ({"version": "1.1.0"}, {"cmpcode"}),
    ({"national_define": "rejected"}, ONLY_STORED),
    ({"area_define": "rejected"}, ONLY_STORED),
    ({"process": "once"}, {"process_reuse"}),
    *(({"foreign": mode}, set()) for mode in ["first", "last", "stale", "one"]),
    ({"close": "crash"}, {"session_close"}),
    *(({"defines": mode}, set()) for mode in ["kept_refused", "kept_reopen"]),
    ({"selection": "kept"}, set()),
    ({"outputs": "by_name"}, set()),
    ({"max_tables": 10}, {"several_tables"}),
    ({"tables": "first_selected"}, {"several_tables"}),
    ({"max_number": 45}, {"number_restarts"}),
    ({"max_categories": 46}, {"number_restarts"}),
    ({"area_number": "rejected"}, {"number_root", "area_numbers"}),
    ({"area_number": "running"}, set()),
    ({"area_number": "gaps"}, {"area_numbers"}),
    ({"number_scope": "selection"}, {"number_restarts"}),
    ({"empty": "thrown"}, set()),
    ({"handles": "one"}, {"several_processes"}),
    ({"paths": "ascii"}, set()),
]


def named(case):
    return ",".join(f"{name}={value}" for name, value in case.items()) if isinstance(case, dict) else ""


def forms(dataset):
    return {taken["form"] for taken in dataset.manifest.get("fallbacks", [])}


@pytest.mark.parametrize(("switches", "given_up"), AWKWARD, ids=named)
def test_each_switch_alone(standin, dicx, native, tmp_path, switches, given_up):
    with standin(**switches).open(as_rxdb(dicx, tmp_path / "José")) as database:
        dataset = database.extract(tmp_path / "out", workers=2)
    assert dataset.fingerprint == native.fingerprint
    assert forms(dataset) == given_up
    assert all(taken["cause"] and taken["instead"] for taken in dataset.manifest.get("fallbacks", []))


@pytest.mark.parametrize("seed", range(10))
def test_switches_together_on_a_branching_tree(standin, tmp_path, seed):
    rng = random.Random(seed)
    switches = {"foreign": rng.choice(["error", "first", "last"])}
    for more, _ in rng.sample(AWKWARD, 3):
        switches |= more
    switches |= {limit: 80 for limit in ("max_number", "max_categories") if limit in switches}  # above any RADIO
    dicx = write(tmp_path / "año", random_tree(seed))
    with standin(**switches).open(as_rxdb(dicx)) as database:
        dataset = database.extract(tmp_path / "out")
    assert dataset.fingerprint == rxdb.open(dicx).extract(tmp_path / "native").fingerprint, switches


def test_tables_that_are_too_wide_are_narrowed(standin, database_path, native, tmp_path):
    dataset = standin(max_dimensions=6).open(database_path).extract(tmp_path / "out", batch_width=8)
    assert (dataset.fingerprint, forms(dataset)) == (native.fingerprint, {"wide_tables"})


@pytest.mark.parametrize("limit", ["max_number", "max_categories"])
def test_a_limit_met_in_mid_run_and_in_another_process_reaches_the_manifest(standin, tmp_path, limit):
    sizes = [3, 4, 20, 20, 20]
    people = Entity("P", sizes, [Variable("X", [1] * sum(sizes))])
    radios = area("RADIO", [2, 3], list("12123"), children=[people])
    dicx = write(tmp_path / "db", Entity("ROOT", children=[area("FRAC", [2], ["1", "2"], children=[radios])]))
    with ProcessPoolExecutor(1) as processes:
        dataset = standin(**{limit: 30}).open(dicx).extract(tmp_path / "out", executor=processes)
    assert dataset.fingerprint == rxdb.open(dicx).extract(tmp_path / "native").fingerprint
    (taken,) = dataset.manifest["fallbacks"]
    assert taken["form"] == "large_selection" and "in FRAC 2" in taken["cause"]


def test_a_branch_too_deep_to_list_is_unavailable_and_the_rest_is_read(standin, tmp_path):
    def people(name, parents):
        return Entity(name, [2] * parents, [Variable("X", [1, 2] * parents)])

    deep = area("D", [1] * 8, ["1"] * 8, children=[people("Q", 8)])
    side = area("B", [2, 2], ["1", "2"] * 2, children=[area("C", [2] * 4, ["1", "2"] * 4, children=[deep])])
    dicx = write(
        tmp_path / "db", Entity("ROOT", children=[area("A", [2], ["1", "2"], children=[side, people("P", 2)])])
    )
    database = standin(version="1.1.0", max_dimensions=3).open(dicx)
    with pytest.raises(rxdb.SPCCompileError, match=r"D: .*too many dimensions"):
        database.extract(tmp_path / "out")
    expected = rxdb.open(dicx).extract(tmp_path / "native", entity=["C", "P"])
    assert database.extract(tmp_path / "out", skip_unavailable=True).fingerprint == expected.fingerprint


@pytest.mark.parametrize("encoding", [None, "latin-1"])
def test_labels_in_latin1(standin, database_path, encoding):
    table = standin(labels="latin1").open(database_path, encoding=encoding).read("PERSONA", ["SEXO"], labels=True)
    assert set(table.to_arrow()["SEXO"].to_pylist()) == {"Mujer", "Varón"}
