"""The models that one command uses: those that the user named, and this machine's, to check them by."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jazzlab.errors import Unavailable
from jazzlab.mca.models import Processor, processors, this_processor
from jazzlab.mca.tool import Missing


@dataclass(frozen=True)
class Choice:
    asked: tuple[Processor, ...] = ()
    here: Processor | None = None
    warnings: tuple[str, ...] = ()
    """What has to be done without, and how to get it."""

    @property
    def all(self) -> list[Processor]:
        return list(dict.fromkeys(filter(None, (*self.asked, self.here))))


def choose(names: str | Sequence[str] | None) -> Choice:
    """Raises for a processor that has no model. That llvm-mca is missing is only a warning."""
    asked: tuple[Processor, ...] = ()
    try:
        asked = () if names is None else tuple(processors(names))
        return Choice(asked, this_processor())
    except Missing as reason:
        return Choice(warnings=(f"Nothing is modelled, because {reason.message}. {reason.hint}",))
    except Unavailable as reason:
        if names is not None and not asked:
            raise
        lost = "The model's error is unknown" if asked else "Nothing is modelled without --cpu"
        return Choice(asked, None, (f"{lost}, because {reason.message}. {reason.hint}".strip(),))
