"""Markdown as nbconvert renders it, but with formulas in MathML, which browsers draw without MathJax."""

from __future__ import annotations

import re
from collections.abc import Mapping
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_FONTS = {"monospace": "font-family: monospace", "italic": "font-style: italic", "bold": "font-weight: bold"}
_PRIME = "&#x02032;"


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
        formula = convert_to_element(known, display=display)
    except Exception:  # It has a dozen kinds, with no base class.
        return f"<code>{escape(latex)}</code>"
    if any((element.text or "").startswith("\\") for element in formula.iter("mi")):
        return f"<code>{escape(latex)}</code>"  # a command that it does not know
    _for_mathml_core(formula)
    if display == "block":
        _allow_line_breaks(formula)
    mathml = tostring(formula, encoding="unicode")
    # Its symbols are character references. Its own `convert` unescapes those and the user's text alike.
    return re.sub(r"&amp;(?=#x[\dA-Fa-f]+;|[lg]t;)", "&", mathml)


def _for_mathml_core(formula: Element) -> None:
    """Rewrites the converter's MathML 3 as MathML Core, which is all that browsers draw."""
    for element in formula.iter():
        if element.tag == "mpadded":  # They take a width of "+1em" for 1em, so labels of arrows collide.
            element.attrib = {"style": "padding: 0 0.4em"}
        elif element.tag == "mover" and element[0].tag == "mstyle":  # An arrow stretches only if it is bare.
            element[0] = element[0][0]
        elif any(child.text == "mod" for child in element):  # The brackets of \pmod grow to the whole row.
            for bracket in element.findall("mo"):
                bracket.attrib.setdefault("stretchy", "false")
        elif element.tag == "mtext" and element.get("mathvariant") in _FONTS:
            element.set("style", _FONTS[element.attrib["mathvariant"]])
        elif element.text == _PRIME:  # The glyph is raised already.
            element.set("class", "prime")


def _allow_line_breaks(formula: Element) -> None:
    """Makes a row of each part between two `\\qquad`, which the style sheet wraps in a narrow window."""
    parts = [Element("mrow")]
    for element in formula[0]:
        if element.tag == "mspace" and element.get("width") == "2em":
            parts.append(Element("mrow"))
        else:
            parts[-1].append(element)
    if len(parts) > 1:
        formula[:] = parts
        formula.set("class", "parts")
