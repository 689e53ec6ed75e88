"""What the RedEngine route asks of the engine, and what rxdb's own side costs. The engine is the stand-in."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from measure import MEGABYTE, heading, report

import rxdb

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python" / "tests"))
from support.classic import Entity, Variable, area, write
from support.redc import Client
from support.standin import Engine, as_rxdb

RECORDS = {"VIVIENDA": "XVID", "HOGAR": "XHID", "PERSONA": "XPID"}


def existing_plan(database):
    """The programs of the existing R-based tool: one for each table, five variables wide, one RADIO at a time."""
    for radio in database.areas(entity="RADIO"):
        head = f'RUNDEF RXDB_ROWS\nSELECTION RADIO == "{radio.code}"\n'
        ancestors = {}
        for entity, own in RECORDS.items():
            number = f"DEFINE {entity}.{own} AS NUMBER RADIO\n"
            links = "".join(
                f"DEFINE {above}.{name} AS NUMBER RADIO\nDEFINE {entity}.{name} AS {above}.{name}\n"
                for above, name in ancestors.items()
            )
            yield head + number + links + "FREQ " + " BY ".join(f"{entity}.{n}" for n in [own, *ancestors.values()])
            names = [variable.name for variable in database.schema.entity(entity).variables]
            for at in range(0, len(names), 5):
                yield head + number + "FREQ " + " BY ".join(f"{entity}.{n}" for n in [own, *names[at : at + 5]])
            ancestors[entity] = own


def run_existing_plan(work, dicx):
    """Only the engine's part is timed: no row is read, checked or written."""
    engine = Engine(work / "existing")
    client, programs = Client(engine.library, dicx), list(existing_plan(rxdb.open(dicx)))
    began = time.perf_counter()
    for program in programs:
        client.run(program, read=False)
    seconds = time.perf_counter() - began
    return engine.usage(), seconds


def start_extraction(engine, path, *options):
    """Run the whole command, parent and worker together, on one core."""
    command = "extract", path, "--output", engine.folder / "out", "--redengine", engine.library, "--workers", "1", "-q"
    core = {min(os.sched_getaffinity(0))}
    return subprocess.Popen(
        [sys.executable, "-m", "rxdb", *command, *options],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, core),
    )


def run_ours(work, path, fingerprint, *options):
    engine = Engine(tempfile.mkdtemp(dir=work))
    began = time.perf_counter()
    status = start_extraction(engine, path, *options).wait()
    seconds = time.perf_counter() - began
    if status or rxdb.load(engine.folder / "out").fingerprint != fingerprint:
        sys.exit("the extraction failed, or differs from the native one")
    return engine.usage(), seconds


def peak_memory(work, persons=2_000_000):
    """Peak bytes of the parent, and of its worker less the engine's largest result, for one huge department."""
    random = np.random.default_rng(0)
    variables = [Variable(f"V{i}", random.integers(0, 10, persons), not_applicable=0) for i in range(6)]
    households = Entity("HOGAR", [persons // 4], children=[Entity("PERSONA", [4] * (persons // 4), variables)])
    path = as_rxdb(write(work / "huge", Entity("ROOT", children=[area("DPTO", [1], ["001"], children=[households])])))
    engine, peaks = Engine(work / "huge-engine"), {}
    parent = start_extraction(engine, path)
    while parent.poll() is None:
        for pid in {parent.pid, *engine.process_ids()}:
            with suppress(OSError, IndexError):  # it may have just ended
                peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) << 10
        time.sleep(0.02)
    if parent.returncode:
        sys.exit("the extraction of the huge department failed")
    return peaks.pop(parent.pid), max(peaks.values()) - engine.usage().largest_result_bytes


def measure(persons=300_000):
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        dicx = rxdb.sample(work / "sample", persons=persons)
        path, native = as_rxdb(dicx), rxdb.open(dicx).extract(work / "native")
        values = sum(e.rows * len(e.variables) for e in native.schema.entities if e.variables)
        existing, existing_seconds = run_existing_plan(work, dicx)
        runs = [run_ours(work, path, native.fingerprint) for _ in range(3)]
        ours = runs[0][0]
        plans = {
            "existing tool (engine time only)": (existing, existing_seconds),
            "rxdb, default (width 2)": (ours, statistics.median(seconds for _, seconds in runs)),
            **{f"rxdb, width {w}": run_ours(work, path, native.fingerprint, f"--batch-width={w}") for w in (1, 3, 5)},
        }
        parent_bytes, worker_bytes = peak_memory(work)

    heading(f"RedEngine route, against the stand-in: {persons:,} persons, {values:,} values")
    print(f"  {'plan':<34}{'programs':>9}{'FREQ rows':>13}{'rows/value':>12}{'fields/value':>14}{'seconds':>9}")
    for name, (used, seconds) in plans.items():
        per_value = f"{used.rows / values:>12.2f}{used.fields / values:>14.1f}"
        print(f"  {name:<34}{used.programs:>9,}{used.rows:>13,}{per_value}{seconds:>9.1f}")
    report("FREQ rows per value", ours.rows / values, at_most=2.3)
    report("fields per value", ours.fields / values, at_most=25)
    report("times fewer programs", existing.programs / ours.programs, at_least=50)
    rate = statistics.median(used.rows / (seconds - used.seconds) for used, seconds in runs)
    report("million FREQ rows a second, our side, one core", rate / 1e6, at_least=5)
    report("MB of a worker beyond the engine's result", worker_bytes / MEGABYTE, "one area of 2 million", at_most=512)
    report("MB of its parent", parent_bytes / MEGABYTE, "one area of 2 million", at_most=512)
