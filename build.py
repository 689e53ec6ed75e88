"""Compile the Go core into python/rxdb/_lib: as the wheel's build hook, or run as a script after an edit."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cffi import FFI
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
EDGE = ROOT / "go" / "capi"
PACKAGED = ROOT / "python" / "rxdb" / "_lib"
LIBRARY_NAMES = {"linux": "librxdb.so", "darwin": "librxdb.dylib", "windows": "rxdb.dll"}


def go(*arguments: str) -> str:
    if shutil.which("go") is None:
        sys.exit("Building rxdb from source needs Go (https://go.dev/dl) and a C compiler. A wheel needs neither.")
    environment = {**os.environ, "CGO_ENABLED": "1"}
    # Go writes UTF-8, whatever the code page is.
    return subprocess.check_output(["go", *arguments], cwd=ROOT, env=environment, encoding="utf-8").strip()


def duckdb_archives() -> Path:
    module = "github.com/duckdb/duckdb-go-bindings/lib/" + "-".join(go("env", "GOOS", "GOARCH").split())
    go("mod", "download", module)
    return Path(go("list", "-m", "-f", "{{.Dir}}", module))


def version_script(path: Path, symbols: str) -> str:
    """Return the linker option that exports only the symbols of this pattern."""
    path.write_text(f"{{ global: {symbols}; local: *; }};")
    return f"-Wl,--version-script={path}"


def option_file(path: Path, options: list[str]) -> str:
    path.write_text("\n".join(options))
    return f"-Wl,@{path}"


def link_duckdb(target: Path, work: Path) -> list[str]:
    """Link DuckDB as a private library of its own, and return the options that link against it.

    Inside the Go library, its thread-local data would overflow glibc's static reserve and dlopen would fail.
    It exports its functions under other names, so that no other DuckDB in the process can answer for them.
    """
    archives = duckdb_archives()
    header = (archives / "duckdb.h").read_text(encoding="utf-8")
    functions = sorted(set(re.findall(r"DUCKDB_C_API[^;(]*?\b(duckdb_\w+)\s*\(", header)))
    library = target / f"librxdb-sql-{archives.name.rpartition('@')[2]}.so"
    if not library.exists():
        command = [*go("env", "CC").split(), "-shared", "-s", "-o", str(work / library.name), "-Wl,--gc-sections"]
        command += [f"-Wl,-soname,{library.name}", version_script(work / "duckdb.map", "__wrap_duckdb_*")]
        command += [option_file(work / "aliases", [f"-u {name} --defsym=__wrap_{name}={name}" for name in functions])]
        command += ["-Wl,--start-group", *sorted(map(str, archives.glob("*.a"))), "-Wl,--end-group"]
        subprocess.run([*command, "-lstdc++", "-lm", "-ldl", "-lpthread"], check=True)
        os.replace(work / library.name, library)
    for earlier in set(target.glob("librxdb-*.so")) - {library}:
        earlier.unlink()
    (work / "libduckdb.so").symlink_to(library)
    return [f"-L{work}", "-Wl,-rpath,$ORIGIN", option_file(work / "wraps", [f"--wrap={name}" for name in functions])]


def link_core(target: Path, work: Path) -> None:
    system = go("env", "GOOS")
    name = LIBRARY_NAMES[system]
    options = ["-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", str(work / name)]
    linker = []
    if system == "linux":
        options += ["-tags=duckdb_use_lib"]
        linker = [*link_duckdb(target, work), version_script(work / "rxdb.map", "rxdb_*")]
    elif system == "windows":
        # Static, so that the DLL needs nothing of MinGW's beside it. DuckDB's archives use its threads.
        linker = ["-static", "-pthread"]
    quoted = " ".join(f'"{option}"' for option in linker)
    go("build", *options, f"-ldflags=-s -w -extldflags '{quoted}'", "./go/capi")
    # A rename leaves running processes, and a second build, their own copy.
    os.replace(work / name, target / name)


def write_bindings(target: Path, work: Path) -> None:
    """Parse the header now, so that importing rxdb does not."""
    lines = (EDGE / "rxdb.h").read_text(encoding="utf-8").splitlines()
    ffi = FFI()
    ffi.cdef("\n".join(line for line in lines if not line.startswith("#")).replace("RXDB_API ", ""))
    ffi.set_source("bindings", None)
    os.replace(ffi.compile(tmpdir=str(work)), target / "bindings.py")


def require_current_notices(archives: Path) -> None:
    recorded = json.loads((ROOT / "notices" / "duckdb-archives.json").read_bytes())
    linked = sorted(archive.name for archive in archives.glob("*.a"))
    if recorded.get(archives.name) != linked:
        sys.exit(f"The licence texts are not for DuckDB's archives in {archives.name}. Run notices/regenerate.py.")


def licence_files(module: Path, package: Path) -> set[Path]:
    """Look in every folder from the package up to its module, since borrowed code keeps its own licence."""
    folders = [folder for folder in (package, *package.parents) if folder.is_relative_to(module)]
    named = re.compile(r"(LICEN[CS]E|NOTICE|COPYING|PATENTS)(?!.*\.go$)", re.IGNORECASE)
    return {file for folder in folders for file in folder.iterdir() if file.is_file() and named.match(file.name)}


def module_licences() -> dict[str, Path]:
    """Find the licence files of the Go packages that are linked for the target platform, by title."""
    template = "{{if and .Module (not .Module.Main)}}{{.Module.Path}}|{{.Module.Dir}}|{{.Dir}}{{end}}"
    licences: dict[str, Path] = {}
    for line in go("list", "-deps", "-f", template, "./go/capi").splitlines():
        name, module, package = line.split("|")
        files = licence_files(Path(module), Path(package))
        if not files:
            sys.exit(f"The Go module {name} has no licence file.")
        licences |= {f"{name}: {file.relative_to(module).as_posix()}": file for file in files}
    return licences


def write_notices(target: Path) -> None:
    """Gather the licences of everything that is linked in."""
    require_current_notices(duckdb_archives())
    pages = ["docs/third-party.md", "notices/go.txt", "notices/duckdb.txt"]
    if go("env", "GOOS") == "windows":
        pages.append("notices/mingw.txt")
    sections = [(ROOT / page).read_text(encoding="utf-8") for page in pages]
    for title, file in sorted(module_licences().items()):
        sections.append(f"===== {title} =====\n\n{file.read_text(encoding='utf-8')}")
    (target / "THIRD_PARTY_NOTICES.txt").write_text("\n\n".join(sections), encoding="utf-8")


def build(target: Path = PACKAGED) -> None:
    target.mkdir(parents=True, exist_ok=True)
    (ROOT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as work:
        link_core(target, Path(work))
        write_bindings(target, Path(work))


def platform_tag() -> str:
    """Name the platform that Go builds for, which need not be this Python's."""
    system, architecture = go("env", "GOOS", "GOARCH").split()
    if system == "windows":
        return f"win_{architecture}"
    if system == "darwin":
        oldest = os.environ.get("MACOSX_DEPLOYMENT_TARGET", "12.0").replace(".", "_")
        return f"macosx_{oldest}_{architecture.replace('amd64', 'x86_64')}"
    return "linux_" + {"amd64": "x86_64", "arm64": "aarch64"}[architecture]


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build()
        write_notices(PACKAGED)
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag()}"
        build_data["artifacts"].append("python/rxdb/_lib/*.*")


if __name__ == "__main__":
    build(*(Path(folder).resolve() for folder in sys.argv[1:]))
