"""Cycles against message length, for Jasmin functions and their peers. docs/benchmarks.md has the method."""

from jazzlab.bench.candidates import FilePeer, History, randbytes
from jazzlab.bench.results import Results
from jazzlab.bench.run import bench

__all__ = ["FilePeer", "History", "Results", "bench", "randbytes"]
