"""Groups a flat chain of operands and operators, without recursion."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.language.syntax import Expr, Infix, Operator, Prefix

_LOOSEST_FIRST = ("||", "&&", "== !=", "< <= > >=", "|", "^", "&", "<< >> <<r >>r", "+ -", "* / %", "! cast")
# A leading minus binds like a subtraction, so `-7 % 3` is `-(7 % 3)`.
PRECEDENCE = {symbol: level for level, symbols in enumerate(_LOOSEST_FIRST) for symbol in symbols.split()}


def associate(chain: Sequence[Expr | Operator]) -> Expr:
    operands: list[Expr] = []
    waiting: list[tuple[Operator, bool]] = []

    def reduce(level: int) -> None:
        while waiting and PRECEDENCE[waiting[-1][0].symbol] >= level:
            (operator, is_infix), right = waiting.pop(), operands.pop()
            if is_infix:
                left = operands.pop()
                operands.append(Infix(operator, left, right, left.span.to(right.span)))
            else:
                operands.append(Prefix(operator, right, operator.span.to(right.span)))

    after_operand = False
    for part in chain:
        if isinstance(part, Operator):
            if after_operand:
                reduce(PRECEDENCE[part.symbol])
            waiting.append((part, after_operand))
        else:
            operands.append(part)
        after_operand = not isinstance(part, Operator)
    reduce(0)
    return operands[0]
