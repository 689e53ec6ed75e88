"""Each fault of the engine gives its typed error or a clean retry, and never a wrong dataset."""

import pytest

import rxdb
from support.classic import write
from support.standin import as_rxdb

from .conftest import census_tree


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        ("drop", rxdb.ValidationError, "own count"),
        ("double", rxdb.IdentityError, "more than one record"),
        ("count2", rxdb.ValidationError, "count 2 .* disclosure control"),
        ("unknown_mask", rxdb.ValidationError, "unexpected margin state"),
        ("null_id", rxdb.IdentityError, "neither a value nor a state"),
        ("stray_id", rxdb.IdentityError, "not among"),
        ("suppress", rxdb.ValidationError, "disclosure control"),
        ("perturb", rxdb.ValidationError, "disclosure control"),
        ("crash", rxdb.EngineError, "crashed"),
        ("abort", rxdb.EngineError, "crashed"),
        ("exit", rxdb.EngineError, "crashed"),
        ("exception", rxdb.EngineError, "injected run-time exception"),
        ("hang", rxdb.EngineError, "in time"),
    ],
)
def test_a_fault_in_a_record_table(standin, database_path, tmp_path, fault, error, words):
    database = standin(fault=fault, fault_on="PERSONA.HIJOS").open(database_path, timeout=1 if fault == "hang" else 60)
    with pytest.raises(error, match=rf"in (FRAC|RADIO) \d+: .*{words}"):
        database.extract(tmp_path / "out", validation_level="structural")
    assert not (tmp_path / "out" / "_SUCCESS").exists()


def test_a_wrong_value_is_caught_by_the_separate_count(standin, database_path, tmp_path):
    with pytest.raises(rxdb.ValidationError, match="EDAD"):
        standin(fault="wrong_value", fault_on="PERSONA.EDAD", fault_times=1).open(database_path).extract(tmp_path / "o")
    assert not (tmp_path / "o" / "_SUCCESS").exists()


@pytest.mark.parametrize(
    ("fault", "version", "stride"),
    [("drop", "1.3.0", 13), ("null_id", "1.1.0", 17), ("wrong_value", "1.3.0", 15), ("double", "1.1.0", 19)],
)
def test_one_fault_anywhere_never_gives_a_wrong_dataset(
    standin, database_path, native, tmp_path, fault, version, stride
):
    unharmed = standin(version=version)
    unharmed.open(database_path).extract(tmp_path / "sound", workers=1)
    sound = len(unharmed.programs())
    noticed = 0
    for victim in range(1, 90, stride):  # in each process, so in discovery and in extraction
        engine, output = standin(version=version, fault=fault, fault_at=victim), tmp_path / str(victim)
        try:
            with engine.open(database_path) as database:
                assert database.extract(output, workers=1).fingerprint == native.fingerprint
        except (rxdb.ValidationError, rxdb.IdentityError, rxdb.SchemaError, rxdb.MissingCapabilityError):
            assert not (output / "_SUCCESS").exists()
        noticed += not output.exists() or len(engine.programs()) != sound
    assert noticed > 0


@pytest.mark.parametrize(
    ("fault", "where"),
    [("crash", ""), *((fault, "PERSONA.HIJOS") for fault in ["crash", "abort", "exit", "exception"])],
)
def test_one_crash_is_retried(standin, database_path, native, tmp_path, fault, where):
    engine = standin(fault=fault, fault_on=where, fault_times=1)
    dataset = engine.open(database_path).extract(tmp_path / "out", workers=1)
    assert dataset.fingerprint == native.fingerprint
    assert "fallbacks" not in dataset.manifest  # chance is no reason to give up a form


@pytest.mark.parametrize("switches", [{"fault": "suppress"}, {"fault": "perturb"}, {"weight": "applied"}])
def test_a_database_whose_counts_are_altered_throughout(standin, database_path, tmp_path, switches):
    with pytest.raises(rxdb.ValidationError, match="disclosure control"):
        standin(**switches).open(database_path).extract(tmp_path / "out")


@pytest.mark.parametrize(
    ("switches", "words"), [({"max_categories": 20}, "too many categories"), ({"max_number": 19}, "out of range")]
)
def test_a_limit_below_the_smallest_area_is_named_in_the_engines_words(
    standin, database_path, tmp_path, switches, words
):
    with pytest.raises(rxdb.EngineError, match=words) as refusal:
        standin(**switches).open(database_path).extract(tmp_path / "out")
    assert "disclosure" not in str(refusal.value)


def test_numbers_that_never_restart_stop_extraction_but_not_inspection(standin, database_path, tmp_path):
    database = standin(number_scope="never").open(database_path)
    assert any("NUMBER" in warning for warning in database.inspect().warnings)
    with pytest.raises(rxdb.IdentityError, match="NUMBER"):
        database.extract(tmp_path / "out")


@pytest.mark.parametrize("errors", ["reported", "thrown"])
def test_rejected_variables_are_found_first_and_spoil_no_batch(standin, dicx, tmp_path, cli, errors):
    tree = census_tree()
    variables = {f"{e.name}.{v.name}": v for e in tree.walk() for v in e.variables}
    variables["PERSONA.HIJOS"].alias = "HIJOS"
    path = as_rxdb(write(tmp_path / "ambiguous", tree))
    engine = standin(rejected="PERSONA.SALDO", errors=errors)
    command = "extract", path, "--output", tmp_path / "out", "--redengine", engine.library

    refused = cli(*command)
    assert refused.status == 15
    assert all(text in refused.err for text in ["PERSONA.HIJOS", "PERSONA.SALDO", "rxdb extract", "--skip-unavailable"])
    assert not any("BY PERSONA.SEXO" in program for program in engine.programs())

    assert cli(*command, "--skip-unavailable").status == 0
    others = [name for name in variables if name not in ("PERSONA.HIJOS", "PERSONA.SALDO")]
    expected = rxdb.open(dicx).extract(tmp_path / "native", variables=others)
    assert rxdb.load(tmp_path / "out").fingerprint == expected.fingerprint

    assert len(standin(own_alias="fine").open(path).read("PERSONA", ["HIJOS"]).to_arrow()) > 0


@pytest.mark.parametrize(
    ("switches", "error"),
    [
        ({"reals": "rounded"}, rxdb.MissingCapabilityError),
        ({"reals": "refused"}, rxdb.VariableAmbiguityError),
        ({"without": "AVERAGE"}, rxdb.MissingCapabilityError),
    ],
)
def test_a_real_variable_that_may_be_rounded_is_unavailable(standin, database_path, tmp_path, switches, error):
    database = standin(**switches).open(database_path)
    with pytest.raises(error, match=r"PERSONA\.INGRESO"):
        database.extract(tmp_path / "out")
    with pytest.raises(error, match=r"PERSONA\.INGRESO"):
        database.read("PERSONA").to_arrow()
    with pytest.warns(rxdb.ExtractionWarning, match="INGRESO"):
        dataset = database.extract(tmp_path / "out", skip_unavailable=True)
    assert "INGRESO" not in dataset.read("PERSONA").to_arrow().column_names


def test_options_that_this_route_cannot_honour(standin, database_path, tmp_path):
    database = standin().open(database_path)
    with pytest.raises(rxdb.UsageError, match="keep_codes"):
        database.extract(tmp_path / "codes", keep_codes=["HIJOS"])
    with pytest.raises(rxdb.UsageError, match="batch_width"):
        database.extract(tmp_path / "wide", batch_width=40)
