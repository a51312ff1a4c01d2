"""A short message."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.display.view import View, render
from jazzlab.source import Remark


def notice(message: str, tone: str = "muted", remarks: Sequence[Remark] = ()) -> View:
    """`tone` is one of good, bad, warn, info and muted."""
    html = render("notice.html", message=message, tone=tone, remarks=remarks)
    return View(html, "\n".join([message, *map(str, remarks)]))
