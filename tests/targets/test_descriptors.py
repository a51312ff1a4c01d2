"""Each ARM and RISC-V descriptor, against what the emulator does with the instruction that jasminc emits."""

import random
import re
import struct
from functools import cache
from itertools import product

import pytest

from jazzlab import Program, targets, toolchain
from jazzlab.targets.descriptor import Partial
from jazzlab.words.concrete import Concrete

ARCHS = ("arm-m4", "riscv")
EXTREMES = (
    0,
    1,
    2,
    31,
    32,
    33,
    0xFF,
    0x100,
    0x7FFF,
    0x8000,
    0xFFFF_8000,
    2**31 - 1,
    2**31,
    2**32 - 2,
    2**32 - 1,
)
SLOTS = 16
"""The words of one case: up to six operands, two that set the flags, and then the results."""
FIELDS = [(0, 32), (0, 1), (31, 1), (5, 11), (16, 16)]
CONSTANTS = {
    r"BF[CI]|[US]BFX": FIELDS,
    r"[US]XT[BH]": [(0,), (8,), (16,), (24,)],
    r"MOVT": [(0,), (0x8001,), (0xFFFF,)],
    r"S(LL|RL|RA)I": [(0,), (1,), (31,)],
    r"(ADD|AND|OR|XOR|SLT)I|SLTIU": [(-2048,), (-1,), (0,), (2047,)],
    r"LI": [(0,), (-1,), (0x12345FFF,)],
}
"""For the instructions whose last arguments must be constants, the values that are tried."""
UNTESTED = ("ADR", "ADRcc", "LA", "MULScc")
"""Three take only an address that the compiler chooses. jasminc emits the last, which Thumb-2 lacks."""


def machine_instructions(arch):
    table = targets.lookup(arch).instructions
    return [each for name in table.names() if (each := table.find(name)).mnemonic and name not in UNTESTED]


class Probe:
    """An export function that runs one instruction on each case in a buffer."""

    def __init__(self, name, instruction, constants):
        self.name, self.instruction = name, instruction
        self.conditional = instruction.name.endswith("cc")
        self.own = len(instruction.inputs) - self.conditional * (1 + len(instruction.outputs))
        self.constants = dict(enumerate(constants, self.own - len(constants)))
        self.words = [n for n, port in enumerate(instruction.inputs) if port.bits > 1]
        self.loads, self.stores = (
            instruction.name.startswith(p) for p in (("LDR", "LOAD"), ("STR", "STORE"))
        )
        # An accumulator is one register, so it is also the value that is kept.
        self.in_place = re.match(r"BF[CI]|MOVT|[US]MLAL|UMAAL|MULS", instruction.name) is not None

    def source(self, case):
        instruction, arguments, outputs = self.instruction, [], []
        for number, port in enumerate(instruction.inputs):
            if port.bits == 1:
                arguments.append(port.implicit or "vf")
            elif number in self.constants:
                arguments.append(str(self.constants[number]))
            elif self.loads and number == 0:
                arguments.append(f"[:u{port.bits} p]")
            elif self.stores and number > 0:
                arguments.append(f"[:u{port.bits} p + 32]")
            else:
                arguments.append(f"x{self.slot(number)}")
        arguments = [text.lower() for text in arguments]
        results = iter(range(2))
        for port in instruction.outputs:
            if port.bits == 1:
                outputs.append(port.implicit.lower())
            else:
                outputs.append(f"[:u{port.bits} p + 32]" if self.stores else f"y{next(results)}")
        used = sorted({text for text in arguments if text.startswith("x")})
        lines = [f"{x} = [p + {4 * int(x[1:])}];" for x in used]
        if any(port.bits == 1 for port in instruction.inputs):
            lines += ["s = [p + 24]; t = [p + 28];", "nf, zf, cf, vf = #CMP(s, t);"]
        lines.append(f"{', '.join(outputs)} = #{instruction.name}({', '.join(arguments)});")
        for place, (output, result) in enumerate(zip(outputs, self.results(case), strict=True)):
            if output.startswith("y"):
                lines.append(f"[p + {32 + 4 * place}] = {output};")
            elif not self.stores and (result is not None and self.compares_flag(place)):
                lines.append(f"s = 0; s = #MOVcc(1, {output}, s); [p + {32 + 4 * place}] = s;")
        return (
            f"export fn {self.name}(reg u32 p end) {{\n"
            "  reg u32 x0 x1 x2 x3 x4 x5 y0 y1 s t; reg bool nf zf cf vf;\n"
            f"  p = p; end = end; end = end + p;\n"
            f"  while (p < end) {{ {' '.join(lines)} p += {4 * SLOTS}; }} }}\n"
        )

    def compares_flag(self, place):
        """The carry of a conditional logical instruction is defined only if it is skipped."""
        logical = re.match(r"(AND|ORR|EOR|BIC|MVN|MOV)S|TST", self.instruction.name)
        return not (logical and self.instruction.outputs[place].implicit == "CF")

    def slot(self, number):
        kept = [n for n in self.words if n >= self.own]
        return kept.index(number) if self.in_place and number in kept else self.words.index(number)

    def results(self, case):
        compare = targets.lookup("arm-m4").instructions.find("CMP")
        flags = compare.semantics(Concrete(case[6], 32), Concrete(case[7], 32))
        flags = dict(zip(("NF", "ZF", "CF", "VF"), flags, strict=True))
        arguments = []
        for number, port in enumerate(self.instruction.inputs):
            if port.bits == 1:
                arguments.append(flags[port.implicit or "VF"])
            else:
                value = 0 if self.stores and number else self.constants.get(number, case[self.slot(number)])
                arguments.append(Concrete(value % 2**port.bits, port.bits))
        return self.instruction.semantics(*arguments)


