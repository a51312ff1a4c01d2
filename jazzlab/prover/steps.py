"""A proof script as a linked list of accepted sentences, and the interface of a prover."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from jazzlab.prover.goals import Proof
from jazzlab.prover.replies import Reply
from jazzlab.prover.sentences import Sentence
from jazzlab.prover.theories import Dependency, digest
from jazzlab.prover.trust import Trust, Verified


@dataclass(frozen=True)
class Request:
    """A sentence and the steps before it. `key` is a digest of all that the answer depends on."""

    after: Step | None = field(repr=False, compare=False)
    sentence: Sentence
    loads: tuple[Dependency, ...]
    key: str
    depth: int
    """How many steps come before it."""

    @classmethod
    def of(cls, after: Step | None, sentence: Sentence, loads: tuple[Dependency, ...] = ()) -> Request:
        previous, depth = (after.request.key, after.request.depth + 1) if after else ("", 0)
        key = digest(previous, sentence.canonical, *(load.fingerprint for load in loads))
        return cls(after, sentence, loads, key, depth)


@dataclass(frozen=True)
class Step:
    """A sentence that EasyCrypt accepted."""

    request: Request
    reply: Reply
    trust: Trust
    verified: tuple[Verified, ...] = ()
    """The results of checking the project files that it loads."""

    @classmethod
    def of(cls, request: Request, reply: Reply, verified: tuple[Verified, ...] = ()) -> Step:
        before = request.after.trust if request.after else Trust()
        return cls(request, reply, before.after(request.sentence, reply, request.loads, verified), verified)

    @property
    def proof(self) -> Proof | None:
        return self.reply.proof

    @property
    def proof_before(self) -> Proof | None:
        return self.request.after.proof if self.request.after else None

    def history(self) -> Iterator[Step]:
        """This step and those before it, latest first."""
        step: Step | None = self
        while step:
            yield step
            step = step.request.after


class Prover(Protocol):
    """EasyCrypt itself, or recordings of it."""

    @property
    def by(self) -> str: ...

    @property
    def recorded(self) -> bool: ...

    def answer(self, request: Request) -> Reply: ...

    def close(self) -> None: ...
