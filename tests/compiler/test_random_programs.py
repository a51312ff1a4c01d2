"""Seeded random programs give one result in the interpreter, the embedded compiler and jasminc.

JAZZLAB_RANDOM_PROGRAMS sets how many of each kind are tried.
"""

import os
import random

import pytest
from random_comparison import compare
from random_programs import BUFFER, random_program

from jazzlab import JasminError, Program
from jazzlab.compiler import compile_module

COUNT = int(os.environ.get("JAZZLAB_RANDOM_PROGRAMS", "60"))

pytestmark = pytest.mark.needs("native", "avx2", "bmi2")


def compiled(seeds, wild):
    for seed in seeds:
        program = Program(random_program(seed, wild))
        try:
            compile_module(program.module)
        except JasminError as error:
            assert error.line and error.hint, seed
        else:
            yield seed, program


def outputs(program, seed, engine):
    rng = random.Random(seed)
    # Few distinct bytes make comparisons come out equal, and carries run far.
    buffers = [bytearray(rng.randbytes(BUFFER)), bytearray(rng.choices([0, 0, 255], k=BUFFER))]
    for buffer in buffers:
        program.call("f", buffer, engine=engine)
    return buffers


@pytest.mark.parametrize(("wild", "share"), [(False, 0.8), (True, 0.2)])
def test_the_compiler_agrees_with_the_interpreter(wild, share):
    programs = list(compiled(range(COUNT), wild))
    assert len(programs) >= share * COUNT
    for seed, program in programs:
        assert outputs(program, seed, "embedded") == outputs(program, seed, "interpreter"), seed


@pytest.mark.needs("jasminc")
@pytest.mark.parametrize("wild", [False, True])
def test_jasminc_agrees_on_results_and_on_what_compiles(wild):
    seeds = range(COUNT // 2)
    ours, theirs = {seed for seed, _ in compiled(seeds, wild)}, set()
    for seed in seeds:
        program = Program(random_program(seed, wild))
        try:
            official = outputs(program, seed, "jasminc")
        except JasminError:
            continue
        theirs.add(seed)
        assert official == outputs(program, seed, "interpreter"), seed
    assert theirs <= ours
    # The allocators differ, and jasminc sometimes gives up where there is a solution.
    assert len(ours - theirs) <= 1 + len(seeds) // 30


def test_the_output_is_the_same_every_time():
    for seed, program in compiled(range(15), wild=False):
        again = Program(random_program(seed))
        assert compile_module(program.module).text == compile_module(again.module).text, seed


@pytest.mark.parametrize("wild", [False, True])
def test_every_engine_reads_the_corners_alike(wild):
    seeds = range(wild, 5 * COUNT, 2)
    report = compare(seeds, wild=wild, corners=True)
    assert report.wrong == []
    assert report.counts["embedded compiler"] >= 0.7 * len(seeds)
