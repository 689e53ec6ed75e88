"""Measure rxdb against its speed targets. A whole run takes about twenty minutes and 15 GB of disk.

python benchmarks/run.py [SECTION ...]

The sections are extract, read, derived, export, start, shapes, gaps, features, sweep, nation and redengine.
"""

import os
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path

import analysis
import derived
import exports
import extraction
import features
import gaps
import redengine_route
import shapes
import sweep
from measure import command, missed

import rxdb


def run(work, sections):
    @cache
    def sample():
        command("sample", work / "census", "--persons", 4_500_000)
        command("extract", work / "census", "--output", work / "dataset")
        return work / "census", work / "dataset"

    def read():
        analysis.whole_tables(work, *sample())
        analysis.small_area(*sample(), "4.5 million")

    def nation():
        command("sample", work / "nation", "--persons", 46_000_000)
        extraction.nation(work, work / "nation", sample()[0], work / "nation-dataset")
        analysis.small_area(work / "nation", work / "nation-dataset", "46 million")
        gaps.many_codes(work / "nation", work / "nation-dataset")
        derived.nation(sample()[1], work / "nation-dataset")
        exports.nation(work, work / "nation-dataset")

    known = {
        "extract": lambda: extraction.main_job(work, *sample()),
        "read": read,
        "derived": lambda: derived.measure(*sample()),
        "export": lambda: exports.measure(work, sample()[1]),
        "start": lambda: analysis.start_up(work),
        "shapes": lambda: [shapes.measure(work, name) for name in shapes.SHAPES],
        "gaps": lambda: gaps.measure(work, *sample()),
        "features": lambda: features.measure(work, "4.5 million persons", *sample()),
        "sweep": lambda: sweep.measure(work, sample()[0]),
        "nation": nation,
        "redengine": redengine_route.measure,
    }
    if not set(sections) <= set(known):
        sys.exit(__doc__)
    for name in sections or known:
        known[name]()


if __name__ == "__main__":
    warnings.simplefilter("ignore", rxdb.ExtractionWarning)
    with tempfile.TemporaryDirectory(prefix="rxdb-bench-") as folder:
        os.environ["RXDB_HOME"] = folder
        run(Path(folder), sys.argv[1:])
    print("\nMissed: " + "; ".join(missed) if missed else "\nEvery target above was met.")
