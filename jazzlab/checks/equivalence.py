"""Proves that two functions compute the same thing, or finds an input on which they differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from jazzlab.checks.budget import DEFAULT_SECONDS
from jazzlab.checks.contracts import Contract, ContractError, lanes, limbs
from jazzlab.checks.given import Given
from jazzlab.checks.question import (
    Question,
    ask,
    concrete_result,
    fault_verdict,
    safe,
    symbolic_result,
)
from jazzlab.checks.replay import Outcome, named, replay
from jazzlab.checks.symbolic.inputs import Inputs, Pointed, as_argument, concrete_names
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Node
from jazzlab.checks.symbolic.storage import Value, cells_of, word_of
from jazzlab.errors import EMBEDDED
from jazzlab.language import ir
from jazzlab.language.flows import Flows
from jazzlab.language.types import INT, ArrayType, Type, width
from jazzlab.verdict import Verdict

_COMPARED_BYTES = 8


def equiv(
    module: ir.Module,
    f: str,
    g: str,
    *,
    given: Given = None,
    requires: str | None = None,
    adapter: str | None = None,
    ensures: str | None = None,
    where: Mapping[str, Any] | None = None,
    timeout: float = DEFAULT_SECONDS,
    other: ir.Module | None = None,
) -> Verdict:
    """Whether `f` and `g` never fault, return the same bytes and leave the same bytes in every buffer.

    `given` and `requires` speak of the parameters of `f`. `adapter` computes the arguments of `g` from
    them. `ensures` replaces the comparison of results by a relation between `res1` and `res2`.
    `other` is the module of `g`, if that is another one. It may be for another target.
    """
    if other is not None:
        pair = module.function(f), other.function(g)
        if error := module.errors.get(f) or other.errors.get(g):
            return Verdict("unknown", EMBEDDED, error.message, error.span, error.hint)
        accesses = (node for each in pair for node in Flows(each).nodes if isinstance(node, ir.Memory))
        if module.target.pointer_bits != other.target.pointer_bits and (access := next(accesses, None)):
            message = f"{module.target.name} and {other.target.name} have addresses of different widths"
            return Verdict("unknown", EMBEDDED, message, access.span, "Pass the data as `reg ptr` arrays.")
        g = f"{g} (the second, for {other.target.name})" if f == g else g
        functions = {f: pair[0], g: replace(pair[1], name=g)}
        module = ir.Module((*module.definitions, *other.definitions), functions, {}, {}, target=module.target)
    clauses = (module, module.function(f), given, requires, where)
    return ask(lambda: _Equivalence(g, adapter, ensures, *clauses), module, timeout)


class _Equivalence(Question):
    def __init__(self, g: str, adapter: str | None, ensures: str | None, *clauses: Any) -> None:
        super().__init__(*clauses)
        f, self.other = self.function.name, self.module.function(g)
        self.adapter = None if adapter is None else Contract("adapter", adapter, self.where)
        self.ensures = None if ensures is None else Contract("ensures", ensures, self.where)
        if adapter is None:
            hint = f"Compute the arguments of `{g}` from those of `{f}`, as in `adapter (x, y[::-1])`."
            self._match("take", self.function.parameters, self.other.parameters, hint)
        if ensures is None:
            hint = "Say how the results are related, as in `ensures res1 == limbs(res2, 26)`."
            self._match("return", self.function.results, self.other.results, hint)

    def _match(
        self, verb: str, left: Sequence[ir.Var | ir.Ref], right: Sequence[ir.Var | ir.Ref], hint: str
    ) -> None:
        if [_shape(item.type) for item in left] != [_shape(item.type) for item in right]:
            ours, theirs = (", ".join(str(item.type) for item in side) or "nothing" for side in (left, right))
            raise ContractError(
                f"`{self.function.name}` {verb}s {ours}, but `{self.other.name}` {verb}s {theirs}", hint=hint
            )

    def claims(self, inputs: Inputs) -> Iterator[Integer]:
        domain = Integer.of(inputs.graph.true)
        first = self.run(self.function, inputs.arguments, inputs)
        adapted = self._adapt(
            self.adapter.symbolic(inputs.names()) if self.adapter else list(inputs.names().values())
        )
        arguments = [
            _as_value(p.type, value, domain) for p, value in zip(self.other.parameters, adapted, strict=True)
        ]
        second = self.run(self.other, arguments, inputs)
        yield from safe(first.hazards + second.hazards)
        if first.results is None or second.results is None:
            return
        if self.ensures:
            results = {
                "res1": symbolic_result(self.function, first, inputs),
                "res2": symbolic_result(self.other, second, inputs),
            }
            yield self.ensures.condition(inputs.names() | results, domain)
        else:
            for a, b in zip(first.results, second.results, strict=True):
                yield from _same(a, b, domain)
        for region in inputs.regions.values():
            ours, theirs = (run.memory.read(region, 0, region.size) for run in (first, second))
            yield from _same(ours, theirs, domain)

    def _adapt(self, values: Any) -> list[Any]:
        """The adapter's value as one item for each parameter of the second function."""
        parameters = self.other.parameters
        if self.adapter is None:
            pairs = zip(self.function.parameters, parameters, values, strict=True)
            return [_reinterpreted(value, ours.type, theirs.type) for ours, theirs, value in pairs]
        items = list(values) if isinstance(values, tuple) else [values]
        if len(items) != len(parameters):
            raise ContractError(
                f"`adapter` must be a tuple of the {len(parameters)} arguments of `{self.other.name}`"
            )
        for parameter, item in zip(parameters, items, strict=True):
            if not _suits(parameter.type, item, self.other.target.pointer_bits):
                raise ContractError(
                    f"`adapter` does not give a value for `{parameter.type} {parameter.name}`"
                )
        return items

    def judge(self, arguments: Sequence[Any]) -> Verdict | None:
        names = concrete_names(self.function, arguments)
        adapted = self._adapt(self.adapter.concrete(names) if self.adapter else list(names.values()))
        others = [
            _as_argument(p.type, value) for p, value in zip(self.other.parameters, adapted, strict=True)
        ]
        first, second = (
            replay(self.function, arguments),
            replay(self.other, others, named(self.function, arguments)),
        )
        witness = self.witness(arguments, first, second)
        if first.error and second.error:
            message = f"both functions fault on some inputs: {first.error.message}"
            return Verdict(
                "unknown",
                EMBEDDED,
                message,
                first.error.span,
                "Rule those inputs out with `requires`.",
                witness,
            )
        if first.error or second.error:
            return fault_verdict(first if first.error else second, witness)
        if difference := self._difference(names, first, second):
            return Verdict(
                "fails", EMBEDDED, f"`{first.function}` and `{second.function}` {difference}", witness=witness
            )
        return None

    def _difference(self, names: Mapping[str, Any], first: Outcome, second: Outcome) -> str | None:
        if self.ensures:
            results = {
                "res1": concrete_result(self.function, first),
                "res2": concrete_result(self.other, second),
            }
            if not self.ensures.concrete({**names, **results}):
                return "return results that break `ensures`"
        elif _flattened(self.function, first) != _flattened(self.other, second):
            return "return different results"
        changed = next((name for name, data in first.buffers.items() if data != second.buffers[name]), None)
        return changed and f"leave different bytes in `{changed}`"

    def success(self) -> Verdict:
        covers = []
        if self.adapter:
            covers.append(f"`{self.other.name}` is called on {self.adapter.text}, each word modulo its size")
        results = f"results related by: {self.ensures.text}" if self.ensures else "the same results"
        covers.append(f"neither function faults, and they give {results}, and the same bytes in every buffer")
        relation = "related as stated" if self.ensures else "equivalent"
        return Verdict(
            "holds",
            EMBEDDED,
            f"`{self.function.name}` and `{self.other.name}` are {relation}",
            covers=tuple(covers),
        )


