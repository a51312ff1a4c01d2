"""Benchmarks: the cost of Jasmin functions at each message length, beside C code and libraries.

It may import `program` and the packages below it. docs/benchmarks.md has the method.

    results = bench(program, "f", "g", arguments=lambda n: (randbytes(n), n), lengths=[64, 1024])
    results.ratio("f", "g", 1024)
"""

from jazzlab.bench.candidates import FilePeer, History, randbytes
from jazzlab.bench.results import Results
from jazzlab.bench.run import bench

__all__ = ["FilePeer", "History", "Results", "bench", "randbytes"]
