"""Timing side by side, and the report's form."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

COMMAND = Path(sys.executable).with_name("rxdb")
MEGABYTE = 1 << 20
missed = []


def side_by_side(*jobs, rounds=5, before=None):
    """The median seconds of each job. They take turns, so that the machine's noise falls on all alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, seconds in zip(jobs, times, strict=True):
            if before:
                before()
            began = time.perf_counter()
            result = job()
            seconds.append(time.perf_counter() - began)
            del result
    return [statistics.median(seconds) for seconds in times]


def command(*arguments):
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True)


def peak_megabytes(*arguments):
    """A small process starts the command, as a child's peak begins at its parent's size."""
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", launcher, COMMAND, *map(str, arguments)]))
    return peak / (MEGABYTE if sys.platform == "darwin" else 1024)


def remove(*folders):
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    os.sync()


def parquet_megabytes(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*.parquet")) / MEGABYTE


def heading(text):
    print(f"\n{text}", flush=True)


def report(name, value, detail="", *, at_most=None, at_least=None):
    verdict = ""
    if at_most is not None or at_least is not None:
        met = value <= at_most if at_least is None else value >= at_least
        target = f"<= {at_most:.4g}" if at_least is None else f">= {at_least:.4g}"
        verdict = f"{'met' if met else 'MISSED'} ({target})"
        if not met:
            missed.append(name)
    print(f"  {name:<52}{value:>9.3f}  {verdict:<19}{detail}", flush=True)
