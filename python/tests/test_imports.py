"""The package's modules import each other in one direction."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import rxdb


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_modules_import_each_other():
    paths = Path(rxdb.__file__).parent.glob("*.py")
    graph = {f"rxdb.{path.stem}": set(imported_by(path)) for path in paths}
    assert "rxdb._executor" in graph["rxdb.database"], "imports within functions count too"
    TopologicalSorter(graph).prepare()  # raises CycleError
