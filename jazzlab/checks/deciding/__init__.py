"""Decision procedures: prove claims about symbolic formulas, or find inputs that break them.

`decider` is the entry point. It tries polynomial algebra, linear arithmetic, random samples and Z3. It may
import `checks.symbolic`, `checks.budget` and `words`.

    Decider(graph, assumptions, claims).decide()    # returns, or raises Refuted or GaveUp
"""
