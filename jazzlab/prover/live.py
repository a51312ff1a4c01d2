"""Answers requests with the real EasyCrypt.

Each request names the whole chain of steps before it, and the process is brought to that state first.
Undoing, recovering from an interrupt and replaying after a crash are all that one operation.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from jazzlab.prover import axioms
from jazzlab.prover.driver import Driver
from jazzlab.prover.errors import MissingSolver, ProverCrashed, SolverKilled
from jazzlab.prover.installation import GET_A_SOLVER, Installation
from jazzlab.prover.replies import Fault, Reply
from jazzlab.prover.sentences import Sentence, split
from jazzlab.prover.steps import Request, Step
from jazzlab.prover.theories import Dependency, Theories
from jazzlab.source import Source

_ERROR = re.compile(r"\[error-(\d+)-(\d+)\](.*)", re.DOTALL)
(_REQUIRE_SUBTYPE,) = split(Source.of("require Subtype."))
_SOLVER_ENDED = re.compile(r"prover ([\w-]+)\S* exited with High failure(?: \((\w+))?")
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
    """A sentence that the process has accepted. It is `permanent` if `undo` cannot take it back."""

    key: str
    loads: tuple[Dependency, ...]
    level: int
    reply: Reply
    permanent: bool


class LiveProver:
    """The real EasyCrypt, started when it is first needed and again after a crash."""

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
            self._blame_solvers(request.sentence, reply, reply.fault)
        return reply

    def close(self) -> None:
        self._applied = []
        if self.driver:
            self.driver.close()
        self.driver, self._spoilt = None, False

    def _holds(self, request: Request) -> bool:
        """Whether the process has already accepted this request."""
        if request.depth >= len(self._applied):
            return False
        # The key covers the text of each file, but not whether its name makes it abstract.
        applied = self._applied[request.depth]
        return (applied.key, applied.loads) == (request.key, request.loads)

    def _reach(self, target: Step | None) -> Driver:
        """Undoes and replays until the process has accepted the steps up to `target`, and no others."""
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
        elif not (request.after and request.after.proof) and axioms.may_add(sentence):
            reply = self._send_and_list_axioms(driver, sentence)
        else:
            reply = _send(driver, sentence)
        if reply.fault is None and not sentence.is_query:
            self._applied.append(_Applied(request.key, request.loads, driver.level, reply, permanent))
            self._spoilt = False
        return reply

    def _send_and_list_axioms(self, driver: Driver, sentence: Sentence) -> Reply:
        if sentence.command[0] == "subtype" and self._has_library_subtype(driver):
            # Its axioms only define the type, once the user has proved that it is not empty.
            return _send(driver, sentence)
        before = axioms.in_force(driver)
        reply = _send(driver, sentence)
        return reply if reply.fault else replace(reply, axioms=axioms.added(before, axioms.in_force(driver)))

    def _has_library_subtype(self, driver: Driver) -> bool:
        """`subtype` clones any theory named Subtype. Requiring the library's fails beside another."""
        level = driver.level
        reply = _send(driver, _REQUIRE_SUBTYPE)
        driver.send(f"undo {level}.")
        return reply.fault is None and not self._theories.dependencies(_REQUIRE_SUBTYPE)

    def _blame_solvers(self, sentence: Sentence, reply: Reply, fault: Fault) -> None:
        """Raises if the fault is the machine's. EasyCrypt says "cannot prove goal" even if no solver ran."""
        span, solvers = sentence.between(fault.first, fault.last), self.installation.solvers
        if fault.message.lower().startswith("unknown prover"):
            found = ", ".join(solvers) or "none"
            raise MissingSolver(f"{fault.message} (solvers found: {found})", span, hint=GET_A_SOLVER)
        if "cannot prove goal" not in fault.message:
            return
        ended = dict(_SOLVER_ENDED.findall(reply.output))
        if set(solvers) <= set(_SOLVER_FAILED.findall(reply.output)) and "signaled" not in ended.values():
            problem = "no SMT solver would run" if solvers else "no SMT solver was found"
            said = "".join(f"\n{message.text}" for message in reply.messages)
            raise MissingSolver(f"{problem}, so this goal was not tried{said}", span, hint=GET_A_SOLVER)
        if ended:
            events = " and ".join(
                f"{solver} {'was killed' if how == 'signaled' else 'stopped'}"
                for solver, how in ended.items()
            )
            hint = "This says nothing about your proof. The machine may be short of memory. Run it again."
            raise SolverKilled(f"{events} before answering, so this goal is undecided", span, hint=hint)


def _send(driver: Driver, sentence: Sentence) -> Reply:
    output, errors = driver.send(sentence.span.text)
    error = _ERROR.search(errors)
    if error is None:
        return Reply(output, mode=driver.mode)
    if "error when starting" in output:
        driver.check_server()
    message = error[3].strip()
    if message == "interrupted":
        # Not by this request. An earlier signal can leave EasyCrypt's lazy values raising it for ever.
        raise ProverCrashed("EasyCrypt was interrupted by another program", sentence.span)
    return Reply(output, Fault(message, *sentence.positions(int(error[1]), int(error[2]))), driver.mode)
