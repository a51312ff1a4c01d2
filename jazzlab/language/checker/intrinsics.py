"""Statements that name an operation: `#ADD(x, y)`, `cf, x += y`, `#copy(a)` and their like."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from jazzlab.errors import JasminError, Unsupported
from jazzlab.language import ir, syntax
from jazzlab.language.checker import flags
from jazzlab.language.checker.conversions import check_receives, common_type, convert, word_type
from jazzlab.language.checker.expressions import Expressions, count
from jazzlab.language.checker.scope import NEWER, Scope, suggestion
from jazzlab.language.types import BOOL, ArrayType, Storage, Type, WordType, of_width
from jazzlab.targets import NAMES, Target, lookup
from jazzlab.targets.descriptor import Instruction

_BUILTIN = re.compile(r"swap|(un)?spill|declassify|randombytes|protect_ptr|copy(_(8|16|32|64|128|256))?")


def as_intrinsic(node: syntax.Assignment, value: syntax.Expr, default: WordType) -> syntax.Apply:
    """Rewrites `+`, `-` or `*` with two results as the operation `adc`, `sbb` or `mulu`."""
    if not isinstance(value, syntax.Infix) or value.operator.symbol not in ("+", "-", "*"):
        hint = (
            "Two results come from `cf, x += y;`, `cf, x -= y;`, `hi, lo = x * y;`, a call or an instruction."
        )
        message = f"this expression has one value, for {count(len(node.targets), 'target')}"
        raise JasminError(message, node.span, hint=hint)
    symbol, suffixes, operands = value.operator.symbol, [value.operator.suffix], [value.left, value.right]
    if symbol != "*":
        for position, operand in enumerate(operands):
            if isinstance(operand, syntax.Infix) and operand.operator.symbol == symbol:
                operands[position : position + 1] = operand.left, operand.right
                suffixes.append(operand.operator.suffix)
                break
        else:
            operands.append(syntax.Literal(False, value.span))
    suffix = next(filter(None, suffixes), f"{default.bits}u")
    if not re.fullmatch(r"\d+[su]|u\d+", suffix):
        raise JasminError(
            f"`{suffix}` has no carry", value.operator.span, hint="Use a word size, as in `+32u`."
        )
    name = {"+": "adc", "-": "sbb", "*": "mulu"}[symbol] + f"_{word_type(suffix).bits}"
    return syntax.Apply(syntax.Name(name, value.operator.span), True, tuple(operands), value.span)


def receivers(
    checker: Expressions,
    node: syntax.Assignment,
    targets: Sequence[syntax.Target],
    results: Sequence[Type],
    hint: str,
) -> tuple[ir.Target, ...]:
    if len(targets) != len(results):
        message = f"this gives {count(len(results), 'result')}, for {count(len(targets), 'target')}"
        raise JasminError(message, node.span, hint=hint)
    typed = tuple(checker.target(target, result) for target, result in zip(targets, results, strict=True))
    for target, result in zip(typed, results, strict=True):
        check_receives(target, result)
    return typed


def intrinsic(
    checker: Expressions, node: syntax.Assignment, call: syntax.Apply, notes: ir.Annotations, cast: str | None
) -> list[ir.Statement]:
    if _BUILTIN.fullmatch(call.name.text):
        if node.flags is not None or cast:
            raise JasminError(
                f"`#{call.name.text}` takes no `?{{}}` and no cast", node.span, hint="Remove it."
            )
        return [_builtin(checker, node, call, notes)]
    instruction = _find(call.name, checker.scope.target)
    if instruction.unlisted_flags:
        instruction = _either_version(checker.scope, node, instruction)
    results: list[Type] = [of_width(port.bits) for port in instruction.outputs]
    widened = _widened(node, instruction, cast) if cast else None
    if cast and not widened:
        checker.scope.warn(f"the cast `({cast})` changes nothing here, and {NEWER} refuses it", node.span)
    if widened:
        results = [WordType(widened) if isinstance(type_, WordType) else type_ for type_ in results]
    patterns = [entry for entry in node.flags or () if entry.key.text in flags.LABELS.values()]
    combined = flags.combined(checker.scope.target)
    kept = combined if patterns else ()
    targets = node.targets if node.flags is None else _place_implicit(node, instruction, kept)
    names = [port.implicit or str(of_width(port.bits)) for port in instruction.outputs]
    hint = (
        f"`#{instruction.name}` gives ({', '.join(names)}). `_` drops one result, and a leading "
        f"`?{{}},` all that are named in capitals."
    )
    typed = receivers(checker, node, targets, results, hint)
    arguments = checker.arguments(call, [of_width(port.bits) for port in instruction.inputs])
    for operand in (*arguments, *typed) if instruction.aligned else ():
        if _may_be_unaligned(operand):
            message = (
                f"`#{instruction.family}` faults unless `{operand.span.text}` is aligned. "
                f"Say that it is with `#aligned`, or load it first: {NEWER} may refuse it as it stands"
            )
            checker.scope.warn(message, operand.span)
    statements: list[ir.Statement] = [ir.Execute(typed, instruction, arguments, node.span, notes, widened)]
    written = {port.implicit: target for port, target in zip(instruction.outputs, typed, strict=True)}
    for entry in patterns:
        sources = [source for flag in combined if isinstance(source := written.get(flag), ir.Ref)]
        if len(sources) < 4 or not isinstance(entry.value, syntax.Name):
            hint = (
                f'Write `?{{ "{entry.key.text}" = name }}`, on an instruction that sets flags as #CMP does.'
            )
            raise JasminError(
                f"`{entry.key.text}` cannot be read from these flags", entry.key.span, hint=hint
            )
        target = checker.target(entry.value, BOOL)
        check_receives(target, BOOL)
        formula = flags.combine(entry.key.text, list(sources), entry.key.span, checker.scope.target)
        statements.append(ir.Assign(target, formula, node.span, {"inline": None}))
    return statements


def _either_version(scope: Scope, node: syntax.Assignment, instruction: Instruction) -> Instruction:
    """The descriptor that suits the targets, for an instruction whose results depend on Jasmin's version."""
    longer = instruction.with_all_flags
    if node.flags is None:
        newer = len(node.targets) == len(longer.outputs)
    else:
        newer = any(entry.key.text.upper() in instruction.unlisted_flags for entry in node.flags)
    if newer or node.flags is None:
        message = (
            f"`#{instruction.family}` has these results only in {NEWER if newer else 'Jasmin 2026.03'}. "
            "Every version accepts `?{CF = name}` in place of the flags"
        )
        scope.warn(message, node.span)
    return longer if newer else instruction


