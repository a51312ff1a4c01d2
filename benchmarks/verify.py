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

import psutil

from jazzlab import Program
from jazzlab.checks.verify.clauses import contract_of
from jazzlab.language import ir
from jazzlab.resources import EXAMPLES

EDITED = {
    "poly1305/scalar.jazz": "poly1305_scalar",
    "chacha20/scalar.jazz": "chacha20_scalar",
    "sha256/sha256.jazz": "sha256",
    "aes/aes.jazz": "aes128_cbc_encrypt",
    "curve25519/x25519.jazz": "x25519",
}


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


def from_cold():
    memory, start, exports = Memory(daemon=True), time.monotonic(), 0
    memory.start()
    for path in sorted(EXAMPLES.glob("*/*.jazz")):
        program = Program.load(path)
        for name in (f.name for f in program.module.functions.values() if f.kind == "export"):
            seconds, verdict = timed(program, name, path)
            exports += 1
            print(
                f"{name:28} {seconds:6.1f} s {len(verdict.conditions):4} conditions, {verdict.cached} cached"
            )
    print(f"{exports} exports: {time.monotonic() - start:.0f} s, {memory.most / 2**20:.0f} MB", flush=True)


def after_edits():
    """The edit is a new first statement, in each function that has a contract in turn."""
    for file, name in EDITED.items():
        path = EXAMPLES / file
        text = Program.load(path).listing.text
        for function in filter(contract_of, ir.reachable(Program(text).module.function(name))):
            start = text.index("{", function.span.end) + 1
            edited = Program(f"{text[:start]} reg u64 edited; edited = 0;{text[start:]}")
            print(
                f"{name:20} after an edit to {function.name:20} {timed(edited, name, path)[0]:5.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        from_cold()
        after_edits()
