"""Each kind of damage is caught by the level that promises it, and by no check that it does not concern."""

import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rxdb
from support import classic, town
from support.system import WINDOWS
from support.tamper import cover_up, edit_json, edit_rows, flip_byte, hashes

LEVELS = ["structural", "counts", "reaggregate", "full"]
PERSONS = "PERSONA/part-00000.parquet"
CHECKPOINT = "_checkpoints/DPTO-00000.json"
MANIFEST = "dataset-manifest.json"


@pytest.fixture(scope="module")
def pristine(town_database, tmp_path_factory):
    """One part for each province's departments."""
    dataset = town_database.extract(tmp_path_factory.mktemp("pristine"), part_rows=3, partition="DPTO")
    assert pq.read_table(f"{dataset.path}/{PERSONS}")["EDAD"].to_pylist() == [42, 40, 3, None]
    return dataset.path


@pytest.fixture
def out(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "a moved copy [1]")


def failed(report):
    return {check.name for check in report.checks if not check.ok}


def swap(a, b):
    first, second = a.read_bytes(), b.read_bytes()
    a.write_bytes(second)
    b.write_bytes(first)


def recount(checkpoint):
    for field in ("expected_rows", "actual_rows"):
        checkpoint["partitions"][field]["PERSONA"][0] += 1


CORRUPTION, MISMATCH = rxdb.OutputCorruptionError, rxdb.CheckpointMismatchError
PLAIN_DAMAGE = {
    "flipped byte": (lambda d: flip_byte(d / PERSONS), "files", CORRUPTION, PERSONS),
    "truncated": (lambda d: (d / PERSONS).write_bytes((d / PERSONS).read_bytes()[:-9]), "schemas", CORRUPTION, PERSONS),
    "deleted": (lambda d: (d / PERSONS).unlink(), "files", CORRUPTION, "absent"),
    "swapped": (lambda d: swap(d / PERSONS, d / "PERSONA/part-00001.parquet"), "files", CORRUPTION, "part-00001"),
    "stray": (lambda d: shutil.copy(d / PERSONS, d / "PERSONA/part-00007.parquet"), "files", CORRUPTION, "stray"),
    "manifest": (
        lambda d: edit_json(d / MANIFEST, lambda m: m.update(left_out=["X"])),
        "manifests",
        CORRUPTION,
        MANIFEST,
    ),
    "manifest cut short": (lambda d: (d / MANIFEST).write_text("{"), "manifests", CORRUPTION, MANIFEST),
    "codebook": (
        lambda d: edit_json(d / "codebook.json", lambda c: c.update(name="x")),
        "manifests",
        CORRUPTION,
        "codebook",
    ),
    "source manifest": (lambda d: (d / "source-manifest.json").unlink(), "manifests", CORRUPTION, "source-manifest"),
    "report": (lambda d: (d / "validation.json").write_text("{}"), "manifests", CORRUPTION, "validation.json"),
    "no _SUCCESS": (lambda d: (d / "_SUCCESS").unlink(), "manifests", CORRUPTION, "unfinished"),
    "checkpoint": (lambda d: edit_json(d / CHECKPOINT, recount), "checkpoints", MISMATCH, CHECKPOINT),
    "no checkpoint": (lambda d: (d / CHECKPOINT).unlink(), "checkpoints", MISMATCH, CHECKPOINT),
}


@pytest.mark.parametrize("name", PLAIN_DAMAGE)
def test_plain_damage_fails_every_level_and_resume_mends_it(out, pristine, town_database, name):
    damage, check, error, words = PLAIN_DAMAGE[name]
    damage(out)
    damaged = hashes(out)
    for level in LEVELS:
        report = rxdb.validate(out, level)
        assert check in failed(report)
        with pytest.raises(error, match=words):
            report.raise_for_status()
    assert hashes(out) == damaged
    if name == "stray":  # rxdb did not write it, and so does not delete it
        (out / "PERSONA/part-00007.parquet").unlink()
    town_database.extract(out, part_rows=3, partition="DPTO", resume=True)
    assert hashes(out) == hashes(pristine)


def setting(row, **values):
    return lambda rows: rows[row].update(values)


def exchange_ages(rows):
    rows[0]["EDAD"], rows[1]["EDAD"] = rows[1]["EDAD"], rows[0]["EDAD"]


