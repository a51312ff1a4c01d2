"""Text -> tokens."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from jazzlab.errors import JasminError, TooLarge
from jazzlab.language import limits
from jazzlab.source import Source, Span, comment_end

_KEYWORDS = """ArrayInit _ assert bool const downto else exec export false fn for from global if inline int
    mut namespace param ptr reg require return sint stack to true type uint while"""
KEYWORDS = frozenset(_KEYWORDS.split())
WORD_TYPES = frozenset(f"{kind}{bits}" for kind in ("u", "ui", "si") for bits in (8, 16, 32, 64, 128, 256))

# Jasmin takes the longest match, so `i<size` is `i <s ize` and `32u8` is not `32u 8`.
_TOKEN = re.compile(
    r"""[ \t\r\n]*(?:
      (?P<NAME>[A-Za-z_]\w*(?:\s*::\s*[A-Za-z_]\w*)*)
    | (?P<LANES>(?:16|32|2|4|8)[su](?:128|16|32|64|1|2|4|8))
    | (?P<SIZE>(?:128|256|16|32|64|8)[su]i?)
    | (?P<NUMBER>0[xX][0-9a-fA-F]+(?:_+[0-9a-fA-F]+)* | 0[bB][01]+(?:_+[01]+)* | 0[oO][0-7]+(?:_+[0-7]+)*
                 | [0-9]+(?:_+[0-9]+)*)
    | (?P<remark>//[^\n]*)
    | (?P<comment>/\*)
    | (?P<STRING>"(?:[^"\\]|\\.)*+")
    | (?P<sign>\#\[ | \#(?:un)?aligned | -> | && | \|\| | [=!]= | [-+*&|^!=\#.,;:?()\[\]{}])
    | (?P<SHIFT><<r? | >>[rsu]?)
    | (?P<ORDER>[<>]=?[su]?)
    | (?P<DIVIDE>[/%][su]?)
    | (?P<end>\Z)
    | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)

_LOOK_ALIKES = {
    **dict.fromkeys("\u201c\u201d\u201e\u2018\u2019", 'a straight quote, "'),
    **dict.fromkeys("\u00a0\u202f\u2009\u2002\u2003\u3000", "an ordinary space"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "a plain minus, -"),
    **dict.fromkeys("\u00d7\u2217", "a star, *"),
    "\u02c6": "a caret, ^",
    "\u2192": "->",
    "\ufb01": "the two letters fi",
    "\ufb02": "the two letters fl",
}


@dataclass(eq=False, slots=True)
class Token:
    """`type` is the text itself for keywords and punctuation, and a capital name otherwise."""

    type: str
    text: str
    span: Span


def scan(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    text = source.text
    end = len(text) if end is None else end
    if end - start > limits.SOURCE_CHARACTERS:
        message = f"this source has more than {limits.SOURCE_CHARACTERS:,} characters"
        raise TooLarge(message, Span(source, 0, 1), hint="Split it into files joined by `require`.")
    while (match := _TOKEN.match(text, start, end)) and (kind := match.lastgroup or "") != "end":
        word, start = match[kind], match.end()
        span = Span(source, start - len(word), start)
        if kind == "sign" or word in KEYWORDS:
            yield Token(word, word, span)
        elif kind == "NAME":
            word = "".join(word.split()) if ":" in word else word
            yield Token("WORD" if word in WORD_TYPES else kind, word, span)
        elif kind == "comment":
            if (after := comment_end(text, span.start)) is None:
                hint = "Close it with `*/`. Comments nest, so each `/*` inside it needs a `*/` too."
                raise JasminError("this comment never ends", span, hint=hint)
            start = after
        elif kind == "stray":
            raise _stray(span)
        elif kind != "remark":
            yield Token(kind, word, span)


def tokens(source: Source) -> list[str]:
    """The program without its comments and white space."""
    return [token.text for token in scan(source)]


def _stray(span: Span) -> JasminError:
    character = span.text
    if character == '"':
        return JasminError("this string never ends", span, hint='Close it with ".')
    name = f"U+{ord(character):04X} {unicodedata.name(character, 'control or unnamed character')}"
    if character in _LOOK_ALIKES:
        hint = f"Type {_LOOK_ALIKES[character]} in its place. Text copied from a PDF often has these."
    elif character == "~":
        hint = "Bitwise negation is written `!`."
    else:
        hint = "Delete it. Only comments and strings may hold such a character."
    return JasminError(f"the character {character!r} ({name}) is not part of Jasmin", span, hint=hint)


_ESCAPE = re.compile(rb"\\(?:([0-9]{3})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"b": b"\b", b"\\": b"\\", b'"': b'"', b"'": b"'"}


def string_value(token: Token) -> bytes:
    def unescape(match: re.Match[bytes]) -> bytes:
        decimal, hexadecimal, letter = match.groups()
        if letter in _NAMED_ESCAPES:
            return _NAMED_ESCAPES[letter]
        if letter is None and (code := int(decimal) if decimal else int(hexadecimal, 16)) < 256:
            return bytes([code])
        escape = match[0].decode(errors="replace")
        hint = r"The escapes are \n \t \r \b \\ \" \', \xHH, and three decimal digits up to 255."
        raise JasminError(f"`{escape}` is not an escape sequence", token.span, hint=hint)

    return _ESCAPE.sub(unescape, token.text[1:-1].encode(errors="replace"))


def number_value(token: Token) -> int:
    digits = token.text.replace("_", "")
    if len(digits) <= limits.INTEGER_BITS:
        return int(digits, 10 if digits.isdigit() else 0)
    hint = "The widest word, u256, takes 64 hexadecimal digits."
    raise TooLarge(f"this number has more than {limits.INTEGER_BITS} digits", token.span, hint=hint)
