"""Times `verify` on every export of the examples from an empty cache, and after an edit to one function.

Run it with `python benchmarks/verify.py`. Memory is the most that this process and its children held at once,
with the pages that they share counted once.
"""

import os
import runpy
import tempfile
import threading
import time
from contextlib import suppress
from statistics import median
from unittest.mock import patch

import psutil

from jazzlab import Program
from jazzlab.checks.verify import worker
from jazzlab.checks.verify.clauses import contract_of
from jazzlab.language import ir
from jazzlab.resources import EXAMPLES


class Memory(threading.Thread):
    most = 0

    def run(self):
        while True:
            with suppress(psutil.Error):
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                self.most = max(self.most, sum(process.memory_full_info().pss for process in family))
            time.sleep(0.5)


def timed(program, name, path):
    where, start = runpy.run_path(str(path.with_name("spec.py"))), time.monotonic()
    verdict = program.verify(name, where=where)
    assert verdict, verdict
    return time.monotonic() - start, verdict


def exports():
    for path in sorted(EXAMPLES.glob("*/*.jazz")):
        program = Program.load(path)
        yield from ((path, program, f.name) for f in program.module.functions.values() if f.kind == "export")


def from_cold():
    memory, start, count = Memory(daemon=True), time.monotonic(), 0
    memory.start()
    for count, (path, program, name) in enumerate(exports(), 1):
        seconds, verdict = timed(program, name, path)
        print(f"{count:2} {name:28} {seconds:6.1f} s, {verdict.cached} of {len(verdict.conditions)} cached")
    print(f"{count} exports: {time.monotonic() - start:.0f} s, {memory.most / 2**20:.0f} MB", flush=True)


def after_edits():
    """Each function with a contract gets a new first statement, and all its conditions are proved anew."""
    times = {}
    for path, program, name in exports():
        text = program.listing.text
        for function in ir.reachable(Program(text).module.function(name)):
            if (key := (path.parent, function.name)) not in times and contract_of(function):
                start = text.index("{", function.span.end) + 1
                edited = Program(f"{text[:start]} reg u64 edited; edited = 0;{text[start:]}")
                with patch.object(worker, "_key", lambda *_: os.urandom(16)):
                    times[key] = timed(edited, name, path)[0]
                print(f"{name:28} after an edit to {function.name:28} {times[key]:5.1f} s", flush=True)
    print(f"{len(times)} edits: median {median(times.values()):.1f} s, longest {max(times.values()):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        from_cold()
        after_edits()
