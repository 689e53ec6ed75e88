"""Dictionaries and data files as statistics offices really publish them."""

import csv
import shutil

import pyreadstat
import pytest

import rxdb
from support import classic
from support.classic import Entity, Variable, area


def database(folder, *variables, **options):
    return classic.write(
        folder, Entity("R", children=[Entity("P", [len(variables[0].values)], list(variables))]), **options
    )


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def values(source, name, **options):
    return source.read("P", name, **options).to_arrow()[name].to_pylist()


def accented(folder, encoding):
    religion = Variable("REL", [1, 2], categories={1: "Católica", 2: "Ningún credo"})
    return database(folder, religion, Variable("LUGAR", ["Río Añil", "Cañadón"], size=12), encoding=encoding)


@pytest.mark.parametrize("suffix", [".dic", ".dicx"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_utf8_and_windows_text_need_no_option(tmp_path, encoding, suffix):
    path = accented(tmp_path / "db", encoding).with_suffix(suffix)
    dataset = rxdb.open(path).extract(tmp_path / "out")
    assert values(dataset, "REL", labels=True) == ["Católica", "Ningún credo"]
    assert values(dataset, "LUGAR") == ["Río Añil", "Cañadón"]
    assert rxdb.validate(dataset, source=path).ok


@pytest.mark.parametrize("suffix", [".dic", ".dicx"])
def test_dos_text_stops_the_run_until_it_is_named(tmp_path, cli, suffix):
    path, out = accented(tmp_path / "db", "cp850").with_suffix(suffix), tmp_path / "out"
    with pytest.raises(rxdb.DatabaseOpenError, match='encoding="cp850"'):
        rxdb.open(path)
    assert "--encoding cp850" in cli("extract", path, "-o", out).err
    assert cli("extract", path, "-o", out, "--encoding", "cp850").status == 0
    assert values(rxdb.load(out), "LUGAR") == ["Río Añil", "Cañadón"]
    assert cli("validate", out, "--source", path).status == 0


def test_windows_signs_are_not_taken_for_dos_letters(tmp_path):
    texts = ["¡Hola!", "10\xa0km", "US$ y £", "Santa\xa0Fe"]
    assert values(rxdb.open(database(tmp_path, Variable("T", texts))), "T") == texts


@pytest.fixture
def apart(town_path, tmp_path):
    """The town, with its dictionary in one folder and its data in a sibling."""
    top = tmp_path / "censo"
    shutil.copytree(town_path.parent, top / "Base", ignore=shutil.ignore_patterns("*.dic*"))
    (top / "Dicc").mkdir()
    return top, top / "Dicc" / "test.dicx", town_path


@pytest.mark.parametrize("declared", ["..\\Base\\", "D:\\CPV\\datos\\", ".\\"])
def test_data_in_a_sibling_folder(apart, town_dataset, cli, tmp_path, declared):
    top, dictionary, original = apart
    shutil.copy(original, dictionary)
    edit(dictionary, ".\\test", f"{declared}test")
    assert "--data FOLDER" in cli("extract", dictionary, "-o", tmp_path / "refused").err
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", top)
    for number, source in enumerate([rxdb.open(dictionary, data=top / "Base"), rxdb.open(top), rxdb.open(zipped)]):
        assert source.extract(tmp_path / f"out{number}").fingerprint == town_dataset.fingerprint


def test_two_data_folders_are_never_chosen_between(apart, tmp_path):
    top, dictionary, original = apart
    shutil.copy(original, dictionary)
    shutil.copytree(top / "Base", top / "Base corregida")
    with pytest.raises(rxdb.DatabaseOpenError, match=r"Base corregida.*choose one"):
        rxdb.open(top).extract(tmp_path / "out")
    with pytest.raises(rxdb.DatabaseOpenError, match="is not a folder"):
        rxdb.open(dictionary, data=top / "none")


def test_a_code_with_two_labels_keeps_both(tmp_path):
    path = database(
        tmp_path, Variable("PUEBLO", [13, 1], categories={1: "Otro", 13: "Primero", 14: "Segundo", 15: "Primero"})
    )
    edit(path, "<value>14<", "<value>13<")
    edit(path, "<value>15<", "<value>13<")
    source = rxdb.open(path)
    assert values(source, "PUEBLO", labels=True) == ["Primero / Segundo", "Otro"]
    assert len(source.schema.search("segundo")) == 1


def test_padded_text_takes_the_label_of_its_digits_unless_it_has_its_own(tmp_path):
    labels = {"5": "Norte", "10": "Sur", "7": "Este", "07": "Oeste"}
    source = rxdb.open(database(tmp_path / "db", Variable("ZONA", ["05", "10", "07", "7"], categories=labels)))
    for each in source, source.extract(tmp_path / "out"):
        assert values(each, "ZONA", labels=True) == ["Norte", "Sur", "Oeste", "Este"]
        assert each.tabulate("P", "ZONA").to_pylist()[0]["ZONA__label"] == "Norte"
    _, meta = pyreadstat.read_sav(source.read("P", "ZONA").export(tmp_path / "p.sav").path)
    assert meta.variable_value_labels["ZONA"]["05"] == "Norte"


def test_documentation_has_its_line_breaks(tmp_path):
    path = database(tmp_path, Variable("X", [1]))
    edit(path, "<name>X</name>", "<name>X</name><documentation>Uno.#\\#n#\\#nDos.</documentation>")
    assert rxdb.open(path).schema.variable("X").documentation == "Uno.\n\nDos."


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ([50001, 5000100, 2964137, 100], [500.01, None, 29641.37, 1.0]),  # values pass the range, so it is scaled
        ([50001, 49999, 100], [None, 499.99, 1.0]),
        ([50001] * 9 + [60000], [None] * 9 + [600.0]),  # one stray value proves nothing
    ],
)
def test_a_fixed_point_code_is_in_the_units_of_its_range(tmp_path, stored, expected):
    variable = Variable("KM2", stored, size=32, decimals=2, range=(1, 50000), missing=50001)
    source = rxdb.open(database(tmp_path / "db", variable))
    dataset = source.extract(tmp_path / "out")
    assert values(source, "KM2") == values(dataset, "KM2") == expected
    assert values(rxdb.load(dataset, keep_codes="KM2"), "KM2") == [number / 100 for number in stored]


