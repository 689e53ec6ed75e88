"""Redatam censuses as validated, relational Parquet.

db = rxdb.open("census.dicx")
ds = db.extract("out")
ds.read("PERSONA", columns=["EDAD", "HOGAR.H10"]).to_pandas()
"""

from rxdb._progress import Progress
from rxdb.codebook import Category, Decision, Entity, Schema, Variable
from rxdb.database import Database, info, open, sample
from rxdb.dataset import Dataset, load
from rxdb.difference import Diff, diff
from rxdb.errors import (
    CheckpointMismatchError,
    DatabaseOpenError,
    EngineError,
    Error,
    ExportWarning,
    ExtractionWarning,
    IdentityError,
    IncompatibleRuntimeError,
    MissingCapabilityError,
    OutputCorruptionError,
    OutputError,
    SchemaError,
    SPCCompileError,
    SubsetWarning,
    UsageError,
    ValidationError,
    VariableAmbiguityError,
)
from rxdb.redengine import install_engine, qualify
from rxdb.source import Area
from rxdb.table import Export, Table
from rxdb.validation import Check, Report, validate

__all__ = [
    "Area",
    "Category",
    "Check",
    "CheckpointMismatchError",
    "Database",
    "DatabaseOpenError",
    "Dataset",
    "Decision",
    "Diff",
    "EngineError",
    "Entity",
    "Error",
    "Export",
    "ExportWarning",
    "ExtractionWarning",
    "IdentityError",
    "IncompatibleRuntimeError",
    "MissingCapabilityError",
    "OutputCorruptionError",
    "OutputError",
    "Progress",
    "Report",
    "SPCCompileError",
    "Schema",
    "SchemaError",
    "SubsetWarning",
    "Table",
    "UsageError",
    "ValidationError",
    "Variable",
    "VariableAmbiguityError",
    "diff",
    "info",
    "install_engine",
    "load",
    "open",
    "qualify",
    "sample",
    "validate",
]


def __getattr__(name: str) -> object:
    # Both are put off so that importing rxdb neither loads the library nor pytest's helpers.
    if name == "__version__":
        from rxdb._native import call

        return call("version")
    if name == "testing":
        from importlib import import_module

        return import_module("rxdb.testing")
    raise AttributeError(f"module 'rxdb' has no attribute {name!r}")
