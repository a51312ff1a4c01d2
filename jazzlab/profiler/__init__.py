"""Where the cycles of one call go: line by line, and loop by loop.

It may import `program` and the packages below it. docs/benchmarks.md has the method.

    found = profile(program, "f", bytes(1024), 1024, cpu="skylake")
    found.loops[0].model.limit  # "port", "chain" or "front end"
"""

from jazzlab.profiler.results import Profile
from jazzlab.profiler.run import profile

__all__ = ["Profile", "profile"]
