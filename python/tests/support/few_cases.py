"""On Windows, the slowest tests run only their first case: under Wine each of the engine's workers is slow to start."""

from support.system import WINDOWS

# These are about processes and libraries, where systems differ most, or start no worker.
KEPT_WHOLE = {"test_install.py", "test_standin.py", "test_workers.py"}
# This one extracts again and again in each case.
LEFT_OUT = "test_one_fault_anywhere_never_gives_a_wrong_dataset"


def pytest_addoption(parser):
    parser.addoption("--all-cases", action="store_true", help="on Windows too, run every seed and every engine")


def pytest_collection_modifyitems(config, items):
    if not WINDOWS or config.getoption("--all-cases"):
        return
    seen = set()
    kept, dropped = [], []
    for item in items:
        function = item.path, item.originalname
        spared = item.originalname == LEFT_OUT or (function in seen and _is_slow(item))
        (dropped if spared else kept).append(item)
        seen.add(function)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


def _is_slow(item):
    return item.path.name not in KEPT_WHOLE and not {"seed", "standin"}.isdisjoint(item.fixturenames)
