"""Speculative constant time: no leak even when any branch may be mispredicted (Spectre v1).

The rules follow the type system of Ammanaghatta Shivakumar, Barthe, Grégoire, Laporte, Oliveira, Priya,
Schwabe and Tabary-Maujean, "Typing High-Speed Cryptography against Spectre v1" (IEEE S&P 2023). Here they
are applied by abstract interpretation, with `for` loops unrolled and each call analysed for its arguments.
"""

from jazzlab.checks.constant_time.speculative.verdicts import check_speculative, infer_speculative

__all__ = ["check_speculative", "infer_speculative"]
