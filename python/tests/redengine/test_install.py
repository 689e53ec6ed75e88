"""Finding and installing the engine. Nothing here reaches beyond the loopback interface."""

import hashlib
import json
import os
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import _cffi_backend
import pytest

import rxdb
from rxdb.cli.spelling import respell
from support.system import LIBRARY_SUFFIX, WINDOWS


@pytest.fixture
def run(tmp_path):
    """Run the command in a process that has no engine, no R and no proxy."""

    def run(*arguments, **variables):
        environment = {"RXDB_HOME": tmp_path / "home", "PATH": tmp_path / "bin", **variables}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        if WINDOWS:
            environment |= {name: os.environ[name] for name in ["SYSTEMROOT", "TEMP", "USERPROFILE"]}
        environment = {name: str(value) for name, value in environment.items()}
        command = [sys.executable, "-m", "rxdb", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}"
        listening.shutdown()


def archive(path, entries):
    with zipfile.ZipFile(path, "w") as out:
        for name, content in entries.items():
            out.writestr(name, content)
    return path


def installed(tmp_path):
    return sorted(path.name for path in (tmp_path / "home").rglob("*") if path.is_file())


def test_with_no_engine_the_error_gives_the_command(run, database_path):
    done = run("inspect", database_path)
    assert done.returncode == 10
    assert "rxdb engine install" in done.stderr


def test_install_from_a_url_then_use_it(run, standin, server, database_path, tmp_path):
    library = standin().library.read_bytes()
    entries = {f"release/lib/libredengine-1.3.0-final{LIBRARY_SUFFIX}": library, "LICENSE.txt": "Be kind."}
    digest = hashlib.sha256(archive(tmp_path / "engine.zip", entries).read_bytes()).hexdigest()
    done = run("engine", "install", "--from", f"{server}/engine.zip", "--sha256", digest.upper())
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in [digest, "Be kind.", "forbids modification", "1.3.0-standin"])
    assert run("inspect", database_path).returncode == 0


def test_an_install_replaces_the_last_only_if_it_is_sound(run, standin, server, tmp_path):
    library = standin().library.read_bytes()
    good = archive(tmp_path / "good.zip", {f"../../libredengine-1.3.0-final{LIBRARY_SUFFIX}": library})
    assert run("engine", "install", "--from", good).returncode == 0
    (tmp_path / "page.zip").write_text("<html>")
    unloadable = "cannot be loaded" if WINDOWS else "invalid ELF header"
    for arguments, words in [
        ([good, "--sha256", "0" * 64], "nothing was installed"),
        ([f"{server}/absent.zip"], "404"),
        ([tmp_path / "page.zip"], "not a valid zip"),
        ([archive(tmp_path / "other.zip", {"libredengine-1.0.1.dylib": "x"})], "no RedEngine library"),
        (
            [archive(tmp_path / "bad.zip", {f"libredengine-1.4.0{LIBRARY_SUFFIX}": "x" * 999})],
            unloadable,
        ),
    ]:
        done = run("engine", "install", "--from", *arguments)
        assert (done.returncode, words in done.stderr) == (10, True), done.stderr
        assert installed(tmp_path) == [f"libredengine-1.3.0-final{LIBRARY_SUFFIX}"]
    older = archive(tmp_path / "older.zip", {f"libredengine-1.1.0-final{LIBRARY_SUFFIX}": library})
    assert run("engine", "install", "--from", older).returncode == 0
    assert installed(tmp_path) == [f"libredengine-1.1.0-final{LIBRARY_SUFFIX}"]


def write_rscript(folder, answer):
    folder.mkdir()
    if WINDOWS:
        (folder / "Rscript.bat").write_text(f"@echo {answer}\n")
    else:
        (folder / "Rscript").write_text(f"#!/bin/sh\nprintf %s '{answer}'\n")
        (folder / "Rscript").chmod(0o755)


def test_the_order_of_search(run, standin, tmp_path):
    def version(*arguments, **variables):
        return json.loads(run("info", "--json", *arguments, **variables).stdout)["redengine_version"]

    write_rscript(tmp_path / "bin", standin(version="1.1.0").folder)
    assert version() == "1.1.0-standin"
    (tmp_path / "home").mkdir()
    standin(version="1.2.0").folder.rename(tmp_path / "home" / "redengine")
    assert version() == "1.2.0-standin"
    variable = standin(version="1.2.1").folder
    assert version(RXDB_REDENGINE=variable) == "1.2.1-standin"
    assert version("--redengine", standin().library, RXDB_REDENGINE=variable) == "1.3.0-standin"


def test_a_library_that_is_not_the_engine(database_path, tmp_path):
    (tmp_path / "text").write_text("no library")
    unloadable = "cannot be loaded" if WINDOWS else "file too short"
    for name, words in [(_cffi_backend.__file__, "redc_init"), ("text", unloadable), ("absent", "rxdb engine install")]:
        with pytest.raises(rxdb.IncompatibleRuntimeError, match=words):
            rxdb.open(database_path, redengine=tmp_path / name)


def test_a_version_cannot_go_with_an_archive(run, server, tmp_path):
    done = run("engine", "install", "--version", "1.1.0", "--from", f"{server}/engine.zip")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--version chooses among the vendor's archives" in done.stderr


def test_the_command_passes_the_version_on_and_says_what_was_passed_over(cli, monkeypatch):
    """The choice of a build is tested in Go, where a local server can take the vendor's place."""
    versions = []

    def core(operation, *, version, **request):
        versions.append(version)
        result = dict.fromkeys(["licence", "source", "sha256", "verified", "library"], "")
        return result | {"redengine_version": "1.1.0", "passed_over": [{"version": "1.3.0", "reason": "no GLIBC_2.38"}]}

    monkeypatch.setattr("rxdb._native.call", core)
    assert "Passed over 1.3.0: no GLIBC_2.38" in cli("engine", "install").out
    assert "Installed RedEngine 1.1.0" in cli("engine", "install", "--version", "1.1.0").out
    assert versions == [None, "1.1.0"]


def test_advice_is_not_respelled():
    advice = "try build 1.1.0, with `rxdb engine install --version 1.1.0`"
    assert respell(advice, {"engine", "version"}) == advice
