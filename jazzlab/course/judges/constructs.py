"""The `source` judge: which constructs of its language an answer may use, and how often."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.source import Span
from jazzlab.verdict import Verdict

RULES = "the exercise's rules"


@dataclass(frozen=True)
class Construct:
    """One use of an operator, an instruction, a name, a loop or the like."""

    name: str
    span: Span
    text: str = ""
    """The whole expression with standard spacing, which `allow` is matched against."""


def matches(patterns: Iterable[str], text: str) -> bool:
    return any(re.fullmatch(pattern, text) for pattern in patterns)


def source_verdict(constructs: Sequence[Construct], options: Mapping[str, Any]) -> Verdict:
    """Fails if more than `most` constructs, by default none, are named in `forbid` and not in `allow`."""
    found = [
        each
        for each in constructs
        if each.name in options["forbid"] and not matches(options.get("allow", ()), each.text)
    ]
    if len(found) <= (most := options.get("most", 0)):
        return Verdict("holds", RULES, options["why"])
    extra = found[most]
    message = f"it uses `{extra.name}`" + (f" {len(found)} times, and may use it {most}" if most else "")
    return Verdict("fails", RULES, message, extra.span, f"The rule: {options['why']}.")
