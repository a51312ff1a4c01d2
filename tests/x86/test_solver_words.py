"""The same semantics, run on the solver's words, gives the same results as on numbers."""

import random

import pytest
import z3
from instruction_helpers import arguments_for, awkward, results_of

from jazzlab.targets import x86
from jazzlab.targets.descriptor import Partial
from jazzlab.words import Concrete, Op
from jazzlab.words.solver import Symbolic


def value_of(word, variables, values):
    pairs = [(v.term, z3.BitVecVal(value, v.bits)) for v, value in zip(variables, values, strict=True)]
    return z3.simplify(z3.substitute(word.term, *pairs)).as_long()


@pytest.mark.parametrize("op", Op)
def test_operations_agree_on_corner_cases(op):
    rng = random.Random(op.name)
    variables = [Symbolic.variable(name, 8) for name in "ab"]
    word = variables[0].apply(op, variables[1])
    for _ in range(100):
        a, b = awkward(8, rng), awkward(8, rng)
        assert value_of(word, variables, (a, b)) == Concrete(a, 8).apply(op, Concrete(b, 8)).value


# Z3's Python interface is slow, so one member stands for each family, and one round for all of AES.
FAMILIES = [name for name in x86.families() if "AES" not in name or name == "AESKEYGENASSIST"]


@pytest.mark.parametrize("family", FAMILIES)
def test_descriptors_agree(family):
    rng = random.Random(family)
    instruction = x86.find(family)
    variables = [Symbolic.variable(f"x{index}", port.bits) for index, port in enumerate(instruction.inputs)]
    domain = Symbolic.variable("domain", 1)
    results, trap = instruction.run(domain, variables), instruction.traps(domain, variables)
    for _ in range(3):
        arguments = arguments_for(instruction, rng)
        expected = results_of(instruction, arguments)
        assert (expected is None) == (trap is not None and value_of(trap, variables, arguments) == 1)
        for result, value in zip(results, expected or (), strict=False):
            if isinstance(result, Partial):
                result = result.value if value_of(result.defined, variables, arguments) else None
            assert (None if result is None else value_of(result, variables, arguments)) == value


def test_the_solver_proves_a_rotation_by_shuffle():
    x = Symbolic.variable("x", 128)
    order = x.constant(0x0C0F0E0D_080B0A09_04070605_00030201, 128)
    (shuffled,) = x86.find("VPSHUFB").semantics(x, order)
    for count, answer in ((24, z3.unsat), (8, z3.sat)):
        rotated = x.join([lane.rotl(count) for lane in x.lanes(32)])
        assert z3.Solver().check(shuffled.term != rotated.term) == answer
