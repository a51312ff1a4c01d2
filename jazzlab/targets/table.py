"""The table of a 32-bit processor: its own descriptors, and the operations that Jasmin has everywhere."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from jazzlab.targets.arithmetic import add_with_carry, subtract_with_borrow, wide_product
from jazzlab.targets.descriptor import Instruction, Port, Result
from jazzlab.words import Word

WORD, HALF, BYTE, BOOL = Port(32), Port(16), Port(8), Port(1)
Semantics = Callable[..., Sequence[Result]]


class Table:
    UNSUPPORTED: frozenset[str] = frozenset()

    def __init__(self, instructions: Callable[[], Iterable[Instruction]]) -> None:
        self._instructions = instructions

    @cached_property
    def _by_name(self) -> dict[str, Instruction]:
        return {each.name: each for each in (*self._instructions(), *_portable())}

    @cached_property
    def _by_family(self) -> dict[str, list[Instruction]]:
        found: dict[str, list[Instruction]] = {}
        for instruction in self._by_name.values():
            found.setdefault(instruction.family, []).append(instruction)
        return found

    def find(self, name: str) -> Instruction | None:
        """A name with no suffix means the first of its family."""
        return self._by_family[name][0] if name in self._by_family else self._by_name.get(name)

    def names(self) -> list[str]:
        return list(self._by_name)

    def families(self) -> dict[str, list[Instruction]]:
        return self._by_family


def single(name: str, summary: str, inputs: Sequence[Port], compute: Callable[..., Word]) -> Instruction:
    """An instruction whose one result is a word."""
    return Instruction(name, summary, tuple(inputs), (WORD,), lambda *words: [compute(*words)], name)


def store(name: str, port: Port) -> Instruction:
    return Instruction(name, f"Stores {port.bits} bits.", (port,), (port,), lambda word: [word], name)


def load(name: str, port: Port, signed: bool = False) -> Instruction:
    filling = "" if port is WORD else f", and extends them with {'their sign' if signed else 'zeros'}"
    return single(name, f"Loads {port.bits} bits{filling}.", [port], lambda word: word.resize(32, signed))


def _portable() -> Iterator[Instruction]:
    """Whether `jasminc` can compile one of these depends on the processor and the size."""
    for bits in (32, 8, 16, 64, 128, 256):
        word = Port(bits)
        for family, summary, semantics in (
            ("adc", "Adds two words and a carry, giving the carry and the sum.", add_with_carry),
            ("sbb", "Subtracts a word and a borrow, giving the borrow and the rest.", subtract_with_borrow),
        ):
            yield Instruction(f"{family}_{bits}", summary, (word, word, BOOL), (BOOL, word), semantics)
        summary = "Multiplies two unsigned words into a high and a low word."
        yield Instruction(f"mulu_{bits}", summary, (word, word), (word, word), wide_product)
        summary = "Gives a word unchanged, or all ones under misspeculation."
        yield Instruction(f"protect_{bits}", summary, (word, WORD), (word,), lambda value, _: [value])
    summary = "Stops speculation and gives a misspeculation flag that is clear."
    yield Instruction("init_msf", summary, (), (WORD,), lambda a: [a.constant(0, 32)], side_effects=True)
    summary = "Sets the misspeculation flag if the condition of the branch just taken is in fact false."
    yield Instruction("update_msf", summary, (BOOL, WORD), (WORD,), lambda c, f: [c.choose(f, f.like(-1))])
    yield Instruction("mov_msf", "Copies the misspeculation flag.", (WORD,), (WORD,), lambda flag: [flag])
