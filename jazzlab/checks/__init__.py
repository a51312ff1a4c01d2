"""Checks of a typed program: constant time, safety, equivalence and contracts. Each returns a `Verdict`.

`proof`, `equivalence` and `safety` pose a `Question`: `symbolic` executes the function on unknown inputs, and
`deciding` proves the resulting claims or finds a counterexample. This package may import the engines and all
below them, but not `program`.

    prove(module, "twice", requires="x < 2**63", ensures="res == 2 * x").status    # "holds"
"""