def in_file(name, change):
    return lambda folder: edit_rows(folder / name, change)


COVERED_DAMAGE = {
    "changed value": (in_file(PERSONS, setting(0, EDAD=41)), "reaggregate", {"frequencies", "duckdb_frequencies"}),
    "changed state": (
        in_file(PERSONS, setting(3, EDAD__state="not_applicable")),
        "reaggregate",
        {"frequencies", "duckdb_frequencies"},
    ),
    "a value under a null's state": (
        in_file(PERSONS, setting(0, EDAD__state="missing")),
        "reaggregate",
        {"frequencies", "duckdb_frequencies"},
    ),
    "values exchanged": (in_file(PERSONS, exchange_ages), "reaggregate", {"fingerprint", "duckdb_fingerprint"}),
    "doubled row": (
        in_file(PERSONS, lambda rows: rows.insert(1, rows[0])),
        "counts",
        {"keys", "partition_rows", "duckdb_keys"},
    ),
    "doubled in another's place": (
        in_file(PERSONS, lambda rows: rows.__setitem__(1, rows[0])),
        "counts",
        {"keys", "duckdb_keys"},
    ),
    "last row dropped": (in_file(PERSONS, list.pop), "counts", {"partition_rows"}),
    "misspelt key": (in_file(PERSONS, setting(1, persona_key="02007:9")), "counts", {"keys", "duckdb_keys"}),
    "misspelt parent key": (
        in_file(PERSONS, setting(3, hogar_key="02007:1")),
        "counts",
        {"parent_keys", "duckdb_keys"},
    ),
    "absent parent": (
        in_file(PERSONS, setting(3, hogar_key="02007:3", hogar_seq=3)),
        "counts",
        {"parent_keys", "duckdb_keys"},
    ),
    "wrong position": (in_file(PERSONS, setting(1, persona_pos=1)), "counts", {"parent_keys"}),
    "wrong province": (
        in_file("DPTO/part-00000.parquet", setting(0, prov_cmpcode="99")),
        "counts",
        {"parent_keys", "duckdb_keys"},
    ),
    "area twice": (
        in_file("PROV/part-00000.parquet", setting(1, prov_cmpcode="02")),
        "counts",
        {"keys", "duckdb_keys"},
    ),
    "another count": (lambda folder: edit_json(folder / CHECKPOINT, recount), "counts", {"partition_rows"}),
}


@pytest.mark.parametrize("name", COVERED_DAMAGE)
def test_damage_with_matching_hashes_is_caught_by_its_level(out, name):
    damage, level, checks = COVERED_DAMAGE[name]
    before = hashes(out)
    damage(out)
    cover_up(out, before)
    assert not {check.name for check in rxdb.validate(out, "structural").checks if not check.ok} - {"partition_rows"}
    if level == "reaggregate":
        assert rxdb.validate(out, "counts").ok
    report = rxdb.validate(out, level)
    assert {check for check in checks if "duckdb" not in check} <= failed(report)
    with pytest.raises(rxdb.ValidationError):
        report.raise_for_status()
    assert checks <= failed(rxdb.validate(out, "full"))


@pytest.mark.parametrize("row", [0, 1, 3])
@pytest.mark.parametrize(("column", "check"), [("persona_key", "keys"), ("hogar_key", "parent_keys")])
@pytest.mark.parametrize("misspell", [lambda key: key + "0", lambda key: key[:-1] + "7", lambda key: "9" + key[1:]])
def test_a_misspelt_key_is_caught_among_prefixes_and_suffixes(out, row, column, check, misspell):
    def change(rows):
        rows[row][column] = misspell(rows[row][column])

    before = hashes(out)
    edit_rows(out / PERSONS, change, use_dictionary=False, column_encoding={column: "DELTA_BYTE_ARRAY"})
    cover_up(out, before)
    assert failed(rxdb.validate(out, "counts")) == {check}


def test_a_retyped_column_fails_the_schema_check(out):
    before, table = hashes(out), pq.ParquetFile(out / PERSONS).read()
    column = table.schema.get_field_index("EDAD")
    pq.write_table(table.set_column(column, "EDAD", table["EDAD"].cast(pa.float64())), out / PERSONS)
    cover_up(out, before)
    assert failed(rxdb.validate(out, "structural")) == {"schemas"}


