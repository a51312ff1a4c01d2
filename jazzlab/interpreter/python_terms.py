"""Terms -> Python expressions on unsigned integers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from jazzlab.words import Op
from jazzlab.words.term import Term

# `a`, `b`, `c` are the operands; `mask` and `top` are the ones and the sign bit of `a`'s width.
_TEMPLATES = {
    Op.ADD: "({a} + {b} & {mask})",
    Op.SUB: "({a} - {b} & {mask})",
    Op.MUL: "({a} * {b} & {mask})",
    Op.AND: "({a} & {b})",
    Op.OR: "({a} | {b})",
    Op.XOR: "({a} ^ {b})",
    Op.SHL: "({a} << min({b}, {bits}) & {mask})",
    Op.LSHR: "({a} >> {b})",
    Op.ASHR: "(({a} ^ {top}) - {top} >> {b} & {mask})",
    Op.EQ: "({a} == {b})",
    Op.ULT: "({a} < {b})",
    Op.SLT: "({a} ^ {top} < {b} ^ {top})",
    "choose": "({b} if {a} else {c})",
}
# Python's own parser allows only so much nesting.
_LONGEST_INLINE = 200


def python(roots: Sequence[Term], save: Callable[[str], str]) -> list[str]:
    """An expression for each root. `save` puts a shared part in a temporary, and returns its name."""
    uses = Counter(roots)
    order: list[Term] = []
    seen: set[Term] = set()
    stack = [(root, False) for root in roots]
    while stack:
        term, finished = stack.pop()
        if finished:
            order.append(term)
        elif term not in seen:
            seen.add(term)
            uses.update(term.parts)
            stack += [(term, True), *((part, False) for part in term.parts)]
    texts: dict[Term, str] = {}
    for term in order:
        text = _text(term, [texts[part] for part in term.parts])
        texts[term] = save(text) if term.parts and (uses[term] > 1 or len(text) > _LONGEST_INLINE) else text
    return [texts[root] for root in roots]


def _text(term: Term, operands: list[str]) -> str:
    if not operands:
        return term.name or hex(term.number)
    a, bits, mask = operands[0], term.parts[0].bits, hex((1 << term.bits) - 1)
    top = hex(1 << bits - 1)
    match term.kind:
        case "extract":
            shifted = f"{a} >> {term.number}" if term.number else a
            return f"({shifted})" if term.number + term.bits == bits else f"({shifted} & {mask})"
        case "concat":
            return a if term.parts[1].known == 0 else f"({a} | {operands[1]} << {bits})"
        case "sext":
            return f"(({a} ^ {top}) - {top} & {mask})"
        case "lookup":
            return f"{term.table}[{a}]"
        case Op.SHL if (count := term.parts[1].known) is not None:
            return f"({a} << {min(count, bits)} & {mask})"
        case Op.UDIV | Op.UREM | Op.SDIV | Op.SREM:
            return f"compute(Op.{term.kind.name}, {a}, {operands[1]}, {bits})"
    return _TEMPLATES[term.kind].format(
        **dict(zip("abc", operands, strict=False)), mask=mask, top=top, bits=bits
    )
