"""read, tabulate, sql and area lookup, on a database and on a dataset."""

import shutil

import duckdb
import polars
import pyarrow
import pytest

import rxdb
from support import classic


def columns(table):
    return table.to_arrow().to_pydict()


def test_the_default_columns_are_keys_and_variables(town_source):
    table = town_source.read("hogar")
    assert table.columns == ["prov_cmpcode", "dpto_cmpcode", "hogar_key", "hogar_seq", "ROOMS", "TIPO"]
    assert len(table) == 4
    assert columns(table.head(2))["ROOMS"] == [2, None]
    assert (len(table.head(0)), len(table.head(99)), table.head(0).to_arrow().shape) == (0, 4, (0, 6))


def test_ancestors_columns_need_no_join(town_source):
    assert columns(town_source.read("PERSONA", ["EDAD", "HOGAR.ROOMS", "prov.nomprov"])) == {
        "EDAD": [42, 40, 3, None, 0, 67],
        "HOGAR.ROOMS": [2, 2, 2, None, 4, 4],
        "prov.nomprov": ["Córdoba"] * 4 + ["Neuquén"] * 2,
    }
    with pytest.raises(rxdb.UsageError, match="ESCUELA"):
        town_source.read("PERSONA", ["ESCUELA.TIPO"])


@pytest.mark.parametrize("name", ["town_database", "census", "corpus"])
def test_ancestors_columns_equal_a_sql_join(request, tmp_path, name):
    given = request.getfixturevalue(name)
    database = (
        given if name == "town_database" else rxdb.open(given / "nmir/NmirEsp.dic" if name == "corpus" else given)
    )
    dataset = database.extract(tmp_path)
    for entity in dataset.schema.entities[1:]:
        ancestor = dataset.schema.entity(entity.parent)
        while ancestor.parent:
            if names := [variable.full_name for variable in ancestor.variables]:
                key = ancestor.name.lower() + ("_cmpcode" if ancestor.area else "_key")
                joined = duckdb.sql(f"""
                    SELECT {", ".join(f'a."{v.name}" AS "{v.full_name}"' for v in ancestor.variables)}
                    FROM read_parquet('{tmp_path / entity.name}/*', filename = true, file_row_number = true) e
                    JOIN read_parquet('{tmp_path / ancestor.name}/*') a USING ({key})
                    ORDER BY e.filename, e.file_row_number""").pl()
                assert joined.height == entity.rows
                for source in database, dataset:
                    assert source.read(entity.name, names).to_polars().equals(joined), (entity.name, ancestor.name)
            ancestor = dataset.schema.entity(ancestor.parent)


def test_every_form_of_selection(town_source):
    found = town_source.areas("neuquen")
    for selection in (
        {"PROV": "06"},
        {"DPTO": ["02014", "06007"]},
        "PROV=06",
        ["DPTO=06007", "PROV=06"],
        found,
        found[0],
    ):
        assert columns(town_source.read("PERSONA", "EDAD", selection)) == {"EDAD": [0, 67]}
    assert len(town_source.read("PERSONA", selection={"DPTO": "02014"})) == 0
    assert columns(town_source.read("PROV", "NOMPROV", {"DPTO": "02014"})) == {"NOMPROV": ["Córdoba"]}
    with pytest.raises(rxdb.UsageError, match="99"):
        town_source.read("PERSONA", selection={"PROV": "99"})


def test_labels_lose_no_code_and_leave_quantities_alone(town_source):
    frame = town_source.read("PERSONA", ["SEXO", "NIVEL", "EDAD"], labels=True).to_pandas()
    assert list(frame.SEXO[:2]) == list(frame.SEXO.cat.categories) == ["Mujer", "Varón"]
    assert frame.SEXO.cat.ordered
    third, second, unlabelled = frame.NIVEL.dropna()
    assert third != second
    assert third.startswith("Otro") and second.startswith("Otro") and "5" in unlabelled
    assert frame.EDAD.sum() == 152


