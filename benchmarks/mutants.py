"""Alters the examples one token at a time, and checks that no mutant that behaves differently "holds".

Run it with `python benchmarks/mutants.py [MUTANTS]`. Whether a mutant behaves differently is decided apart
from the checks: by running it in the interpreter on seeded inputs, against plain Python or the original.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple

from checks import LANE_PRODUCT, LANE_STEP, SCALAR_PRODUCT, P, text

from jazzlab import JasminError, Program
from jazzlab.language import flatten, needed
from jazzlab.resources import EXAMPLES

SECONDS = 30
TOKEN = re.compile(r'//.*|/\*[\s\S]*?\*/|#\[(?:"[^"]*"|[^]])*\]|<<r|>>r|<<|>>|[<>=!]=|->|#?\w+|\S')
INTERCHANGEABLE = [
    ["+", "-", "*", "^", "|", "&"],
    ["<<", ">>", "<<r", ">>r"],
    ["<", "<=", ">", ">=", "==", "!="],
    ["4u64", "8u32"],
    ["4u32", "2u64"],
    ["#VPMULU_256", "#VPMUL_256"],
    ["#VPUNPCKL_8u32", "#VPUNPCKH_8u32", "#VPUNPCKL_4u64", "#VPUNPCKH_4u64"],
]
NOT_VARIABLES = {
    "reg",
    "stack",
    "inline",
    "int",
    "fn",
    "for",
    "to",
    "if",
    "else",
    "while",
    "return",
    "ptr",
    "bool",
}


class Subject(NamedTuple):
    """The function `mutated` is altered and becomes `M::name`; `check` and `differs` get that program."""

    title: str
    source: str
    mutated: str
    check: Callable
    differs: Callable
    trials: int


def word(rng, largest):
    """Carries go far only next to the ends of a range."""
    edge = min(largest, rng.choice([0, 0, 1, rng.randrange(8)]))
    return rng.choice([rng.randint(0, largest), largest - edge, largest - edge, edge])


def call(program, name, *arguments):
    arguments = deepcopy(arguments)
    return program.run(name, *arguments, engine="interpreter", timeout=0.5).value, arguments


def equivalence(title, source, original, mutated, inputs, trials, **options):
    def differs(program, rng):
        arguments = inputs(rng)
        return call(program, original, *arguments) != call(program, f"M::{mutated}", *arguments)

    def check(program):
        return program.equiv(original, f"M::{mutated}", timeout=SECONDS, **options)

    return Subject(title, source, mutated, check, differs, trials)


def number(words, bits):
    return sum(value << bits * place for place, value in enumerate(words))


def breaks_scalar_product(program, rng):
    h = [word(rng, 2**64 - 1), word(rng, 2**64 - 1), word(rng, 7)]
    r0, quarter = word(rng, 2**60 - 1), word(rng, 2**58 - 1)
    result, _ = call(program, "M::multiply", h, [r0, 4 * quarter, 5 * quarter])
    return (number(result, 64) - number(h, 64) * number([r0, 4 * quarter], 64)) % P != 0 or result[2] > 4


def breaks_lane_product(program, rng):
    h, r = ([[word(rng, 2**bits - 1) for _ in range(4)] for _ in range(5)] for bits in (28, 27))
    vectors = [[number(limb, 64) * factor for limb in value] for value, factor in ((h, 1), (r, 1), (r, 5))]
    result, _ = call(program, "M::step", *vectors)
    for lane in range(4):
        out = [vector >> 64 * lane & 2**64 - 1 for vector in result]
        x, y = (number([limb[lane] for limb in value], 26) for value in (h, r))
        if (number(out, 26) - x * y) % P or max(out) >= 2**27:
            return True
    return False


def faults(program, rng):
    message, key = (bytearray(rng.randbytes(size)) for size in (rng.randrange(34), 32))
    call(program, "M::poly1305_scalar", bytearray(16), message, len(message), key)
    return False


def chacha20_inputs(rng):
    out, data, key, nonce = (bytearray(rng.randbytes(size)) for size in (512, 512, 32, 12))
    return out, data, 512, key, nonce, word(rng, 2**32 - 1)


SUBJECTS = [
    equivalence(
        "Gimli",
        text("gimli/reference.jazz", "gimli/vector.jazz"),
        "gimli_reference",
        "gimli_vector",
        lambda rng: ([word(rng, 2**32 - 1) for _ in range(12)],),
        20,
    ),
    equivalence(
        "ChaCha20",
        text("chacha20/scalar.jazz", "chacha20/avx2.jazz"),
        "chacha20_scalar",
        "chacha20_avx2",
        chacha20_inputs,
        10,
        given="len=512, out=buffer(512), in=buffer(512), key=buffer(32), nonce=buffer(12)",
    ),
    equivalence(
        "final reduction",
        text("poly1305/branching.jinc"),
        "reduce_with_branch",
        "reduce",
        lambda rng: ([word(rng, 2**64 - 1), word(rng, 2**64 - 1), rng.randrange(5)],),
        1000,
        requires="h[2] <= 4",
    ),
    Subject(
        "scalar product",
        text("poly1305/scalar.jinc"),
        "multiply",
        lambda program: program.prove("M::multiply", timeout=SECONDS, **SCALAR_PRODUCT),
        breaks_scalar_product,
        1000,
    ),
    Subject(
        "four-lane product",
        text("poly1305/lanes.jinc") + LANE_STEP,
        "step",
        lambda program: program.prove("M::step", timeout=SECONDS, **LANE_PRODUCT),
        breaks_lane_product,
        200,
    ),
    Subject(
        "Poly1305 safety",
        text("poly1305/scalar.jazz"),
        "poly1305_scalar",
        lambda program: program.check_safety(
            "M::poly1305_scalar",
            given="inlen=range(34), out=buffer(16), in=buffer(inlen), key=buffer(32)",
            engine="embedded",
            timeout=SECONDS,
        ),
        faults,
        300,
    ),
]


def replacements(token, tokens):
    if re.fullmatch(r"0x[0-9a-fA-F]+|\d+", token[0]):
        value = int(token[0], 0)
        return [str(other) for other in (value + 1, value - 1, 2 * value) if other >= 0 and other != value]
    if is_variable(token[0]):
        near = {
            other[0] for other in tokens if abs(other.start() - token.start()) < 80 and is_variable(other[0])
        }
        return sorted(near - {token[0]})
    return [other for group in INTERCHANGEABLE if token[0] in group for other in group if other != token[0]]


def is_variable(token):
    return token.isidentifier() and token not in NOT_VARIABLES and not re.fullmatch(r"u\d+", token)


def types(program, name):
    function = program.module.functions.get(name)
    return function and [[item.type for item in side] for side in (function.parameters, function.results)]


def mutants(subject):
    """Each change that keeps the function's type, in a seeded order, as a description and a program."""
    whole = Program(subject.source, {"Examples": EXAMPLES})
    original = flatten(needed(whole.module.definitions, [subject.mutated])).text
    tokens = list(TOKEN.finditer(original))
    changes = [(token, other) for token in tokens for other in replacements(token, tokens)]
    random.Random(subject.title).shuffle(changes)
    for token, other in changes:
        mutant = original[: token.start()] + other + original[token.end() :]
        try:
            program = Program(f"namespace M {{\n{mutant}\n}}\n{whole.listing.text}")
        except JasminError:
            continue
        if types(program, f"M::{subject.mutated}") == types(whole, subject.mutated):
            line = original[original.rfind("\n", 0, token.start()) + 1 :].partition("\n")[0].strip()
            yield f"{token[0]} -> {other} in `{line}`", program


def behaves_differently(subject, program):
    rng = random.Random(0)
    try:
        return any(subject.differs(program, rng) for _ in range(subject.trials))
    except JasminError:
        return True


def examine(subject, count):
    """How many mutants got each verdict and how many were seen to differ, and those wrongly said to hold."""
    counts, wrong = Counter(), []
    for _, (change, program) in zip(range(count), mutants(subject), strict=False):
        status, different = subject.check(program).status, behaves_differently(subject, program)
        counts.update(["mutants", status, *["differ"] * different])
        if different and status == "holds":
            wrong.append(change)
    return counts, wrong


def main(count=50):
    columns = ("mutants", "differ", "fails", "unknown", "holds")
    print(f"{'':18}", *(f"{column:>8}" for column in columns), " differ and hold")
    all_wrong = []
    for subject in SUBJECTS:
        counts, wrong = examine(subject, count)
        all_wrong += wrong
        print(
            f"{subject.title:18}",
            *(f"{counts[column]:8}" for column in columns),
            f"{len(wrong):8}",
            flush=True,
        )
    for change in all_wrong:
        print("WRONG:", change)
    return 1 if all_wrong else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
