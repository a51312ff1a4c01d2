"""Reads the text of a Python answer: turns IPython's syntax into plain Python, and lists its constructs."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator

from jazzlab.course.judges.constructs import Construct
from jazzlab.source import Source

_TIMED = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%time\s+")
_IPYTHON_LINE = re.compile(r"^(\s*)(?:(?:[\w, ]+=\s*)?(?:%%?[a-z]|!).*|\?\??[\w.]+|[\w.]+\?\??)\s*$")
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.MatMult: "@",
    ast.USub: "-", ast.Invert: "~",
}  # fmt: skip
# The functions that do an operator's work under another name, in builtins, `operator`, `math` and NumPy.
_SPELT_OUT = {
    "%": "mod imod fmod remainder divmod",
    "//": "floordiv ifloordiv floor_divide divmod",
    "/": "truediv itruediv divide",
    "*": "mul imul multiply prod",
    "+": "add iadd sum",
    "-": "sub isub subtract neg",
}
_INDIRECT = {"eval", "exec", "compile", "getattr", "import", "attrgetter", "methodcaller", "vars", "globals"}


def parse_python(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def plain_python(text: str) -> str:
    """`%time STATEMENT` becomes the statement. Other magics and shell escapes become `pass`."""
    lines = text.split("\n")
    # Only a line that Python refuses is changed, so that `%` in a string or a remainder stays.
    while True:
        try:
            parse_python(text := "\n".join(lines))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            line = lines[index]
            lines[index] = _IPYTHON_LINE.sub(r"\1pass", _TIMED.sub(r"\1", line))
            if lines[index] != line:
                continue
        except (ValueError, RecursionError, MemoryError):
            pass  # Running the answer reports it.
        return text


def python_constructs(answer: Source) -> list[Construct]:
    """Operators and names. `eval` stands for every way to run code that cannot be read here."""
    nodes = list(ast.walk(parse_python(answer.text)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return [
        Construct(name, answer.line_span(node.lineno), _expression(node))
        for node in nodes
        if isinstance(node, ast.expr | ast.stmt | ast.alias)
        for name in _names(node, node in called)
    ]


def _names(node: ast.AST, is_called: bool) -> Iterator[str]:
    match node:
        case ast.BinOp(left=ast.Constant(value=str() | bytes())):
            pass  # Formatting is not arithmetic.
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.UnaryOp(op=op) if type(op) in _OPERATORS:
            yield _OPERATORS[type(op)]
        case ast.Call(func=ast.Name(id="pow") | ast.Attribute(attr="pow")):
            yield "**" if len(node.args) == 2 and not node.keywords else "%"
        case ast.alias(name="*"):
            yield "eval"
        case ast.For() | ast.While():
            yield "loop"
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            yield name
            bare = name.strip("_")
            if name == "pow" and not is_called:
                yield "%"  # Under another name, it may be given a modulus.
            # A variable of the answer's own may be called `mod` or `sum`.
            if not isinstance(node, ast.Name) or name == "divmod":
                yield from (symbol for symbol, names in _SPELT_OUT.items() if bare in names.split())
            if name != "eval" and (bare in _INDIRECT or (name.startswith("__") and bare != "name")):
                yield "eval"


def _expression(node: ast.AST) -> str:
    if isinstance(node, ast.AugAssign):
        node = ast.BinOp(node.target, node.op, node.value)
    return ast.unparse(node) if isinstance(node, ast.expr) else ""
