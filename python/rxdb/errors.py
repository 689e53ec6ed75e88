"""The exceptions that rxdb raises, each with the exit status that the command gives for it."""

from __future__ import annotations


class Error(Exception):
    """The base of every rxdb error."""

    exit_code = 1


class UsageError(Error):
    """An argument is wrong: an unknown name or area code, or options that conflict."""

    exit_code = 2


class IncompatibleRuntimeError(Error):
    """RedEngine or an optional package is absent, or will not load."""

    exit_code = 10


class MissingCapabilityError(Error):
    """The engine lacks something that extraction needs."""

    exit_code = 11


class DatabaseOpenError(Error):
    """The database cannot be opened, or its files are absent or damaged."""

    exit_code = 12


class SchemaError(Error):
    """The dictionary's entities do not form a usable tree."""

    exit_code = 13


class SPCCompileError(Error):
    """RedEngine rejected a program."""

    exit_code = 14


class VariableAmbiguityError(Error):
    """A name fits more than one variable."""

    exit_code = 15


class IdentityError(Error):
    """Records cannot be given stable, unique keys."""

    exit_code = 16


class ValidationError(Error):
    """Counts, keys or frequencies disagree with the source or with official totals."""

    exit_code = 17


class OutputCorruptionError(Error):
    """A dataset is unfinished, or its files are not the ones that were written."""

    exit_code = 18


class CheckpointMismatchError(Error):
    """A request does not fit the work already in the output folder."""

    exit_code = 19


class OutputError(Error):
    """The output cannot be written: the disk or memory is full, permission is lacking or another run has the lock."""

    exit_code = 20


class EngineError(Error):
    """RedEngine, or a worker, crashed or timed out."""

    exit_code = 21


class ExtractionWarning(UserWarning):
    """An extraction, or a read of a database, succeeded with something that its user should know."""


class ExportWarning(UserWarning):
    """A file was written, but its format could not hold something."""


class SubsetWarning(UserWarning):
    """A table's counts cover only part of the areas that it names, as the dataset holds no more."""


def named(kind: str, message: str) -> Error:
    """Make the exception that the core names."""
    classes = {cls.__name__: cls for cls in Error.__subclasses__()}
    return classes.get(kind, Error)(message)
