"""The fingerprint, computed here from its definition in docs/format.md."""

import hashlib
import struct
from pathlib import Path

import numpy as np
import pytest
from xxhash import xxh3_64_intdigest as xxh3

import rxdb
from support.classic import Entity, Variable, area, write
from support.readers import with_pyarrow

MASK = 2**64 - 1


def mix(x):
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = ((x ^ x >> 30) * 0xBF58476D1CE4E5B9) & MASK
    x = ((x ^ x >> 27) * 0x94D049BB133111EB) & MASK
    return x ^ x >> 31


def hash_of(value, state):
    if state != "valid":
        return xxh3(state.encode(), seed=1)
    if isinstance(value, str):
        return xxh3(value.encode())
    return mix(value if isinstance(value, int) else struct.unpack("<Q", struct.pack("<d", value + 0.0))[0])


def fingerprint(folder):
    text = ""
    for name in sorted(path.parent.name for path in Path(folder).glob("*/part-00000.parquet")):
        table = with_pyarrow(folder, name)
        keys = table.get(f"{name.lower()}_key") or table[f"{name.lower()}_cmpcode"]
        weights = [xxh3(key.encode()) << 24 | 1 for key in keys]
        text += f"{name}\t{len(keys)}\n"
        for column in sorted(c for c in table if not c.endswith("__state")):
            rows = zip(weights, table[column], table.get(f"{column}__state", ["valid"] * len(keys)), strict=True)
            text += f"\t{column}\t{sum(weight * hash_of(value, state) for weight, value, state in rows) & MASK:016x}\n"
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_fingerprint_is_as_documented(town_dataset, census_dataset):
    for dataset in (town_dataset, census_dataset):
        assert dataset.fingerprint == fingerprint(dataset.path)


@pytest.mark.parametrize("code_width", [1, 7, 11, 14])
def test_keys_of_any_length_are_spelled_and_hashed_as_documented(tmp_path, code_width):
    random = np.random.default_rng(code_width)
    codes, homes = [digit * code_width for digit in "318"], [10_300, 0, 12]
    sizes = random.choice([0, 0, 1, 2, 5], sum(homes))
    persons = Entity("P", sizes.tolist(), [Variable("V", random.integers(0, 9, sizes.sum()), missing=8)])
    root = Entity("ROOT", children=[area("A", [3], codes, children=[Entity("H", homes, children=[persons])])])
    dataset = rxdb.open(write(tmp_path / "db", root)).extract(tmp_path / "out")
    home_keys = [f"{code}:{n + 1}" for code, count in zip(codes, homes, strict=True) for n in range(count)]
    assert with_pyarrow(dataset.path, "P")["h_key"] == np.repeat(home_keys, sizes).tolist()
    assert dataset.fingerprint == fingerprint(dataset.path)
