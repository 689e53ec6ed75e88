"""Databases unlike the sample, on which nothing was tuned."""

import sys
from pathlib import Path

import numpy as np
from analysis import read_beside_pyarrow
from extraction import against_polars, against_pyarrow_size
from measure import command, heading, peak_megabytes, remove, report, side_by_side

import rxdb

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python" / "tests"))
from support.classic import Entity, Variable, area, write

random = np.random.default_rng(1)


def codes(name, rows, values, **options):
    stored = np.minimum(random.zipf(1.4, rows), values + 1)
    return Variable(name, stored, missing=values + 1, not_applicable=1, **options)


def database(areas, rows, variables):
    records = Entity("R", random.multinomial(rows, [1 / areas] * areas).tolist(), variables)
    return Entity("ROOT", children=[area("A", [areas], [f"{n:06}" for n in range(areas)], children=[records])])


def coded(rows, count, **options):
    return [codes(f"V{n}", rows, int(random.choice([2, 5, 12, 90, 900])), **options) for n in range(count)]


def text(rows=500_000):
    words = np.array(["José", "María", "Quispe", "Núñez", "de la Cruz", "Av. Bolívar", "Mamani", "Pérez"])
    few = [Variable(f"T{n}", random.choice(words, rows).tolist(), size=30) for n in range(6)]
    many = [
        Variable(f"U{n}", [f"{w} {k}" for w, k in zip(few[n].values, random.integers(0, 10**6, rows), strict=True)])
        for n in range(3)
    ]
    digits = [Variable(f"D{n}", random.integers(0, 120, rows).tolist(), "CHR") for n in range(4)]
    return database(50, rows, few + many + digits)


def reals(rows=2_000_000):
    doubles = [Variable(f"X{n}", random.lognormal(8, 1, rows).round(n), "DBL") for n in range(5)]
    fixed = [Variable(f"F{n}", random.integers(1, 10 ** (n + 3), rows), decimals=2, missing=1) for n in range(4)]
    words = [codes(f"W{storage}", rows, 300, storage=storage) for storage in ("INT", "LNG")]
    return database(50, rows, doubles + fixed + words)


def long_dictionary(rows=20_000):
    labels = {code: f"Ocupación número {code}" for code in range(1, 500)}
    return database(20, rows, [codes(f"V{n}", rows, 500, categories=labels) for n in range(40)])


SHAPES = {
    "300 variables": lambda: database(200, 500_000, coded(500_000, 300)),
    "one huge area": lambda: database(1, 8_000_000, coded(8_000_000, 10)),
    "60,000 tiny areas": lambda: database(60_000, 600_000, coded(600_000, 30)),
    "text": text,
    "reals and words": reals,
    "2 MB dictionary": long_dictionary,
}
MOST_OF_POLARS = {"60,000 tiny areas": 0.7, "text": 1, "reals and words": 1}


def measure(work, name):
    heading(f"Shape: {name}")
    source, dataset = write(work / "shape", SHAPES[name]()), work / "shape-dataset"
    peak = peak_megabytes("extract", source, "--output", dataset)
    ours, polars = against_polars(work, source, dataset, rounds=3)
    detail = f"{ours:.2f} s, {polars:.2f} s, {peak:.0f} MB peak"
    report(f"{name}: extract / Polars' write", ours / polars, detail, at_most=MOST_OF_POLARS.get(name))
    if name == "2 MB dictionary":
        report(f"{name}: extract, s", ours, at_most=0.2)
    size, pyarrow = against_pyarrow_size(work, dataset)
    report("file size / pyarrow's with zstd", size / pyarrow, f"{size:.1f} MB")
    direct, stored, pyarrow = read_beside_pyarrow(rxdb.open(source), rxdb.load(dataset), "R", rounds=3)
    report("db.read / pyarrow", direct / pyarrow, f"{direct:.3f} s; ds.read {stored / pyarrow:.2f}")
    inspect, tabulate, partitioned = side_by_side(
        lambda: command("inspect", source),
        lambda: command("tabulate", source, "--entity", "R", "--by", "A"),
        lambda: command("extract", source, "--output", work / "timed", "--partition", "A"),
        rounds=3,
        before=lambda: remove(work / "timed"),
    )
    report("rxdb inspect, s", inspect, f"tabulate by area {tabulate:.2f}, extract by partition {partitioned:.2f}")
    remove(source.parent, dataset)
