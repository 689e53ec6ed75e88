import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

import rxdb
from support import classic, town
from support.readers import with_pyarrow
from support.tamper import flip_byte, hashes


def reasons(dataset):
    return {entry["part"]: entry["reason"] for entry in dataset.extraction["recomputed"]}


def test_only_the_damaged_part_is_recomputed(town_database, tmp_path):
    town_database.extract(tmp_path, part_rows=3)
    flip_byte(tmp_path / "HOGAR/part-00001.parquet")
    kept = (tmp_path / "PERSONA/part-00000.parquet").stat().st_ino
    dataset = town_database.extract(tmp_path, part_rows=3, resume=True)
    assert reasons(dataset) == {"DPTO-00001": "HOGAR/part-00001.parquet is corrupt or absent"}
    assert (tmp_path / "PERSONA/part-00000.parquet").stat().st_ino == kept


def test_resuming_a_finished_dataset_touches_nothing(town_database, tmp_path):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*") if path.is_file()}

    town_database.extract(tmp_path)
    before = stamps()
    dataset = town_database.extract(tmp_path, resume=True)
    assert (dataset.extraction["reused"], stamps()) == (dataset.extraction["parts"], before)


def test_the_run_says_what_changed(town_path, tmp_path):
    def resume(**arguments):
        return reasons(rxdb.open(town_path, encoding=arguments.pop("encoding", None)).extract(out, **arguments))

    out, root = tmp_path / "out", town.tree()
    resume(variables=["HA"], resume=True)
    assert resume(variables=["HA", "ROOMS"], resume=True) == {"DPTO-00000": "query changed"}
    resume(resume=True)
    root.children[1].variables[0].values[0] = 7.5
    classic.write(town_path.parent, root)
    assert resume(resume=True) == {"FINCA-00000": "source changed"}
    assert with_pyarrow(out, "FINCA")["HA"] == [7.5, 20.25]
    assert set(resume(resume=True, encoding="latin1").values()) == {"runtime changed"}
    root.label = "Another label"
    classic.write(town_path.parent, root)
    assert set(resume(resume=True, encoding="latin1").values()) == {"schema changed, source changed"}


def test_finished_parts_are_not_asked_of_the_engine(standin, town_path, tmp_path):
    engine = standin()
    database = engine.open(town_path)
    database.extract(tmp_path / "out", part_rows=3, partition="DPTO")
    max(tmp_path.glob("out/PERSONA/*")).unlink()
    engine.forget()
    database.extract(tmp_path / "out", part_rows=3, partition="DPTO", resume=True)
    assert any('"06007"' in program for program in engine.programs())
    assert not any('"02007"' in program for program in engine.programs())


def test_parts_of_another_plan_do_not_stay(town_database, town_dataset, tmp_path):
    town_database.extract(tmp_path, part_rows=1)
    assert (tmp_path / "PERSONA/part-00001.parquet").exists()
    town_database.extract(tmp_path, resume=True)
    assert hashes(tmp_path) == hashes(town_dataset.path)


@pytest.mark.parametrize("lost", [None, "dataset-manifest.json", "_checkpoints/DPTO-00000.json"])
@pytest.mark.parametrize(
    ("narrower", "words"),
    [
        ({"entity": "PERSONA"}, "entity FINCA"),
        ({"variables": "SEXO"}, "EDAD"),
        ({"selection": {"PROV": "02"}}, "areas"),
    ],
)
def test_a_narrower_request_changes_nothing(town_database, tmp_path, narrower, words, lost):
    town_database.extract(tmp_path, entity=["FINCA", "PERSONA", "EMIGRANTE"] if words != "areas" else "PERSONA")
    if lost:
        (tmp_path / lost).unlink()
    before = hashes(tmp_path)
    with pytest.raises(rxdb.CheckpointMismatchError, match=words):
        town_database.extract(tmp_path, resume=True, **{"entity": None if words != "areas" else "PERSONA", **narrower})
    assert hashes(tmp_path) == before


