"""Says what is wrong, and what to write, when the parser meets a token that cannot come next."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from jazzlab.errors import JasminError
from jazzlab.language.lexer import KEYWORDS, WORD_TYPES, Token
from jazzlab.source import Span

_CLOSERS = {"(": ")", "[": "]", "#[": "]", "{": "}"}
_STATEMENT_STARTS = frozenset({"reg", "stack", "inline", "if", "for", "while", "return"})

# Habits from older Jasmin and from C: a pattern that covers the offending token, the cause, and the fix.
_HABITS = [
    (re.compile(pattern), cause, fix)
    for pattern, cause, fix in [
        (
            r"\(\s*(u\d+)\s*\)\s*\[([^\]]*)\]",
            "this is the 2019 spelling of a memory access",
            r"Today it is written `[:\1 \2]`.",
        ),
        (
            r"\(\s*u(\d+)\s*\)",
            "this is not how Jasmin writes a cast",
            r"Write `(\1u)`, or `(\1s)` to extend the sign.",
        ),
        (
            r"#(\w+(?:\s*=\s*(?:\"[^\"]*\"|\w+))?)\s+(?=[\w(\[#])|^\s*#(?:\w+\s*=.*)$",
            "this is the old spelling of an annotation",
            r"Annotations go in brackets: `#[\1]`.",
        ),
        (r"(\w+)\s*(\+|-)\2", "Jasmin has no `++` or `--`", r"Write `\1 \2= 1;`."),
        (
            r"\bfor\s*\(",
            "a `for` loop has no parentheses",
            "Write `for i = 0 to 4 { ... }`, with `inline int i;`.",
        ),
        (
            r"\w\s*(<=?|>=?|/|%|>>)([su]\w+)",
            "`\\1` and the first letter of `\\2` are read as one operator",
            r"Put a space after the operator: `\1 \2`.",
        ),
        (
            r"\breturn\s+[^;]*[^\w\s,;()][^;]*;|\breturn\s+\d\w*",
            "only variables can be returned",
            "Assign the value to a variable, and return that.",
        ),
    ]
]


def explain(tokens: Sequence[Token], position: int, expected: Set[str]) -> JasminError:
    token = tokens[position]
    previous = tokens[position - 1] if position else token
    unclosed = _unclosed(tokens[:position])
    if error := _habit(token.span) or _misplaced(token, previous, unclosed, expected):
        return error
    after_previous = Span(token.span.source, previous.span.end, previous.span.end)
    if ";" in expected and (not unclosed or unclosed[-1].text == "{") and _starts_anew(token, previous):
        return JasminError("a `;` is missing here", after_previous, hint="End the statement with `;`.")
    if unclosed and (not token.text or _CLOSERS[unclosed[-1].text] in expected):
        opening, closer = unclosed[-1], _CLOSERS[unclosed[-1].text]
        if not token.text:
            return JasminError(
                f"this `{opening.text}` is never closed", opening.span, hint=f"Add `{closer}`."
            )
        if token.text in (";", "{", "}", ")", "]") and closer != "}":
            hint = f"Close the `{opening.text}` of line {opening.span.line} first."
            return JasminError(f"a `{closer}` is missing before `{token.text}`", token.span, hint=hint)
    message = f"`{token.text[:40]}` cannot come here" if token.text else "the program ends too early"
    return JasminError(message, token.span, hint=f"Expected {_describe(expected)}.")


def _habit(span: Span) -> JasminError | None:
    line, column = span.source.line_text(span.line), span.column - 1
    skip = max(0, column - 100)
    start = span.start - column + skip
    for pattern, cause, fix in _HABITS:
        for match in pattern.finditer(line[skip : column + 100]):
            if start + match.start() <= span.start <= start + match.end():
                whole = Span(span.source, start + match.start(), start + match.end())
                return JasminError(match.expand(cause), whole, hint=match.expand(fix))
    return None


def _misplaced(
    token: Token, previous: Token, unclosed: list[Token], expected: Set[str]
) -> JasminError | None:
    if token.text == "return" and previous.text in (";", "{", "}") and unclosed:
        hint = "Set the result in a variable, and return it after every `if` and loop has closed."
        return JasminError("`return` can only be the last statement of a function", token.span, hint=hint)
    if token.text in WORD_TYPES | {"int", "bool"} and "stack" in expected and previous.text != "=":
        hint = f"Say where it lives: `reg {token.text}`, `stack {token.text}` or `inline {token.text}`."
        return JasminError("a variable needs a storage class before its type", token.span, hint=hint)
    if not unclosed and (token.text in _STATEMENT_STARTS or (token.text == "=" and "NAME" in expected)):
        hint = "Put it inside a function: `export fn f(reg u64 x) -> reg u64 { ... return x; }`."
        if previous is token or previous.text in (";", "}") or token.text == "=":
            return JasminError("a statement cannot stand outside a function", token.span, hint=hint)
    if (
        token.text in KEYWORDS
        and "NAME" in expected
        and "true" not in expected
        and "while" not in expected
        and unclosed
    ):
        return JasminError(f"`{token.text}` is a keyword", token.span, hint="Choose another name.")
    return None


def _starts_anew(token: Token, previous: Token) -> bool:
    return token.text in ("", "}") or token.text in _STATEMENT_STARTS or token.span.line > previous.span.line


def _unclosed(tokens: Sequence[Token]) -> list[Token]:
    stack: list[Token] = []
    for token in tokens:
        if token.text in _CLOSERS:
            stack.append(token)
        elif token.text in _CLOSERS.values():
            stack.pop()
    return stack


def _describe(expected: Set[str]) -> str:
    if "namespace" in expected:
        return "a definition: a function, `param`, a global, `type`, `namespace` or `require`"
    if "while" in expected:
        return "a statement or a declaration"
    if "true" in expected:
        return "an expression"
    kinds = {"NAME": "a name", "WORD": "a word type", "NUMBER": "a number", "STRING": "a string"}
    operators = {"+", "-", "*", "&", "|", "^", "&&", "||", "==", "!=", "?"}
    choices = [
        kinds.get(name, f"`{name}`")
        for name in sorted(expected - operators)
        if name in kinds or not name.isupper()
    ]
    return " or ".join([*choices[:8], "an operator"] if "+" in expected else choices[:8])
