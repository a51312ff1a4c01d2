"""Renders a counterexample: its inputs, and each function's outputs side by side."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from jazzlab.checks.constant_time.speculative.witness import MispredictionWitness
from jazzlab.checks.constant_time.witness import LeakWitness
from jazzlab.checks.replay import Counterexample, Outcome, spell
from jazzlab.display.leakage import leakage_view
from jazzlab.display.misprediction import misprediction_view
from jazzlab.display.verdict import verdict_view
from jazzlab.display.view import View, render
from jazzlab.verdict import Verdict

_BYTES_IN_A_ROW = 16
_MOST_ROWS = 16
_LONGEST_UNFOLDED = 200


class Row(NamedTuple):
    label: str
    cells: list[list[tuple[str, bool]]]
    """For each function, pieces of text, and whether each differs from the other function's."""

    @property
    def differs(self) -> bool:
        return any(marked for cell in self.cells for _, marked in cell)


def check_view(verdict: Verdict, title: str) -> View:
    return verdict_view(verdict, title, witness_view(verdict.witness))


def witness_view(witness: object) -> View | None:
    if isinstance(witness, LeakWitness):
        return leakage_view(witness)
    if isinstance(witness, MispredictionWitness):
        return misprediction_view(witness)
    return counterexample_view(witness) if isinstance(witness, Counterexample) else None


def counterexample_view(witness: Counterexample) -> View:
    inputs = list(_inputs(witness))
    outcomes = [outcome for outcome in witness.outcomes if outcome.error is None]
    every_row = [*_result_rows(outcomes), *_buffer_rows(outcomes, witness)]
    rows = every_row
    if len(rows) > _MOST_ROWS:
        rows = ([row for row in rows if row.differs] or rows)[:_MOST_ROWS]
    functions, hidden = [outcome.function for outcome in outcomes], len(every_row) - len(rows)
    html = render(
        "counterexample.html",
        inputs=inputs,
        functions=functions,
        rows=rows,
        hidden=hidden,
        longest=_LONGEST_UNFOLDED,
    )
    lines = ["Input, replayed in the interpreter:", *(f"  {name} = {text}" for name, text in inputs)]
    if rows:
        lines.append(f"Output of {' | '.join(functions)}:")
    for row in rows:
        cells = " | ".join("".join(text for text, _ in cell) for cell in row.cells)
        lines.append(f"  {row.label} = {cells}{'  <- differs' * row.differs}")
    return View(html, "\n".join(lines + [f"  ({hidden} more rows)"] * bool(hidden)))


def _inputs(witness: Counterexample) -> Iterator[tuple[str, str]]:
    first_name: dict[int, str] = {}
    for name, value in witness.inputs.items():
        owner = first_name.setdefault(id(value), name) if isinstance(value, bytearray) else name
        yield name, spell(value) if owner == name else owner


def _row(label: str, pieces: Sequence[Sequence[str]]) -> Row:
    differs = [len(set(column)) > 1 for column in zip_longest(*pieces)]
    return Row(label, [list(zip(cell, differs, strict=False)) for cell in pieces])


def _result_rows(outcomes: Sequence[Outcome]) -> Iterator[Row]:
    """Results of one size and two shapes, such as u32[12] and u128[3], are cut into the narrower words."""
    for number, results in enumerate(
        zip_longest(*(zip(o.results, o.word_bits, strict=True) for o in outcomes))
    ):
        label = "res" if all(len(outcome.results) == 1 for outcome in outcomes) else f"res[{number}]"
        sides: list[tuple[list[Any], int]] = [
            ([], 0)
            if result is None
            else (result[0] if isinstance(result[0], list) else [result[0]], result[1])
            for result in results
        ]
        comparable = len({len(words) * bits for words, bits in sides}) == 1
        if comparable and (narrow := min(bits for _, bits in sides)):
            sides = [
                ([w >> low & (1 << narrow) - 1 for w in words for low in range(0, bits, narrow)], narrow)
                for words, bits in sides
            ]
        columns = list(
            zip_longest(
                *([_hexadecimal(word, bits) for word in words] for words, bits in sides), fillvalue=[]
            )
        )
        for index, pieces in enumerate(columns):
            name = f"{label}[{index}]" if len(columns) > 1 else label
            yield (
                _row(name, pieces) if comparable else Row(name, [[("".join(cell), False)] for cell in pieces])
            )


def _hexadecimal(word: int, bits: int) -> list[str]:
    if bits < 8:
        return [str(word)]
    return ["0x", *(f"{byte:02x}" for byte in (word % (1 << bits)).to_bytes(bits // 8, "big"))]


def _buffer_rows(outcomes: Sequence[Outcome], witness: Counterexample) -> Iterator[Row]:
    for name, text in _inputs(witness):
        contents = [outcome.buffers[name] for outcome in outcomes if name in outcome.buffers]
        if text not in witness.inputs and any(data != witness.inputs[name] for data in contents):
            for start in range(0, len(contents[0]), _BYTES_IN_A_ROW):
                pieces = [
                    [f"{byte:02x} " for byte in data[start : start + _BYTES_IN_A_ROW]] for data in contents
                ]
                yield _row(f"{name}[{start}:{start + len(pieces[0])}]", pieces)
