"""What an executed notebook's EasyCrypt cells established, for `jazzlab check`."""

from __future__ import annotations

from typing import Any

from jazzlab.prover.checking import GOALS_TYPE

_MOST_NAMES = 8


def proof_report(notebook: Any) -> tuple[bool, list[str]]:
    """Fails if a required file assumes something. The notebook's own `admit`s may be a lesson's point."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    data = [output.data[GOALS_TYPE] for output in outputs if GOALS_TYPE in output.get("data", {})]
    if any(each.get("recorded") for each in data):
        return True, ["Its proofs were replayed from a recording, and not checked on this machine."]
    lemmas = [lemma for each in data for lemma in each.get("lemmas", ())]
    proved = sum(lemma["standing"] == "proved" for lemma in lemmas)
    assumed = [lemma["name"] for lemma in lemmas if lemma["standing"] == "assumed"]
    files = {file["path"]: file["assumes"] for each in data for file in each.get("verified", ())}
    inherited = [assumption for assumes in files.values() for assumption in assumes]
    lines = [f"Proved {proved} lemma{'s' * (proved != 1)}."] if lemmas else []
    if assumed:
        more = f" and {len(assumed) - _MOST_NAMES} more" if len(assumed) > _MOST_NAMES else ""
        lines.append(f"Assumed, and not proved: {', '.join(assumed[:_MOST_NAMES])}{more}.")
    if files:
        lines.append(f"Checked the required {', '.join(files)}.")
    return not inherited, [*lines, *(f"A required file is not fully proved. {each}" for each in inherited)]
