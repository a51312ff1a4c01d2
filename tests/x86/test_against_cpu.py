"""Runs every form of every instruction on this processor and compares it with its descriptor."""

import ctypes
import random
import signal
import subprocess
import sys
from itertools import product

import pytest
from instruction_helpers import arguments_for, results_of

from jazzlab.targets import x86
from jazzlab.targets.descriptor import Kind
from jazzlab.words import Concrete
from jazzlab.words.concrete import signed

pytestmark = pytest.mark.needs("native")

# Each probe loads the machine from a block of 32-byte slots, runs one instruction, and stores it back.
SLOTS = {0: 0, 1: 32, 2: 64, 3: 96, "RAX": 128, "RDX": 160, "RCX": 192, "flags": 224}
FLAG_BITS = {"CF": 0, "PF": 2, "ZF": 6, "SF": 7, "OF": 11}
REGISTER_LETTER = {8: "b", 16: "w", 32: "d", 64: ""}
RUNS_PER_PROBE = 24
REAL = [i for members in x86.families().values() for i in members if i.mnemonic]


def immediates(operand, rng):
    bits = operand.immediate_bits
    small = [0, 1, 2, 7, 8, 15, 16, 17, 31, 32, 63, 64] if bits == 8 else [1]
    return [*small, (1 << bits) - 1, *(rng.getrandbits(bits) for _ in range(4))]


def probes(instruction):
    """Each is a tuple of (operand, kind, immediate value)."""
    rng = random.Random(instruction.name)
    for form in instruction.forms:
        yield from product(
            *(
                [
                    (operand, kind, value)
                    for kind in operand.kinds
                    for value in (immediates(operand, rng) if kind is Kind.IMMEDIATE else [None])
                ]
                for operand in form
            )
        )


def spell(index, operand, kind, value):
    """The operand's text, and the move and register that load and store it."""
    if kind is Kind.IMMEDIATE:
        return f"${signed(value, operand.immediate_bits) if operand.immediate_bits > 8 else value}", None
    if kind is Kind.MEMORY:
        return f"{SLOTS[index]}(%rdi)", None
    if kind is Kind.MMX:
        return f"%mm{index}", ("movq", f"%mm{index}")
    if kind is Kind.VECTOR:
        name = "%xmm0" if operand.register else f"%{'y' if operand.bits == 256 else 'x'}mm{index + 1}"
        return name, ("vmovdqu" if operand.bits == 256 else "movdqu", name)
    if operand.register:
        return "%cl", ("movq", "%rcx")
    register = f"%r{8 + index}"
    text = f"({register})" if kind is Kind.ADDRESS else register + REGISTER_LETTER[operand.bits]
    return text, ("movq", register)


def probe_text(label, instruction, probe):
    moves = [(SLOTS[name], "movq", f"%{name.lower()}") for name in ("RAX", "RDX", "RCX")]
    operands = []
    for index, (operand, kind, value) in enumerate(probe):
        if kind is not Kind.CONDITION:
            text, move = spell(index, operand, kind, value)
            operands.insert(0, text)
            moves += [(SLOTS[index], *move)] if move else []
    lines = [f".globl {label}", f"{label}:"]
    lines += [f"{move} {slot}(%rdi), {register}" for slot, move, register in moves]
    lines += ["pushq 224(%rdi)", "popfq"]
    lines += [f"{instruction.mnemonic.format(cc='c')} {', '.join(operands)}", "pushfq", "popq 224(%rdi)"]
    lines += [f"{move} {register}, {slot}(%rdi)" for slot, move, register in moves]
    return "\n".join([*lines, "emms", "ret", ""])


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes")
    texts = [probe_text(f"{i.name}_{n}", i, probe) for i in REAL for n, probe in enumerate(probes(i))]
    (folder / "probes.s").write_text("".join(texts) + '.section .note.GNU-stack,"",@progbits\n')
    subprocess.run(["cc", "-shared", "-o", "probes.so", "probes.s"], cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "probes.so"))


