"""Times the automatic checks on the examples' own code. Each must settle within 10 seconds.

Run it with `python benchmarks/checks.py`. It exits with 1 if a check is slow or gives another verdict.
"""

import sys
from time import perf_counter, process_time

from jazzlab import Program
from jazzlab.native.machine import cpu_name
from jazzlab.resources import EXAMPLES

TARGET_SECONDS = 10
P = 2**130 - 5

SCALAR_PRODUCT = {
    "requires": "h[2] <= 7 and r[0] < 2**60 and r[1] < 2**60 and r[1] % 4 == 0 and 4 * r[2] == 5 * r[1]",
    "ensures": "(limbs(res, 64) - limbs(h, 64) * limbs(r[:2], 64)) % P == 0 and res[2] <= 4",
    "where": {"P": P},
}
# Adding the next blocks, whose limbs are below 2^26, leaves the output below the 2^28 required.
LANE_PRODUCT = {
    "requires": """all(x < 2**28 and y < 2**27 and y5 == 5 * y
        for k in range(4) for x, y, y5 in zip(lanes(h)[k], lanes(r)[k], lanes(r5)[k]))""",
    "ensures": """all((limbs(out, 26) - limbs(x, 26) * limbs(y, 26)) % P == 0 and max(out) < 2**27
        for out, x, y in zip(lanes(res), lanes(h), lanes(r)))""",
    "where": {"P": P},
}
LANE_STEP = """
inline fn step(reg u256[5] h, stack u256[5] r r5) -> reg u256[5] {
  h = multiply_lanes(h, r, r5);
  h = carry_lanes(h);
  return h;
}
"""
LAST_CARRY = "_, h[2] += 0 + cf;  // random"


def text(*files):
    return "".join(f'from Examples require "{file}"\n' for file in files)


def checks():
    """Each is a name, the verdict expected, the source, and what to ask of it."""
    scalar = (EXAMPLES / "poly1305" / "scalar.jinc").read_text()
    assert LAST_CARRY in scalar
    return [
        (
            "Gimli, scalar against vector",
            "holds",
            text("gimli/reference.jazz", "gimli/vector.jazz"),
            lambda p: p.equiv("gimli_reference", "gimli_vector"),
        ),
        (
            "eight ChaCha20 blocks, scalar against AVX2",
            "holds",
            text("chacha20/scalar.jazz", "chacha20/avx2.jazz"),
            lambda p: p.equiv("chacha20_scalar", "chacha20_avx2", given="len=512"),
        ),
        (
            "final reduction, with and without a branch",
            "holds",
            text("poly1305/branching.jinc"),
            lambda p: p.equiv("reduce_with_branch", "reduce", requires="h[2] <= 4"),
        ),
        ("scalar multiply and reduce", "holds", scalar, lambda p: p.prove("multiply", **SCALAR_PRODUCT)),
        (
            "four-lane multiply and carry",
            "holds",
            text("poly1305/lanes.jinc") + LANE_STEP,
            lambda p: p.prove("step", **LANE_PRODUCT),
        ),
        (
            "scalar multiply without its last carry",
            "fails",
            scalar.replace(LAST_CARRY, "// random"),
            lambda p: p.prove("multiply", **SCALAR_PRODUCT),
        ),
    ]


def main():
    print(f"{cpu_name()}; target {TARGET_SECONDS} s each, parsing included")
    missed = 0
    for name, expected, source, ask in checks():
        start, processor_start = perf_counter(), process_time()
        verdict = ask(Program(source, {"Examples": EXAMPLES}))
        seconds, processor = perf_counter() - start, process_time() - processor_start
        met = verdict.status == expected and seconds <= TARGET_SECONDS
        missed += not met
        times = f"{seconds:6.2f} s, of which {processor:5.2f} s on the processor"
        print(f"{name:45} {verdict.status:8} {times}{'' if met else f'  MISSED: {verdict.message}'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
