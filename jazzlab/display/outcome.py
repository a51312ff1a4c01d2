"""What a Jasmin cell defined, and what that did to the rest of the notebook."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jazzlab.display.view import View, render
from jazzlab.errors import JasminError
from jazzlab.source import Remark

if TYPE_CHECKING:
    from jazzlab.workspace.workspace import Outcome

_MOST_NAMES = 8


def outcome_view(outcome: Outcome) -> View:
    lines = [("Defined", _listed(outcome.defined))] if outcome.defined else []
    lines += [(f"From {file}:", _listed(names)) for file, names in outcome.required.items()]
    lines += [("Replaces", f"{name} of {place}") for name, place in outcome.replaced.items()]
    if outcome.repaired:
        lines.append(("No longer broken:", _listed(outcome.repaired)))
    remarks = [
        *(
            ("bad", Remark(f"{name} is now broken: {e.message}", e.span))
            for name, e in outcome.broken.items()
        ),
        *(
            ("warn", Remark(f"Only jasminc can handle {name}: {error.message}", error.span))
            for name, error in outcome.unsupported.items()
        ),
        *(("warn", Remark(f"Warning: {warning.message}", warning.span)) for warning in outcome.warnings),
    ]
    lines = lines or [("Nothing is defined here. To run a function, use", "%call")]
    html = render("outcome.html", lines=lines, remarks=remarks, tone=remarks[0][0] if remarks else "muted")
    return View(html, "\n".join([*map(" ".join, lines), *(str(remark) for _, remark in remarks)]))


def uncompilable_view(name: str, error: JasminError) -> View:
    title = f"{name} is defined, but does not compile"
    return View(render("uncompilable.html", title=title, error=error), f"{title} ({error.by}):\n{error}")


def _listed(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names)
    # A file's last definitions are the ones that the others lead up to.
    return f"{', '.join(names[-_MOST_NAMES:])} and {len(names) - _MOST_NAMES} more"
