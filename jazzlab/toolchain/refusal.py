"""Turns a failed run of an official tool into a `JasminError` at the user's own line."""

from __future__ import annotations

import re

from jazzlab.errors import JasminError
from jazzlab.language import Listing
from jazzlab.source import Remark, Span
from jazzlab.toolchain.causes import GENERAL_HINTS, find_cause
from jazzlab.toolchain.messages import Complaint, Places, is_users, own_names, read_complaint
from jazzlab.toolchain.tools import Finished, label

_MOST_RELATED = 6
_INTERNAL = (
    'The tool calls this an "internal" error. That seldom means a bug in it: a late pass met something that '
    "it has no instruction or place for."
)


def refusal(tool: str, finished: Finished, listing: Listing, function: str | None = None) -> JasminError:
    """`function` is where to point if the tool names no place."""
    places = Places(listing)
    complaint = read_complaint(finished.errors, places)
    details = places.details(finished.errors)
    if not complaint.kind:
        last = complaint.text.splitlines()[-1] if complaint.text else f"exit status {finished.status}"
        hint = "This is a fault or a limit of the tool, not a verdict on the program."
        span = _header(function, listing)
        return JasminError(f"{tool} crashed: {last}", span, hint=hint, by=label(tool), details=details)

    text = own_names(" ".join(complaint.text.split()))
    message, hint = find_cause(text) or ("", GENERAL_HINTS.get(complaint.kind, ""))
    if complaint.kind == "compilation error":
        text = re.sub(r"^[a-z ]+: |More information may.*", "", text)  # The name of the pass, and a link.
    mentioned = places.all_in(complaint.text)
    spans = complaint.places or tuple(filter(is_users, mentioned))
    span = spans[0] if spans else _header(complaint.function or function, listing)
    related = [*_context(complaint, mentioned, span), *_live_values(text)]
    return JasminError(
        message or places.named(text).strip(),
        span,
        hint=hint or "Simplify this statement; the tool's own text may say more.",
        related=[*related, Remark(_INTERNAL)] if complaint.internal else related,
        by=label(tool),
        details=details,
    )


def _context(complaint: Complaint, mentioned: tuple[Span, ...], shown: Span | None) -> list[Remark]:
    remarks = [Remark("inlined from this call", span) for span in complaint.places[1:]]
    remarks += [Remark("this takes part too", span) for span in mentioned]
    by_line = {r.span.place: r for r in remarks if r.span and is_users(r.span)}
    by_line.pop(shown.place if shown else "", None)
    return list(by_line.values())[:_MOST_RELATED]


def _live_values(text: str) -> list[Remark]:
    """The register allocator's dump, as a list of names."""
    dump = text.partition("Conflicts with:")[2]
    dump = re.sub(r"\(defined at.*?\)\)|- register \w+|- variables not allocated yet", "", dump)
    names = dict.fromkeys(re.findall(r"[A-Za-z_][\w:]*(?:\[\d+\])?", dump))
    return [Remark(f"Live at the same time: {', '.join(names)}.")] if names else []


def _header(function: str | None, listing: Listing) -> Span | None:
    """The first line of a function, or else of the last one in the program."""
    name = re.escape(function.rpartition("::")[2]) if function else r"\w+"
    headers = list(re.finditer(rf"\bfn\s+{name}\s*\(", listing.text))
    return listing.locate(listing.text.count("\n", 0, headers[-1].start()) + 1) if headers else None