class Machine:
    def __init__(self, rng):
        self.memory = (ctypes.c_char * 320).from_buffer_copy(rng.randbytes(320))
        self.base = -ctypes.addressof(self.memory) % 32
        self.address = ctypes.c_void_p(ctypes.addressof(self.memory) + self.base)
        self.write("flags", 64, sum(rng.getrandbits(1) << bit for bit in FLAG_BITS.values()))

    def read(self, place, bits):
        if place in FLAG_BITS:
            return self.read("flags", 64) >> FLAG_BITS[place] & 1
        start = self.base + SLOTS[place]
        return int.from_bytes(self.memory[start : start + bits // 8], "little")

    def write(self, place, bits, value):
        if place in FLAG_BITS:
            bit = FLAG_BITS[place]
            place, bits, value = "flags", 64, self.read("flags", 64) & ~(1 << bit) | value << bit
        start = self.base + SLOTS[place]
        self.memory[start : start + bits // 8] = value.to_bytes(bits // 8, "little")


def place_of(port):
    if port.implicit:
        return port.implicit
    return "CF" if port.bits == 1 else port.operand


def only_jasmin_defines(instruction, arguments):
    """Flags that Jasmin's model gives a value although the manual leaves them to the processor."""
    if instruction.family not in ("SHL", "SAL", "SHR", "RCL", "RCR"):
        return ()
    bits = instruction.inputs[0].bits
    return ("CF", "OF") if arguments[1] & 31 >= bits else ()


def skip_without(instruction):
    from jazzlab.native.machine import cannot_run

    needs = [instruction.feature, "avx" if instruction.mnemonic.startswith("v") else None]
    if reason := cannot_run([need for need in needs if need]):
        pytest.skip(reason)


@pytest.mark.parametrize("instruction", [i for i in REAL if not i.side_effects], ids=lambda i: i.name)
def test_descriptor_agrees_with_the_processor(library, instruction):
    skip_without(instruction)
    rng = random.Random(instruction.name)
    compared = 0
    for number, probe in enumerate(probes(instruction)):
        fixed = {index: item for index, item in enumerate(probe) if item[1] is Kind.IMMEDIATE}
        for _ in range(RUNS_PER_PROBE // 4 if fixed else RUNS_PER_PROBE * 2):
            arguments = arguments_for(instruction, rng)
            machine = Machine(rng)
            for index, port in enumerate(instruction.inputs):
                if port.operand in fixed:
                    operand, _, value = fixed[port.operand]
                    arguments[index] = signed(value, operand.immediate_bits) % (1 << port.bits)
                machine.write(place_of(port), port.bits, arguments[index])
            expected = results_of(instruction, arguments)
            if expected is None:
                continue
            untouched = {flag: machine.read(flag, 1) for flag in FLAG_BITS}
            library[f"{instruction.name}_{number}"](machine.address)
            for port, value in zip(instruction.outputs, expected, strict=True):
                untouched.pop(port.implicit, None)
                if value is not None and port.implicit not in only_jasmin_defines(instruction, arguments):
                    assert machine.read(place_of(port), port.bits) == value, (probe, arguments, port)
                    compared += 1
            if instruction.family not in ("BT", "BTR", "BTS"):  # The manual leaves OF, SF and PF open.
                assert untouched == {flag: machine.read(flag, 1) for flag in untouched}
    assert compared >= 10


@pytest.mark.parametrize("instruction", [i for i in REAL if i.side_effects], ids=lambda i: i.name)
def test_effects_change_only_their_results(library, instruction):
    skip_without(instruction)
    machine = Machine(random.Random(0))
    machine.write(0, 64, machine.address.value)
    before = {name: machine.read(name, 64) for name in ("RAX", "RDX", "RCX")}
    library[f"{instruction.name}_0"](machine.address)
    changed = {name for name, value in before.items() if machine.read(name, 64) != value}
    assert changed == {port.implicit for port in instruction.outputs}


@pytest.mark.parametrize(
    ("name", "high", "low", "divisor"),
    [("DIV_64", 0, 1, 0), ("DIV_32", 5, 0, 5), ("IDIV_16", 0xFFFF, 0x8000, 0xFFFF), ("IDIV_64", 0, 2**63, 1)],
)
def test_a_division_traps_where_its_descriptor_says(library, name, high, low, divisor):
    instruction = x86.find(name)
    words = [Concrete(value, instruction.inputs[0].bits) for value in (high, low, divisor)]
    assert instruction.faults(*words).value == 1
    slots = [divisor, 0, 0, 0, low, high, 0, 0]
    state = b"".join(value.to_bytes(32, "little") for value in slots)
    script = f"import ctypes; ctypes.CDLL({library._name!r}).{name}_0(ctypes.create_string_buffer({state!r}))"
    assert subprocess.run([sys.executable, "-S", "-c", script], check=False).returncode == -signal.SIGFPE
