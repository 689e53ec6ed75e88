"""The manual's examples and the notebook run, and the manual keeps up with the code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

import rxdb
from support.system import WINDOWS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^(<!-- not run: .*? -->\n)?```(python|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    return [(language, code) for skip, language, code in EXAMPLE.findall(page.read_text("utf-8")) if not skip]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    if WINDOWS and "sh" in dict(examples(page)):
        pytest.skip("Windows has no bash, for the page's shell examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-euc", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_error_is_listed_with_its_status():
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    for error in rxdb.Error.__subclasses__():
        assert f"| {error.exit_code} | `{error.__name__}` |" in reference


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/overcrowding.ipynb", as_version=4)
    unfinished_work = """
        import time
        bar = rxdb._progress.reporting(None)
        report = bar.__enter__()
        for done in 0, 1:
            report({"stage": "extracting", "done": done, "total": 4})
            time.sleep(0.45)
    """
    notebook.cells.append(nbformat.v4.new_code_cell(unfinished_work))
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    assert re.search(r'<progress value="1" max="4">.*25%.* left', notebook.cells[-1].outputs[0].data["text/html"])
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())}
    assert {"text/html", "image/png"} <= shown
    assert len((tmp_path / "crowding.csv").read_text("utf-8").splitlines()) == 1 + 8
    assert (tmp_path / "households.sav").exists()
