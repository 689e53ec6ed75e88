"""Every command on every shape of database, to see whether any pair stands out."""

import os
import time
from pathlib import Path

import shapes
from measure import command, heading, remove

import rxdb


def commands(source, scratch):
    """The arguments of each command, for the last entity that has variables. The first writes the dataset."""
    schema = rxdb.open(source).schema
    entity = [e for e in schema.entities if e.variables][-1]
    area = [e.name for e in schema.entities if e.area][-1]
    first = entity.variables[0].name
    last = entity.variables[-1].name
    dataset = scratch / "dataset"
    rows = ("--entity", entity.name)

    def export(name, *options):
        return "export", dataset, *rows, "--output", scratch / name, *options

    return {
        "extract": ("extract", source, "--output", dataset),
        "extract --resume": ("extract", source, "--output", dataset, "--resume"),
        "extract --partition": ("extract", source, "--output", scratch / "parted", "--partition", area),
        "plan": ("plan", source),
        "inspect": ("inspect", source),
        "inspect --search": ("inspect", source, "--search", "numero"),
        "inspect --frequencies": ("inspect", source, "--output", scratch / "book.html", "--frequencies"),
        "areas": ("areas", source, "--entity", area),
        "validate": ("validate", dataset),
        "validate --source": ("validate", dataset, "--source", source),
        "validate --level full": ("validate", dataset, "--level", "full"),
        "diff": ("diff", source, dataset),
        "tabulate by area": ("tabulate", source, *rows, "--by", area, "--output", scratch / "areas.csv"),
        "tabulate --where": (
            "tabulate",
            dataset,
            *rows,
            "--by",
            first,
            "--where",
            f"{last} IS NOT NULL",
            "--output",
            scratch / "where.csv",
        ),
        "sql": ("sql", dataset, f"SELECT count(DISTINCT {last}) FROM {entity.name}"),
        "sql of a database": ("sql", source, f"SELECT count(DISTINCT {last}) FROM {entity.name}"),
        "export --sample": export("sample.csv", "--sample", "0.01"),
        "export .csv": export("all.csv"),
        "export .csv --labels": export("labels.csv", "--labels"),
        "export .parquet": export("all.parquet"),
        "export .dta": export("all.dta"),
        "export .sav": export("all.sav"),
        "export .xpt": export("all.xpt"),
    }


def seconds_of_each(source, scratch):
    scratch.mkdir()
    seconds = {}
    for name, arguments in commands(source, scratch).items():
        began = time.perf_counter()
        command(*arguments)
        seconds[name] = time.perf_counter() - began
        for written in scratch.glob("*.*"):
            written.unlink()
    remove(scratch)
    return seconds


def measure(work, census):
    heading("Seconds of every command, in single runs")
    columns = {"sample": seconds_of_each(census, work / "sweep")}
    real = Path(os.environ.get("RXDB_CORPUS", "corpus")) / "nmir" / "NmirEsp.dic"
    if real.exists():
        columns["Nueva Miranda"] = seconds_of_each(real, work / "sweep")
    for name, shape in shapes.SHAPES.items():
        source = shapes.write(work / "shape", shape())
        columns[name] = seconds_of_each(source, work / "sweep")
        remove(source.parent)
    print(" " * 24 + "".join(f"{name[:13]:>14}" for name in columns))
    for name in columns["sample"]:
        print(f"  {name:<22}" + "".join(f"{seconds[name]:>14.2f}" for seconds in columns.values()))
