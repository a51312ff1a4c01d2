"""How long a user waits for the Jasmin kernel: to start, and to run an edited cell natively.

python benchmarks/kernel.py
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import start_new_kernel

from jazzlab.native.machine import cannot_run, cpu_name
from jazzlab.resources import EXAMPLES
from jazzlab.settings import find_tool

ROUNDS = 9
START_TARGET = 1.5  # times the plain Python kernel
EDIT_TARGET = 0.5  # seconds


@contextmanager
def kernel(name: str, toolchain: str = "none") -> Iterator[BlockingKernelClient]:
    environment = {**os.environ, "JAZZLAB_TOOLCHAIN": toolchain}
    manager, client = start_new_kernel(
        kernel_name=name, cwd=EXAMPLES / "poly1305", env=environment, stderr=subprocess.DEVNULL
    )
    try:
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def seconds_to_start(name: str) -> float:
    start = time.perf_counter()
    with kernel(name):
        return time.perf_counter() - start


def seconds_to_run(client: BlockingKernelClient, code: str) -> float:
    start = time.perf_counter()
    reply = client.execute_interactive(code, output_hook=lambda message: None, timeout=120)["content"]
    if reply["status"] != "ok":
        sys.exit("\n".join(reply["traceback"]))
    return time.perf_counter() - start


def seconds_to_edit(version: str, engine: str) -> list[float]:
    """Each round defines the export function with one more statement, so nothing compiled can be reused."""
    source = (EXAMPLES / "poly1305" / f"{version}.jazz").read_text()
    body, brace, rest = source.rpartition("}")
    call = f"%call poly1305_{version}(bytearray(16), bytes(1024), 1024, bytes(32)) --engine {engine}"
    with kernel("jasmin", "required" if engine == "jasminc" else "none") as client:
        cells = (f"{body}{'() = #LFENCE();' * edits}{brace}{rest}\n{call}" for edits in range(ROUNDS + 1))
        return [seconds_to_run(client, cell) for cell in cells]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def main() -> None:
    print(f"{cpu_name()}, load average {os.getloadavg()[0]:.1f}, medians of {ROUNDS}")
    names = ("python3", "jasmin", "easycrypt")
    rounds = [[seconds_to_start(name) for name in names] for _ in range(ROUNDS)]
    plain, *others = map(median, zip(*rounds, strict=True))
    print(f"start python3: {plain:.2f} s")
    for name, seconds in zip(names[1:], others, strict=True):
        ratio = seconds / plain
        print(f"start {name}: {seconds:.2f} s, {ratio:.2f} times python3 ({verdict(ratio <= START_TARGET)})")
    for version, features in (("scalar", ()), ("avx2", ("avx2",))):
        if reason := cannot_run(features):
            print(f"edit and call {version} Poly1305: not measured: {reason}")
            continue
        for engine in ("embedded", "jasminc") if find_tool("jasminc") else ("embedded",):
            first, *edits = seconds_to_edit(version, engine)
            print(
                f"edit and call {version} Poly1305, {engine}: {median(edits):.2f} s "
                f"({verdict(median(edits) < EDIT_TARGET)}); a kernel's first cell {first:.2f} s"
            )


if __name__ == "__main__":
    main()
