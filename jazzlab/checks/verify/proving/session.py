"""One Z3 solver for linear integer arithmetic, which is asked many small questions.

Most questions have the answer "no". Those are settled by the models of earlier answers, with no call to Z3.
"""

from __future__ import annotations

import operator
import re
from collections import deque
from collections.abc import Callable, Hashable
from copy import copy
from functools import reduce
from math import prod
from typing import Any

import z3  # type: ignore[import-untyped]

from jazzlab.checks.budget import Budget

Term = str | int
"""The name of an unknown or of a formula, a number, or a truth value."""
Model = dict[str, int]

_MOST_MODELS = 8
_OPTIONS = {"rlimit": 1_500_000, "timeout": 5_000, "ctrl_c": "false"}
"""A limit in Z3's own steps does not depend on how busy the machine is, but misses work on large numbers."""
_TRUTHS: dict[str, Callable[..., Any]] = {
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "xor": lambda *parts: reduce(operator.xor, parts),
    "not": operator.not_,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
}
_NUMBERS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: prod(factors),
    "div": operator.floordiv,
    "mod": operator.mod,
    "ite": lambda test, then, otherwise: then if test else otherwise,
}


class Session:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._context: Any = None
        self._script = [f"(set-option :{name} {value})" for name, value in _OPTIONS.items()] + ["(push)"]
        self._sent = 0
        self._names: dict[tuple[Any, ...], str] = {}
        self._formulas: dict[str, tuple[Any, ...]] = {}
        self._unknowns: dict[str, int] = {}
        """Each with a value that it may take while nothing is assumed of it."""
        self._assumed: set[Term] = set()
        self._proved: set[Term] = {True}
        self._unproved: set[Term] = set()
        self._models: deque[Model] = deque(maxlen=_MOST_MODELS)

    def fork(self) -> Session:
        """A copy, to which more can be added."""
        other = copy(self)
        vars(other).update(
            {name: copy(value) for name, value in vars(self).items() if name[0] == "_" and name != "_context"}
        )
        other._context, other._sent = None, 0
        other._models = deque(map(dict, self._models), _MOST_MODELS)
        return other

    def unknown(self, low: int | None = None, high: int = 0) -> str:
        """A number in this range, or with no range a truth value."""
        name = f"u{len(self._unknowns)}"
        self._unknowns[name] = low or 0
        self._script.append(f"(declare-const {name} {'Bool' if low is None else 'Int'})")
        self._script += [] if low is None else [f"(assert (<= {_text(low)} {name} {_text(high)}))"]
        return name

    def apply(self, function: str, *operands: Term) -> Term:
        key = (function, *map(_text, operands))
        if key not in self._names:
            name = self._names[key] = f"t{len(self._names)}"
            self._formulas[name] = (_TRUTHS.get(function) or _NUMBERS[function], operands)
            sort = "Bool" if function in _TRUTHS else "Int"
            self._script.append(f"(define-fun {name} () {sort} ({' '.join(key)}))")
        return self._names[key]

    def call(self, function: Hashable, *arguments: Term) -> Term:
        """An unknown function. A formula with one is only for `proves_afresh`."""
        if (None, function) not in self._names:
            name = self._names[None, function] = f"t{len(self._names)}"
            self._script.append(f"(declare-fun {name} ({'Int ' * len(arguments)}) Int)")
        return f"({self._names[None, function]} {' '.join(map(_text, arguments))})"

    def proves_afresh(self, truth: Term) -> bool:
        return self._run(f"(push)(assert (not {_text(truth)}))(check-sat)(pop)") == "unsat"

    def assume(self, truth: Term) -> None:
        if truth in self._assumed:
            return
        self._script.append(f"(assert {_text(truth)})")
        self._assumed.add(truth)
        self._proved.add(truth)
        self._unproved.clear()
        self._models = deque((model for model in self._models if self.value(truth, model)), _MOST_MODELS)

    def proves(self, truth: Term) -> bool:
        if truth not in self._proved and truth not in self._unproved:
            (self._proved if self.refute(truth) is False else self._unproved).add(truth)
        return truth in self._proved

    def seems_false(self, truth: Term) -> bool:
        """Whether a model at hand makes it false."""
        return not all(self.value(truth, model) for model in self._models)

    def refute(self, truth: Term) -> Model | bool | None:
        """A model in which it is false. False if there is none, and None if the solver cannot tell."""
        if known := next((model for model in self._models if not self.value(truth, model)), None):
            return known
        answer = self._run(f"(push)(assert (not {_text(truth)}))(check-sat)")
        values = self._run(f"(get-value (0 {' '.join(self._unknowns)}))(pop)" if answer == "sat" else "(pop)")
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
        if term not in model:
            function, operands = self._formulas.get(term, (None, ()))
            model[term] = (
                function(*[self.value(o, model) for o in operands]) if function else self._unknowns[term]
            )
        return model[term]

    def _run(self, commands: str) -> str:
        self.budget.check()
        self._context = self._context or z3.Context()
        script, self._sent = "".join(self._script[self._sent :]) + commands, len(self._script)
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), script)).strip()


def _text(term: Term) -> str:
    if isinstance(term, bool | str):
        return str(term).lower() if isinstance(term, bool) else term
    return str(term) if term >= 0 else f"(- {-term})"