@pytest.mark.parametrize(("stored", "size"), [([9999, 150], 14), ([999900, 150], 32)])
def test_a_fixed_point_quantity_can_have_a_no_answer_code(tmp_path, stored, size):
    variable = Variable("KG", stored, size=size, decimals=2, range=(0, 9999), categories={9999: "No sabe"})
    assert values(rxdb.open(database(tmp_path, variable)), "KG") == [None, 1.5]


def test_a_nul_within_text_is_a_space_in_every_format(tmp_path):
    source = rxdb.open(database(tmp_path / "db", Variable("T", ["AB\0XYZ", "AB\0\0\0\0"])))
    expected = ["AB XYZ", "AB"]
    assert values(source.extract(tmp_path / "out"), "T") == expected
    table = source.read("P", "T")
    assert pyreadstat.read_dta(table.export(tmp_path / "p.dta").path)[0]["T"].tolist() == expected
    with open(table.export(tmp_path / "p.csv").path, encoding="utf-8-sig") as file:
        assert [row["T"] for row in csv.DictReader(file)] == expected


def test_a_letter_among_digits_is_refused_or_skipped(tmp_path):
    source = rxdb.open(database(tmp_path / "db", Variable("N", ["12", "X"], type="INTEGER"), Variable("OK", [1, 2])))
    with pytest.raises(rxdb.DatabaseOpenError, match=r'row 2 .* holds "X".*skip_unavailable=True'):
        source.extract(tmp_path / "refused")
    dataset = source.extract(tmp_path / "out", skip_unavailable=True)
    assert [(p["variable"], '"X"' in p["reason"]) for p in dataset.manifest["skipped"]] == [("N", True)]
    assert values(dataset, "OK") == [1, 2]


