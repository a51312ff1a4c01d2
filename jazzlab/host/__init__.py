"""Child processes, their limits of time and memory, files and caches.

Nothing else in JazzLab starts or kills a process. This package imports only `jazzlab.errors`.

    finished = host.run(["cc", "--version"], limits=host.Limits(seconds=5))
    host.write_file(folder / "version.txt", finished.output)
"""

from jazzlab.host.cache import cache_folder, cached, recall, remember
from jazzlab.host.files import read_text, temporary_folder, write_file
from jazzlab.host.forked import run_forked, stream_forked
from jazzlab.host.limits import LimitReached, Limits, OutOfMemory, TimedOut
from jazzlab.host.process import Child, Finished, join_parent, run, start_worker
from jazzlab.host.sandbox import sandbox, why_no_sandbox

__all__ = [
    "Child",
    "Finished",
    "LimitReached",
    "Limits",
    "OutOfMemory",
    "TimedOut",
    "cache_folder",
    "cached",
    "join_parent",
    "read_text",
    "recall",
    "remember",
    "run",
    "run_forked",
    "sandbox",
    "start_worker",
    "stream_forked",
    "temporary_folder",
    "why_no_sandbox",
    "write_file",
]