def _shape(type_: Type) -> int | None:
    """Values of one shape are compared bit for bit, so that u32[12] matches u128[3]."""
    return None if type_ == INT else 8 * type_.size if isinstance(type_, ArrayType) else width(type_)


def _reinterpreted(value: Any, source: Type, target: Type) -> Any:
    if isinstance(source, ArrayType) and source != target:
        value = limbs(value, source.element.bits)
    return lanes(value, target.element.bits) if isinstance(target, ArrayType) and source != target else value


def _suits(type_: Type, value: object, pointer_bits: int) -> bool:
    if isinstance(type_, ArrayType):
        return (
            isinstance(value, list | tuple)
            and len(value) == type_.length
            and all(_suits(type_.element, v, pointer_bits) for v in value)
        )
    return isinstance(value, int | Integer) or (isinstance(value, Pointed) and _shape(type_) == pointer_bits)


def _as_value(type_: Type, value: Any, domain: Integer) -> Value:
    if isinstance(type_, ArrayType):
        return [cell for item in value for cell in cells_of(domain.like(item).bits(type_.element.bits))]
    if isinstance(value, Pointed):
        value = Integer.of(value.pointer)
    return value if type_ == INT else domain.like(value).bits(width(type_))


def _as_argument(type_: Type, value: Any) -> Any:
    return value.pointer if isinstance(value, Pointed) else as_argument(type_, value)


def _same(a: Value, b: Value, domain: Integer) -> Iterator[Integer]:
    if isinstance(a, int | Integer) and isinstance(b, int | Integer):
        yield domain.like(a) == b
    elif isinstance(a, Node) and isinstance(b, Node) and a.bits == 1:
        yield Integer.of(a) == Integer.of(b)
    else:
        left, right = (cells_of(side) if isinstance(side, Node) else side for side in (a, b))
        assert isinstance(left, list) and isinstance(right, list)
        for start in range(0, len(left), _COMPARED_BYTES):
            x, y = (
                word_of(side[start : start + _COMPARED_BYTES], domain.graph.true)[0] for side in (left, right)
            )
            yield Integer.of(x) == Integer.of(y)


def _flattened(function: ir.Function, outcome: Outcome) -> list[Any]:
    """Each result as one unsigned number, so that results of one size compare bit for bit."""
    flat = []
    for result, value in zip(function.results, outcome.results, strict=True):
        number = limbs(value, result.type.element.bits) if isinstance(result.type, ArrayType) else value
        flat.append(number if (bits := _shape(result.type)) is None else number % (1 << bits))
    return flat
