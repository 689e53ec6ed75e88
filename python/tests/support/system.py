"""What differs between the systems that the tests run on."""

import ctypes
import sys
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
TEMPORARY_FOLDER_VARIABLE = "TMP" if WINDOWS else "TMPDIR"
LIBRARY_SUFFIX = ".dll" if WINDOWS else ".so"


def not_on_windows(lacking):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {lacking}")


def is_running(pid):
    return _is_running_on_windows(pid) if WINDOWS else _is_running_on_linux(pid)


def _is_running_on_linux(pid):
    try:
        status = Path(f"/proc/{pid}/stat").read_bytes()
    except OSError:
        return False
    return status.rpartition(b")")[2].split()[0] != b"Z"


def _is_running_on_windows(pid):
    import _winapi

    try:
        process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    except OSError:
        return False
    outcome = _winapi.WaitForSingleObject(process, 0)
    _winapi.CloseHandle(process)
    return outcome == _winapi.WAIT_TIMEOUT
