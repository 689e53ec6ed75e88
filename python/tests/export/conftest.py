import warnings

import pytest

import rxdb


@pytest.fixture(autouse=True)
def _losses_are_read_from_notes():
    warnings.simplefilter("ignore", rxdb.ExportWarning)


@pytest.fixture(params=["dta", "sav", "xpt"])
def format(request):
    return request.param
