"""Translates a Jasmin function to a Python function, statement by statement."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from jazzlab.errors import Unsupported
from jazzlab.interpreter import machine
from jazzlab.interpreter.expressions import Writer
from jazzlab.interpreter.observer import Access
from jazzlab.language import ir, operators
from jazzlab.language.types import ArrayType, Type, WordType
from jazzlab.targets.descriptor import Partial, Result
from jazzlab.words import Op, concrete
from jazzlab.words.term import Term

_SUPPORT: list[Any] = [
    *(machine.element, machine.fault, machine.offset_in, machine.unset, machine.whole),
    *(operators.fits, operators.integer, operators.pack, concrete.compute, concrete.signed, Access, Op),
]


@lru_cache(maxsize=1024)
def translate(
    function: ir.Function, observed: bool, writing: Writing | None = None
) -> Callable[..., tuple[Any, ...]]:
    """Returns `run(machine, observer, *arguments)`, a Python function that gives the tuple of results."""
    writer = (writing or StatementWriter)(observed)
    parameters = ", ".join(map(writer.variable, function.parameters))
    writer.report("enter", writer.refer(function), f"[{parameters}]")
    writer.block(function.body)
    results = "".join([f"{writer.value(result)}, " for result in function.results])
    writer.report("leave")
    writer.line(f"return ({results})")
    setup = [
        f" {name} = {_initial(writer, var)}"
        for var, name in writer.names.items()
        if var not in function.parameters
    ]
    text = "\n".join([f"def run(m, observer, {parameters}):", *setup, *writer.lines])
    namespace: dict[str, Any] = {helper.__name__: helper for helper in _SUPPORT} | writer.objects
    try:
        exec(compile(text, f"<jasmin {function.name}>", "exec"), namespace)
    except SyntaxError as error:
        if "nested" not in error.msg:
            raise
        message = f"the interpreter cannot nest loops as deeply as `{function.name}` does"
        raise Unsupported(message, function.span, hint="Move the inner loops into a function.") from None
    run: Callable[..., tuple[Any, ...]] = namespace["run"]
    return run


def _initial(writer: Writer, var: ir.Var) -> str:
    if isinstance(var.type, ArrayType):
        return f"[None] * {var.type.size}" if var.data is None else writer.refer(list(var.data))
    return "None" if var.data is None else hex(int.from_bytes(var.data, "little"))


Writing = Callable[[bool], "StatementWriter"]
"""A class of writer."""


class StatementWriter(Writer):
    def block(self, statements: ir.Block) -> None:
        for statement in statements:
            match statement:
                case ir.Assign():
                    value = statement.value
                    self._assign(statement, [statement.target], [(self.atom(value), value.type)])
                case ir.Execute():
                    self._execute(statement)
                case ir.Builtin():
                    self._builtin(statement)
                case ir.Call():
                    self._call(statement)
                case ir.If():
                    with self.nested(f"if {self._condition(statement)}:"):
                        self.block(statement.then)
                    with self.nested("else:"):
                        self.block(statement.otherwise)
                case ir.For():
                    self._for(statement)
                case ir.While():
                    self._while(statement)
                case ir.Assert():
                    self.line(
                        f"if not {self.value(statement.condition)}: raise fault({self.refer(statement)})"
                    )

    def _assign(
        self, statement: ir.Statement, targets: Sequence[ir.Target], values: Sequence[tuple[str, Type]]
    ) -> None:
        written = []
        for target, (value, type_) in zip(targets, values, strict=True):
            if isinstance(target, ir.Ignore):
                continue
            if isinstance(target.type, WordType) and target.type != type_:
                value = self.save(f"{value} & {(1 << target.type.bits) - 1:#x}")
            written.append(f"({self.refer(target)}, {self.store(target, value)}, {value})")
        self.report("step", self.refer(statement), f"[{', '.join(written)}]")

    def _execute(self, statement: ir.Execute) -> None:
        instruction, domain = statement.instruction, Term.of(0, 1)
        arguments = [self.word(argument) for argument in statement.arguments]
        if instruction.variable_time or statement.touches_cache:
            self.report_operands(statement, arguments)
        elif instruction.timed_condition is not None:
            self.report_operands(statement, [arguments[instruction.timed_condition]])
        traps = instruction.traps(domain, arguments)
        assert traps is None or isinstance(traps, Term)
        self.fail_if(traps, statement)
        results = zip(statement.targets, instruction.run(domain, arguments), instruction.outputs, strict=True)
        kept = [
            (target, _terms(result), port)
            for target, result, port in results
            if not isinstance(target, ir.Ignore)
        ]
        texts = iter(self.formulas([term for _, terms, _ in kept for term in terms]))
        values = []
        for _, terms, port in kept:
            text = ("None", "{}", "{} if {} else None")[len(terms)].format(*[next(texts) for _ in terms])
            values.append((self.save(text), WordType(port.bits)))
        self._assign(statement, [target for target, _, _ in kept], values)

    def _builtin(self, statement: ir.Builtin) -> None:
        """Translates a builtin. A spill does nothing: the compiler refuses one that would be observable."""
        values = [(self.save(self.value(argument)), argument.type) for argument in statement.arguments]
        match statement.name:
            case "copy":
                self.line(f"whole({values[0][0]}, {self.refer(statement.arguments[0])})")
            case "swap":
                values.reverse()
            case "declassify":
                self.report("declassify", values[0][0])
            case "randombytes" | "clear":
                array = statement.targets[0].type
                assert isinstance(array, ArrayType)
                fresh = (
                    f"[None] * {array.size}" if statement.name == "clear" else f"list(m.random({array.size}))"
                )
                values = [(self.save(fresh), array)]
        self._assign(statement, statement.targets, values[: len(statement.targets)])

    def _call(self, statement: ir.Call) -> None:
        writing: Writing = type(self)
        callee = self.refer(translate(statement.function, self.observed, writing))
        arguments = ", ".join([self.atom(argument) for argument in statement.arguments])
        results = self.save(f"{callee}(m, observer, {arguments})")
        values = [(f"{results}[{n}]", result.type) for n, result in enumerate(statement.function.results)]
        self._assign(statement, statement.targets, values)

    def _condition(self, statement: ir.If | ir.While) -> str:
        condition = self.atom(statement.condition)
        self.report("branch", self.refer(statement), f"bool({condition})")
        return condition

    def _for(self, loop: ir.For) -> None:
        counter = self.variable(loop.counter)
        values = f"m.count_through({self.atom(loop.first)}, {self.atom(loop.last)}, {self.refer(loop)})"
        with self.nested(f"for {counter} in {values}:"):
            self._assign(loop, [ir.Ref(loop.counter, loop.span)], [(counter, loop.counter.type)])
            self.block(loop.body)

    def _while(self, loop: ir.While) -> None:
        unrolled = self.save("m.unrolled")
        with self.nested("while True:"):
            self.line(f"m.repeat({unrolled}, {self.refer(loop)})")
            self.block(loop.before)
            self.line(f"if not {self._condition(loop)}: break")
            self.block(loop.body)


def _terms(result: Result) -> list[Term]:
    """No term for an undefined result, one for a value, two for a value and when it is defined."""
    words = [] if result is None else list(result) if isinstance(result, Partial) else [result]
    return [word for word in words if isinstance(word, Term)]