def test_a_person_in_another_dwelling_than_their_household(census_dataset, tmp_path):
    out = shutil.copytree(census_dataset.path, tmp_path / "out")
    before = hashes(out)
    edit_rows(out / PERSONS, lambda rows: rows[0].update({k: rows[30][k] for k in ("vivienda_key", "vivienda_seq")}))
    cover_up(out, before)
    assert failed(rxdb.validate(out, "counts")) == {"parent_keys"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "compression": "gzip", "row_group_size": 700},
        {"data_page_version": "2.0", "data_page_size": 100, "write_batch_size": 50, "dictionary_pagesize_limit": 60},
        {"use_dictionary": False, "column_encoding": {"EDAD": "DELTA_BINARY_PACKED", "hogar_key": "DELTA_BYTE_ARRAY"}},
    ],
)
def test_the_same_rows_from_another_writer_are_valid(census, census_dataset, tmp_path, options):
    out = shutil.copytree(census_dataset.path, tmp_path / "out")
    before = hashes(out)
    for table in ("HOGAR", "PERSONA"):
        edit_rows(out / table / "part-00000.parquet", lambda rows: None, **options)
    cover_up(out, before)
    rxdb.validate(out, "full", source=census).raise_for_status()


def test_every_failure_is_reported(out):
    flip_byte(out / "HOGAR/part-00001.parquet")
    (out / "FINCA/part-00000.parquet").unlink()
    edit_rows(out / PERSONS, setting(0, SEXO=2, EDAD=7))
    with pytest.raises(rxdb.OutputCorruptionError) as caught:
        rxdb.validate(out).raise_for_status()
    for words in (
        "HOGAR/part-00001",
        "FINCA/part-00000",
        "variable SEXO",
        "variable EDAD",
        "7 occurs 1 times, and 0 in",
    ):
        assert words in str(caught.value)


def test_a_source_with_another_record_is_named(out, town_database, tmp_path):
    assert rxdb.validate(out, "full", source=town_database).ok
    root = town.tree()
    next(e for e in root.walk() if e.name == "PERSONA").variables[1].values[5] = 66
    report = rxdb.validate(out, "full", source=classic.write(tmp_path / "other", root))
    assert [(c.name, c.failures) for c in report.checks if not c.ok] == [
        ("source_records", ["PERSONA.EDAD: row 6 has 67, and the source 66"])
    ]


def test_a_later_format_asks_for_an_upgrade(out):
    edit_json(out / MANIFEST, lambda manifest: manifest.update(format_version=2))
    with pytest.raises(rxdb.IncompatibleRuntimeError, match="upgrade"):
        rxdb.load(out)


def test_reading_or_querying_a_damaged_file_says_so(out):
    dataset, last = rxdb.load(out), max(out.glob("PERSONA/*"))
    last.write_bytes(last.read_bytes()[:-9])
    for ask in (lambda: dataset.read("PERSONA"), lambda: dataset.sql("SELECT sum(EDAD) FROM PERSONA")):
        with pytest.raises(rxdb.OutputCorruptionError, match=last.name):
            ask().to_arrow()


def replace_with_another_release(path):
    edit_rows(path, setting(0, EDAD=41))


def flip_a_bit_in_the_footer(path):
    """The footer still parses, so only the hash can tell."""
    path.write_bytes(path.read_bytes().replace(b"rxdb version", b"sxdb version"))


USES = {
    "read": (PERSONS, lambda ds: ds.read("PERSONA").to_pylist()),
    "read an area": (PERSONS, lambda ds: ds.read("PERSONA", selection={"DPTO": "02007"}).to_pylist()),
    "read a parent": ("HOGAR/part-00000.parquet", lambda ds: ds.read("PERSONA", ["HOGAR.ROOMS"]).to_pylist()),
    "tabulate": (PERSONS, lambda ds: ds.tabulate("PERSONA", "EDAD").to_pylist()),
    "areas": ("DPTO/part-00000.parquet", lambda ds: ds.areas("capital")),
    "sql": (PERSONS, lambda ds: ds.sql("SELECT count(*) FROM persona").to_pylist()),
    "sql by a computed name": (PERSONS, lambda ds: ds.sql("FROM query_table('PER' || 'SONA')").to_pylist()),
}


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize("used_before", [False, True])
def test_a_changed_file_is_refused_until_it_is_restored(out, pristine, name, used_before):
    file, use = USES[name]
    right, dataset = use(rxdb.load(pristine)), rxdb.load(out)
    if used_before:
        assert use(dataset) == right
    flip_a_bit_in_the_footer(out / file)
    with pytest.raises(rxdb.OutputCorruptionError, match=f"{file}.*SHA-256"):
        use(dataset)
    shutil.copy(f"{pristine}/{file}", out / file)
    assert use(dataset) == right


