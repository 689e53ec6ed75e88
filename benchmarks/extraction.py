"""The main job, beside Polars writing the same finished tables from memory."""

import hashlib
import subprocess
import sys
import time

import polars as pl
import pyarrow.parquet as pq
from measure import command, heading, parquet_megabytes, peak_megabytes, remove, report, side_by_side


def tables_of(dataset):
    return [folder for folder in sorted(dataset.iterdir()) if folder.is_dir() and folder.name[0] not in "._"]


def against_polars(work, census, dataset, rounds=5, options=()):
    """The seconds of the whole extract process, and of Polars' write."""
    frames = {folder.name: pl.read_parquet(folder).rechunk() for folder in tables_of(dataset)}

    def write():
        (work / "polars").mkdir()
        for name, frame in frames.items():
            frame.write_parquet(work / "polars" / f"{name}.parquet", compression="zstd")

    def extract():
        command("extract", census, "--output", work / "timed", *options)

    return side_by_side(extract, write, rounds=rounds, before=lambda: remove(work / "timed", work / "polars"))


def against_pyarrow_size(work, dataset):
    """Our megabytes, and pyarrow's with zstd."""
    (work / "pyarrow").mkdir()
    for folder in tables_of(dataset):
        pq.write_table(pq.read_table(folder), work / "pyarrow" / f"{folder.name}.parquet", compression="zstd")
    sizes = parquet_megabytes(dataset), parquet_megabytes(work / "pyarrow")
    remove(work / "pyarrow")
    return sizes


def hash_files(*folders):
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        hashlib.sha256(path.read_bytes())


def main_job(work, census, dataset):
    heading("Extraction of 4.5 million persons")
    ours, polars = against_polars(work, census, dataset)
    report("extract / Polars' write", ours / polars, f"{ours:.2f} s, {polars:.2f} s", at_most=0.23)
    size, pyarrow = against_pyarrow_size(work, dataset)
    report("file size / pyarrow's with zstd", size / pyarrow, f"{size:.0f} MB, {pyarrow:.0f} MB", at_most=1)
    report("peak memory, MB", peak_megabytes("extract", census, "--output", work / "timed"), at_most=512)

    def with_workers(n):
        return lambda: command("extract", census, "--output", work / "timed", "--workers", n)

    one, two = side_by_side(with_workers(1), with_workers(2), rounds=3, before=lambda: remove(work / "timed"))
    report("one worker / two", one / two, f"{one:.2f} s, {two:.2f} s", at_least=1.8)
    report("the machine's own gain from a second process", machine_scaling(work, census))
    resume, hashing = side_by_side(
        lambda: command("extract", census, "--output", dataset, "--resume"), lambda: hash_files(census, dataset)
    )
    report("resume - hashing, s", resume - hashing, f"{resume:.2f} s, {hashing:.2f} s", at_most=0.3)
    for level in ("structural", "counts", "reaggregate", "full"):
        (seconds,) = side_by_side(lambda level=level: command("validate", dataset, "--level", level), rounds=1)
        report(f"validate at {level}, s", seconds)


def machine_scaling(work, census):
    """Two independent one-worker runs share nothing, so they show what two of this machine's cores can give."""

    def at_once(n):
        base = [sys.executable, "-m", "rxdb", "extract", census, "--workers", "1", "-q", "--output"]
        runs = [subprocess.Popen([*base, work / "timed" / str(i)], stdout=subprocess.DEVNULL) for i in range(n)]
        assert not any(run.wait() for run in runs)

    one, two = side_by_side(lambda: at_once(1), lambda: at_once(2), rounds=3, before=lambda: remove(work / "timed"))
    return 2 * one / two


def nation(work, census, small_census, dataset):
    heading("Extraction of 46 million persons")

    def timed(*arguments):
        began = time.perf_counter()
        return peak_megabytes(*arguments), time.perf_counter() - began

    remove(work / "timed")
    small_peak, small = timed("extract", small_census, "--output", work / "timed")
    peak, seconds = timed("extract", census, "--output", dataset)
    report("time a row / that at 4.5 million", seconds / 46 / (small / 4.5), f"{seconds:.1f} s", at_most=1)
    report("peak memory, MB", peak, f"{small_peak:.0f} MB at 4.5 million", at_most=512)
    report("dataset, MB", parquet_megabytes(dataset))
    remove(work / "timed")
    peak, seconds = timed("extract", census, "--output", work / "timed", "--entity", "PERSONA", "--variables", "EDAD")
    report("one variable with its keys, s", seconds, f"{peak:.0f} MB")
    peak, seconds = timed("validate", dataset, "--level", "full")
    report("peak memory of full validation, MB", peak, f"{seconds:.0f} s", at_most=2048)
