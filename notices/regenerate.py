"""Copy into this folder the licence texts that no linked Go module carries. Run it after upgrading DuckDB or MinGW.

It needs Go, pip, micromamba and Debian's apt-get, and installs nothing outside a temporary folder.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BINDINGS = "github.com/duckdb/duckdb-go-bindings"
PLATFORMS = ["darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64", "windows-amd64"]
MINGW = "gcc_impl_win-64=15.2"

# DuckDB's source has these too, but its archives do not.
NOT_LINKED = {"catch", "imdb", "snowball"}

# Code whose notice is only in a comment: the file, and words that the comment holds.
COMMENTS = {
    "extension/tpcds/dsdgen/dsdgen-c/dist.cpp": "Legal Notice",
    "src/common/adbc/nanoarrow/schema.cpp": "Apache Software Foundation",
    "src/common/checksum.cpp": "Copyright",
    "src/include/duckdb/common/adbc/adbc.h": "Apache Software Foundation",
    "src/include/duckdb/execution/merge_sort_tree.hpp": "Copyright",
    "third_party/hyperloglog/hyperloglog.cpp": "Copyright",
    "third_party/hyperloglog/sds.cpp": "Copyright",
}


def run(*command: str | Path, folder: Path = HERE) -> str:
    return subprocess.check_output(command, cwd=folder, encoding="utf-8").strip()


def go_module(name: str) -> Path:
    return Path(json.loads(run("go", "mod", "download", "-json", name))["Dir"])


def conda_package(specification: str, work: Path) -> Path:
    """Return the unpacked package, which has licence files that an environment lacks."""
    prefix = work / specification.partition("=")[0]
    channel = ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", "--no-deps", "--prefix", prefix, *channel, specification)
    (record,) = prefix.glob("conda-meta/*.json")
    return Path(json.loads(record.read_bytes())["extracted_package_dir"])


def debian_copyright(package: str, work: Path) -> Path:
    run("apt-get", "download", package, folder=work)
    run("dpkg", "--extract", *work.glob(f"{package}_*.deb"), work)
    return work / "usr/share/doc" / package / "copyright"


def duckdb_version() -> str:
    makefile = (go_module(BINDINGS) / "Makefile").read_text(encoding="utf-8")
    return str(re.findall(r"^DUCKDB_VERSION=v(\S+)", makefile, re.MULTILINE)[0])


def duckdb_source(version: str, work: Path) -> Path:
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "duckdb"]
    run(*download, f"duckdb=={version}", folder=work)
    run("tar", "-xf", f"duckdb-{version}.tar.gz", folder=work)
    return work / f"duckdb-{version}" / "external" / "duckdb"


def licence_files(source: Path) -> list[Path]:
    libraries = [path for path in (source / "third_party").iterdir() if path.is_dir() and path.name not in NOT_LINKED]
    unlicensed = [library.name for library in libraries if not any(library.rglob("LICENSE*"))]
    if unlicensed:
        sys.exit(f"DuckDB's source has no licence file for: {', '.join(unlicensed)}")
    folders = [source / "src", source / "extension", *libraries]
    found = [file for folder in folders for pattern in ("LICENSE*", "NOTICE*") for file in folder.rglob(pattern)]
    return [source / "LICENSE", *sorted(found)]


def comment(file: Path, words: str) -> str:
    comments: list[str] = re.findall(r"/\*[\s\S]*?\*/|(?:^//.*\n)+", file.read_text(encoding="utf-8"), re.MULTILINE)
    for text in comments:
        if words in text:
            return text
    sys.exit(f"{file} no longer has a comment with {words!r}")


def write(name: str, sections: dict[str, str | Path]) -> None:
    parts = []
    for title, content in sections.items():
        text = content.read_text(encoding="utf-8") if isinstance(content, Path) else content
        parts.append(f"===== {title} =====\n\n{text}")
    (HERE / name).write_text("\n\n".join(parts), encoding="utf-8")


def write_duckdb(work: Path) -> None:
    version = duckdb_version()
    source = duckdb_source(version, work)
    sections: dict[str, str | Path] = {}
    for file in licence_files(source):
        sections[f"DuckDB {version}: {file.relative_to(source)}"] = file
    for name, words in COMMENTS.items():
        sections[f"DuckDB {version}: {name}"] = comment(source / name, words)
    # The parser's files name PostgreSQL's copyright, but DuckDB's source lacks the terms.
    sections["PostgreSQL, in DuckDB's parser: COPYRIGHT"] = conda_package("libpq", work) / "info/licenses/COPYRIGHT"
    write("duckdb.txt", sections)


def write_archive_names() -> None:
    """Record what the texts are for. The build compares this with what it links."""
    folders = [go_module(f"{BINDINGS}/lib/{platform}") for platform in PLATFORMS]
    names = {folder.name: sorted(archive.name for archive in folder.glob("*.a")) for folder in folders}
    (HERE / "duckdb-archives.json").write_text(json.dumps(names, indent=2) + "\n", encoding="utf-8")


def write_mingw(work: Path) -> None:
    gcc = conda_package(MINGW, work) / "share/licenses/gcc"
    runtime = conda_package("mingw-w64-ucrt-x86_64-crt-git", work) / "info/licenses"
    threads = conda_package("mingw-w64-ucrt-x86_64-winpthreads-git", work) / "info/licenses"
    sections: dict[str, str | Path] = {
        "libgcc and libstdc++: RUNTIME.LIBRARY.EXCEPTION": gcc / "RUNTIME.LIBRARY.EXCEPTION",
        "winpthreads: COPYING": threads / "mingw-w64-libraries/winpthreads/COPYING",
        "mingw-w64: COPYING": runtime / "COPYING",
        # conda-forge's package leaves out the notices of the runtime's borrowed parts, such as gdtoa.
        "mingw-w64: Debian's list of its notices": debian_copyright("mingw-w64-common", work),
    }
    write("mingw.txt", sections)


def write_go() -> None:
    """Some distributions keep Go's licence outside GOROOT, so a build cannot count on finding it."""
    root = Path(run("go", "env", "GOROOT"))
    write("go.txt", {f"Go: {name}": root / name for name in ("LICENSE", "PATENTS")})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_go()
        write_mingw(Path(scratch))
        write_duckdb(Path(scratch))
        write_archive_names()
