"""Stata, SPSS and SAS files, beside pyreadstat's writers."""

import time
import warnings

import pyreadstat
from measure import MEGABYTE, heading, peak_megabytes, report, side_by_side

import rxdb

ROWS = 300_000
WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}
TARGETS = {"dta": 0.1, "sav": 0.1}


def measure(work, folder):
    """rxdb's time includes reading the dataset. pyreadstat is given the table in memory, and writes no labels."""
    heading(f"Statistical files, {ROWS:,} persons")
    warnings.simplefilter("ignore", rxdb.ExportWarning)
    table = rxdb.load(folder).read("PERSONA").head(ROWS)
    frame = table.to_arrow().to_pandas()  # with NaN for nulls, which pyreadstat writes faster than nullable integers
    ours, theirs = work / "ours", work / "theirs"

    def clear():
        ours.unlink(missing_ok=True)
        theirs.unlink(missing_ok=True)

    for format, write in WRITERS.items():
        mine, baseline = side_by_side(
            lambda format=format: table.export(ours, format),
            lambda write=write: write(frame, theirs),
            rounds=3,
            before=clear,
        )
        detail = f"{mine:.2f} s, {baseline:.2f} s"
        report(f"{format} / pyreadstat's write", mine / baseline, detail, at_most=TARGETS.get(format))
    clear()


def nation(work, folder):
    heading("Statistical files, 46 million persons")
    for format in WRITERS:
        path = work / f"nation.{format}"
        began = time.perf_counter()
        peak = peak_megabytes("export", folder, "--entity", "PERSONA", "--output", path)
        detail = f"{time.perf_counter() - began:.0f} s, a file of {path.stat().st_size / MEGABYTE:,.0f} MB"
        path.unlink()
        report(f"{format}: peak MB", peak, detail, at_most=512)
