"""One Z3 solver for linear integer arithmetic, which is asked many small questions.

Most questions have the answer "no". Those are settled by the models of earlier answers, with no call to Z3.
"""

from __future__ import annotations

import operator
import re
from collections import Counter, deque
from collections.abc import Callable, Hashable
from copy import copy
from functools import reduce
from math import prod
from typing import Any

import z3  # type: ignore[import-untyped]

from jazzlab.checks.budget import Budget
from jazzlab.checks.verify.proving.bounds import Bounds, Formula, Sum, Term

Model = dict[str, int]

_MOST_MODELS = 8
_QUESTIONS_BEFORE_BOUNDS = 3
_LARGE_OFFSET = 1 << 63
_OPTIONS = {"rlimit": 1_500_000, "timeout": 5_000, "ctrl_c": "false"}
"""A limit in Z3's own steps does not depend on how busy the machine is, but misses work on large numbers."""
_STEPS_AFRESH = 300_000
"""Beyond this, splitting into cases is quicker."""
_TRUTHS: dict[str, Callable[..., Any]] = {
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "xor": lambda *parts: reduce(operator.xor, parts),
    "not": operator.not_,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
}
_MEANINGS: dict[str, Callable[..., Any]] = _TRUTHS | {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: prod(factors),
    "div": operator.floordiv,
    "mod": operator.mod,
    "ite": lambda test, then, otherwise: then if test else otherwise,
}


