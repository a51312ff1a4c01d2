"""X25519 in cycles per call, against OpenSSL and libsodium, as ratios of medians from one interleaved run.

    python benchmarks/x25519.py [--seconds 5]

The exit status is 1 unless the four-limb version was measured, and is at least as fast as libsodium.
"""

import argparse
import sys

from jazzlab import Program
from jazzlab.bench import bench
from jazzlab.native.machine import cannot_run
from jazzlab.resources import EXAMPLES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5.0)
    seconds = parser.parse_args().seconds
    if reason := cannot_run(("bmi2", "adx")):
        print(f"Not measured: {reason}.")
        return 1
    program = Program('from Curve require "x25519.jazz" "sixteen.jazz"', {"Curve": EXAMPLES / "curve25519"})
    results = bench(program, "x25519", "x25519_sixteen", per_call=True, seconds=seconds)
    print(results)
    if results.wrong:
        return 1
    for rival in results.labels[1:]:
        print(f"x25519 takes {results.ratio('x25519', rival, 1):.3f} times as long as {rival}")
    if "libsodium" not in results.labels:
        print("Not measured: libsodium is not installed.")
        return 1
    return int(results.ratio("x25519", "libsodium", 1) > 1)


if __name__ == "__main__":
    sys.exit(main())
