"""Separates the two halves of `verify`, so that each can be checked against the other."""

import runpy
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from jazzlab.checks.budget import Budget, GaveUp, within_limits
from jazzlab.checks.verify import diagnosis, worker
from jazzlab.checks.verify.conditions import Instance
from jazzlab.checks.verify.python.specification import Specification
from jazzlab.checks.verify.runs import LENGTHS, Runner
from jazzlab.checks.verify.unit import settings

PROGRAMS = Path(__file__).parent / "verify" / "programs"


def names_beside(path):
    """The specification of the programs in a file's folder."""
    spec = Path(path).with_name("spec.py")
    return runpy.run_path(str(spec)) if spec.exists() else {}


@contextmanager
def without_runs():
    """Leaves the verdict to the prover alone, so that no run can hide a wrong proof.

    To save time, it gives up at the first condition that is not proved.
    """

    def attempt(unit, condition, seconds):
        if diagnosis.attempt(unit, condition, seconds):
            raise GaveUp(f"it is not proved that {condition.text}", condition.span)

    with (
        patch.object(worker._Worker, "_search"),
        patch.object(worker, "attempt", attempt),
        patch.object(diagnosis, "_explained"),
    ):
        yield


def breach(program, name, where, seconds):
    """What a seeded run shows to be false, with no prover. None if no run does."""
    return within_limits(lambda: _breach(program, name, where, seconds), program.module, seconds + 60)


def _breach(program, name, where, seconds):
    budget, function = Budget(seconds), program.module.function(name)
    runners = [Runner(s, budget) for s in settings(function, Instance(name), Specification(where), budget)]
    for runner in runners:
        with suppress(GaveUp), budget.at_most(seconds / len(runners)):
            if problem := runner.seeded(len(LENGTHS) - 2, 2):
                return problem
        if runner.slip:
            return runner.slip
    return None