def test_the_absent_file_of_an_ancestor_is_named(town_path):
    (town_path.parent / "test0001.ptr").unlink()
    with pytest.raises(rxdb.DatabaseOpenError, match=r"test0001\.ptr is absent"):
        rxdb.open(town_path).tabulate("PERSONA", "SEXO")


@pytest.fixture
def households(tmp_path):
    persons = Entity("P", [4] * 50, [Variable("AGE", list(range(200))), Variable("SEX", [1, 2] * 100)])
    return classic.write(tmp_path / "db", Entity("R", children=[Entity("H", [50], [], [persons])]))


@pytest.mark.parametrize("kept", [0, 180])
def test_pointers_that_lose_persons_are_refused(households, tmp_path, kept):
    pointers = b"".join(min(4 * row, kept).to_bytes(4, "little") for row in range(51))
    (households.parent / "test0002.ptr").write_bytes(pointers)
    with pytest.raises(rxdb.DatabaseOpenError, match=f"test0002.ptr gives it {kept} rows"):
        rxdb.open(households).extract(tmp_path / "refused")
    dataset = rxdb.open(households).extract(tmp_path / "out", skip_unavailable=True)
    assert [entity.name for entity in dataset.schema.entities] == ["R", "H"]


@pytest.mark.parametrize("content", [bytes(range(1, 221)), b"<html><body>404 Not Found</body></html>" * 9])
def test_a_column_with_surplus_data_is_unavailable(households, tmp_path, content):
    (households.parent / "test0003.rbf").write_bytes(content)
    with pytest.raises(rxdb.DatabaseOpenError, match=r"P\.AGE"):
        rxdb.open(households).read("P", "AGE")
    assert values(rxdb.open(households).extract(tmp_path / "out", skip_unavailable=True), "SEX") == [1, 2] * 100


@pytest.mark.parametrize("padding", [bytes(40), b" " * 7, b"\x1a"])
def test_padding_is_no_damage(households, padding):
    with open(households.parent / "test0003.rbf", "ab") as file:
        file.write(padding)
    assert values(rxdb.open(households), "AGE") == list(range(200))


@pytest.mark.parametrize(("codes", "why"), [(["1", "1"], "repeats"), (["1", " "], "is blank")])
def test_a_level_that_stops_being_an_area_is_announced(tmp_path, codes, why):
    tree = Entity("R", children=[area("PROV", [2], codes, children=[Entity("P", [1, 1], [Variable("X", [1, 2])])])])
    with pytest.warns(rxdb.ExtractionWarning, match=f"PROV .*{why}.*keys"):
        dataset = rxdb.open(classic.write(tmp_path / "db", tree)).extract(tmp_path / "out")
    assert any(why in warning for warning in dataset.manifest["warnings"])


def test_warnings_are_grouped_and_the_manifest_has_them_all(tmp_path, cli):
    variables = [Variable(f"V{number}", [1, 7], range=(1, 2)) for number in range(12)]
    path = database(tmp_path / "db", *variables, Variable("GONE", [1, 1]))
    (path.parent / "test0014.rbf").unlink()
    run = cli("extract", path, "-o", tmp_path / "out", "--variables", ",".join(v.name for v in variables))
    assert len(run.err.splitlines()) == 2
    assert "P.V7 and 4 more" in run.err
    recorded = rxdb.load(tmp_path / "out").manifest["warnings"]
    assert len(recorded) == 13
    assert "P.GONE: file test0014.rbf is absent" in recorded


def test_search_ignores_number(tmp_path):
    rooms, homes = (
        Variable("A", [1], label="Piezas usadas como dormitorio"),
        Variable("B", [1], label="Total de hogares"),
    )
    schema = rxdb.open(database(tmp_path, rooms, homes, Variable("C", [1], label="Jefe de hogar"))).schema
    assert [v.name for v in schema.search("dormitorios")] == ["A"]
    assert [v.name for v in schema.search("hogares")] == ["B", "C"]
