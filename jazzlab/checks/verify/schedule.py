"""Proves functions and the contracts that they rest on, several at once, and combines the results."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from jazzlab import host
from jazzlab.checks.budget import MEGABYTES, Budget
from jazzlab.checks.coverage import describe_addresses
from jazzlab.checks.question import require_timeout
from jazzlab.checks.verify.clauses import contract_of
from jazzlab.checks.verify.conditions import Instance
from jazzlab.checks.verify.python.specification import Specification
from jazzlab.checks.verify.report import STANDINGS, Mark, Problem, Progress, Verification
from jazzlab.checks.verify.worker import prove_instance
from jazzlab.errors import EMBEDDED
from jazzlab.language import ir
from jazzlab.source import Remark
from jazzlab.verdict import Status

DEFAULT_SECONDS = 240.0
_SECONDS_OF_GRACE = 20
_MOST_AT_ONCE = 2
"""Each of these may share out its conditions among as many more, and all must fit in 2 GB."""
_MOST_OTHER_FAILURES = 5


def verify(module: ir.Module, f: str, **options: Any) -> Verification:
    """Whether `f` and all that it calls are safe, end, and meet their contracts. See `verify_all`."""
    return verify_all(module, [f], **options)[f]


def verify_all(
    module: ir.Module,
    names: Sequence[str],
    *,
    where: Mapping[str, Any] | None = None,
    timeout: float = DEFAULT_SECONDS,
    cache: bool = True,
    watch: Callable[[Sequence[Mark]], None] | None = None,
) -> dict[str, Verification]:
    """`where` has the Python names of the specification. `watch` is told whenever a condition is settled."""
    require_timeout(timeout)
    functions = [module.function(name) for name in names]
    specification, budget = Specification(where or {}), Budget(timeout)
    at_once = min(
        _MOST_AT_ONCE, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _MOST_AT_ONCE
    )
    states: dict[Instance, Progress] = {}
    jobs: deque[tuple[Any, Callable[[], Iterable[Any]]]] = deque()

    def start(instances: Iterable[Instance]) -> None:
        for instance in instances:
            if instance not in states:
                states[instance] = Progress()
                jobs.append(
                    (
                        instance,
                        partial(prove_instance, module, instance, specification, budget, at_once, cache),
                    )
                )

    start(Instance(function.name) for function in functions)
    sources = [function.span.source for function in module.functions.values()]
    limits = host.Limits(timeout + _SECONDS_OF_GRACE, MEGABYTES)
    with closing(host.stream_forked(jobs, limits, "the proof", at_once, sources)) as events:
        for instance, progress, stopped in events:
            if stopped:
                failure = Problem("limit", stopped.message, module.function(instance.name).span)
                progress = states[instance]._replace(done=True, failure=failure)
            states[instance] = progress
            start(progress.callees)
            if watch:
                watch(_marks(states, list(states)))
    return {function.name: _verdict(function, states) for function in functions}


def _below(states: Mapping[Instance, Progress], instance: Instance) -> list[Instance]:
    """An instance and all that it rests on, callees first."""
    found: dict[Instance, None] = {}

    def visit(caller: Instance) -> None:
        for callee in states[caller].callees:
            if callee not in found:
                visit(callee)
        found[caller] = None

    visit(instance)
    return list(found)


def _marks(states: Mapping[Instance, Progress], instances: Sequence[Instance]) -> tuple[Mark, ...]:
    """A condition is not shown as proved until every contract that it may rest on is."""
    marks: dict[Mark, Mark] = {}
    for instance in instances:
        callees = [states[callee] for callee in _below(states, instance)[:-1]]
        ceiling = (
            "borrowed"
            if any(c.failure for c in callees)
            else "proved"
            if all(c.done for c in callees)
            else "waiting"
        )
        for mark in states[instance].marks:
            standing = "unproved" if mark.standing == "waiting" and states[instance].done else mark.standing
            key = mark._replace(standing="waiting")
            worst = max(
                standing,
                ceiling,
                marks.get(key, mark._replace(standing="proved")).standing,
                key=STANDINGS.index,
            )
            marks[key] = mark._replace(standing=worst)  # type: ignore[arg-type]
    return tuple(marks.values())


def _verdict(function: ir.Function, states: Mapping[Instance, Progress]) -> Verification:
    instances = _below(states, Instance(function.name))
    assert all(states[instance].done for instance in instances)
    marks = _marks(states, instances)
    fresh = {
        mark[:4] for instance in instances if not states[instance].cached for mark in states[instance].marks
    }
    cached = sum(mark[:4] not in fresh for mark in marks)
    failed = [(instance, failure) for instance in instances if (failure := states[instance].failure)]
    if not failed:
        assert all(mark.standing == "proved" for mark in marks)
        contract = contract_of(function)
        promises = contract.ensures or (contract.safety and contract.safety.ensures)
        claim = (
            "is safe, ends, and meets its contract" if promises else "is safe and ends; it has no `ensures`"
        )
        return Verification(
            "holds",
            EMBEDDED,
            f"`{function.name}` {claim}",
            covers=_covers(function),
            conditions=marks,
            cached=cached,
        )
    failed.sort(key=lambda pair: ["bug", "annotation", "weak", "limit"].index(pair[1].cause))
    (instance, first), others = failed[0], failed[1 : 1 + _MOST_OTHER_FAILURES]
    steps = list(first.steps)
    if instance.name != function.name:
        steps.append(
            Remark(f"This is in `{instance}`, whose contract `{function.name}` therefore cannot use.")
        )
    steps += [Remark(f"Also, in `{name}`: {failure.message}", failure.span) for name, failure in others]
    status: Status = "unknown" if first.witness is None else "fails"
    details: dict[str, Any] = vars(first) | {"steps": tuple(steps)}
    return Verification(status, EMBEDDED, **details, conditions=marks, cached=cached)


def _covers(function: ir.Function) -> tuple[str, ...]:
    contract = contract_of(function)
    given = ", ".join(f"{name}={clause.text}" for name, clause in contract.given.items())
    conditions = {
        part: [clause.text for clause in getattr(contract, part)]
        + [node.span.text for node in getattr(contract.safety, part, ())]
        for part in ("requires", "ensures")
    }
    buffers = "buffer(" in given or (contract.safety and contract.safety.buffers)
    sentences = (
        f"every input with {given}" if given else "every input",
        conditions["requires"] and f"only those that satisfy: {' and '.join(conditions['requires'])}",
        buffers
        and "buffers of any size that fits in memory, which do not overlap unless `given` makes them one",
        buffers
        and not function.target.embedded
        and f"only buffers that lie between addresses {describe_addresses(function)}",
        conditions["ensures"] and f"it ensures: {' and '.join(conditions['ensures'])}",
    )
    return tuple(sentence for sentence in sentences if isinstance(sentence, str))
