"""Databases whose size or shape takes the readers and the writer off their usual path."""

import numpy as np
import pyarrow.parquet as pq
import pytest

import rxdb
from support.classic import Entity, Variable, area, write


def database(folder, rows_by_area, variables):
    codes = [f"{n:04}" for n in range(len(rows_by_area))]
    records = Entity("R", list(rows_by_area), variables)
    return rxdb.open(write(folder, Entity("ROOT", children=[area("A", [len(codes)], codes, children=[records])])))


@pytest.mark.parametrize("storage", ["BIN", "PCK"])
def test_long_packed_columns_pass_the_second_reading_in_scattered_areas(tmp_path, storage):
    random = np.random.default_rng(1)
    rows_by_area = random.integers(0, 2000, 900)
    stored = {f"V{bits}": random.integers(0, 2**bits, rows_by_area.sum()) for bits in (1, 5, 7, 12, 13)}
    source = database(tmp_path / "db", rows_by_area.tolist(), [Variable(*item, storage) for item in stored.items()])
    chosen = random.random(len(rows_by_area)) < 0.8
    dataset = source.extract(tmp_path / "out", selection={"A": [f"{n:04}" for n in np.flatnonzero(chosen)]})
    table = pq.read_table(f"{dataset.path}/R")
    for name, values in stored.items():
        assert np.array_equal(table[name], values[np.repeat(chosen, rows_by_area)])


def test_text_passes_the_second_reading_whether_or_not_it_repeats(tmp_path):
    numbers = np.random.default_rng(2).zipf(1.1, 30_000) % 100_000
    texts = [f"Núñez {number}" for number in numbers]
    variables = [Variable("TEXT", texts, size=40), Variable("DIGITS", numbers.tolist(), "CHR", size=5)]
    dataset = database(tmp_path / "db", [len(texts)], variables).extract(tmp_path / "out")
    table = pq.read_table(f"{dataset.path}/R")
    assert table["TEXT"].to_pylist() == texts
    assert np.array_equal(table["DIGITS"], numbers)


def test_row_groups_of_some_hundred_variables_are_read_whole(tmp_path):
    rows, width = 100_000, 300
    stored = np.arange(rows) % 4
    variables = [Variable(f"V{n}", stored) for n in range(width)]
    dataset = database(tmp_path / "db", [rows], variables).extract(tmp_path / "out")
    groups = pq.read_metadata(f"{dataset.path}/R/part-00000.parquet").num_row_groups
    assert dataset.read("R").to_arrow()["V0"].num_chunks == groups + 1  # a stream opens with a short batch


def test_a_row_group_too_wide_for_one_batch_is_read_in_several(tmp_path):
    rows, width = 30_000, 900
    stored = np.random.default_rng(3).integers(0, 300, rows + width)
    variables = [Variable(f"V{n}", stored[n : n + rows] % (4 if n % 9 else 300), missing=3) for n in range(width)]
    dataset = database(tmp_path / "db", [rows // 3] * 3, variables).extract(tmp_path / "out")
    assert pq.read_metadata(f"{dataset.path}/R/part-00000.parquet").num_row_groups == 1
    expected = pq.read_table(f"{dataset.path}/R")
    whole = dataset.read("R").to_arrow()
    assert whole["V0"].num_chunks > 2
    last_area = dataset.read("R", selection={"A": "0002"}).to_arrow()
    for name in whole.column_names:
        assert whole[name].equals(expected[name])
        assert last_area[name].equals(expected[name][2 * rows // 3 :])


@pytest.mark.parametrize("run", [1, 4, 8, 30, 700])
def test_answers_that_come_in_runs_take_no_more_room_than_with_pyarrow(tmp_path, run):
    random, rows = np.random.default_rng(run), 210_000
    runs = 2 * rows // run
    tops = (3, 6, 12, 90, 900) * 8
    columns = [np.repeat(random.integers(1, top, runs), random.geometric(1 / run, runs))[:rows] for top in tops]
    variables = [Variable(f"V{n}", values, missing=2) for n, values in enumerate(columns)]
    dataset = database(tmp_path / "db", [700] * 300, variables).extract(tmp_path / "out")
    ours = tmp_path / "out" / "R" / "part-00000.parquet"
    pq.write_table(pq.read_table(ours), tmp_path / "theirs.parquet", compression="zstd")
    assert len(dataset.read("R")) == rows
    assert ours.stat().st_size <= (tmp_path / "theirs.parquet").stat().st_size
