"""Seeded arguments for instructions, and their results as plain numbers."""

from jazzlab.targets.descriptor import Partial
from jazzlab.words import Concrete


def awkward(bits, rng):
    """A word made of lanes that are often extreme, since uniform values never carry far or saturate."""
    lane = min(bits, rng.choice([8, 16, 32, 64, bits]))
    top = 1 << lane - 1
    edges = [0, 1, top - 1, top, 2 * top - 1, rng.randrange(70) % (2 * top)]
    style = rng.random()
    lanes = [
        rng.choice(edges) if rng.random() < style else rng.getrandbits(lane) for _ in range(bits // lane)
    ]
    return sum(value << lane * index for index, value in enumerate(lanes))


def arguments_for(instruction, rng):
    arguments = [awkward(port.bits, rng) for port in instruction.inputs]
    if len(arguments) > 1 and instruction.inputs[0].bits == instruction.inputs[1].bits and rng.random() < 0.1:
        arguments[1] = arguments[0]
    return arguments


def results_of(instruction, arguments):
    """None if it traps; otherwise a number for each result, or None where that is undefined."""
    words = [Concrete(value, port.bits) for value, port in zip(arguments, instruction.inputs, strict=True)]
    trap = instruction.traps(Concrete(0, 1), words)
    if trap is not None and trap.value:
        return None
    numbers = []
    for result, port in zip(instruction.run(Concrete(0, 1), words), instruction.outputs, strict=True):
        if isinstance(result, Partial):
            result = result.value if result.defined.value else None
        assert result is None or result.bits == port.bits
        numbers.append(None if result is None else result.value)
    return numbers
