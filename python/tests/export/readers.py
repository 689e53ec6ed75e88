"""Other people's readers of .dta, .sav and .xpt files. Each gives {name: Column}."""

import atexit
import csv
import io
import os
import shutil
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas
import pyreadstat
import pytest

ENGLISH = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "en"}
PYREADSTAT = {"dta": pyreadstat.read_dta, "sav": pyreadstat.read_sav, "xpt": pyreadstat.read_xport}


class Column(NamedTuple):
    """The lists have an item for each row. A list is None if the reader does not tell."""

    label: str
    values: list  # None where missing
    specials: list | None = None  # the letter or code of a missing value, otherwise None
    value_labels: list | None = None


def values(series):
    return [None if pandas.isna(value) else value for value in series]


def _where_missing(valid, stored):
    return [code if value is None else None for value, code in zip(valid, stored, strict=True)]


def with_pyreadstat(path):
    read = PYREADSTAT[path[-3:]]
    frame, meta = read(path)
    coded = None if path.endswith("xpt") else read(path, user_missing=True)[0]
    columns = {}
    for name, label in meta.column_names_to_labels.items():
        column = Column(label or "", values(frame[name]))
        if coded is not None:
            stored, labels = values(coded[name]), meta.variable_value_labels.get(name, {})
            column = Column(*column[:2], _where_missing(column.values, stored), [labels.get(code) for code in stored])
        columns[name] = column
    return columns


def with_pandas(path):
    return _pandas_xpt(path) if path.endswith("xpt") else _pandas_dta(path)


def _pandas_dta(path):
    usual = pandas.read_stata(path)  # which fails on labels that repeat
    with pandas.read_stata(path, iterator=True) as file:
        frame = file.read(convert_categoricals=False, convert_missing=True)
        variable_labels, label_sets = file.variable_labels(), file.value_labels()
    letters = {letter: 2147483622 + n for n, letter in enumerate("abcdefghijklmnopqrstuvwxyz")}
    columns = {}
    for name in frame:
        stored = frame[name].tolist()
        valid = [None if isinstance(cell, pandas.io.stata.StataMissingValue) else cell for cell in stored]
        specials = [cell and (str(cell)[1:] or None) for cell in _where_missing(valid, stored)]
        labels = label_sets.get(name, {})
        assert values(usual[name]) == [labels.get(value, value) for value in valid], name
        shown = [labels.get(letters.get(letter, value)) for value, letter in zip(valid, specials, strict=True)]
        columns[name] = Column(variable_labels[name], valid, specials, shown)
    return columns


def _pandas_xpt(path):
    misread_zero = 2.0**-260  # pandas gives this for every file's 0
    with pandas.read_sas(path, iterator=True, encoding="utf-8") as file:
        frame = file.read().replace(misread_zero, 0) if file.nobs else defaultdict(list)
        labels = {field["name"].decode(): field["label"].decode() for field in file.fields}
    return {name: Column(label, values(frame[name])) for name, label in labels.items()}


def _rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=ENGLISH, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[:2000]
    return done.stdout


def pspp(path, commands):
    """The tables that PSPP prints, by title, without their headings. A warning fails the test."""
    if not shutil.which("pspp"):
        pytest.skip("needs PSPP")
    path = Path(path)
    path.with_suffix(".sps").write_text(f"GET FILE='{path.name}'.\n{commands}\n")
    printed = _run("pspp", "-O", "format=csv", path.with_suffix(".sps"), cwd=path.parent)
    tables = [_rows(text) for text in printed.split("\n\n") if text]
    assert all(table[0][0].startswith("Table: ") for table in tables), printed[:2000]
    return {table[0][0].removeprefix("Table: "): table[1:] for table in tables}


def with_pspp(path):
    views = {"stored": "", "valid": "/MISSING=RECODE", "shown": "/CELLS=LABELS"}
    saves = [f"SAVE TRANSLATE /OUTFILE='{view}.txt' /TYPE=CSV /REPLACE {how}." for view, how in views.items()]
    heading, *variables = pspp(path, "\n".join(["DISPLAY DICTIONARY.", *saves]))["Variables"]
    tables = [_rows(Path(path).with_name(f"{view}.txt").read_text("utf-8")) for view in views]
    columns = {}
    for at, row in enumerate(variables):
        facts = dict(zip(heading, row, strict=True))
        stored, valid, shown = ([(cells or [""])[at].rstrip(" ") for cells in table] for table in tables)
        labels = [None if label == code else label for code, label in zip(stored, shown, strict=True)]
        if facts["Print Format"].startswith("F"):
            stored, valid = _numbers(stored), _numbers(valid)
        else:
            valid = [text if text == code else None for text, code in zip(valid, stored, strict=True)]
        columns[facts["Name"]] = Column(facts.get("Label", ""), valid, _where_missing(valid, stored), labels)
    return columns


def _numbers(texts):
    return [float(text) if text else None for text in texts]


@cache
def _r_session(package):
    """One R for every file, as it takes longer to start than to read. None if R or the package is absent."""
    if not shutil.which("Rscript") or not _run("Rscript", "-e", f"cat(system.file(package='{package}'))"):
        return None
    command = ["Rscript", Path(__file__).with_name("dump.R"), package]
    session = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=ENGLISH)
    atexit.register(session.communicate)
    return session


def _with_r(package, path):
    session = _r_session(package) or pytest.skip(f"needs R's {package}")
    print(path, file=session.stdin, flush=True)
    assert session.stdout.readline() == "\n"
    parts = defaultdict(lambda: defaultdict(list))
    # foreign leaves a text of over 255 bytes in segments, which may end within a character.
    for name, part, text in _rows(Path(f"{path}.txt").read_text("utf-8", errors="replace")):
        parts[name][part].append(text)
    return {name: _r_column(found) for name, found in parts.items()}


def _r_column(parts):
    [label] = parts["label"]
    stored = _numbers(parts["number"]) or [text.rstrip(" ") for text in parts["text"]]
    if "missing" not in parts:
        return Column(label, stored, [letter or None for letter in parts["letter"]] or None)
    valid = [None if is_missing else code for code, is_missing in zip(stored, parts["missing"], strict=True)]
    return Column(label, valid, _where_missing(valid, stored), [text or None for text in parts["value_label"]])


def with_haven(path):
    return _with_r("haven", path)


def with_foreign(path):
    return _with_r("foreign", path)


def xpt_version(path):
    with open(path, "rb") as file:
        return {b"LIBRARY": 5, b"LIBV8  ": 8}[file.read(27)[20:]]
