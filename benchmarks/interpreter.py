"""The embedded interpreter against jasminc's reference interpreter, on scalar Poly1305 over 16 KiB."""

from __future__ import annotations

import random
import time
from statistics import median

from jazzlab import Program
from jazzlab.resources import EXAMPLES

LENGTH = 16384
ROUNDS = 5


def run(engine: str, length: int) -> tuple[float, bytes]:
    """One call on a freshly loaded program, so that the embedded interpreter pays for its translation."""
    program, tag = Program.load(EXAMPLES / "poly1305" / "scalar.jazz"), bytearray(16)
    data = random.Random(0).randbytes(LENGTH + 32)
    start = time.perf_counter()
    program.call("poly1305_scalar", tag, data[32:], length, data[:32], engine=engine)
    return time.perf_counter() - start, bytes(tag)


def main() -> None:
    rounds = []
    for _ in range(ROUNDS):
        (embedded, tag), (reference, expected) = run("interpreter", LENGTH), run("reference", LENGTH)
        if tag != expected:
            raise SystemExit("the interpreters disagree")
        # The reference interpreter is not charged for the generated caller that fills its buffers.
        rounds.append((embedded, reference - run("reference", 0)[0]))
    embedded, reference = (median(times) for times in zip(*rounds, strict=True))
    print(f"embedded {embedded:.3f} s, reference {reference:.2f} s: {reference / embedded:.0f} times as fast")


if __name__ == "__main__":
    main()