def _may_be_unaligned(operand: ir.Expr | ir.Target) -> bool:
    if isinstance(operand, ir.Element):
        return not operand.aligned and operand.var.storage is not Storage.REG
    return isinstance(operand, ir.Memory) and not operand.aligned


def _find(name: syntax.Name, target: Target) -> Instruction:
    table = target.instructions
    if instruction := table.find(name.text):
        return instruction
    if name.text.startswith("x86_"):
        today = name.text.removeprefix("x86_")
        raise JasminError(
            f"`#{name.text}` is the 2019 spelling", name.span, hint=f"Today it is written `#{today}`."
        )
    family = re.sub(r"(_[0-9us]*\d)+$", "", name.text)
    if family in table.UNSUPPORTED:
        raise Unsupported(
            f"the embedded engine has no `#{family}`", name.span, hint="`jasminc` can compile it."
        )
    if sizes := [
        known for known in table.names() if re.fullmatch(rf"{re.escape(family)}(_[0-9us]+)*", known)
    ]:
        hint = f"It comes as: {', '.join(f'#{size}' for size in sizes)}."
        raise JasminError(f"`#{family}` does not come in this size", name.span, hint=hint)
    others = [other for other in NAMES if lookup(other).instructions.find(name.text)]
    hint = suggestion(name.text.upper(), table.names(), "#")
    hint += "Instructions have their Intel names, with a size suffix." if target.embedded else ""
    hint += f" This code is for {target.name}, and that one is for {' or '.join(others)}." if others else ""
    hint = hint.strip() or f"This code is for {target.name}."
    raise JasminError(f"there is no instruction `#{name.text}`", name.span, hint=hint)


