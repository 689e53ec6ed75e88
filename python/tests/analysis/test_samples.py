"""`sample` draws whole records by their keys alone."""

import pytest

import rxdb
from support.standin import as_rxdb


def keys(source, entity, column, selection=None, **request):
    return [row[column] for row in source.read(entity, column, selection, **request).to_pylist()]


def persons(source, selection=None, **request):
    return keys(source, "PERSON", "person_key", selection, sample=0.4, sample_by="HOME", **request)


def test_every_branch_gets_the_same_whole_households(source):
    homes = set(keys(source, "HOME", "home_key", sample=0.4))
    assert 25 < len(homes) < 70  # of 118
    for entity in "PERSON", "DEATH":
        expected = [key for key in keys(source, entity, "home_key") if key in homes]
        assert keys(source, entity, "home_key", sample=0.4, sample_by="HOME") == expected


def test_the_same_from_any_source(database, dataset, dicx, standin):
    assert persons(database) == persons(dataset) == persons(standin().open(as_rxdb(dicx)))


def test_the_same_in_any_selection_or_subset(source, database, tmp_path):
    selection = {"DISTRICT": ["302", "103"]}
    within = set(keys(source, "PERSON", "person_key", selection))
    expected = [key for key in persons(source) if key in within]
    assert expected
    assert persons(source, selection) == expected
    assert persons(database.extract(tmp_path, selection=selection), selection) == expected


def test_a_condition_filters_the_sample_but_not_its_aggregates(source):
    view = source.define("HOME.size", "count(PERSON)")
    everyone = view.read("PERSON", ["person_key", "size", "SEX"]).to_pylist()
    drawn = set(persons(source))
    expected = [row for row in everyone if row["person_key"] in drawn and row["SEX"] == 1 and row["size"] > 2]
    table = view.read("PERSON", list(everyone[0]), where="SEX = 1 AND size > 2", sample=0.4, sample_by="HOME")
    assert table.to_pylist() == expected


def test_the_seed_matters(source):
    assert len({tuple(persons(source, seed=seed)) for seed in (0, 1, 2, -1)}) == 4


def test_whole_areas_and_everything(source):
    districts = keys(source, "DISTRICT", "district_cmpcode", sample=0.5)
    assert 0 < len(districts) < 7
    expected = keys(source, "HOME", "home_key", {"DISTRICT": districts})
    assert keys(source, "HOME", "home_key", sample=0.5, sample_by="DISTRICT") == expected
    assert keys(source, "FARM", "HECTARES", sample=1) == [1.5, 20.25, 3.0]


@pytest.mark.parametrize(
    "drawn",
    [
        {"sample": 0},
        {"sample": 10},
        {"sample": float("nan")},
        {"sample": "half"},
        {"sample_by": "HOME"},
        {"sample": 0.5, "sample_by": "PERSON"},
        {"sample": 0.5, "sample_by": "COUNTRY"},
    ],
    ids=str,
)
def test_samples_that_cannot_be_drawn(database, drawn):
    with pytest.raises(rxdb.UsageError):
        database.read("HOME", **drawn)
