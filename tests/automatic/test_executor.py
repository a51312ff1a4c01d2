"""The formulas of a symbolic run, evaluated on an input, give what the interpreter gives."""

import random

import pytest
from random_programs import BUFFER, random_program

from jazzlab import Program
from jazzlab.checks.budget import Budget
from jazzlab.checks.deciding.decider import possible
from jazzlab.checks.given import Buffer
from jazzlab.checks.symbolic.executor import execute
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.inputs import Inputs
from jazzlab.checks.symbolic.node import cone, evaluate


@pytest.mark.parametrize("seed", range(30))
def test_random_programs(seed):
    program = Program(random_program(seed))
    function = program.module.functions["f"]
    inputs = Inputs(Graph(Budget()), function, {"p": Buffer(BUFFER)})
    run = execute(function, inputs.arguments, inputs, lambda flag: possible(inputs, flag))
    after = [byte.word for byte in inputs.buffers(run.memory)["p"]]
    faults = [hazard.flag for hazard in run.hazards]
    rng = random.Random(seed)
    for _ in range(2):
        sample = {f"p[{n}]": rng.choice([0, 255, rng.getrandbits(8)]) for n in range(BUFFER)}
        (buffer,) = inputs.concrete(sample)
        program.call("f", buffer, engine="interpreter")
        values = evaluate(cone(after + faults), sample)
        assert not any(values[flag].value for flag in faults)
        assert bytes(values[byte].value for byte in after) == buffer
