"""Official totals, and the assertions of rxdb.testing."""

import shutil
import zipfile

import openpyxl
import pytest

import rxdb
from rxdb.testing import assert_same, assert_totals, assert_valid
from support import classic, town
from support.classic import Entity, area


def extract(folder, tree):
    return rxdb.open(classic.write(folder / "db", Entity("R", children=[tree]))).extract(folder / "out")


@pytest.fixture(scope="module")
def nation(tmp_path_factory):
    """Departments 02007, 02014 and 06007 have 1,200, 0 and 12,345 persons in 2, 0 and 1 households."""
    households = Entity("HOGAR", [2, 0, 1], children=[Entity("PERSONA", [1000, 200, 12_345])])
    tree = area(
        "PROV", [2], ["02", "06"], children=[area("DPTO", [2, 1], ["007", "014", "007"], children=[households])]
    )
    return extract(tmp_path_factory.mktemp("nation"), tree)


@pytest.fixture(scope="module")
def paraguay(tmp_path_factory):
    """Districts 0000, 0002, 0201 and 0202 have 50, 7, 20 and 10 persons."""
    districts = area("DIST", [2, 2], ["00", "02", "01", "02"], children=[Entity("PERSONA", [50, 7, 20, 10])])
    return extract(tmp_path_factory.mktemp("paraguay"), area("DPTO", [2], ["00", "02"], children=[districts]))


@pytest.fixture
def check(nation, tmp_path):
    def run(text, encoding="utf-8", dataset=nation, **options):
        (tmp_path / "totals [1].csv").write_bytes(text.encode(encoding))
        return rxdb.validate(dataset, "structural", controls=tmp_path / "totals [1].csv", **options)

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
        ("PROV,Total\n02,1200\n", 'counts are lacking.*`control_columns={"Total": "PERSONA"}`'),
        ("Sitio,Personas\n02,1200\n", 'area codes are lacking.*`control_columns={"Sitio": '),
        ("PROV,Nombre,PERSONA\n02,Alfa,700\n02,Gamma,500\n06,Beta,12345\n", "repeats the code 02"),
        ("PROV,Sexo,PERSONA\n02,Hombres,600\n02,Hombres,600\n", "repeated"),
        ("PROV,Grupo,PERSONA\n02,Hombres,600\n02,Mujeres,600\n02,Rural,5\n", "do not add up"),
        ('PROV,PERSONA,Nombre\n02,1200,Alfa\n06,12345,"Beta\n09,5,Gamma\n', "row 3 opens a quote"),
        ("PROV,Población,\n,2010,2022\n02,1,1200\n", "Población 2010.*Población 2022"),
        ("PROV,Población,\n,Total,En viviendas particulares\n02,1201,1200\n", "both"),
        ("PROV,PERSONA\n", "no rows"),
        ("PROV,PERSONA\nCórdoba,1200\n", "area codes"),
        ("PROV,PERSONA\n02,1200\n2,1200\n", "repeats the code 02"),
        ("PROV,PERSONA\n02,1,200\n06,12345\n", "more numbers"),
        ("PROV,PERSONA\n02,1.2E+03\n06,12345\n", "1.2E"),
        ("PROV,PERSONA\n02,12.5\n", "whole number"),
        ("PROV,Sexo,PERSONA\n02,Total,12.5\n02,Hombres,600\n02,Mujeres,600\n", "whole number"),
        ("PROV,Nombre,PERSONA\n02,Alfa,1200\n06,Beta,12345\n9,Tierra del Fuego,\n", "whole number"),
        ("PROV,PERSONA\n02,\n06,12345\n", "whole number"),
        ("PROV,PERSONA\n02,1200\n,12345\n", "no code"),
        ("PROV,Personas 2010,Personas 2022\n02,1,1200\n", "Personas 2010.*Personas 2022"),
    ],
)
def test_an_unusable_table_names_the_cause(check, text, cause):
    with pytest.raises(rxdb.UsageError, match=f"totals.*{cause}"):
        check(text)


@pytest.mark.parametrize(
    "header",
    [
        "CodigoProvincia,Total_Poblacion",
        "UBIGEO,POB_TOTAL",
        "CODPROV,POBTOT",
        "link,totalpobl",
        "Cód. provincia,Población censada¹,Población urbana,% de población,Personas por hogar",
        "Provincia,Población,,\nCódigo,Total,Hombres,Mujeres",
        "Población por provincia\n,Población\nCódigo,Total,Varones",
        "Código,Población\n,2022",
        "Código,Población\n-,-",
    ],
)
def test_headings_are_understood(check, header):
    report = check(f"{header}\n02,1200\n06,12345\n")
    assert report.ok, report
    assert sorted(report.controls["columns"].values()) == ["PERSONA", "PROV"]


