"""Requests that could cost far more than their rows: scattered areas, one variable, many variables, a glance."""

import resource
import subprocess
import sys

import pyarrow
import shapes
from measure import command, heading, peak_megabytes, remove, report, side_by_side

import rxdb


def scattered_areas(work, census, folder):
    database, dataset = rxdb.open(census), rxdb.load(folder)
    codes = [area.code for area in database.areas(entity="RADIO")][::2]
    heading(f"Every second radio: {len(codes):,} codes")
    jobs = {
        "ds.read": lambda selection: dataset.read("PERSONA", selection=selection).to_arrow(),
        "db.read": lambda selection: database.read("PERSONA", selection=selection).to_arrow(),
        "extract": lambda selection: database.extract(work / "timed", selection=selection),
    }
    for name, job in jobs.items():
        some, everything = side_by_side(
            lambda job=job: job({"RADIO": codes}), lambda job=job: job(None), before=lambda: remove(work / "timed")
        )
        report(f"{name} / that of everything", some / everything, f"{some:.2f} s", at_most=1.2)


def many_codes(census, folder, count=20_000):
    """Whole departments, by the codes of their radios and by their own."""
    database, dataset = rxdb.open(census), rxdb.load(folder)
    radios = [area.code for area in database.areas(entity="RADIO")]
    width = len(database.areas(entity="DPTO")[0].code)
    departments = {code[:width] for code in radios[:count]}
    radios = [code for code in radios if code[:width] in departments]
    heading(f"{len(radios):,} codes against the same rows by {len(departments)}")
    for name, source in [("db.read", database), ("ds.read", dataset)]:

        def read(selection, source=source):
            for _ in pyarrow.RecordBatchReader.from_stream(source.read("PERSONA", selection=selection)):
                pass

        many, few = side_by_side(lambda: read({"RADIO": radios}), lambda: read({"DPTO": sorted(departments)}))
        report(f"{name} / that by department", many / few, f"{many:.2f} s", at_most=1.2)


def one_variable(work, census):
    heading("One variable")
    extract = ("extract", census, "--output", work / "timed")
    one, everything = side_by_side(
        lambda: command(*extract, "--entity", "PERSONA", "--variables", "EDAD"),
        lambda: command(*extract),
        rounds=3,
        before=lambda: remove(work / "timed"),
    )
    report("extract / that of all", one / everything, f"{one:.2f} s", at_most=0.3)


def cpu_seconds(*arguments):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    command(*arguments)
    return spent() - before


def many_variables(work, rows=200_000):
    heading(f"3,000 variables against 300, of {rows:,} rows")
    seconds = {}
    for count in (300, 3000):
        remove(work / "wide", work / "timed")
        source = shapes.write(work / "wide", shapes.database(200, rows, shapes.coded(rows, count)))
        seconds[count] = cpu_seconds("extract", source, "--output", work / "timed")
    report("CPU time of extract", seconds[3000] / seconds[300], f"{seconds[3000]:.1f} s", at_most=11)
    peak = peak_megabytes("validate", work / "timed", "--level", "full")
    report("peak memory of full validation, MB", peak, at_most=1024)
    remove(work / "wide", work / "timed")


OPEN_STREAM = """
import sys, time, pyarrow, rxdb
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 2**20
table = rxdb.load(sys.argv[1]).read("PERSONA")
before = resident()
stream = pyarrow.RecordBatchReader.from_stream(table)
batch = stream.read_next_batch()
time.sleep(1)  # for whatever works ahead
print(resident() - before)
"""


def open_stream(folder):
    heading("An open stream of a dataset")
    grown = float(subprocess.check_output([sys.executable, "-c", OPEN_STREAM, folder]))
    report("memory after one batch, MB", grown, at_most=50)


def measure(work, census, folder):
    scattered_areas(work, census, folder)
    one_variable(work, census)
    many_variables(work)
    if sys.platform == "linux":
        open_stream(folder)
