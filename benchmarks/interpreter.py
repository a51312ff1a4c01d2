"""The embedded interpreter against jasminc's reference interpreter, on scalar Poly1305 over 16 KiB."""

from __future__ import annotations

import random
import time
from statistics import median

from jazzlab import Program
from jazzlab.resources import EXAMPLES

LENGTH = 16384
ROUNDS = 3


def seconds(engine: str, length: int, tags: set[bytes]) -> float:
    """One call on a freshly loaded program, so that the embedded interpreter pays for its translation."""
    program, tag = Program.load(EXAMPLES / "poly1305" / "scalar.jazz"), bytearray(16)
    data = random.Random(0).randbytes(length + 32)
    start = time.perf_counter()
    program.call("poly1305_scalar", tag, data[32:], length, data[:32], engine=engine)
    tags.add(bytes(tag))
    return time.perf_counter() - start


def main() -> None:
    tags: set[bytes] = set()
    rounds = [
        (seconds("interpreter", LENGTH, tags), seconds("reference", LENGTH, tags)) for _ in range(ROUNDS)
    ]
    if len(tags) != 1:
        raise SystemExit("the interpreters disagree")
    embedded, reference = (median(times) for times in zip(*rounds, strict=True))
    print(f"embedded {embedded:.3f} s, reference {reference:.2f} s: {reference / embedded:.0f} times as fast")


if __name__ == "__main__":
    main()
