"""Habits in control flow and in whole statements."""

from __future__ import annotations

import re

from jazzlab.language.foreign_names import TYPE
from jazzlab.language.habits.rule import PARENTHESES, Match, rule

_FOR = (
    "A `for` loop is unrolled, so its counter is an `inline int` and its bounds are constants; it stops "
    "before the second. Any other loop is a `while`, with a `reg` counter."
)
_RUN_TIME_NAME = re.compile(r"\b[a-z_]")
"""Constants are written in capitals, so any other name is taken for a variable."""


def _loop(counter: str, first: str, test: str, last: str, step: str, body: str) -> str:
    """`counter test last` is the condition, and `step` is such as `+= 1`. `body` is "" for a block."""
    first, last = first.strip(), last.strip()
    bounds = {
        ("<", "+= 1"): f"to {last}",
        ("<=", "+= 1"): f"to {last} + 1",
        (">", "-= 1"): f"downto {last}",
        (">=", "-= 1"): f"downto {last} - 1",
    }
    if (test, step) in bounds and not _RUN_TIME_NAME.search(f"{first} {last}"):
        return f"for {counter} = {first} {bounds[test, step]} {{ {body or '...'} }}"
    test += "s" * (test == ">=" and last == "0")  # An unsigned counter is never below 0.
    return f"{counter} = {first}; while ({counter} {test} {last}) {{ {body or '...'} {counter} {step}; }}"


def _c_loop(match: Match) -> str:
    step = f"{match['sign']}= {match['size'].strip()}" if match["size"] else f"{match['one'][0]}= 1"
    body = match["body"].strip().removeprefix("{")
    return _loop(match["counter"], match["first"], match["test"], match["last"], step, body)


def _range_loop(match: Match) -> str:
    bounds = [bound.strip() for bound in match[2].split(",")]
    first, last, step = [*["0"] * (len(bounds) == 1), *bounds, "1"][:3]
    test, sign = (">", "-") if step.startswith("-") else ("<", "+")
    return _loop(match[1], first, test, last, f"{sign}= {step.lstrip('-')}", match[3].strip())


def _python_block(match: Match) -> str:
    keyword, condition, body = match[1].replace("elif", "else if"), match[2].strip(), match[3].strip()
    if condition and not re.fullmatch(PARENTHESES, condition):
        condition = f"({condition})"
    return f"{keyword} {condition} {{ {body.rstrip(';') + ';' if body else '...'} }}"


_JUMP = r"^if\b\s*(.*?)\s*\{{?\s*{}\s*;\s*\}}?$"
_BREAK = (
    "A loop ends only when its condition is false. Declare `reg u64 more = 1;`, loop with "
    "`while (more != 0)`, and test the old condition inside. Code after this line still runs."
)

