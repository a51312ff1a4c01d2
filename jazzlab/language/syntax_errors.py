"""Says what is wrong, and what to write, when the parser meets a token that cannot come next."""

from __future__ import annotations

from collections.abc import Sequence, Set

from jazzlab.errors import JasminError
from jazzlab.language.lexer import KEYWORDS, WORD_TYPES, Token
from jazzlab.source import Span

_CLOSERS = {"(": ")", "[": "]", "#[": "]", "{": "}"}
_STATEMENT_STARTS = frozenset({"reg", "stack", "inline", "if", "for", "while", "return"})


def explain(tokens: Sequence[Token], position: int, expected: Set[str]) -> JasminError:
    token = tokens[position]
    previous = tokens[position - 1] if position else token
    unclosed = _unclosed(tokens[:position])
    ended = _last_of_statement(tokens, position) if ";" in expected else None
    if ended and (not unclosed or unclosed[-1].text == "{"):
        after = Span(token.span.source, ended.span.end, ended.span.end)
        return JasminError("a `;` is missing here", after, hint="End the statement with `;`.")
    if error := _misplaced(token, previous, unclosed, expected):
        return error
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


def _misplaced(
    token: Token, previous: Token, unclosed: list[Token], expected: Set[str]
) -> JasminError | None:
    if token.text == "return" and previous.text in (";", "{", "}") and unclosed:
        hint = "Set the result in a variable, and return it after every `if` and loop has closed."
        return JasminError("`return` can only be the last statement of a function", token.span, hint=hint)
    if token.text in ("fn", "export") and unclosed and "while" in expected:
        hint = f"Add `}}` before line {token.span.line}: a function cannot stand inside another."
        return JasminError("this `{` is never closed", unclosed[-1].span, hint=hint)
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


def _last_of_statement(tokens: Sequence[Token], position: int) -> Token | None:
    """The token that a forgotten `;` would follow, if a new statement seems to begin at the fault."""
    token, previous, before = (tokens[max(0, position - back)] for back in range(3))
    if token.text in ("", "}") or token.text in _STATEMENT_STARTS or token.span.line > previous.span.line:
        return previous
    # A declaration takes the first name of the next line for one more variable.
    if before.type == previous.type == "NAME" and previous.span.line > before.span.line:
        return before
    return None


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
