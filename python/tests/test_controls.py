"""Official totals, and the assertions of rxdb.testing."""

import shutil

import pytest

import rxdb
from rxdb.testing import assert_same, assert_totals, assert_valid
from support import classic, town
from support.classic import Entity, area


@pytest.fixture(scope="module")
def nation(tmp_path_factory):
    """Departments 02007, 02014 and 06007 have 1,200, 0 and 12,345 persons in 2, 0 and 1 households."""
    households = Entity("HOGAR", [2, 0, 1], children=[Entity("PERSONA", [1000, 200, 12_345])])
    tree = area(
        "PROV", [2], ["02", "06"], children=[area("DPTO", [2, 1], ["007", "014", "007"], children=[households])]
    )
    folder = tmp_path_factory.mktemp("nation")
    return rxdb.open(classic.write(folder / "db", Entity("R", children=[tree]))).extract(folder / "out")


@pytest.fixture
def check(nation, tmp_path):
    def run(text, encoding="utf-8", **options):
        (tmp_path / "totals [1].csv").write_bytes(text.encode(encoding))
        return rxdb.validate(nation, "structural", controls=tmp_path / "totals [1].csv", **options)

    return run


EXCEL = (
    "Cuadro 1. Departamentos; personas y hogares;;\r\nAño 2022;;;\r\n;;;\r\n"
    "Código;Departamento;Población;Total de hogares\r\n"
    ";Total del país;13.545;3\r\n"
    '2007;Peñón;1.200;2\r\n2014;"Río; Seco";0;0\r\n6007;Total Austral;12.345;1\r\n;;;\r\n'
    "Fuente: censo \u2013 2022;;;\r\n"
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("DPTO,PERSONA,HOGAR\n02007,1200,2\n02014,0,0\n06007,12345,1\n", "utf-8"),
        (EXCEL, "cp1252"),
        (EXCEL, "utf-8-sig"),
        (EXCEL.replace(";", "\t"), "utf-16"),
        ('sep=,\nhouseholds,persons,dpto_cmpcode\n1,"12,345.00",6007.0\n2,1\xa0200,"=""02007"""\n0,0,\'02014', "utf-8"),
        ("IDPROV|IDDPTO|PERSONA|HOGAR\n2|7|1200|2\n2|14|0|0\n6|7|1.2345E+04|1\nTotal||13545|3\n", "utf-8"),
    ],
    ids=["plain", "excel", "excel-utf8", "excel-unicode", "formatted", "local-codes"],
)
def test_a_table_as_people_save_it_gives_one_result(check, text, encoding):
    report = check(text, encoding)
    assert report.ok, report
    assert (report.controls["area"], report.controls["areas_compared"]) == ("DPTO", 3)
    assert {"PERSONA", "HOGAR"} <= set(report.controls["columns"].values())


def test_differences_and_absent_areas_are_listed(check):
    report = check("DPTO,PERSONA\n02007,1199\n02014,0\n99001,5\n")
    assert report.controls["differences"] == [{"code": "02007", "entity": "PERSONA", "expected": 1199, "actual": 1200}]
    assert (report.controls["only_in_controls"], report.controls["only_in_dataset"]) == (["99001"], ["06007"])
    with pytest.raises(rxdb.ValidationError, match=r"02007 has 1200 rows of PERSONA.*1199 \(\+1\)"):
        report.raise_for_status()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "0 bytes"),
        ("zone,amount\n02,1200\n", "no row is a header"),
        ("PROV,Total\n02,1200\n", "control_columns"),
        ("PROV,PERSONA\n", "no rows"),
        ("PROV,PERSONA\nCórdoba,1200\n", "area codes"),
        ("PROV,PERSONA\n02,1200\n2,1200\n", "repeats the code 02"),
        ("PROV,PERSONA\n02,1,200\n06,12345\n", "more numbers"),
        ("PROV,PERSONA\n02,1.2E+03\n06,12345\n", "1.2E"),
        ("PROV,PERSONA\n02,12.5\n", "whole number"),
        ("PROV,PERSONA\n02,\n06,12345\n", "whole number"),
        ("PROV,PERSONA\n02,1200\n,12345\n", "no code"),
        ("PROV,Personas 2010,Personas 2022\n02,1,1200\n", "Personas 2010.*Personas 2022"),
    ],
)
def test_an_unusable_table_names_the_cause(check, text, cause):
    with pytest.raises(rxdb.UsageError, match=f"totals.*{cause}"):
        check(text)


def test_headings_can_be_explained(check, nation, cli, tmp_path):
    text = "Jurisdicción;Personas 2010;Personas 2022\n2;1;1200\n6;1;12345\n"
    assert check(text, control_columns={"jurisdiccion": "PROV", "Personas 2022": "persona"}).ok
    command = ["validate", nation, "--controls", tmp_path / "totals [1].csv", "--control-columns", "Jurisdicción=PROV"]
    assert cli(*command, "--control-columns", "Personas 2022=PERSONA").status == 0
    assert cli(*command, "--control-columns", "Personas 2010=PERSONA").status == 17


def test_assert_totals(nation, tmp_path):
    totals = tmp_path / "totals.csv"
    totals.write_text("PROV,HOGAR\n02,2\n06,1\n")
    assert_totals(nation, totals)
    totals.write_text("PROV,HOGAR\n02,2\n06,4\n")
    with pytest.raises(AssertionError, match="PROV 06 has 1 rows of HOGAR, and the controls say 4"):
        assert_totals(nation, totals)


def test_damage_fails_every_assertion(town_dataset, tmp_path):
    copy = shutil.copytree(town_dataset, tmp_path / "copy")
    assert_valid(copy, "full")
    assert_same(town_dataset, copy)
    (copy / "FINCA/part-00000.parquet").write_bytes(b"PAR1")
    (tmp_path / "totals.csv").write_text("PROV,HOGAR\n02,2\n06,2\n")
    for assertion in (
        assert_valid,
        lambda d: assert_same(town_dataset, d),
        lambda d: assert_totals(d, tmp_path / "totals.csv"),
    ):
        with pytest.raises(AssertionError, match="FINCA/part-00000"):
            assertion(copy)


def test_assert_same_says_which_tables_variables_and_areas_differ(town_dataset, tmp_path):
    tree = town.tree()
    entities = {entity.name: entity for entity in tree.walk()}
    entities["PERSONA"].variables[1].values[5] = 68
    entities["PERSONA"].variables[2].values[2] = 9
    entities["ESCUELA"].counts, entities["ESCUELA"].variables[0].values = [1, 1], [7, 8]
    del entities["HOGAR"].variables[1], tree.children[1]
    other = rxdb.open(classic.write(tmp_path / "db", tree)).extract(tmp_path / "out")
    with pytest.raises(AssertionError) as caught:
        assert_same(town_dataset, other)
    assert [line.strip() for line in str(caught.value).splitlines()[3:]] == [
        "tables only in the left: FINCA",
        "columns of HOGAR only in the left: TIPO",
        "PERSONA, rows with another EDAD: 1 in DPTO 06007, such as 06007:2 with 67 against 68",
        "PERSONA, rows with another NIVEL: 1 in DPTO 02007, such as 02007:3 with (not_applicable) against (missing)",
        "ESCUELA, rows only in the left: 1 in PROV 06, such as 06:2",
    ]