# Each has a slash between rows, {} for the count that makes the first area's 1,200 persons, and the rows to be skipped.
LAYOUTS = {
    "nation-coded-0": ("PROV;Nombre;Población/0;País;13545/2;Alfa;{}/6;Beta;12345", 1200, [2]),
    "nation-by-name": ("PROV;Nombre;Población/;Chile;13545/2;Alfa;{}/6;Beta;12345", 1200, [2]),
    "nation-coded-1": ("PROV;Nombre;Población/1;Brasil;13545/2;Alfa;{}/6;Beta;12345", 1200, [2]),
    "nation-coded-99": ("PROV;Nombre;Población/2;Alfa;{}/6;Beta;12345/99;Total;13545", 1200, [4]),
    "footnotes": ("Cuadro 1/PROV;Población/2 (1);{}*/6;12.345²/2;Incluye la isla./Fuente: INE", 1200, [1, 5, 6]),
    "sex-repeated": (
        "PROV;Sexo;Población/0;Total;13545/0;Hombres;6600/0;Mujeres;6945/"
        "2;Ambos sexos;{}/2;Hombres;600/2;Mujeres;600/6;Hombres;6000/6;Mujeres;6345/6;Total;12345",
        1200,
        [2, 3, 4, 6, 7, 8, 9],
    ),
    "sex-blank": (
        "PROV;Nombre;Población;Hogares/2;Alfa;{};2/;Sexo/;Varones;600/;Mujeres;600/6;Beta;12345;1",
        1200,
        [3, 4, 5],
    ),
    "equal-halves": ("PROV;Sexo;Población/2;H;{}/2;M;600/6;H;6000/6;M;6345", 600, [2, 3, 4, 5]),
    "sorted-by-part": ("PROV;Área;Población/2;Urbana;{}/6;Urbana;12345/2;Rural;200/6;Rural;-", 1000, [2, 3, 4, 5]),
    "heading-then-parts": (
        "PROV;Nombre;Población/2;Alfa/;0-14;{}/;15 a 64 años;700/;65 y más;150/;Sin dato;50/6;Beta;12345",
        300,
        [2, 3, 4, 5, 6],
    ),
    "total-after-parts": (
        "PROV;Sexo;Población/2;Hombres;500/;Mujeres;700/;Total;{}/6;Hombres;6000/;Mujeres;6345/;Total;13545",
        1200,
        [2, 3, 4, 5, 6, 7],
    ),
    "two-splits": (
        "PROV;Grupo;Población/2;Total;{}/;Hombres;500/;Mujeres;700/;Urbano;1200/6;Hombres;6000/;Mujeres;6345/"
        ";Urbano;12000/;Rural;345",
        1200,
        [3, 4, 5, 6, 7, 8, 9],
    ),
    "crossed": (
        "PROV;Zona;Sexo;Población/2;Urbana;Hombre;{}/;;Mujer;400/;Rural;Hombre;200/;;Mujer;100/6;Total;Total;12345",
        500,
        [2, 3, 4, 5],
    ),
    "other-parts": ("PROV;Origen;Población/2;Nativo;{}/2;Foráneo;200/6;Nativo;12000/6;Foráneo;345", 1000, [2, 3, 4, 5]),
    "localities": ("PROV;Nombre;Población/2;Alfa;{}/;Villa;900/;Puerto;300/6;Beta;12345", 1200, [3, 4]),
    "levels-in-one-column": ("Código;Población/0;13545/2;1200/2007;{}/2014;0/6;12345/6007;12345", 1200, [2, 3, 6]),
    "levels-padded": ("DPTO;Población/00000;13545/02000;1200/02007;{}/02014;0/06007;12345", 1200, [2, 3]),
    "levels-in-columns": ("PROV;DPTO;Población/2;;1200/;7;{}/;14;0/6;0;12345/6;7;12345", 1200, [2, 5]),
    "levels-by-name": (
        "DPTO;Nombre;Población/;Alfa;1200/2007;A;{}/2014;B;0/;Beta;12345/6007;C;12345/;Subtotal;12345",
        1200,
        [2, 5, 7],
    ),
}


def layout(name, change=0):
    text, count, _ = LAYOUTS[name]
    return text.format(count + change).replace("/", "\n") + "\n"


@pytest.mark.parametrize("name", LAYOUTS)
def test_totals_and_parts_are_skipped_and_listed(check, name):
    report = check(layout(name))
    assert report.ok, report
    assert [row["row"] for row in report.controls["skipped_rows"]] == LAYOUTS[name][2]


