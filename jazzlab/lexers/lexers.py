"""The lexers. A notebook has one lexer for all its cells, so each follows a cell's `%%language` line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pygments.lexer import Lexer, RegexLexer, bygroups, using, words
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from jazzlab.lexers import words as vocabulary

# Jupyter's style has no colour for `Name.Builtin`, which would suit tactics and instructions better.
_BUILT_IN = Keyword.Pseudo
_STRING = r'"(?:\\.|[^"\\\n])*"?'


def _command(names: str) -> tuple[str, Any]:
    return rf"^([ \t]*)(%{names})(.*)", bygroups(Whitespace, Name.Decorator, using(PythonLexer))


def _nested_comment(opening: str, closing: str) -> list[Any]:
    return [
        (re.escape(opening), Comment.Multiline, "#push"),
        (re.escape(closing), Comment.Multiline, "#pop"),
        (r"[^(/*]+|.", Comment.Multiline),
    ]


class _CellLexer(RegexLexer):
    def get_tokens_unprocessed(self, text: str, stack: Any = ("root",)) -> Iterator[tuple[int, Any, str]]:
        header = re.match(r"\s*%%(python|jasmin|easycrypt)\b.*", text)
        if header is None:
            yield from super().get_tokens_unprocessed(text, stack)
            return
        lexers: dict[str, type[Lexer]] = {"jasmin": JasminLexer, "easycrypt": EasyCryptLexer}
        yield 0, Name.Decorator, header[0]
        lexer = lexers.get(header[1], PythonLexer)()
        for offset, token, value in lexer.get_tokens_unprocessed(text[header.end() :]):
            yield header.end() + offset, token, value


class JasminLexer(_CellLexer):
    name = "Jasmin (cryptography)"
    # Pygments has already given `jasmin` to a JVM assembler, and its own lexers win.
    aliases = ["jazz"]
    filenames = ["*.jazz", "*.jinc"]
    mimetypes = ["text/x-jasmin"]

    tokens = {
        "root": [
            _command(r"[A-Za-z_]\w*"),
            (r"[^\S\n]+|\n", Whitespace),
            (r"//.*", Comment.Single),
            (r"/\*", Comment.Multiline, "comment"),
            (_STRING, String),
            (r"#\[\s*\w+", Name.Decorator),
            (r"#\w+", _BUILT_IN),
            (r"(fn)(\s+)(\w+)", bygroups(Keyword, Whitespace, Name.Function)),
            (words(vocabulary.JASMIN_KEYWORDS, suffix=r"\b"), Keyword),
            (words(vocabulary.JASMIN_STORAGE, suffix=r"\b"), Keyword.Declaration),
            (words(vocabulary.JASMIN_TYPES, suffix=r"\b"), Keyword.Type),
            (words(vocabulary.JASMIN_CONSTANTS, suffix=r"\b"), Keyword.Constant),
            (r"\d+[us]i?\d*\b", Keyword.Type),
            (r"\d\w*", Number),
            (r"\w+", Name),
            (r"(?:<<r|>>r|[<>]=?[su]|>>[su])\b|[-+*/%&|^!<>=?]", Operator),
            (r".", Punctuation),
        ],
        "comment": _nested_comment("/*", "*/"),
    }


class EasyCryptLexer(_CellLexer):
    name = "EasyCrypt"
    aliases = ["easycrypt"]
    filenames = ["*.ec", "*.eca"]
    mimetypes = ["text/x-easycrypt"]
    priority = 1  # over the language eC, which also has *.ec

    tokens = {
        "root": [
            _command(r"[a-z]{2,}"),
            (r"[^\S\n]+|\n", Whitespace),
            (r"\(\*", Comment.Multiline, "comment"),
            (_STRING, String),
            (r"(?:[A-Z][\w']*\.)+[A-Za-z_][\w']*", Name),
            (words(vocabulary.EASYCRYPT_ESCAPES, suffix=r"(?![\w'])"), Error),
            (words(vocabulary.EASYCRYPT_KEYWORDS, suffix=r"(?![\w'])"), Keyword),
            (words(vocabulary.EASYCRYPT_TACTICS, suffix=r"(?![\w'])"), _BUILT_IN),
            (words(vocabulary.EASYCRYPT_TYPES, suffix=r"(?![\w'])"), Keyword.Type),
            (words(vocabulary.EASYCRYPT_CONSTANTS, suffix=r"(?![\w'])"), Keyword.Constant),
            (r"\d+(?:\.\d+)?", Number),
            (r"[\w']+", Name),
            (r"[-+*/\\%&|^!<>=~@$]", Operator),
            (r".", Punctuation),
        ],
        "comment": _nested_comment("(*", "*)"),
    }