def test_a_wider_selection_and_a_higher_level_resume(town_database, town_dataset, tmp_path):
    town_database.extract(tmp_path, selection={"DPTO": "06007"}, validation_level="structural")
    town_database.extract(tmp_path, resume=True, validation_level="structural")
    dataset = town_database.extract(tmp_path, resume=True)
    assert (reasons(dataset), hashes(tmp_path)) == ({}, hashes(town_dataset.path))


def test_a_dataset_is_replaced_only_when_asked_and_keeps_the_users_files(town_database, tmp_path):
    town_database.extract(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(rxdb.OutputError, match="`overwrite=True`"):
        town_database.extract(tmp_path, entity="FINCA")
    (tmp_path / "PERSONA/mine.parquet").write_text("mine")
    with pytest.raises(rxdb.OutputError, match=r"PERSONA/mine\.parquet"):
        town_database.extract(tmp_path, entity="FINCA", overwrite=True)
    (tmp_path / "PERSONA/mine.parquet").unlink()
    town_database.extract(tmp_path, entity="FINCA", overwrite=True)
    assert {path.name for path in tmp_path.iterdir() if path.suffix != ".json"} == {
        "FINCA",
        "_checkpoints",
        "_SUCCESS",
        "notes.txt",
    }


def test_a_failed_overwrite_leaves_the_old_dataset_valid(town_database, tmp_path):
    old = town_database.extract(tmp_path / "out")
    digits = classic.Variable("N", ["1", "x"], type="INTEGER")
    broken = classic.write(tmp_path / "db", classic.Entity("R", children=[classic.Entity("E", [2], [digits])]))
    with pytest.raises(rxdb.DatabaseOpenError, match="not a number"):
        rxdb.open(broken).extract(tmp_path / "out", overwrite=True)
    assert rxdb.validate(tmp_path / "out").ok
    assert rxdb.load(tmp_path / "out").fingerprint == old.fingerprint


class Meanwhile(ThreadPoolExecutor):
    """Does something once a run has begun and before its first part is written."""

    def __init__(self, action):
        super().__init__(1)
        self.actions = [action]

    def submit(self, *arguments, **keywords):
        while self.actions:
            self.actions.pop()()
        return super().submit(*arguments, **keywords)


def test_two_runs_exclude_each_other(town_database, tmp_path):
    def intrude():
        with pytest.raises(rxdb.OutputError, match="locked"):
            town_database.extract(tmp_path, resume=True)

    with Meanwhile(intrude) as executor:
        town_database.extract(tmp_path, executor=executor)
    assert not executor.actions


def test_a_source_that_changes_during_the_run_is_noticed(town_path, tmp_path):
    def rewrite():
        file = max(town_path.parent.glob("*.rbf"))
        before = file.stat()
        time.sleep(0.02)  # file times are coarser than a nanosecond
        flip_byte(file)
        if sys.platform != "win32":
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    with Meanwhile(rewrite) as executor, pytest.raises(rxdb.DatabaseOpenError, match="changed"):
        rxdb.open(town_path).extract(tmp_path / "out", executor=executor)
    assert not (tmp_path / "out/_SUCCESS").exists()


def test_the_command_resumes_after_a_kill_with_the_same_bytes_whatever_the_workers(tmp_path):
    database, out = rxdb.open(rxdb.sample(tmp_path / "census", persons=300_000)), tmp_path / "out"
    command = [sys.executable, "-m", "rxdb", "extract", tmp_path / "census", "--output", out, "--part-rows", "5000"]
    with subprocess.Popen([*command, "--workers", "1"]) as run:
        while run.poll() is None and len(list(out.glob("_checkpoints/RADIO*"))) < 3:
            time.sleep(0.002)
        run.kill()
    with pytest.raises(rxdb.OutputCorruptionError, match="unfinished"):
        rxdb.load(out)
    assert database.extract(out, part_rows=5000, workers=3, resume=True).extraction["reused"] >= 3
    assert hashes(out) == hashes(database.extract(tmp_path / "clean", part_rows=5000).path)


def interrupt(out):
    """Leave a dataset as a run that was killed after its last part."""
    for name in "_SUCCESS", "validation.json", "codebook.json", "source-manifest.json":
        (out / name).unlink()


@pytest.mark.parametrize("state", ["finished", "unfinished", "without checkpoints"])
@pytest.mark.parametrize("other", [{"persons": 3000, "seed": 1}, {"persons": 2000}, None])
def test_another_census_does_not_resume(census_dataset, town_database, tmp_path, other, state):
    out = shutil.copytree(census_dataset.path, tmp_path / "out")
    if state == "unfinished":
        interrupt(out)
    if state == "without checkpoints":
        shutil.rmtree(out / "_checkpoints")
    database = rxdb.open(rxdb.sample(tmp_path / "other", **other)) if other else town_database
    before = hashes(out)
    with pytest.raises(rxdb.CheckpointMismatchError, match=r"another census.*`overwrite=True`"):
        database.extract(out, resume=True)
    assert hashes(out) == before
    assert database.extract(out, resume=True, overwrite=True).fingerprint != census_dataset.fingerprint


def correct_an_age(root):
    persons(root).variables[1].values[0] = 43


def drop_a_person(root):
    persons(root).counts[-1] -= 1
    for variable in persons(root).variables:
        variable.values.pop()


def recode_a_province(root):
    root.children[0].variables[0].values[-1] = "07"


def persons(root):
    return next(entity for entity in root.walk() if entity.name == "PERSONA")


@pytest.mark.parametrize(
    ("correct", "finished"),
    [*product([correct_an_age, drop_a_person], [True, False]), (recode_a_province, True)],
)
def test_a_corrected_release_resumes_from_wherever_it_lies(town_database, tmp_path, correct, finished):
    out, root = tmp_path / "out", town.tree()
    town_database.extract(out)
    if not finished:
        interrupt(out)
    correct(root)
    corrected = rxdb.open(classic.write(tmp_path / "second release", root, stem="v2"))
    assert reasons(corrected.extract(out, resume=True))
    assert hashes(out) == hashes(corrected.extract(tmp_path / "clean").path)


def test_an_interrupted_overwrite_gives_no_leave_to_another_census(census, town_database, tmp_path):
    out = tmp_path / "out"
    old = town_database.extract(out)
    staged = shutil.copytree(out, tmp_path / "staged")
    interrupt(staged)
    staged.rename(out / ".rxdb-next")
    with pytest.raises(rxdb.CheckpointMismatchError, match="another census"):
        rxdb.open(census).extract(out, resume=True)
    assert rxdb.load(out).fingerprint == old.fingerprint


@pytest.mark.parametrize("option", ["resume", "overwrite"])
@pytest.mark.parametrize(
    "name", ["PERSONA/part-00007.parquet", "FINCA/part-00000.parquet", "_checkpoints/a-12345.json"]
)
def test_a_users_file_named_like_a_part_is_not_ours(town_database, tmp_path, name, option):
    town_database.extract(tmp_path, entity="PERSONA")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = hashes(tmp_path)
    with pytest.raises(rxdb.OutputError, match=name):
        town_database.extract(tmp_path, **{option: True})
    assert hashes(tmp_path) == before


def test_a_users_file_that_arrives_during_an_overwrite_stays(town_database, tmp_path):
    town_database.extract(tmp_path)
    mine = tmp_path / "PERSONA/part-00007.parquet"
    with Meanwhile(mine.touch) as executor, pytest.raises(rxdb.OutputError, match="part-00007"):
        town_database.extract(tmp_path, entity="FINCA", overwrite=True, executor=executor)
    mine.unlink()
    assert town_database.extract(tmp_path, entity="FINCA", resume=True).extraction["reused"] == 1


@pytest.mark.parametrize("finished", [True, False])
def test_other_options_and_engines_are_not_another_census(standin, town_path, tmp_path, finished):
    out = tmp_path / "out"
    binary = town_path.with_suffix(".dic")
    rxdb.open(binary, encoding="cp850").extract(out)  # other labels, from the same dictionary
    for database, change in (rxdb.open(binary), "schema changed"), (standin().open(town_path), "runtime changed"):
        if not finished:
            interrupt(out)
        assert change in reasons(database.extract(out, resume=True))["PROV-00000"]
    assert rxdb.validate(out, source=town_path).ok
