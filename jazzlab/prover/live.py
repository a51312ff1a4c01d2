"""Answers requests with the real EasyCrypt.

Each request names the whole chain of steps before it, and the process is brought to that state first.
Undoing, recovering from an interrupt and replaying after a crash are all that one operation.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

from jazzlab.prover.driver import Driver
from jazzlab.prover.errors import MissingSolver, ProverCrashed
from jazzlab.prover.installation import GET_A_SOLVER, Installation
from jazzlab.prover.replies import Fault, Reply
from jazzlab.prover.sentences import Sentence
from jazzlab.prover.steps import Request, Step
from jazzlab.prover.theories import Theories

_ERROR = re.compile(r"\[error-(\d+)-(\d+)\](.*)", re.DOTALL)
_AXIOM_LIST = re.compile(
    r"^(?:=+ (\S+) =+|\s*(?:local |declare )?axiom (?:\[[^\]]*\] )?([\w']+))", re.MULTILINE
)
_SOLVER_FAILED = re.compile(r"(?:error when starting `|prover )([\w-]+)\S*(?:':| exited with)")
# JazzLab needs every goal after every sentence, so these would blind it.
_DISPLAY_PRAGMAS = ("silent", "verbose", "Goals:printone", "Goals:printall")
# The pragmas whose effect `undo` takes back. It leaves all others in force.
_UNDOABLE_PRAGMAS = frozenset({"implicits", "oldip", "redlogic", "noop", "compact", *_DISPLAY_PRAGMAS})


class ReplayFailed(ProverCrashed):
    """A step that an earlier process accepted was refused by its replacement."""

    def __init__(self, step: Step, reason: str) -> None:
        super().__init__(
            f"EasyCrypt had to be restarted, and then refused a sentence that it had accepted: {reason}",
            step.request.sentence.span,
            hint="Run the cells again from that one.",
        )
        self.step = step


@dataclass(frozen=True)
class _Applied:
    key: str
    level: int
    reply: Reply
    permanent: bool


class LiveProver:
    recorded = False

    def __init__(self, installation: Installation, theories: Theories) -> None:
        self.installation = installation
        self._theories = theories
        self.driver: Driver | None = None
        self._applied: list[_Applied] = []
        self._spoilt = False

    @property
    def by(self) -> str:
        return f"EasyCrypt {self.installation.version}"

    def answer(self, request: Request) -> Reply:
        # Nothing is undone until a different sentence needs its place. So when a cell is run again after
        # an edit, this process does not check the unchanged start of it a second time.
        if self._holds(request):
            return self._applied[request.depth].reply
        try:
            reply = self._apply(self._reach(request.after), request)
        except ReplayFailed:
            raise
        except ProverCrashed as crash:
            if "unknown prover" in crash.message:
                raise MissingSolver(crash.message, hint="Install it, or edit easycrypt.project.") from None
            self.close()
            reply = self._apply(self._reach(request.after), request)
        if reply.fault:
            self._blame_missing_solver(request.sentence, reply, reply.fault)
        return reply

    def close(self) -> None:
        self._applied = []
        if self.driver:
            self.driver.close()
        self.driver, self._spoilt = None, False

    def _holds(self, request: Request) -> bool:
        return request.depth < len(self._applied) and self._applied[request.depth].key == request.key

    def _reach(self, target: Step | None) -> Driver:
        """A process that has accepted the steps up to `target`, and no others."""
        if self.driver is None or self._spoilt or not self.driver.ready:
            self.close()
            self.driver = self.installation.start(self._theories.folder, self._theories.include)
        missing, step = [], target
        while step and not self._holds(step.request):
            missing.append(step)
            step = step.request.after
        kept = step.request.depth + 1 if step else 0
        if any(applied.permanent for applied in self._applied[kept:]):
            self._spoilt = True
            return self._reach(target)
        del self._applied[kept:]
        for step in reversed(missing):
            if fault := self._apply(self.driver, step.request).fault:
                raise ReplayFailed(step, fault.message)
        return self.driver

    def _apply(self, driver: Driver, request: Request) -> Reply:
        level = self._applied[-1].level if self._applied else 0
        if driver.level != level:
            driver.send(f"undo {level}.")
        sentence = request.sentence
        pragma = "".join(sentence.command[1:-1]) if sentence.command[0] == "pragma" else None
        # Until it is on the list, a pragma that `undo` cannot take back is a change that nobody knows of.
        self._spoilt = permanent = pragma is not None and pragma.lstrip("+-") not in _UNDOABLE_PRAGMAS
        if pragma in _DISPLAY_PRAGMAS:
            goals = driver.send("pragma noop.").output
            reply = Reply(f"+ ignored, because JazzLab shows every goal\n{goals}", mode=driver.mode)
        elif sentence.command[0] == "clone":
            reply = _send_clone(driver, sentence)
        else:
            reply = _send(driver, sentence)
        if reply.fault is None and not sentence.is_query:
            self._applied.append(_Applied(request.key, driver.level, reply, permanent))
            self._spoilt = False
        return reply

    def _blame_missing_solver(self, sentence: Sentence, reply: Reply, fault: Fault) -> None:
        """EasyCrypt says "cannot prove goal" even when no solver ran."""
        span, solvers = sentence.between(fault.first, fault.last), self.installation.solvers
        if fault.message.lower().startswith("unknown prover"):
            found = ", ".join(solvers) or "none"
            raise MissingSolver(f"{fault.message} (solvers found: {found})", span, hint=GET_A_SOLVER)
        if fault.message.startswith("cannot prove goal") and set(solvers) <= set(
            _SOLVER_FAILED.findall(reply.output)
        ):
            problem = "no SMT solver would run" if solvers else "no SMT solver was found"
            said = "".join(f"\n{message.text}" for message in reply.messages)
            raise MissingSolver(f"{problem}, so this goal was not tried{said}", span, hint=GET_A_SOLVER)


def _send(driver: Driver, sentence: Sentence) -> Reply:
    output, errors = driver.send(sentence.span.text)
    error = _ERROR.search(errors)
    if error is None:
        return Reply(output, mode=driver.mode)
    message = error[3].strip()
    if message == "interrupted":
        # Not by this request. An earlier signal can leave EasyCrypt's lazy values raising it for ever.
        raise ProverCrashed("EasyCrypt was interrupted by another program", sentence.span)
    return Reply(output, Fault(message, *sentence.positions(int(error[1]), int(error[2]))), driver.mode)


def _send_clone(driver: Driver, sentence: Sentence) -> Reply:
    """Compares the lists of axioms before and after."""
    known = _axioms(driver)
    reply = _send(driver, sentence)
    if reply.fault:
        return reply
    now = _axioms(driver)
    # Counted by bare name, since `clone import` changes how EasyCrypt abbreviates the names of theories.
    gained = Counter(name for _, name in now) - Counter(name for _, name in known)
    new = []
    for theory, name in sorted(now, key=set(known).__contains__):
        if gained[name] > 0:
            gained[name] -= 1
            new.append(name if theory == "Top" else f"{theory}.{name}")
    return replace(reply, axioms=tuple(new))


def _axioms(driver: Driver) -> list[tuple[str, str]]:
    output, errors = driver.send("print axiom.")
    found, theory = [], ""
    for heading, name in _AXIOM_LIST.findall(output):
        theory = heading or theory
        if name:
            found.append((theory, name))
    if not found:  # The prelude alone has some.
        raise ProverCrashed(f"this EasyCrypt cannot list its axioms, so a clone cannot be vetted: {errors}")
    return found