@pytest.mark.parametrize("ask", [lambda ds: ds.read("PERSONA"), lambda ds: ds.sql("FROM PERSONA")])
def test_a_part_of_another_release_is_refused_between_streams(out, ask):
    table = ask(rxdb.load(out))
    assert table.to_pylist()[0]["EDAD"] == 42
    replace_with_another_release(out / PERSONS)
    with pytest.raises(rxdb.OutputCorruptionError, match=PERSONS):
        table.to_pylist()


def test_only_the_files_that_are_needed_are_checked(out):
    for part in sorted(out.glob("PERSONA/*"))[1:]:
        flip_byte(part)
    dataset = rxdb.load(out)
    assert dataset.read("PERSONA", ["EDAD"], selection={"DPTO": "02007"}).to_pylist()[0] == {"EDAD": 42}
    assert dataset.read("PERSONA", ["EDAD"]).head(1).to_pylist() == [{"EDAD": 42}]
    assert dataset.sql("SELECT count(*) AS n FROM PROV").to_pylist() == [{"n": 2}]


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """Two datasets of one shape, too long to be read ahead: X is 1 throughout the first, and 2 in the second."""
    folder, rows = tmp_path_factory.mktemp("releases"), 131072 * ((os.cpu_count() or 1) + 6)
    for x in 1, 2:
        root = classic.Entity("R", children=[classic.Entity("E", [rows], [classic.Variable("X", [x] * rows)])])
        rxdb.open(classic.write(folder / f"db{x}", root)).extract(folder / str(x))
    return folder, rows


ASKS = {"read": lambda ds: ds.read("E"), "sql": lambda ds: ds.sql("FROM E")}


@pytest.mark.parametrize("ask", ASKS)
@pytest.mark.parametrize("change", ["overwrite", "one part", "touch"])
def test_a_change_during_a_stream_gives_no_wrong_row(releases, tmp_path, ask, change):
    folder, rows = releases
    out, part = shutil.copytree(folder / "1", tmp_path / "out"), "E/part-00000.parquet"
    stream = pa.RecordBatchReader.from_stream(ASKS[ask](rxdb.load(out)))
    batches = [stream.read_next_batch()]
    if change == "touch":
        (out / part).touch()
        batches.extend(stream)
        assert sum(map(len, batches)) == rows
    elif WINDOWS and (ask, change) == ("sql", "overwrite"):  # DuckDB holds the part open
        with pytest.raises(rxdb.OutputError, match="is open in another program"):
            rxdb.open(folder / "db2").extract(out, overwrite=True)
        batches.extend(stream)
        assert sum(map(len, batches)) == rows
    else:
        if change == "overwrite":
            rxdb.open(folder / "db2").extract(out, overwrite=True)
        else:
            shutil.copy(folder / "2" / part, out / part)
        with pytest.raises(Exception, match=r"rxdb\.OutputCorruptionError"):
            batches.extend(stream)
    assert pa.Table.from_batches(batches)["X"].unique().to_pylist() == [1]


def test_files_name_their_writer_as_spark_needs(pristine):
    created_by = pq.ParquetFile(f"{pristine}/{PERSONS}").metadata.created_by
    assert created_by == f"rxdb version {rxdb.__version__} (build go)"


def test_the_source_is_read_with_the_datasets_encoding(tmp_path):
    root = classic.Entity("R", children=[classic.Entity("E", [1], [classic.Variable("X", ["ñü"])])])
    source = classic.write(tmp_path / "db", root, encoding="cp850")
    assert rxdb.validate(rxdb.open(source, encoding="cp850").extract(tmp_path / "out"), source=source).ok
