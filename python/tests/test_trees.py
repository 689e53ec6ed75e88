"""Seeded random trees, and one large enough for several batches, against answers worked out in plain Python."""

import random
from collections import Counter

import numpy as np
import polars as pl
import pytest

import rxdb
from support.classic import Entity, Variable, area, write
from support.readers import with_pyarrow


def grow(draw, names, parents, in_area, depth):
    """A random entity under `parents` rows, with its descendants."""
    name = f"E{next(names)}"
    counts = [draw.choice([0, 1, 2, 4]) for _ in range(parents)]
    is_area = in_area and draw.random() < 0.6
    variables = [Variable(f"V{name}", [draw.randrange(6) for _ in range(sum(counts))], size=3, missing=5)]
    children = [grow(draw, names, sum(counts), is_area, depth - 1) for _ in range(draw.choice([1, 1, 2]) * (depth > 0))]
    if not is_area or not sum(counts):
        return Entity(name, counts, variables, children if not is_area else [])
    codes = [f"{code:02}" for count in counts for code in draw.sample(range(100), count)]  # not in order
    return area(name, counts, codes, variables=variables, children=children)


def expected_rows(entity, parents, tables):
    """Fill `tables` with each entity's rows, which carry their ancestors' generated columns and variables."""
    rows, numbers, name = [], Counter(), entity.name.lower()
    values = entity.variables[-1].expected()
    for parent, count in zip(parents, entity.counts, strict=True):
        for position in range(1, count + 1):
            row = {**parent, f"V{entity.name}": values[len(rows)], "position": position}
            if entity.code:
                row["scope"] = row[f"{name}_cmpcode"] = parent["scope"] + entity.variables[0].values[len(rows)]
            else:
                numbers[row["scope"]] += 1
                row[f"{name}_seq"] = numbers[row["scope"]]
                row[f"{name}_key"] = f"{row['scope']}:{numbers[row['scope']]}".lstrip(":")
            rows.append(row)
    tables[entity.name] = rows
    for child in entity.children:
        expected_rows(child, rows, tables)


@pytest.mark.parametrize("seed", range(25))
def test_random_trees_under_random_requests(tmp_path, seed):
    draw, names, tables = random.Random(seed), iter(range(1000)), {}
    top = grow(draw, names, 1, True, 4)
    expected_rows(top, [{"scope": ""}], tables)
    database = rxdb.open(write(tmp_path / "db", Entity("R", children=[top])))
    whole = database.extract(tmp_path / "whole", part_rows=draw.choice([1, 5, 100]), validation_level="full")
    areas = [(e.name, row[f"{e.name.lower()}_cmpcode"]) for e in top.walk() if e.code for row in tables[e.name]]
    chosen = draw.sample(areas, min(len(areas), draw.randrange(1, 4)))
    selection = {level: [code for name, code in chosen if name == level] for level, _ in chosen} or None
    partition = draw.choice([None, *(name for name, _ in areas)])
    part = database.extract(tmp_path / "part", selection=selection, partition=partition, part_rows=3)
    assert rxdb.validate(part.path, "full", source=database).ok
    chosen_rows = [row for name, code in chosen for row in tables[name] if row[f"{name.lower()}_cmpcode"] == code]

    for name, rows in tables.items():
        for column, values in with_pyarrow(whole.path, name).items():
            if column.endswith(("_key", "_seq", "_cmpcode", "_pos")):
                assert values == [row["position" if column.endswith("_pos") else column] for row in rows]
        own = f"{name.lower()}_cmpcode"
        selected = [
            row
            for row in rows
            if not chosen
            or any(row.get(f"{level.lower()}_cmpcode") == code for level, code in chosen)
            or (own in row and any(row[own] == below.get(own) for below in chosen_rows))
        ]
        if selected:
            columns = [c for c in selected[0] if c not in ("scope", "position")]
            expected = [{c: row[c] for c in columns} for row in selected]
            assert part.read(name, columns).to_arrow().to_pylist() == expected
            for source in (database, whole):
                assert source.read(name, columns, selection).to_arrow().to_pylist() == expected


def test_joins_and_counts_across_batches(tmp_path):
    draw = np.random.default_rng(5)
    homes = np.array([200_000, 0, 3, 1_300_000])
    sizes = np.concatenate([draw.integers(0, 4, 200_003), draw.random(1_300_000) < 0.001])
    rooms, ages, ids = (
        draw.integers(0, 9, len(sizes)),
        draw.integers(0, 1000, sizes.sum()),
        draw.permutation(sizes.sum()),
    )
    persons = Entity("P", sizes.tolist(), [Variable("AGE", ages, missing=999), Variable("ID", ids)])
    households = Entity("H", homes.tolist(), [Variable("ROOMS", rooms, not_applicable=8)], [persons])
    root = Entity("R", children=[area("A", [4], ["d", "c", "b", "a"], children=[households])])
    database = rxdb.open(write(tmp_path / "db", root))
    home = np.repeat(np.arange(len(sizes)), sizes)
    place = np.repeat(np.arange(4), homes)[home]
    expected = pl.DataFrame(
        {"a_cmpcode": np.array(["d", "c", "b", "a"])[place], "h_seq": home - np.cumsum([0, *homes])[place] + 1}
        | {"ROOMS": rooms[home], "AGE": ages, "ID": ids}
    ).with_columns(pl.col("ROOMS").replace(8, None), pl.col("AGE").replace(999, None))
    for source in (database, database.extract(tmp_path / "out", part_rows=10**7)):
        assert source.read("P", expected.columns).to_polars().equals(expected)
        for by in (["ROOMS", "AGE"], ["AGE", "ID", "a_cmpcode"]):
            counts = expected.group_by(by).agg(count=pl.len()).sort(by, nulls_last=True)
            assert source.tabulate("P", by).to_polars().select(*by, "count").equals(counts)


def test_a_table_too_wide_for_one_query_validates_in_full(tmp_path):
    variables = [Variable(f"V{n}", [n % 7, 3, 6], size=3, missing=6 if n % 2 else None) for n in range(450)]
    root = Entity("ROOT", children=[area("A", [2], ["1", "2"], children=[Entity("R", [2, 1], variables)])])
    dataset = rxdb.open(write(tmp_path / "db", root)).extract(tmp_path / "out", validation_level="full")
    assert dataset.read("R", ["V449"]).to_arrow()["V449"].to_pylist() == [1, 3, None]
