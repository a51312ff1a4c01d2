"""Compares every engine on seeded random programs that aim at the corners of the language.

    python benchmarks/agreement.py [--programs 20000] [--first SEED]
    python benchmarks/agreement.py --show SEED

Each program runs on two inputs in the interpreter and the embedded compiler's code and, where jasminc is
installed, in its code and, on one input, its reference interpreter. One in four also meets the symbolic
executor. The exit status is 1 if any result differs. A program that only one compiler accepts is only listed.
"""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from random_comparison import Report, compare
from random_programs import random_program

from jazzlab import toolchain
from jazzlab.native.machine import cpu_name

STEP = 500


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program")
    options = parser.parse_args()
    if options.show is not None:
        print(random_program(options.show, wild=True, corners=True))
        return 0

    report, seeds = Report(), range(options.first, options.first + options.programs)
    for start in range(0, len(seeds), STEP):
        compare(seeds[start : start + STEP], report, symbolic_every=4, wild=True, corners=True)
        print(f"so far: {dict(report.counts)}, wrong: {report.wrong}", file=sys.stderr)
    seconds = sum(os.times()[:4])
    print(f"{cpu_name()}; jasminc {toolchain.versions()['jasminc']}; {seconds:.0f} s of processor time")
    for what, count in report.counts.items():
        print(f"{count:8,} {what}")
    for title, found in (
        ("accepted only by jasminc", report.only_jasminc_accepts),
        ("accepted only by the embedded compiler", report.only_embedded_accepts),
        ("WRONG RESULTS", report.wrong),
    ):
        print(f"{len(found):8,} {title}")
        for seed, text in found:
            print(f"           seed {seed}: {' '.join(text.split())[:160]}")
    return bool(report.wrong)


if __name__ == "__main__":
    sys.exit(main())