def cases(seed):
    rng = random.Random(seed)

    def word():
        return rng.choice(EXTREMES) if rng.random() < 0.5 else rng.getrandbits(32)

    pairs = [*product(EXTREMES, repeat=2), *((word(), word()) for _ in range(75))]
    return [[a, b, *(word() for _ in range(6)), *[0] * (SLOTS - 8)] for a, b in pairs]


@cache
def probes(arch):
    found = []
    for instruction in machine_instructions(arch):
        plain = instruction.name.removesuffix("cc")
        tried = next((values for form, values in CONSTANTS.items() if re.fullmatch(form, plain)), [()])
        found += [Probe(f"f_{instruction.name}_{n}", instruction, each) for n, each in enumerate(tried)]
    return found


@pytest.mark.needs("jasminc", "cross-assemblers")
@pytest.mark.parametrize("arch", ARCHS)
def test_every_descriptor_agrees_with_the_emulator(arch):
    from jazzlab import emulator
    from jazzlab.native.memory import Region

    program = Program("".join(probe.source(cases(0)[0]) for probe in probes(arch)), arch=arch)
    assert not program.module.errors
    image, wrong = emulator.link(program.compile(), arch), {}
    for probe in probes(arch):
        tried = cases(probe.name)
        data = Region("p", bytearray(b"".join(struct.pack(f"<{SLOTS}I", *case) for case in tried)))
        (after,) = emulator.call(image, probe.name, [data, len(data.data)], [data]).contents
        compared = 0
        for case, got in zip(tried, struct.iter_unpack(f"<{SLOTS}I", after), strict=True):
            for place, result in enumerate(probe.results(case)):
                if isinstance(result, Partial):
                    result = result.value if result.defined.known else None
                if result is not None and probe.compares_flag(place):
                    compared += 1
                    if result.known != got[8 + place]:
                        wrong.setdefault(probe.name, (case[:8], place, result.known, got[8 + place]))
        assert compared >= len(tried), probe.name
    assert not wrong


@pytest.mark.needs("jasminc")
@pytest.mark.parametrize("arch", ARCHS)
def test_the_table_has_what_jasminc_has(arch):
    options = [*toolchain.tools.arch_options("jasminc", arch), "-help-intrinsics"]
    official = set(re.findall(r"(?m)^ - (\w+)", toolchain.tools.run("jasminc", options, "").text))
    families = targets.lookup(arch).instructions.families()
    plain = {name for name in families if not name.endswith("cc")}
    plain -= {name for name in plain if name.endswith("S") and name[:-1] in families}
    assert plain == official - {"copy", "swap", "protect_ptr"}


@pytest.mark.parametrize("arch", ARCHS)
def test_the_interpreter_computes_what_the_descriptor_does(arch):
    for probe in {probe.instruction: probe for probe in probes(arch)}.values():
        # A shift by 0 leaves flags undefined, which the interpreter refuses to read.
        tried = [case for case in cases(probe.name)[::23] if case[1] % 256]
        data = bytearray(b"".join(struct.pack(f"<{SLOTS}I", *case) for case in tried))
        Program(probe.source(tried[0]), arch=arch).call(probe.name, data, len(data), engine="interpreter")
        for case, got in zip(tried, struct.iter_unpack(f"<{SLOTS}I", data), strict=True):
            for place, result in enumerate(probe.results(case)):
                if probe.compares_flag(place):
                    assert (result.value if isinstance(result, Partial) else result).known == got[8 + place]