@pytest.mark.parametrize("name", LAYOUTS)
def test_skipping_hides_no_wrong_count(check, name):
    report = check(layout(name, change=1))
    assert not report.ok
    assert [(d["expected"], d["actual"]) for d in report.controls["differences"]] == [(1201, 1200)]


@pytest.mark.parametrize("name", LAYOUTS)
def test_skipping_hides_no_unknown_area(check, name):
    text = layout(name)
    header = next(row for row in text.splitlines() if "Población" in row).split(";")
    cells = {"PROV": "77", "DPTO": "777", "Código": "77777", "Población": "5", "Hogares": "1"}
    report = check(text + ";".join(cells.get(heading, "Total") for heading in header))
    assert not report.ok
    assert any("77" in code for code in report.controls["only_in_controls"])


@pytest.mark.parametrize(
    ("row", "unknown"),
    [("0;Asunción;5", "00"), ("9;Gamma;13545", "09"), ("9;Gamma;12345", "09"), ("9;Gamma;0", "09"), ("X1;G;5", "X1")],
)
def test_an_unknown_area_is_not_taken_for_a_total(check, row, unknown):
    report = check(f"PROV;Nombre;Población\n2;Alfa;1200\n6;Beta;12345\n{row}\n")
    assert (report.ok, report.controls["only_in_controls"]) == (False, [unknown])


@pytest.mark.parametrize("row", [";Gamma;;12345", ";Gamma;Total;5", ";Total Gamma;;5", ";Gamma;Hombres;5"])
def test_an_area_without_a_code_is_not_taken_for_a_part(check, row):
    with pytest.raises(rxdb.UsageError, match=r"row 4 .*Gamma.* no code"):
        check(f"PROV;Nombre;Sexo;Población\n2;Alfa;Total;1200\n6;Beta;Total;12345\n{row}\n")


@pytest.mark.parametrize("row", ["2;Alfa;1300", ";Hombres;99999"])
def test_a_row_that_does_not_add_up_fails(check, row):
    report = check(f"Código;Nombre;Población\n2007;A;1200\n2014;B;0\n6007;C;12345\n{row}\n")
    assert (report.ok, [row["row"] for row in report.controls["unexplained_rows"]]) == (False, [5])


@pytest.mark.parametrize(
    "rows", ["2;Conjunto;1200/2;H;500/2;M;700", "2;0;1200/2;1;500/2;2;700", "2;H;600/2;M;599/2;X;1"]
)
def test_the_total_of_the_sexes_needs_no_known_name(check, rows):
    report = check(f"PROV;Sexo;Población/{rows}/6;Total;12345".replace("/", "\n"))
    assert report.ok, report


def test_a_wider_total_is_pointed_out(check):
    report = check("PROV;Población\nTotal del país;20000\n2;1200\n6;12345\n")
    assert report.ok
    assert '(total that is not the sum of the areas): 2 "Total del país | 20000"' in repr(report)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("DPTO;Población/0;{}/2;30", 57),
        ("DPTO;Población/0;87/0;{}/2;30", 57),
        ("DIST;Población/0;87/0;57/0;{}/2;7/2;30/201;20/202;10", 50),
    ],
)
def test_zero_is_compared_where_it_is_an_area(check, paraguay, text, count):
    report = check(text.format(count).replace("/", "\n"), dataset=paraguay)
    assert report.ok, report


def test_a_wrong_count_of_area_zero_fails(check, paraguay):
    report = check("DPTO;Nombre;Población\n0;País;87\n0;Asunción;30\n2;San Pedro;30\n", dataset=paraguay)
    assert report.controls["differences"] == [{"code": "00", "entity": "PERSONA", "expected": 30, "actual": 57}]


def test_the_report_says_what_was_used_and_left_out(check):
    report = check("PROV;<b>;Población\n;País;13545\n2;A;1200\n6;B;12345\n" + "Nota\n" * 10)
    assert report.ok
    for line in (
        "Compared 2 areas of PROV",
        'columns used: "PROV" as PROV, "Población" as PERSONA',
        'columns left out: "<b>"',
        'rows skipped (total of other rows): 2 "País | 13545"',
        'rows skipped (note): 5 "Nota", 6 "Nota", 7 "Nota" and 7 more',
    ):
        assert line in repr(report)
        assert line.replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;") in report._repr_html_()
    assert len(report.to_dict()["controls"]["skipped_rows"]) == 11


