"""A C test of a program's exports, on seeded inputs, with the answers that the interpreter gives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from jazzlab.checks.budget import DEFAULT_SECONDS, Budget, GaveUp, within_limits
from jazzlab.checks.verify.runs import allowed_inputs
from jazzlab.errors import JazzLabError
from jazzlab.language import ir
from jazzlab.language.flows import Flows, variables
from jazzlab.language.roles import pointer_parameters
from jazzlab.language.types import U8, ArrayType, WordType
from jazzlab.program import Program
from jazzlab.workspace.header import c_word, word_results

_LENGTHS = (0, 1, 67, 600)
_PER_LINE = 16
_PROGRAM = """\
/* The answers are those of JazzLab's interpreter on {name}.jazz. They show that this build agrees with the
   source, and not that the source meets a standard. */
#include <stdio.h>
#include <string.h>

#include "{name}.h"

static int checks, failures;

static void check(int holds, const char *what) {{
  checks++;
  if (!holds) failures++, printf("wrong: %s\\n", what);
}}

int main(void) {{
{cases}  printf("%d of %d checks pass\\n", checks - failures, checks);
  return failures != 0;
}}
"""


def c_test(program: Program, name: str, where: Mapping[str, Any]) -> tuple[str | None, dict[str, str]]:
    """The test, unless it would check nothing, and why each export that it leaves out is left out."""
    cases, left_out = [], {}
    for function in (f for f in program.module.functions.values() if f.kind == "export"):
        try:
            found = within_limits(
                lambda f=function: list(_cases(program, f, where)),  # type: ignore[misc]
                program.module,
                DEFAULT_SECONDS,
            )
            if not found:
                raise GaveUp("no input was found on which it has a result to compare")
            cases += found
        except (GaveUp, JazzLabError) as stop:
            left_out[function.name] = stop.reason if isinstance(stop, GaveUp) else stop.message
    return _PROGRAM.format(name=name, cases="".join(cases)) if cases else None, left_out


def _cases(program: Program, function: ir.Function, where: Mapping[str, Any]) -> Iterator[str]:
    types = [p.type for p in function.parameters] + [result.type for result in function.results]
    words = [t.element if isinstance(t, ArrayType) else t for t in types]
    if len(word_results(function)) > 2 or any(isinstance(w, WordType) and w.bits > 64 for w in words):
        raise GaveUp("plain C cannot pass its vectors or receive its results")
    if uses_random_bytes(function):
        raise GaveUp("it uses #randombytes")
    for before in allowed_inputs(function, where, _LENGTHS, Budget()):
        after = deepcopy(before)
        value = program.call(function.name, *after, engine="interpreter")
        results = value if isinstance(value, tuple) else (value,) * len(function.results)
        if "check(" in (case := _case(function, before, after, results)):
            yield case


def uses_random_bytes(function: ir.Function) -> bool:
    return any(isinstance(s, ir.Builtin) and s.name == "randombytes" for s in ir.statements(function))


def _case(function: ir.Function, before: Sequence[Any], after: Sequence[Any], results: Sequence[Any]) -> str:
    pairs = list(zip(function.results, results, strict=True))
    returned = iter(value for result, value in pairs if isinstance(result.type, ArrayType))
    pointers, flows = pointer_parameters(function), Flows(function)
    lines, arguments, checks = [], [], []
    for place, (parameter, old, new) in enumerate(zip(function.parameters, before, after, strict=True)):
        type_ = parameter.type
        if isinstance(old, int):
            assert isinstance(type_, WordType)
            arguments.append("0" if parameter in pointers else _number(old, type_))
            continue
        element = type_.element if isinstance(type_, ArrayType) else U8
        lines.append(_array(f"a{place}", element, old))
        is_address = isinstance(type_, WordType) and parameter not in pointers
        arguments.append("(uintptr_t)" * is_address + f"a{place}")
        if isinstance(type_, ArrayType):
            new = next(returned, None) if parameter.writable else None
        if new:
            lines += [_array(f"expected{place}", element, new)]
            checks.append((f"!memcmp(a{place}, expected{place}, sizeof a{place})", parameter.name))
    words = [(result, value) for result, value in pairs if isinstance(result.type, WordType)]
    for place, (result, value) in enumerate(words):
        if flows.sources([result], variables).isdisjoint(pointers):  # An address differs from run to run.
            assert isinstance(result.type, WordType)
            member = f".r{place}" * (len(words) > 1)
            checks.append((f"result{member} == {_number(value, result.type)}", "result"))
    call = f"{function.symbol}({', '.join(arguments)});"
    lines.append(f"__auto_type result = {call} (void)result;" if words else call)
    lines += [f'check({test}, "{function.symbol}: {what}");' for test, what in checks]
    return "  {\n" + "".join(f"    {line}\n" for line in lines) + "  }\n"


def _array(name: str, element: WordType, items: Sequence[int]) -> str:
    numbers = [f"{item % (1 << element.bits):#x}" for item in items or [0]]
    rows = (", ".join(numbers[at : at + _PER_LINE]) for at in range(0, len(numbers), _PER_LINE))
    return f"static _Alignas(64) {c_word(element)} {name}[] = {{" + ",\n      ".join(rows) + "};"


def _number(value: int, word: WordType) -> str:
    return f"({c_word(word)}){value % (1 << word.bits):#x}u"