class Session:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        # Names mean the same in every fork, so these four are shared.
        self._names: dict[tuple[Any, ...], str] = {}
        self._formulas: dict[str, Formula] = {}
        self._declarations: dict[str, str] = {}
        self._unknowns: dict[str, int] = {}
        """Each with a value that it may take while nothing is assumed of it."""
        self._context: Any = None
        self._script = [f"(set-option :{name} {value})" for name, value in _OPTIONS.items()] + ["(push)"]
        self._sent = 0
        self._declared: dict[str, None] = {}
        """Z3 is told only of the terms in what was assumed or asked."""
        self._assumed: set[Term] = set()
        self._proved: set[Term] = {True}
        self._unproved: set[Term] = set()
        self._models: deque[Model] = deque(maxlen=_MOST_MODELS)
        self._bounds = Bounds(self._formulas, {})
        self._questions: Counter[Sum] = Counter()

    def fork(self) -> Session:
        """A copy, to which more can be added."""
        other = copy(self)
        for name in ("_script", "_declared", "_assumed", "_proved", "_unproved"):
            setattr(other, name, copy(getattr(self, name)))
        other._context, other._sent, other._questions = None, 0, Counter()
        other._models = deque(map(dict, self._models), _MOST_MODELS)
        other._bounds = Bounds(self._formulas, self._bounds.ends)
        return other

    def unknown(self, low: int | None = None, high: int = 0) -> str:
        """A number in this range, or with no range a truth value."""
        name = f"u{len(self._unknowns)}"
        # Two bytes are seldom equal, and a model that shows this saves a question.
        self._unknowns[name] = len(self._unknowns) % 256 if (low, high) == (0, 255) else low or 0
        in_range = "" if low is None else f"(assert (<= {_text(low)} {name} {_text(high)}))"
        self._declarations[name] = f"(declare-const {name} {'Bool' if low is None else 'Int'}){in_range}"
        return name

    def apply(self, function: str, *operands: Term) -> Term:
        key = (function, *map(_text, operands))
        if key not in self._names:
            name = self._names[key] = f"t{len(self._names)}"
            self._formulas[name] = function, operands
            sort = "Bool" if function in _TRUTHS else "Int"
            self._declarations[name] = f"(define-fun {name} () {sort} ({' '.join(key)}))"
        return self._names[key]

    def call(self, function: Hashable, *arguments: Term) -> Term:
        """An unknown function. A formula with one is only for `proves_afresh`."""
        if (None, function) not in self._names:
            name = self._names[None, function] = f"t{len(self._names)}"
            self._declarations[name] = f"(declare-fun {name} ({'Int ' * len(arguments)}) Int)"
        self._declare(self._names[None, function])
        return self.apply(self._names[None, function], *arguments)

    def proves_afresh(self, truth: Term) -> bool:
        self._declare(truth)
        brief, usual = (f"(set-option :rlimit {steps})" for steps in (_STEPS_AFRESH, _OPTIONS["rlimit"]))
        return self._run(f"(push)(assert (not {_text(truth)})){brief}(check-sat){usual}(pop)") == "unsat"

    def assume(self, truth: Term) -> None:
        if truth in self._assumed:
            return
        self._declare(truth)
        self._script.append(f"(assert {_text(truth)})")
        self._assumed.add(truth)
        self._proved.add(truth)
        self._unproved.clear()
        self._models = deque((model for model in self._models if self.value(truth, model)), _MOST_MODELS)

    def proves(self, truth: Term) -> bool:
        if truth not in self._proved and truth not in self._unproved:
            holds = not self.seems_false(truth) and (self._by_bounds(truth) or self.refute(truth) is False)
            (self._proved if holds else self._unproved).add(truth)
        return truth in self._proved

    def _by_bounds(self, truth: Term) -> bool:
        for total in () if self._bounds.decide(truth) else list(self._bounds.sums(truth)):
            self._questions[total] += 1
            if self._questions[total] == _QUESTIONS_BEFORE_BOUNDS:
                self._bound(total)
        return bool(self._bounds.decide(truth))

    def _bound(self, total: Sum) -> None:
        """Tries the range that the models show, and then what is true of most offsets."""
        term = self.apply("+", 0, *(self.apply("*", factor, name) for name, factor in total))
        if not (seen := [self.value(term, model) for model in self._models]):
            return
        for low in (min(seen), 0):
            if self.refute(self.apply("<=", low, term)) is False:
                self._bounds.narrow(total, low=low)
                break
        for high in (max(seen), _LARGE_OFFSET):
            if self.refute(self.apply("<=", term, high)) is False:
                self._bounds.narrow(total, high=high)
                break

    def seems_false(self, truth: Term) -> bool:
        """Whether a model at hand makes it false."""
        return not all(self.value(truth, model) for model in self._models)

    def refute(self, truth: Term) -> Model | bool | None:
        """A model in which it is false. False if there is none, and None if the solver cannot tell."""
        if known := next((model for model in self._models if not self.value(truth, model)), None):
            return known
        self._declare(truth)
        answer = self._run(f"(push)(assert (not {_text(truth)}))(check-sat)")
        unknowns = " ".join(filter(self._unknowns.__contains__, self._declared)) if answer == "sat" else None
        values = self._run("(pop)" if unknowns is None else f"(get-value (0 {unknowns}))(pop)")
        if answer != "sat":
            return False if answer == "unsat" else None
        found = re.findall(r"\((u\d+)\s+(\(- )?(\w+)", values)
        model = {
            name: (-1) ** bool(sign) * int(text) if text.isdigit() else text == "true"
            for name, sign, text in found
        }
        self._models.appendleft(model | {"": 0})
        return self._models[0]

    def value(self, term: Term, model: Model) -> int:
        if not isinstance(term, str):
            return term
        if term not in model and term in self._formulas:
            function, operands = self._formulas[term]
            model[term] = _MEANINGS[function](*[self.value(operand, model) for operand in operands])
        return model[term] if term in model else self._unknowns[term]

    def _declare(self, term: Term) -> None:
        if isinstance(term, str) and term not in self._declared:
            for operand in self._formulas.get(term, ("", ()))[1]:
                self._declare(operand)
            self._declared[term] = None
            self._script.append(self._declarations[term])

    def _run(self, commands: str) -> str:
        self.budget.check()
        self._context = self._context or z3.Context()
        script, self._sent = "".join(self._script[self._sent :]) + commands, len(self._script)
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), script)).strip()


def _text(term: Term) -> str:
    if isinstance(term, bool | str):
        return str(term).lower() if isinstance(term, bool) else term
    return str(term) if term >= 0 else f"(- {-term})"