def _widened(node: syntax.Assignment, instruction: Instruction, cast: str) -> int | None:
    bits = instruction.outputs[-1].bits if instruction.outputs and instruction.mnemonic else 1
    if bits == 1 or "i" in cast or word_type(cast).bits < bits:
        hint = "A cast on a machine instruction only widens its result, as in `(64u)#ADD_32(x, y)`."
        raise JasminError(
            f"the result of `#{instruction.name}` cannot be cast with `({cast})`", node.span, hint=hint
        )
    return word_type(cast).bits if word_type(cast).bits > bits else None


def _place_implicit(
    node: syntax.Assignment, instruction: Instruction, kept_flags: Sequence[str]
) -> list[syntax.Target]:
    """All the targets in order, with those that `?{...}` stands for filled in."""
    implicit = [port.implicit for port in instruction.outputs if port.implicit]
    named: dict[str, syntax.Target] = {}
    for entry in node.flags or ():
        label, variable = entry.key.text.upper(), entry.value or entry.key
        if entry.key.text in flags.LABELS.values():
            continue
        if label not in implicit or label in named or not isinstance(variable, syntax.Name):
            hint = (
                f"`#{instruction.name}` sets {', '.join(implicit) or 'no flag'}. Name each once: "
                f"`?{{CF = carry}}`."
            )
            raise JasminError(
                f"`{entry.key.text}` is not a flag that can be named here", entry.key.span, hint=hint
            )
        named[label] = variable
    named = {flag: syntax.Name(flags.implicit(flag), node.span) for flag in kept_flags} | named
    explicit, targets = list(node.targets), []
    for port in instruction.outputs:
        if port.implicit:
            targets.append(named.get(port.implicit, syntax.Blank(node.span)))
        elif explicit:
            targets.append(explicit.pop(0))
    return targets + explicit


def _builtin(
    checker: Expressions, node: syntax.Assignment, call: syntax.Apply, notes: ir.Annotations
) -> ir.Builtin:
    name: Any = call.name.text.rstrip("_0123456789")
    arguments = tuple(map(checker.expression, call.arguments))
    types = [argument.type for argument in arguments]
    results: list[Type] = []
    if name in ("spill", "unspill"):
        usage = f"`() = #{name}(x, y);`, on `reg` variables"
        correct = all(
            isinstance(a, ir.Ref) and a.var.storage in (Storage.REG, Storage.REG_PTR) for a in arguments
        )
    elif name == "declassify":
        usage, correct = "`() = #declassify(x);`", len(types) == 1
    elif name == "swap":
        usage = "`x, y = #swap(x, y);`, on two arrays or two words of up to 64 bits"
        shared = common_type(*types) if len(types) == 2 else None
        correct = isinstance(shared, ArrayType) or (isinstance(shared, WordType) and shared.bits <= 64)
        if shared and correct:
            results, arguments = [shared, shared], tuple(convert(checker.scope, a, shared) for a in arguments)
    else:
        usage = f"`b = #{name}(a{', msf' * (name == 'protect_ptr')});`, on arrays"
        correct = (
            bool(types)
            and isinstance(types[0], ArrayType)
            and types[1:] == [checker.scope.address] * (name == "protect_ptr")
        )
        results = types[:1]
    if not correct:
        raise JasminError(f"`#{name}` cannot take these arguments", call.span, hint=f"Write {usage}.")
    statement = ir.Builtin(
        receivers(checker, node, node.targets, results, f"Write {usage}."), name, arguments, node.span, notes
    )
    if name != "copy":
        return statement
    copied = statement.targets[0].type
    assert isinstance(copied, ArrayType)
    bits = int(call.name.text.partition("_")[2] or checker.scope.address.bits)
    if copied.size % (bits // 8):
        message = f"{copied.size} bytes cannot be copied in words of {bits} bits"
        raise JasminError(
            message, call.span, hint=f"Name the size of the words: `#copy_{copied.element.bits}`."
        )
    return replace(statement, bits=bits)
