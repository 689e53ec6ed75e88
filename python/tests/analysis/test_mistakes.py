"""A mistake in an expression or a recoding is a UsageError that points at it."""

import pytest

import rxdb


def complaint(action, *arguments, **options):
    with pytest.raises(rxdb.UsageError) as raised:
        action(*arguments, **options)
    return str(raised.value)


@pytest.mark.parametrize(
    ("where", "marked", "said"),
    [
        ("SEXO = 1 AND EDDA > 3", "EDDA", "EDAD"),
        ("NOTA = 'ñandú' AND EDDA > 3", "EDDA", "EDAD"),
        ("SEXO = 1\n  AND HOGAR.ROMS > 3", "HOGAR.ROMS", "ROOMS"),
        ("NOTA = 'ñandú' AND AND EDAD > 3", "AND EDAD", "syntax"),
        ("SEXO = 1 AND lenght(NOTA) > 3", "lenght", "length"),
        ("EDAD + 1", "EDAD", "not a condition"),
        ("SEXO = 1 AND random() < 0.1", "random", "`sample`"),
        ("EDAD > avg(EDAD)", "avg", "ancestor"),
        ("SEXO = 1 AND HA > 1", "HA", "FINCA"),
    ],
)
def test_the_mark_is_under_the_mistake(town_source, where, marked, said):
    *message, line, mark = complaint(town_source.read, "PERSONA", where=where).splitlines()
    assert said in " ".join(message)
    assert mark.strip() == "^"
    assert line[mark.index("^") :].startswith(marked)


@pytest.mark.parametrize(
    ("name", "expression", "said"),
    [
        ("HOGAR.x", "SEXO = 1", "aggregate it, as in max(PERSONA.SEXO)"),
        ("HOGAR.x", "count(*)", "count(PERSONA)"),
        ("HOGAR.x", "max(EDAD)", "PERSONA.EDAD and EMIGRANTE.EDAD"),
        ("HOGAR.x", "max(SEXO + EMIGRANTE.EDAD)", "different branches"),
        ("HOGAR.x", "max(SEXXO)", "SEXO"),
        ("PROV.x", "max(sum(SEXO))", "cannot hold another"),
        ("HOGAR.x", "list(SEXO)", "must give a number"),
        ("HOGAR.x", "row_number() OVER ()", "window"),
        ("HOGAR.x", "ROOMS TIPO", "operator missing"),
        ("HOGAR.x", " ", "empty"),
        ("HOGAR.x", "-- nothing", ""),
        ("HOGAR.rooms", "1", "taken"),
        ("HOGAR.hogar_key", "1", "taken"),
        ("PERSONA.P02", "1", "taken"),
        ("x", "1", "with its entity"),
    ],
)
def test_definitions_that_are_refused(town_database, name, expression, said):
    assert said in complaint(town_database.define, name, expression)


def test_a_label_in_place_of_a_code(town_source):
    assert "codes, and not labels" in complaint(town_source.tabulate, "PERSONA", where="SEXO = 'Mujer'")


def test_an_error_in_computing_names_the_expression(town_source):
    for name, expression in ("PERSONA.x", "NOTA::INTEGER"), ("HOGAR.x", "sum(NOTA::INTEGER)"):
        table = town_source.define(name, expression).read("PERSONA", "x")
        assert expression in complaint(table.to_pylist)


@pytest.mark.parametrize(
    "where",
    [
        "(SELECT count(*) FROM read_csv('{secret}')) > 0",
        "EXISTS (FROM '{secret}')",
        "true FROM read_csv('{secret}')",
        "read_text('{secret}') IS NULL",
        "true; COPY (SELECT 1) TO '{output}'",
        "true; SELECT true",
        "true UNION SELECT true",
        "true WHERE false",
        "true, true",
        "true) OR (true",
    ],
)
def test_an_expression_reads_no_file_and_is_one_statement(town_database, tmp_path, where):
    secret = tmp_path / "secret.csv"
    secret.write_text("word\nswordfish\n")
    where = where.format(secret=secret, output=tmp_path / "written.csv")
    assert "swordfish" not in complaint(town_database.read, "PERSONA", where=where)
    assert list(tmp_path.iterdir()) == [secret]


@pytest.mark.parametrize(
    ("groups", "said"),
    [
        ({"a": (0, 15), "b": (15, None)}, "overlap at 15"),
        ({"a": (None, 15), "b": [7]}, "overlap at 7"),
        ({"a": (15, 0)}, "ends before it begins"),
        ({"a": (1, 2, 3)}, "put codes in a list"),
        ({"a": (0, float("nan"))}, "cannot have nan"),
        ({"a": (float("inf"), None)}, "cannot have inf"),
        ({"a": "Bebé"}, "codes, and not labels"),
        ({}, "at least one group"),
        ([(0, 14)], "by label"),
    ],
    ids=str,
)
def test_recodings_that_are_refused(town_database, groups, said):
    assert said in complaint(town_database.recode, "PERSONA.age", "EDAD", groups)