PROVINCES = [["Código", "Población"], [2, 1200], [6, 12345]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def check_book(nation, tmp_path):
    def run(book, stored=None, **options):
        """`stored` rewrites the sheets' XML, since openpyxl saves no results of formulas."""
        book.save(tmp_path / "draft.xlsx")
        with zipfile.ZipFile(tmp_path / "draft.xlsx") as draft, zipfile.ZipFile(tmp_path / "totals.xlsx", "w") as out:
            for name in draft.namelist():
                out.writestr(name, draft.read(name).replace(*stored) if stored else draft.read(name))
        return rxdb.validate(nation, "structural", controls=tmp_path / "totals.xlsx", **options)

    return run


def test_a_published_workbook(check_book):
    book = workbook(
        Índice=[["Cuadro", "Contenido"], [1, "Población por departamento"], ["Provincia", "Población"], ["Ver", "D1"]],
        D1=[
            [None, "Cuadro 1. Población y hogares por departamento"],
            [],
            [None, "Provincia", "Departamento", None, "Población", None, None, "Hogares (1)"],
            [None, None, "Código", "Nombre", "Hombres", "Mujeres", "Total"],
            [None, 0, 0, "País", 6600, 6945, 13545, 3],
            [None, 2, 7, "Peñón", 600, 600, 1200, 2],
            [None, None, 14, "Río Seco", "-", "-", "-", "-"],
            [None, 6, 7, "Austral", 6000, 6345, "12.345", 1],
            [None, "(1) Solo hogares particulares."],
        ],
        Borrador=PROVINCES,
    )
    book["Borrador"].sheet_state = "hidden"
    for cells in "B1:H1", "B3:B4", "C3:D3", "E3:G3", "H3:H4", "B6:B7", "B9:H9":
        book["D1"].merge_cells(cells)
    book["D1"]["G6"].number_format = '#,##0, "mil"'
    book["D1"]["C6"].number_format = "000"
    report = check_book(book)
    assert report.ok, report
    assert report.controls["columns"] == {
        "Provincia": "PROV",
        "Departamento Código": "DPTO",
        "Población Total": "PERSONA",
        "Hogares (1)": "HOGAR",
    }
    assert (report.controls["sheet"], report.controls["ignored_sheets"]) == ("D1", ["Índice", "Borrador"])
    assert [row["row"] for row in report.controls["skipped_rows"]] == [1, 5, 9]


def test_several_tables_need_a_choice(check_book, nation, tmp_path):
    book = workbook(Notas=[["Censo"]], Año=PROVINCES, Previo=[*PROVINCES[:2], [6, "s/d"]])
    with pytest.raises(rxdb.UsageError, match=r'sheets "Año", "Previo" each .*`control_sheet="Año"`'):
        check_book(book)
    assert check_book(book, control_sheet="ano").ok
    assert_totals(nation, tmp_path / "totals.xlsx", control_sheet="Año")
    for sheet, cause in ("Previo", 'sheet "Previo", row 3 .*s/d'), ("X", '"Notas", "Año"'), ("Notas", "no row is a"):
        with pytest.raises(rxdb.UsageError, match=cause):
            check_book(book, control_sheet=sheet)


@pytest.mark.parametrize("result", [b"12345", b"12344.999999999998", b"1.2345E+4"])
def test_a_formula_gives_its_saved_result(check_book, result):
    book = workbook(A=[*PROVINCES[:2], [6, "=12000+345"]])
    with pytest.raises(rxdb.UsageError, match="formula"):
        check_book(book)
    assert check_book(book, stored=(b"</f><v />", b"</f><v>" + result + b"</v>")).ok


def test_a_stored_fraction_is_not_thousands(check_book):
    with pytest.raises(rxdb.UsageError, match=r"12\.345.*whole number"):
        check_book(workbook(A=[*PROVINCES[:2], [6, 12.345]]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.xls", b"<html>", r"does not read \.xls"),
        ("t.ODS", b"PK\x03\x04", r"does not read \.ods"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        ("t.xlsx", b"<html>", "not a workbook"),
        ("t.xlsx", b"PK\x03\x04 cut short", "cannot be read"),
    ],
)
def test_other_formats_are_refused(nation, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rxdb.UsageError, match=cause):
        rxdb.validate(nation, controls=tmp_path / name)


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
        "Tables",
        "only in A: FINCA",
        "Variables",
        "only in A: HOGAR.TIPO",
        "Counts",
        "ESCUELA: 3 -> 2 records",
        "in PROV: 06 Neuquén (2 -> 1)",
        "values were not compared in 1 area, as another count shifts the records' numbers",
        "Values",
        "PERSONA.EDAD: changed in 1 of 6 rows, such as 06007:2 with 67 against 68",
        "in DPTO: 06007 Capital (1)",
        "PERSONA.NIVEL: changed in 1 of 6 rows, such as 02007:3 with not_applicable against missing",
        "in DPTO: 02007 Capital (1)",
    ]
