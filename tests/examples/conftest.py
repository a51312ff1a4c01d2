import functools
import runpy
from types import SimpleNamespace

import pytest

from jazzlab import Program
from jazzlab.resources import EXAMPLES

NATIVE = [
    pytest.param("embedded", marks=pytest.mark.needs("avx2", "bmi2")),
    pytest.param("jasminc", marks=pytest.mark.needs("avx2", "bmi2", "jasminc")),
]
INTERPRETERS = ["interpreter", pytest.param("reference", marks=pytest.mark.needs("jasminc"))]


@pytest.fixture(params=NATIVE)
def native(request):
    return request.param


@pytest.fixture(params=INTERPRETERS + NATIVE)
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def example():
    """Loads each file once, so that it is also compiled once."""
    return functools.cache(lambda path: Program.load(EXAMPLES / path))


@pytest.fixture(scope="session")
def spec():
    return functools.cache(lambda name: SimpleNamespace(**runpy.run_path(str(EXAMPLES / name / "spec.py"))))