def test_states_and_stored_codes_on_request(town_source):
    assert columns(town_source.read("PERSONA", "NIVEL", states=True)) == {
        "NIVEL": [3, 2, None, None, None, 5],
        "NIVEL__state": ["valid", "valid", "not_applicable", "missing", "not_applicable", "valid"],
    }
    assert columns(town_source.read("PERSONA", "NIVEL", codes=True)) == {"NIVEL": [3, 2, 0, 9, 0, 5]}


def test_integers_with_nulls_stay_integers_in_pandas(town_source):
    ages = town_source.read("PERSONA").to_pandas().EDAD
    assert (str(ages.dtype), ages.isna().sum(), ages.mean()) == ("Int32", 1, 152 / 5)


def test_other_libraries_take_a_table_directly_and_repeatedly(town_source):
    table = town_source.read("PERSONA", labels=True, states=True)
    assert (
        pyarrow.table(table)["EDAD"].to_pylist()
        == polars.DataFrame(table)["EDAD"].to_list()
        == [42, 40, 3, None, 0, 67]
    )
    assert duckdb.sql('SELECT sum(a.EDAD) FROM "table" a JOIN "table" b USING (persona_key)').fetchall() == [(152,)]


def test_tabulate_has_rows_for_missing_and_both_counts(town_source):
    table = town_source.tabulate("PERSONA", ["PROV", "NIVEL"])
    assert table.columns == ["PROV", "PROV__label", "NIVEL", "NIVEL__label", "NIVEL__state", "count", "weighted_count"]
    assert table.to_polars().rows() == [
        ("02", "Córdoba", 2, "Otro", "valid", 1, 2.5),
        ("02", "Córdoba", 3, "Otro", "valid", 1, 1.5),
        ("02", "Córdoba", None, None, "missing", 1, 1),
        ("02", "Córdoba", None, None, "not_applicable", 1, 1),
        ("06", "Neuquén", 5, None, "valid", 1, 0.5),
        ("06", "Neuquén", None, None, "not_applicable", 1, 2),
    ]


def test_suppression_leaves_small_cells_out(town_source):
    assert town_source.tabulate("PERSONA", "PROV", suppress=4).to_polars().rows() == [("02", "Córdoba", 4, 6)]


def test_tabulate_equals_a_sql_group_by(census, census_dataset):
    expected = duckdb.sql(f"""
        SELECT p.dpto_cmpcode, H10, H10__state::TEXT, MNI, MNI__state::TEXT, count(*)
        FROM '{census_dataset.path}/PERSONA/*.parquet' p JOIN '{census_dataset.path}/HOGAR/*.parquet' USING (hogar_key)
        GROUP BY ALL""").fetchall()
    for source in rxdb.open(census), census_dataset:
        assert sorted(
            source.tabulate("PERSONA", ["DPTO", "HOGAR.H10", "MNI"]).to_polars().drop("^.*__label$").rows(), key=str
        ) == sorted(expected, key=str)


def test_sql_has_a_view_per_entity(town_dataset):
    table = town_dataset.sql(
        "SELECT ROOMS, sum(EDAD) AS years FROM persona JOIN hogar USING (hogar_key) GROUP BY 1 ORDER BY 1"
    )
    assert table.to_pylist() == [{"ROOMS": 2, "years": 85}, {"ROOMS": 4, "years": 67}, {"ROOMS": None, "years": None}]
    assert (len(table), polars.DataFrame(table).height, len(table.head(2))) == (3, 3, 2)
    assert town_dataset.sql("SELECT 1 AS n, 2 AS n").to_pylist() == [{"n": 1, "n_1": 2}]
    with pytest.raises(rxdb.UsageError, match="NOPE"):
        town_dataset.sql("SELECT NOPE FROM PERSONA")


