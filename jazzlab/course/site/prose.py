"""Markdown as nbconvert renders it, but with formulas in MathML, which browsers draw without MathJax."""

from __future__ import annotations

import re
from collections.abc import Mapping
from html import escape
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound


def markdown_html(text: str, attachments: Mapping[str, Any] | None = None) -> str:
    renderer = _Renderer(escape=False, exclude_anchor_links=True, attachments=dict(attachments or {}))
    return str(MarkdownWithMath(renderer=renderer).render(text))


def code_html(text: str, language: str) -> str:
    try:
        # To Pygments, `jasmin` is a JVM assembler.
        lexer = get_lexer_by_name("jazz" if language == "jasmin" else language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    return highlight(text, lexer, HtmlFormatter())


class _Renderer(IPythonRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        return code_html(code, [*(info or "").split(), "text"][0])

    def inline_math(self, body: str) -> str:
        return _formula(body, "inline")

    def block_math(self, body: str) -> str:
        return _formula(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _formula(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block")


def _formula(latex: str, display: str) -> str:
    # The converter knows `align*`, and takes the `&` of `aligned` for a character.
    known = latex.replace("{aligned}", "{align*}")
    try:
        mathml = tostring(convert_to_element(known, display=display), encoding="unicode")
    except Exception:  # It has a dozen kinds, with no base class.
        return f"<code>{escape(latex)}</code>"
    # Its symbols are character references. Its own `convert` unescapes those and the user's text alike.
    return re.sub(r"&amp;(?=#x[\dA-Fa-f]+;|[lg]t;)", "&", mathml)
