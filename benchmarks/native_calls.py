"""How long a user waits for a native call and for a plot, in a real kernel. See docs/measurements.md."""

import os
import statistics
import subprocess
import time

from jupyter_client.manager import start_new_kernel

from jazzlab import Program
from jazzlab.engines import COMPILERS
from jazzlab.native.machine import cpu_name
from jazzlab.resources import EXAMPLES
from jazzlab.settings import find_tool

POLY1305 = EXAMPLES / "poly1305"
CALLS = 2000


def run_cell(client, code):
    """Seconds until the first picture, if there is one, and until the end."""
    start, pictures = time.perf_counter(), []

    def watch(message):
        if "image/png" in message["content"].get("data", {}):
            pictures.append(time.perf_counter() - start)

    reply = client.execute_interactive(code, output_hook=watch)["content"]
    assert reply["status"] == "ok", reply
    return pictures[0] if pictures else None, time.perf_counter() - start


def one_call(engine):
    program = Program.load(POLY1305 / "scalar.jazz")
    arguments = (bytearray(16), bytes(1024), 1024, bytes(32))
    program.call("poly1305_scalar", *arguments, engine=engine)
    start = time.perf_counter()
    for _ in range(CALLS):
        program.call("poly1305_scalar", *arguments, engine=engine)
    return (time.perf_counter() - start) / CALLS


def in_a_kernel(engine):
    manager, client = start_new_kernel(kernel_name="jasmin", stderr=subprocess.DEVNULL)
    try:
        run_cell(client, f'require "{POLY1305 / "scalar.jazz"}"\nrequire "{POLY1305 / "avx2.jazz"}"')
        plots = [run_cell(client, f"%bench poly1305_scalar poly1305_avx2 --engine {engine}") for _ in "ab"]
        edit = (
            "export fn f(reg u64 out in n key) {{ poly1305_avx2(out, in, n, key); {} }}\n"
            f"%call f(bytearray(16), bytes(300), 300, bytes(32)) --engine {engine}"
        )
        edits = [run_cell(client, edit.format(f"[:u8 out] = {number};"))[1] for number in range(7)]
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
    return plots, statistics.median(edits)


def main():
    print(f"{cpu_name()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for engine in COMPILERS if find_tool("jasminc") else ["embedded"]:
        (cold, warm), edit = in_a_kernel(engine)
        print(f"{engine}:")
        print(f"  one guarded call, 1 KiB         {one_call(engine) * 1e3:.2f} ms")
        print(f"  edit AVX2 Poly1305 and call it  {edit:.2f} s")
        print(f"  first %bench: first points      {cold[0]:.2f} s, whole sweep {cold[1]:.1f} s")
        print(f"  later %bench: first points      {warm[0]:.2f} s, whole sweep {warm[1]:.1f} s")


if __name__ == "__main__":
    main()