RULES = (
    rule(_JUMP.format("break"), "Jasmin has no `break`", r"if \1 { more = 0; }", _BREAK),
    rule(r"^break\s*;?$", "Jasmin has no `break`", "more = 0;", _BREAK),
    rule(
        _JUMP.format("continue"),
        "Jasmin has no `continue`",
        lambda m: f"if (!{m[1] if re.fullmatch(PARENTHESES, m[1]) else f'({m[1]})'}) {{ ... }}",
        "The rest of the loop's body goes between the braces.",
    ),
    rule(
        r"^(continue|goto\s+\w+)\s*;?$",
        "Jasmin has no jumps",
        None,
        "Put the statements to skip inside an `if`, and those to repeat inside a `while`.",
    ),
    rule(r"^pass\s*;?$", "Jasmin has no `pass`", None, "Delete it: a block may be empty."),
    rule(
        r"^(switch|match)\b\s*\(?([^=]*?)\)?\s*[{:]$",
        r"Jasmin has no `\1`",
        r"if (\2 == 0) { ... } else if (\2 == 1) { ... } else { ... }",
    ),
    rule(
        r"^do\s*\{?$",
        "Jasmin has no `do`",
        "while { ... } (condition)",
        "The block before the condition runs at least once. No `;` follows.",
    ),
    rule(
        r"^(loop\s*\{|for\s*\(\s*;\s*;\s*\)\s*\{?)$",
        "a loop needs a condition, since there is no `break`",
        "while (condition) { ... }",
    ),
    rule(
        rf"^for\s*\(\s*(?:(?:{TYPE})\s+)?(?P<counter>\w+)\s*=(?P<first>[^;]+);\s*(?P=counter)\s*"
        r"(?P<test>[<>!]=|[<>])(?P<last>[^;]+);\s*(?:(?P=counter)\s*(?P<sign>[-+*]|<<|>>)=(?P<size>[^)]+)"
        r"|(?:(?P=counter)\s*)?(?P<one>\+\+|--)\s*(?P=counter)?\s*)\)(?P<body>.*)$",
        "this is not how Jasmin writes a loop",
        _c_loop,
        _FOR,
    ),
    rule(r"^for\s+_\s+in\b", "a loop's counter needs a name", "for i in"),
    rule(r"^for\s+(\w+)\s+in\s+range\((.*)\)\s*[:{](.*)$", "a `for` loop has no `in`", _range_loop, _FOR),
    rule(
        r"^for\s+(\w+)\s+in\s+([^.]+)\.\.(=?)([^.{]+)\{?$",
        "a `for` loop has no `in`",
        lambda m: _loop(m[1], m[2], f"<{m[3]}", m[4], "+= 1", ""),
        _FOR,
    ),
    rule(r"^for\s*\((\w+\s*=[^;]*to\b[^;]*)\)", "a `for` loop has no parentheses", r"for \1"),
    rule(
        r"^for\s*(\(|\w+\s+in\b).*",
        "this is not how Jasmin writes a loop",
        None,
        f"Write `for i = 0 to 4 {{ ... }}`. {_FOR}",
    ),
    rule(
        r"^(if|elif|while|else)\b((?:[^:?\[]|\[[^\]]*\])*):(?!:|u\d)(.*)$",
        "a block goes in braces, not after a colon",
        _python_block,
    ),
    rule(r"^(elif|elsif|elseif)\b", r"Jasmin has no `\1`", "else if"),
    rule(
        r"^while\s+(?!\{|" + PARENTHESES + r"\s*\{)([^;]*?)\s*\{$",
        "`while` needs parentheses",
        r"while (\1) {",
    ),
    rule(
        r"^((?:else\s+)?(?:if|while)\s*\([^=]*[^=!<>])=(?!=)(?=[^()]*\))",
        "a condition compares with `==`",
        r"\1==",
    ),
    rule(
        rf"^((?:else\s+)?(?:if|while)\s*{PARENTHESES}|else\b(?!\s*if\b))\s*(?!return\b)([\w\[*#+-][^{{]*;)$",
        "the body needs braces, even if it is one statement",
        r"\1 { \2 }",
    ),
    rule(
        r"^(?:if\b[^{]*|else\s+)\breturn\b.*",
        "`return` can only be the last statement of a function",
        None,
        "Set the result in a variable, inside braces, and return it after every `if` and loop has closed.",
    ),
    rule(
        r"^return\b\s*(?=[^;]*[^\w\s,;()]|\d|\w+\s*\()([^;]*);?$",
        "only variables can be returned",
        r"reg u64 result = \1; return result;",
        "Assign the value to a variable of the result's type, and return that.",
    ),
    rule(r"^(?!return$|else$)[A-Za-z_]\w*$", "a function's result needs `return`", r"return \g<0>;"),
    rule(r"^(\w+)\s*=\s*(\w+)\s*=(?!=)([^;]*);?$", "an assignment has no value", r"\2 =\3; \1 = \2;"),
    rule(
        r"^(\w+)\s*,\s*(\w+)\s*=\s*\2\s*,\s*\1\s*;?$",
        "the right side is one expression",
        r"\1, \2 = #swap(\1, \2);",
    ),
    rule(
        r"^(\w+)\s*,\s*(\w+)\s*=\s*([^,;()#]+),((?:(?!\b\1\b)[^,;()])+);?$",
        "the right side is one expression",
        r"\1 = \3; \2 = \4;",
    ),
    rule(r"^(\w+\s*\S?=[^,;(]+),(?=\s*\w+\s*\S?=)", "statements are separated by `;`", r"\1;"),
    rule(
        r"^(\w+)\s*=\s*if\s+([^{]+?)\s*\{$",
        "an `if` has no value",
        r"if (\2) { \1 = this; } else { \1 = that; }",
    ),
    rule(r"^if\s+(.+?)\s+then\s+([^;]+);?$", "Jasmin has no `then`", r"if (\1) { \2; }"),
    rule(r"^(raise|throw|try)\b(?!\s*\S?=).*", "Jasmin has no exceptions", None, "Return a status word."),
    rule(
        r"^unsafe\s*\{$",
        "Jasmin has no `unsafe`",
        None,
        "Delete it and its braces. `%safety` checks accesses.",
    ),
    rule(r"^print(ln)?!.*", "Jasmin cannot print", None, "Return the value, or watch it with `%trace`."),
    rule(r"^(\w+)\s*:=", "assignment is written `=`", r"\1 ="),
    rule(
        r'^assert!?\s*(?!\s*\(\s*")([^;]+);?$',
        "an assertion needs a label",
        lambda m: f'assert("label", {m[1][1:-1] if re.fullmatch(PARENTHESES, m[1]) else m[1]});',
    ),
    rule(r"^;$", "a `;` cannot stand alone", None, "Delete it: none follows a `}`."),
)
