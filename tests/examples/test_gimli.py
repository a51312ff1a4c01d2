from random import Random

import pytest

every_version = pytest.mark.parametrize("version", ["reference", "vector"])


def test_specification_gives_the_published_vector(spec):
    gimli = spec("gimli")
    assert gimli.gimli(gimli.INPUT) == gimli.OUTPUT


@every_version
def test_published_vector_in_every_engine(example, spec, version, engine):
    program, gimli = example(f"gimli/{version}.jazz"), spec("gimli")
    assert program.call(f"gimli_{version}", gimli.INPUT, engine=engine) == gimli.OUTPUT


@every_version
def test_random_and_extreme_states(example, spec, version, native):
    program, random = example(f"gimli/{version}.jazz"), Random(0)
    states = [[0] * 12, [2**32 - 1] * 12, *([random.getrandbits(32) for _ in range(12)] for _ in range(50))]
    for state in states:
        assert program.call(f"gimli_{version}", state, engine=native) == spec("gimli").gimli(state)
