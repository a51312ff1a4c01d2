"""What an executed notebook's EasyCrypt cells established, for `jazzlab check`."""

from __future__ import annotations

from typing import Any

from jazzlab.prover.checking import GOALS_TYPE

_MOST_NAMES = 8
_HEADINGS = {
    "axioms": "Proved from axioms",
    "unsound": "Assumed, and not proved, because of a known fault in EasyCrypt",
    "model": "Assumed, and not proved, because a model differs from its code",
}


def proof_report(notebook: Any) -> tuple[bool, list[str]]:
    """Whether the notebook passes, and the lines of its report.

    It fails if a required file assumes something, or a lemma rests on a fault of the tools. The notebook's
    own axioms and `admit`s may be a lesson's point.
    """
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    data = [output.data[GOALS_TYPE] for output in outputs if GOALS_TYPE in output.get("data", {})]
    if any(each.get("recorded") for each in data):
        return True, ["Its proofs were replayed from a recording, and not checked on this machine."]
    lemmas = [lemma for each in data for lemma in each.get("lemmas", ())]
    proved = sum(lemma["standing"] == "proved" for lemma in lemmas)
    assumed: dict[str, list[str]] = {}
    for lemma in (lemma for lemma in lemmas if lemma["standing"] == "assumed"):
        heading = _HEADINGS.get(lemma.get("rests_on"), "Assumed, and not proved")
        assumed.setdefault(heading, []).append(lemma["name"])
    files = {file["path"]: file["assumes"] for each in data for file in each.get("verified", ())}
    inherited = [assumption for assumes in files.values() for assumption in assumes]
    lines = [f"Proved {proved} lemma{'s' * (proved != 1)}."] if lemmas else []
    for heading, names in assumed.items():
        more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
        lines.append(f"{heading}: {', '.join(names[:_MOST_NAMES])}{more}.")
    if files:
        lines.append(f"Checked the required {', '.join(files)}.")
    lines += [f"A required file is not fully proved. {each}" for each in inherited]
    return not inherited and not any(lemma.get("rests_on") in ("unsound", "model") for lemma in lemmas), lines
