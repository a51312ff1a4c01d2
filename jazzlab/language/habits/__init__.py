"""Recognises C, Rust, Python and old Jasmin in a statement that does not parse, and respells it.

Every rule that matches rewrites the statement in turn, so that several habits in one line are all put right.
The result is offered only if it parses. It may import the rest of `language`, except the parser that calls
it.

    parse(Source.of("fn f(reg u64 i) { i++; }"))    # raises, with the hint "Write `i += 1;`."
"""

from __future__ import annotations

import re
from collections.abc import Callable

from jazzlab.errors import JasminError
from jazzlab.language.habits import declarations, expressions, statements
from jazzlab.source import Span

_LONGEST = 300
# `//=`, and `//` before a last operand, are taken for Python's division.
_COMMENT = re.compile(r"//(?!= *\w+;?\n| *(?:\d+;?|\w+;)\n)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# A brace after `=` opens a list of values, and one after `?` names flags. Neither is a block.
_PUNCTUATION = re.compile(r'"[^"\n]*"|(?P<open>[(\[]|[=?]\s*\{)|(?P<close>[)\]])|[;{}\n]')
_HEADING = re.compile(r"\s*(?:else|(?:else\s+)?(?:if|while|for)\s*\(.*\))\s*", re.DOTALL)
_REQUIRE = re.compile(r"\s*(?:require|from)\b")
_ANNOTATIONS = re.compile(r"(?:\s*#\[[^\]]*\])+")
_GUARD = re.compile(r"\bif\b[^;{}]*\{\s*\Z")


def respelled(fault: Span, parses: Callable[[str], bool]) -> JasminError | None:
    """The error for a habit in the statement at `fault`, or None if none is recognised."""
    code = _COMMENT.sub(lambda comment: re.sub(r".", " ", comment[0]), fault.source.text)
    start, end, nested = _statement(code, fault.start)
    if end - start > _LONGEST:
        return None
    declaring = declarations.LOCAL if nested else declarations.TOP_LEVEL
    text, cause, notes = code[start:end], None, []
    for rule in (*statements.RULES, *declaring, *expressions.RULES):
        if match := rule.pattern.search(text):
            where = Span(fault.source, start + match.start(), start + match.end())
            if rule.rewrite is None:
                return None if cause else JasminError(match.expand(rule.cause), where, hint=rule.note)
            before, text = text, rule.pattern.sub(rule.rewrite, text)
            if text != before:
                cause = cause or (match.expand(rule.cause), where)
                notes.append(rule.note)
    text = " ".join(text.split())
    for fixed in (text, f"{text};"):
        if cause and any(map(parses, _programs(fixed))):
            return JasminError(
                *cause, hint=" ".join([f"Write `{fixed}`.", *dict.fromkeys(filter(None, notes))])
            )
    return None


def _statement(code: str, position: int) -> tuple[int, int, bool]:
    """Where the statement or heading at `position` starts and ends, and whether it is inside a block."""
    start, end, brackets, blocks = 0, len(code), 0, 0
    for mark in _PUNCTUATION.finditer(code):
        if mark["open"]:
            brackets += 1
        elif brackets:
            brackets -= bool(mark["close"]) or mark[0] == "}"
        elif mark[0] == "\n" and _HEADING.fullmatch(code, start, mark.start()):
            continue
        elif mark.start() >= position and mark[0] in ";{}\n":
            end = mark.end() if mark[0] in ";{" else mark.start()
            break
        elif mark[0] in ";{}" or (mark[0] == "\n" and _REQUIRE.match(code, start, mark.start())):
            opens = mark[0] == "{" and "namespace" not in code[start : mark.start()].split()
            start, blocks = mark.end(), max(0, blocks + opens - (mark[0] == "}"))
    guard = _GUARD.search(code, max(0, start - _LONGEST), start)
    if guard and (jump := re.compile(r"\s*(break|continue)\s*;\s*\}").match(code, start)):
        return guard.start(), jump.end(), True
    if annotations := _ANNOTATIONS.match(code, start, position):
        start = annotations.end()
    text = code[start:end]
    return end - len(text.lstrip()), start + len(text.rstrip()), blocks > 0


def _programs(text: str) -> list[str]:
    """Whole programs in which the suggestion might stand."""
    text = text.replace("...", "") + "\n" + "}" * (text.count("{") - text.count("}"))
    return [text, f"fn f() {{ {text} }}", f"fn f() {{ if true {{}} {text} }}", f"{text} fn f() {{}}"]
