"""Inline styles, because JupyterLab strips style sheets from untrusted output.

Colours are JupyterLab's theme variables, with fallbacks for other front ends. Tints are translucent, so
that they read on a light and on a dark page.
"""


def _stronger(colour: str) -> str:
    """A theme colour moved towards that of the text, so that small print in it reads on a tint."""
    return f"color-mix(in srgb, {colour} 70%, var(--jp-content-font-color0, #000))"


COLOUR = {
    "text": "var(--jp-content-font-color1, #212121)",
    "muted": _stronger("var(--jp-content-font-color2, #616161)"),
    "border": "var(--jp-border-color2, #e0e0e0)",
    "good": _stronger("var(--jp-success-color1, #388e3c)"),
    "bad": "var(--jp-error-color1, #d32f2f)",
    "warn": _stronger("var(--jp-warn-color0, #e65100)"),
    "info": "var(--jp-brand-color1, #1976d2)",
    "link": "var(--jp-content-link-color, #1565c0)",
}

TINT = {
    "muted": "rgba(128, 128, 128, 0.1)",
    "good": "rgba(76, 175, 80, 0.16)",
    "bad": "rgba(244, 67, 54, 0.18)",
    "warn": "rgba(255, 152, 0, 0.18)",
    "info": "rgba(33, 150, 243, 0.14)",
    "changed": "rgba(255, 193, 7, 0.35)",
}

# In untrusted output JupyterLab drops every declaration that uses a variable, which leaves the first.
_CODE = (
    "font-family: monospace; font-family: var(--jp-code-font-family, monospace); "
    "font-size: var(--jp-code-font-size, 13px);"
)

STYLE = {
    "code": _CODE,
    "pre": f"{_CODE} white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4; margin: 0;",
    "muted": f"color: {COLOUR['muted']};",
    "small": f"color: {COLOUR['muted']}; font-size: 12px;",
    "summary": f"color: {COLOUR['muted']}; font-size: 12px; cursor: pointer;",
    # These three undo JupyterLab's centred, striped and right-aligned tables.
    "table": "border-collapse: collapse; margin: 0; table-layout: auto;",
    "row": "background: transparent;",
    "cell": "text-align: left; vertical-align: top; padding: 1px 12px 1px 0; max-width: none; "
    "overflow-wrap: normal;",
}
