"""What the real tools make of instructions and operators, against the table and the interpreter.

benchmarks/easycrypt_library.py is the full sweep over the instructions.
"""

import contextlib
import random
import re

import pytest
from easycrypt_evaluation import evaluate
from instruction_helpers import awkward, results_of
from library_sweep import cases, outcome, sweep

from jazzlab import JasminError, Program
from jazzlab.targets import x86
from jazzlab.toolchain.fidelity import library

SAMPLED = ("MOVSX_u64s8", "MULX_64", "ADCX_32", "BT_32", "PEXT_32", "VPADD_4u64", "VPSHUFD_128", "VPSRA_4u32")


def test_the_table_has_every_instruction_that_gives_a_result():
    computing = {name for name in x86.names() if x86.find(name).outputs and cases(x86.find(name), 1)}
    assert set(library.entries()) == computing


def test_each_example_in_the_table_is_what_the_descriptor_gives():
    for name, entry in library.entries().items():
        instruction = x86.find(name)
        for result, example in entry.get("differs", {}).items():
            place = library.result_names(instruction).index(result)
            assert (
                results_of(instruction, example["arguments"])[place] == example["machine"] != example["model"]
            )


@pytest.mark.needs("easycrypt")
def test_easycrypt_finds_the_differences_again():
    trials = {x86.find(name): cases(x86.find(name), 4) for name in SAMPLED}
    for name, entry in library.entries().items():
        if examples := [example["arguments"] for example in entry.get("differs", {}).values()]:
            trials[x86.find(name)] = examples
        elif "cases" not in entry:
            trials[x86.find(name)] = cases(x86.find(name), 1)
    found = {name: outcome(entry) for name, entry in sweep(trials)}
    assert found == {name: outcome(library.entries()[name]) for name in found}
    assert all(found[name] for name in ("IDIV_64", "BSR_64", "set0_64")) and not any(map(found.get, SAMPLED))


def operators():
    """Each is the types of a, b and the result, and an expression."""
    arithmetic = ("+", "-", "*", "/", "%", "/s", "%s", "&", "|", "^")
    for word in ("u8", "u64"):
        yield from ((word, word, word, f"a {op} b") for op in arithmetic)
        yield from ((word, "u8", word, f"a {op} b") for op in ("<<", ">>", ">>s", "<<r", ">>r"))
        yield from ((word, word, word, f"{op}a") for op in "!-")
        yield from ((word, word, "bool", f"a {op} b") for op in ("==", "!=", "<", "<=", ">", ">=s", "<s"))
    yield from (("u16", "u8", "u64", f"({cast})a") for cast in ("64u", "64s"))
    yield from (("u64", "u8", "u16", text) for text in ("(16u)a", "(2u8)[(uint)a, (sint)b]"))
    yield from (("u128", "u128", "u128", f"a {op} b") for op in ("+4u32", "-8u16", "*8u16"))
    yield from (("u128", "u8", "u128", f"a {op} (128u)b") for op in ("<<4u32", ">>2u64", ">>4s32"))
    for text in ("(sint)a / (uint)b", "(sint)a % (uint)b", "(sint)a /s (sint)b", "(sint)a %s (sint)b"):
        yield "u64", "u8", "u64", text
    yield from (("u64", "u8", "u64", f"(sint)a {op} (sint)b") for op in ("<<", ">>"))
    yield from (("u64", "u8", "u64", f"(sint)a {op} (sint)b") for op in "/%")


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_an_operator_differs_in_the_model_only_where_the_check_says_so():
    rng, rows = random.Random(0), list(operators())
    program = Program(
        "\n".join(
            f"inline fn f{n}(reg {a} a, reg {b} b) -> reg {r} {{ reg {r} r; r = {text}; return r; }}"
            for n, (a, b, r, text) in enumerate(rows)
        )
    )
    bodies = dict(re.findall(r"(?s)proc (f\d+) .*?\br <-(.*?);", program.extract().files["Model.ec"]))
    groups, expected = [], []
    for n, (a, b, _, _) in enumerate(rows):
        pairs, bits = {}, (int(a[1:]), int(b[1:]))
        for pair in [(7, 2 ** bits[1] - 2), *([awkward(each, rng) for each in bits] for _ in range(9))]:
            with contextlib.suppress(JasminError):  # A division by zero.
                pairs[tuple(pair)] = (int(program.call(f"f{n}", *pair, engine="interpreter")),)
        binder = f"let a = W{bits[0]}.of_int %d in let b = W{bits[1]}.of_int %d in "
        groups.append([f"({binder % pair}{bodies[f'f{n}']})" for pair in pairs])
        expected.append(list(pairs.values()))
    answers = list(evaluate(groups))
    assert not [answer for answer in answers if isinstance(answer, str)]
    different = [row for row, answer, wanted in zip(rows, answers, expected, strict=True) if answer != wanted]
    assert different == [row for n, row in enumerate(rows) if not program.check_model(f"f{n}")] == rows[-2:]
