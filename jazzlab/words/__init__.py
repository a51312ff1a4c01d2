"""Fixed-width words as an abstract interface, so that an operation is defined once for every use.

The same function computes a number on `Concrete` words, a formula on `term.Term`, and a Z3 term on
`solver.Symbolic`. This package imports nothing else of JazzLab.

    (Concrete(0xFF, 8) + 2).rotl(Concrete(4, 8)).value    # 0x10
"""

from jazzlab.words.concrete import Concrete
from jazzlab.words.word import Op, Word

__all__ = ["Concrete", "Op", "Word"]
