"""What Jasmin has in place of the types, constants and library functions of other languages."""

from __future__ import annotations

import re

from jazzlab.source import Span

_WIDTHS = {"char": 8, "short": 16, "int": 32, "unsigned": 32, "long": 64, "byte": 8}
_WIDTHS |= dict.fromkeys(("size_t", "ssize_t", "uintptr_t", "usize", "isize"), 64)

TYPE = (
    r"(?:(?:un)?signed\s+)?(?:long\s+long|long|short|char)(?:\s+int)?|(?:un)?signed(?:\s+int)?"
    r"|(?:__)?u?int\d*(?:_t)?|[ui]\d+|[us]i\d+|__m\d+i|s?size_t|uintptr_t|[ui]size|byte|_Bool|bool|void"
)
"""A pattern for a scalar type in C, Rust or Jasmin."""

_ADVICE = {
    "True": "Write `true`.",
    "False": "Write `false`.",
    "NULL None nullptr": "Write 0: an address is a plain `reg u64`.",
    "float double f32 f64": "Jasmin has no floating point. Use a word, such as `u64`.",
    "sizeof len": "Name the size with a `param int`, and use that in the declaration too.",
    "print printf puts": "Jasmin cannot print. Return the value, or watch it with `%trace`.",
    "malloc calloc free": "Jasmin has no heap. Declare a `stack` array, or let the caller pass a buffer.",
    "memcpy memmove": "Copy an array with `to = #copy(from);`, and a buffer with a loop.",
    "rotl rotr ROTL ROTR ROTL32 ROTR32": "Rotate with `x <<r n` or `x >>r n`.",
    "UINT64_MAX UINT32_MAX SIZE_MAX u64::MAX u32::MAX": "Write `-1`, which sets every bit of a word.",
    "memset": "Write a loop that stores each word.",
    "min max abs": "Compare and move conditionally, as in `a = b if b < a;`.",
}


def word_type(name: str) -> str:
    """The Jasmin type for one that `TYPE` matches."""
    if re.fullmatch(r"(u|ui|si)\d+|bool|_Bool", name):
        return name.lower().lstrip("_")
    bits = re.search(r"\d+", name)
    words = [word for word in name.split() if word in _WIDTHS]
    words.sort(key=lambda word: word in ("int", "unsigned"))
    return f"u{bits[0] if bits else _WIDTHS[words[0]] if words else 64}"


def foreign_name(span: Span, kind: str) -> str:
    """A hint for an undefined name that another language has, or "". `kind` is what was looked for."""
    name, before = span.text, span.source.text[max(0, span.start - 3) : span.start]
    if joined := re.search(r"(<=?|>[>=]?|/|%)([su])$", before):
        return f"`{joined[0]}` is read as one operator. Put a space in: `{joined[1]} {joined[2]}{name}`."
    if kind == "type" and name != "void" and re.fullmatch(TYPE, name):
        return f"Write `{word_type(name)}`. A word has no sign: signed operators end in `s`, as `<s` does."
    return next((advice for names, advice in _ADVICE.items() if name in names.split()), "")
