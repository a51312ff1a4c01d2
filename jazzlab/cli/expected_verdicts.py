"""The verdicts in executed notebooks, for `jazzlab check --strict`, `--expect` and `--save`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.prover.checking import GOALS_TYPE

FORMAT = 1
VARIES = "verdict-varies"
"""The tag of a cell whose verdict depends on the processor or on timing. It is neither stored nor judged."""
# The first line of a check's answer, or of an exercise's. Measurements do not match, since they vary.
_VERDICT = re.compile(r"(?:.*?: )??(?:holds|fails|unknown)(?= \()|[\w-]+: (?:solved|not yet)$", re.MULTILINE)
# A verdict that is displayed, printed, or the value of a cell. Indented lines are the opinions behind one.
_NOT_HOLDS = re.compile(
    r"^(?!\s).*?\b(?P<status>fails|unknown) \(.*|\b[A-Z]\w+\(status='(?P<field>fails|unknown)'.*",
    re.MULTILINE,
)
_LONGEST_QUOTE = 200


def verdicts_of(notebook: Any) -> list[str]:
    """What each check, lemma and exercise of an executed notebook came to, in order."""
    cells = (cell for cell in notebook.cells if VARIES not in cell.metadata.get("tags", ()))
    return [verdict for cell in cells for output in cell.get("outputs", ()) for verdict in _in(output)]


def _in(output: Any) -> Iterator[str]:
    data = output.get("data", {})
    if output.output_type == "error":
        yield f"error: {output.ename}"
    elif GOALS_TYPE in data:
        for lemma in data[GOALS_TYPE].get("lemmas", ()):
            yield f"Lemma {lemma['name']}: {lemma['standing']}"
    elif found := _VERDICT.match(data.get("text/plain", "")):
        yield found[0]


def unexpected(notebook: Any) -> list[str]:
    """The verdicts of "fails" and "unknown" that their cells are not tagged to expect, and the reverse."""
    lines = []
    for number, cell in enumerate(notebook.cells, 1):
        tags, outputs = cell.metadata.get("tags", ()), cell.get("outputs", ())
        if VARIES in tags:
            continue
        texts = (output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
        found = [
            (match["status"] or match["field"], match[0])
            for text in texts
            for match in _NOT_HOLDS.finditer(text)
        ]
        for status, line in found:
            if f"expect-{status}" not in tags:
                lines.append(f"Cell {number} is not tagged expect-{status}: {line[:_LONGEST_QUOTE]}")
        if "expect-fails" in tags and "skip-execution" not in tags and not found:
            lines.append(f"Cell {number} is tagged expect-fails, but nothing in it fails.")
    return lines


def compare(found: Sequence[str], expected: Sequence[str]) -> tuple[bool, list[str]]:
    """Whether every expected verdict was given, in its order, and the lines of a report."""
    lines = []
    for change, start, end, first, last in SequenceMatcher(None, expected, found, False).get_opcodes():
        if change in ("replace", "delete"):
            lines += [f"Expected  {verdict}" for verdict in expected[start:end]]
            lines += [f"  but got {verdict}" for verdict in found[first:last] or ["nothing"]]
    if lines:
        return False, lines
    others = len(found) - len(expected)
    return True, [
        f"Verdicts as expected: {len(expected)}." + f" With none expected: {others}." * (others > 0)
    ]


def read_expected(path: Path) -> dict[str, list[str]]:
    """By the file name of each notebook."""
    try:
        stored = json.loads(host.read_text(path))
        if stored["format"] == FORMAT:
            return {name: list(map(str, verdicts)) for name, verdicts in stored["notebooks"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise JazzLabError(f"{path} is not a file of verdicts in format {FORMAT}", hint="Make one with --save.")


def write_expected(path: Path, notebooks: Mapping[str, list[str]]) -> None:
    stored = {"format": FORMAT, "notebooks": dict(sorted(notebooks.items()))}
    host.write_file(path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")
