"""A wheel's notices cover what is linked, and the build stops when they may not."""

import json
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

import rxdb

ROOT = Path(__file__).parents[2]
needs_go = pytest.mark.skipif(not shutil.which("go"), reason="asks Go what is linked")


@pytest.fixture(scope="module")
def build():
    pytest.importorskip("hatchling")
    return runpy.run_path(str(ROOT / "build.py"))


@pytest.fixture
def archives(tmp_path):
    """A folder with the names that the committed texts are for."""
    recorded = json.loads((ROOT / "notices/duckdb-archives.json").read_bytes())
    release, names = recorded.popitem()
    folder = tmp_path / release
    folder.mkdir()
    for name in names:
        (folder / name).touch()
    return folder


@needs_go
def test_every_module_in_the_built_library_has_a_notice(build, tmp_path):
    build["write_notices"](tmp_path)
    notices = (tmp_path / "THIRD_PARTY_NOTICES.txt").read_text("utf-8")
    folder = Path(rxdb.__file__).with_name("_lib")
    (library,) = [folder / name for name in build["LIBRARY_NAMES"].values() if (folder / name).exists()]
    built_from = subprocess.check_output(["go", "version", "-m", library], encoding="utf-8")
    modules = [line.split()[1] for line in built_from.splitlines() if line.startswith("\tdep\t")]
    assert "github.com/xuri/excelize/v2" in modules
    for module in ["Go", *modules]:
        assert f"===== {module}: LICENSE" in notices
    assert "===== github.com/klauspost/compress: zstd/internal/xxhash/LICENSE.txt" in notices
    assert "third_party/re2/LICENSE =====" in notices
    assert ("===== winpthreads" in notices) == (library.suffix == ".dll")


def test_another_release_of_duckdb_stops_the_build(build, archives):
    build["require_current_notices"](archives)
    upgraded = archives.rename(f"{archives}1")
    with pytest.raises(SystemExit, match="regenerate"):
        build["require_current_notices"](upgraded)


def test_another_archive_stops_the_build(build, archives):
    (archives / "libfts_extension.a").touch()
    with pytest.raises(SystemExit, match="regenerate"):
        build["require_current_notices"](archives)