def test_sql_carries_every_kind_of_value(town_dataset):
    query = """SELECT NULL::INT AS a, [1, 2] AS b, {'x': 'y'} AS c, 'u'::ENUM('t', 'u') AS d, 'z'::BLOB AS e,
        MAP {1: 2} AS f, TIMESTAMP '2022-05-18 10:00' AS g, INTERVAL 2 DAY AS h, 2::UTINYINT AS i, 0.5::FLOAT AS j,
        'inf'::DOUBLE AS k, NULL AS l"""
    table = town_dataset.sql(query)
    assert table.to_arrow().to_pylist() == pyarrow.table(duckdb.sql(query)).to_pylist()
    assert [table.to_pylist()[0][name] for name in "abcdijk"] == [None, [1, 2], {"x": "y"}, "u", 2, 0.5, "+Inf"]


def test_a_query_whose_columns_change_is_refused(town_dataset, tmp_path):
    (tmp_path / "side.csv").write_text("n\n1\n")
    table = town_dataset.sql(f"FROM '{tmp_path}/side.csv'", files=tmp_path / "side.csv")
    assert table.to_pylist() == [{"n": 1}]
    (tmp_path / "side.csv").write_text("n,m\none,two\n")
    with pytest.raises(rxdb.UsageError, match="other columns"):
        table.to_arrow()


def test_an_unfinished_dataset_is_refused(town_dataset, tmp_path):
    copy = shutil.copytree(town_dataset, tmp_path / "copy")
    dataset = rxdb.load(copy)
    (copy / "_SUCCESS").unlink()
    for attempt in lambda: rxdb.load(copy), lambda: dataset.read("PERSONA"), lambda: dataset.sql("FROM PERSONA"):
        with pytest.raises(rxdb.OutputCorruptionError):
            attempt()


def test_areas_are_found_by_name(town_source):
    assert town_source.areas("RIO") == [("DPTO", "02014", "Río Seco", "Córdoba")]
    assert [(area.code, area.within) for area in town_source.areas("capital")] == [
        ("02007", "Córdoba"),
        ("06007", "Neuquén"),
    ]
    assert [area.code for area in town_source.areas("capital neuquen")] == ["06007"]
    assert [area.code for area in town_source.areas(entity="prov")] == ["02", "06"]
    assert town_source.areas("Atlantis") == []


@pytest.mark.parametrize("labelled", ["CODE", "REDCODEN"])
def test_areas_and_tabulate_take_the_same_names_from_labels(tmp_path, labelled):
    variables = {name: classic.Variable(name, ["02", "06"]) for name in ("CODE", labelled)}
    variables[labelled].categories = {"02": "Córdoba", "06": "Neuquén"}
    persons = classic.Entity("PERSONA", [1, 2], [classic.Variable("EDAD", [1, 2, 3])])
    provinces = classic.Entity("PROV", [2], list(variables.values()), [persons], code="CODE")
    database = rxdb.open(classic.write(tmp_path, classic.Entity("R", children=[provinces])))
    for source in database, database.extract(tmp_path / "out"):
        assert [(area.code, area.name) for area in source.areas()] == [("02", "Córdoba"), ("06", "Neuquén")]
        counted = columns(source.tabulate("PERSONA", "PROV"))
        assert counted == {"PROV": ["02", "06"], "PROV__label": ["Córdoba", "Neuquén"], "count": [1, 2]}
        assert columns(source.tabulate("PERSONA", "PROV", "PROV=06"))["PROV__label"] == ["Neuquén"]


def test_whole_reals_stay_floats_in_a_list(town_source):
    assert [repr(row["PESO"]) for row in town_source.read("PERSONA").to_pylist()[1:3]] == ["2.5", "1.0"]


def test_a_sql_sum_is_a_number_in_pandas(town_dataset):
    total = town_dataset.sql("SELECT sum(EDAD) AS total FROM PERSONA").to_pandas()["total"]
    assert (str(total.dtype), total[0]) == ("Int64", 152)
