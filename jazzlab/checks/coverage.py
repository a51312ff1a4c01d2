"""Writes the sentences of `Verdict.covers`: which inputs a proof covered."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from jazzlab.checks.contracts import Contract
from jazzlab.checks.given import Buffer, Case, SameAs, summarise
from jazzlab.checks.symbolic.inputs import ADDRESSES, Inputs
from jazzlab.language import ir


class Coverage:
    def __init__(self, function: ir.Function, requires: Contract | None) -> None:
        self.function = function
        self.requires = requires
        self.cases: list[Case] = []
        self._sizes: list[dict[str, int]] = []
        self._alignments: dict[str, int] = {}

    def add(self, case: Case, inputs: Inputs) -> None:
        self.cases.append(case)
        self._sizes.append({region.name: region.size for region in inputs.regions.values()})
        for region in inputs.regions.values():
            self._alignments[region.name] = max(region.alignment, self._alignments.get(region.name, 1))

    @staticmethod
    def which(case: Case, cases: Sequence[Case]) -> str:
        """A suffix for a message, such as " (with n = 3)", that identifies one case among several."""
        varying = [
            name
            for name, value in case.items()
            if isinstance(value, int) and any(c[name] != value for c in cases)
        ]
        return f" (with {', '.join(f'{name} = {case[name]}' for name in varying)})" if varying else ""

    def sentences(self, cases_given: int) -> list[str]:
        first = self.cases[0]
        fixed = {
            name: [value for case in self.cases if isinstance(value := case[name], int)] for name in first
        }
        fixed = {name: values for name, values in fixed.items() if values}
        sentences = [f"only {name} = {summarise(values)}" for name, values in fixed.items()]
        combinations = len(set(zip(*fixed.values(), strict=False)))
        if fixed and combinations < prod(len(set(values)) for values in fixed.values()):
            sentences.append(
                f"only the {combinations} combinations of those that `given` and `requires` allow"
            )
        for name, value in first.items():
            if isinstance(value, list) or (isinstance(value, Buffer) and value.contents is not None):
                sentences.append(f"only the given contents of {name}")
        free = [
            p.name for p in self.function.parameters if p.name not in first and p.name not in self._alignments
        ]
        if free:
            sentences.append(
                f"every value of {', '.join(free)}{' that is allowed below' if self.requires else ''}"
            )
        sentences += [
            f"{name} is the same as {value.name}"
            for name, value in first.items()
            if isinstance(value, SameAs)
        ]
        sentences += self._buffers(fixed)
        if self.requires:
            skipped = cases_given - len(self.cases)
            note = f" (no input does in {skipped} of the {cases_given} cases given)" if skipped else ""
            sentences.append(f"only inputs that satisfy: {self.requires.text}{note}")
        return sentences

    def _buffers(self, fixed: dict[str, list[int]]) -> list[str]:
        sentences = []
        for name in (p.name for p in self.function.parameters if p.name in self._alignments):
            sizes = [sizes.get(name, 0) for sizes in self._sizes]
            varies = len(set(sizes)) > 1
            length = next((other for other, values in fixed.items() if varies and values == sizes), None)
            size = f"{length or summarise(sizes)} bytes{', case by case' if varies and not length else ''}"
            stated = self.cases[0].get(name)
            contents = (
                "" if isinstance(stated, Buffer) and stated.contents is not None else ", with any contents"
            )
            aligned = f", aligned to {self._alignments[name]}" if self._alignments[name] > 1 else ""
            needed = "" if stated else " (as many as the code uses)"
            sentences.append(f"{name} points to {size}{needed}{aligned}{contents}")
        apart = "do not overlap, and " if len(sentences) > 1 else ""
        addresses = describe_addresses(self.function)
        return sentences and [*sentences, f"only buffers that {apart}start between addresses {addresses}"]


def describe_addresses(function: ir.Function) -> str:
    addresses = ADDRESSES[function.target.pointer_bits]
    ends = (addresses.start, addresses.stop)
    return " and ".join(f"2^{end.bit_length() - 1}" if end.bit_count() == 1 else hex(end) for end in ends)
