"""The goals that EasyCrypt prints, as data."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

HEADING = re.compile(
    r"^(?:Current goal(?: \(remaining: \d+\))?|No more goals|Remaining lemmas to prove:)$", re.MULTILINE
)
_NEXT_GOAL = re.compile(r"^ *Goal #\d+\n", re.MULTILINE)
_RULE = re.compile(r"^ *-{2,}\n *", re.MULTILINE)
_LINE_NUMBER = re.compile(r"(?=(?:^|(?<=  ))(\([ \d][-\d.?# ]*\))(?:  |$))")
_JUDGEMENT = re.compile(
    r"(?P<context>(?:&1 \(left \) :|Context :).*?)\n\n(?P<pre>pre(?: =|:).*?)\n\n"
    r"(?P<programs>.*?)\n?^(?P<post>post(?: =|:).*)",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Hypothesis:
    name: str
    statement: str


@dataclass(frozen=True)
class Row:
    """One line of a listing. `number` is the position that tactics such as `seq` and `swap` take."""

    left: str
    number: str
    right: str


@dataclass(frozen=True)
class Judgement:
    """A goal about one program, or a relational one about two."""

    context: str
    pre: str
    rows: tuple[Row, ...]
    post: str
    relational: bool


@dataclass(frozen=True)
class Goal:
    """EasyCrypt prints hypotheses only for the first goal."""

    conclusion: str
    hypotheses: tuple[Hypothesis, ...] = ()
    type_variables: str = ""

    @cached_property
    def judgement(self) -> Judgement | None:
        """The conclusion taken apart, if it lists programs."""
        match = _JUDGEMENT.fullmatch(self.conclusion)
        if match is None:
            return None
        relational = match["context"].startswith("&1")
        rows = _rows(
            match["programs"].splitlines(), one_column=not relational or "in sync]" in match["context"]
        )
        if rows is None:
            return None
        if relational and "in sync]" in match["context"]:
            rows = tuple(Row(row.left, row.number, row.left) for row in rows)
        return Judgement(match["context"], match["pre"], rows, match["post"], relational)


@dataclass(frozen=True)
class Proof:
    """A proof in progress. With neither goals nor obligations, it waits for `qed`."""

    goals: tuple[Goal, ...] = ()
    obligations: tuple[Hypothesis, ...] = ()
    """What a `clone` or an `instance` still needs `realize` for."""


def parse_proof(text: str) -> Proof:
    """Reads text that starts with a `HEADING`."""
    heading, _, body = text.partition("\n")
    if heading.startswith("No more"):
        return Proof()
    if heading.startswith("Remaining"):
        return Proof(obligations=_hypotheses(textwrap.dedent(body)))
    first, *others = _NEXT_GOAL.split(body)
    return Proof(tuple(map(_goal, (first, *others))))


def _goal(text: str) -> Goal:
    above, conclusion = _RULE.split(text, maxsplit=1) if _RULE.search(text) else ("", text)
    variables, _, hypotheses = above.strip().partition("\n\n")
    variables = variables.removeprefix("Type variables: ").replace("<none>", "")
    conclusion = "\n".join(line.rstrip() for line in conclusion.rstrip().splitlines())
    return Goal(conclusion, _hypotheses(hypotheses), variables)


def _hypotheses(text: str) -> tuple[Hypothesis, ...]:
    """Each starts in the first column. Its later lines are indented."""
    found = []
    for entry in filter(str.strip, re.split(r"\n(?=\S)", text)):
        name, statement = _split_at_colon(entry)
        first, *rest = statement.strip().split("\n")
        more = textwrap.indent(textwrap.dedent("\n".join(rest)), "  ")
        found.append(Hypothesis(name.strip(), f"{first}\n{more}" if rest else first))
    return tuple(found)


def _split_at_colon(entry: str) -> tuple[str, str]:
    """At the first colon outside brackets: a local definition's parameters have colons of their own."""
    depth = 0
    for index, character in enumerate(entry):
        depth += (character == "(") - (character == ")")
        if character == ":" and depth == 0:
            return entry[:index], entry[index + 1 :]
    return "", entry


def _rows(lines: list[str], one_column: bool) -> tuple[Row, ...] | None:
    """Cuts a listing at its column of line numbers, or gives None if it has none."""
    lines = [line for line in lines if line.strip()]
    if not lines:
        return ()
    # Code can look like a line number, as `(1)` does, but not in the same column of every line.
    columns = Counter(match.span(1) for line in lines for match in _LINE_NUMBER.finditer(line))
    column = next((span for span, count in columns.items() if count == len(lines)), None)
    if column is None:
        return None
    start, end = column
    rows = []
    for line in lines:
        before, after = line[:start].rstrip(), line[end + 2 :]
        number = line[start + 1 : end - 1].strip("- ")
        rows.append(Row(after, number, "") if one_column else Row(before, number, after))
    return tuple(rows)
