"""What the kernel adds to raw `easycrypt cli`, and how soon it obeys an interrupt.

    python benchmarks/easycrypt_kernel_speed.py

The notebook has 1,000 sentences in 100 cells. Each cell is a relational proof, so that nearly every
sentence has two programs to parse, compare and lay out. Times are medians.
"""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from jupyter_client.manager import start_new_kernel

from jazzlab.prover.sentences import split
from jazzlab.settings import need_tool
from jazzlab.source import Source

ROUNDS = 5
OPENING = """require import AllCore.
module M = {
  proc f(x : int) = { var y, z; y <- x + 1; z <- y * 2; if (z < 9) { z <- z + y; } return z; }
  proc g(x : int) = { var y, z; y <- 1 + x; z <- y * 2; if (z < 9) { z <- z + y; } return z; }
}."""
PROOF = """equiv {name} : M.f ~ M.g : ={{x}} ==> ={{res}}.
proof. proc. seq 1 1 : (={{y}}). wp. skip. by move=> /> &2; rewrite addzC. wp. by skip. qed."""


class Raw:
    """The least that a front end can do: write a sentence, and read up to the prompt."""

    def __init__(self, folder: str) -> None:
        command = [need_tool("easycrypt"), "cli", "-emacs"]
        self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.level = 0
        self.run([""])

    def run(self, sentences: Sequence[str]) -> None:
        assert self.process.stdin and self.process.stdout
        for sentence in sentences:
            os.write(self.process.stdin.fileno(), f"{sentence}\n".encode())
            output = b""
            while not output.endswith(b"]>\n"):
                output += os.read(self.process.stdout.fileno(), 1 << 16)
        self.level = int(output.rpartition(b"[")[2].partition(b"|")[0])


class Kernel:
    def __init__(self, folder: str) -> None:
        self.manager, self.client = start_new_kernel(kernel_name="easycrypt", cwd=folder)

    def send(self, code: str, cell: str) -> None:
        content = {"code": code, "silent": False, "stop_on_error": False}
        self.client.shell_channel.send(
            self.client.session.msg("execute_request", content, metadata={"cellId": cell})
        )

    def wait(self) -> str:
        """The name of the error, if any, once all output has arrived."""
        while (reply := self.client.get_shell_msg())["msg_type"] != "execute_reply":
            pass  # A slow start leaves spare replies to the client's own greetings.
        while True:
            message = self.client.get_iopub_msg()
            is_ours = message["parent_header"].get("msg_id") == reply["parent_header"]["msg_id"]
            if is_ours and message["content"].get("execution_state") == "idle":
                return str(reply["content"].get("ename", ""))

    def run(self, cells: dict[str, str]) -> None:
        for cell, code in cells.items():
            self.send(code, cell)
            if error := self.wait():
                raise SystemExit(f"cell {cell} failed with {error}")


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def sentences_of(code: str) -> list[str]:
    return [sentence.span.text for sentence in split(Source.of(code))]


def proofs(label: str, count: int) -> dict[str, str]:
    """New names each time, or the kernel would see that it has checked these sentences already."""
    return {f"cell{n}": PROOF.format(name=f"{label}_{n}") for n in range(count)}


def overhead(raw: Raw, kernel: Kernel) -> None:
    start, times = raw.level, []
    for turn in range(ROUNDS):
        cells = proofs(f"turn{turn}", 100)
        sentences = sentences_of("\n".join(cells.values()))
        raw.run([f"undo {start}."])
        kernel.run({"opening": OPENING})
        times.append((milliseconds(raw.run, sentences), milliseconds(kernel.run, cells)))
        assert raw.level == start + len(sentences) == start + 1000
    alone, through = (median(column) / 1000 for column in zip(*times, strict=True))
    print(f"per sentence: raw {alone:.2f} ms, kernel {through:.2f} ms, overhead {through - alone:.2f} ms")


def last_cell(kernel: Kernel) -> None:
    def run_again(cell: str) -> float:
        return median(milliseconds(kernel.run, {cell: PROOF.format(name=f"edit{n}")}) for n in range(21))

    last, first = run_again("cell99"), run_again("cell0")
    print(f"an edited cell: last of 100 {last:.1f} ms, alone {first:.1f} ms, ratio {last / first:.2f}")


def interrupts(kernel: Kernel) -> None:
    pigeons = [f"p{n}" for n in range(20)]
    premises = [*(f"0 <= {p} < 19" for p in pigeons), *(f"{p} <> {q}" for p, q in combinations(pigeons, 2))]
    endless = f"timeout 600. lemma l ({' '.join(pigeons)} : int) : {' => '.join(premises)} => false by smt()."

    def interrupt() -> None:
        kernel.manager.interrupt_kernel()
        assert kernel.wait() == "Interrupted"

    def provers() -> list[psutil.Process]:
        return psutil.Process(kernel.manager.provisioner.pid).children()  # type: ignore[union-attr]

    times, survived = [], 0
    for turn in range(10):
        kernel.run({"endless": "print true."})
        before = provers()
        kernel.send(endless, "endless")
        time.sleep(0.3 + 0.2 * turn)
        times.append(milliseconds(interrupt))
        survived += provers() == before
    print(f"EasyCrypt went on without a restart after {survived} of {len(times)} interrupts")
    print(f"interrupting smt: median {median(times):.0f} ms, slowest of {len(times)} {max(times):.0f} ms")


def main() -> None:
    with TemporaryDirectory() as folder:
        raw, kernel = Raw(folder), Kernel(folder)
        try:
            raw.run(sentences_of(OPENING))
            overhead(raw, kernel)
            last_cell(kernel)
            interrupts(kernel)
        finally:
            raw.process.kill()
            kernel.client.stop_channels()
            kernel.manager.shutdown_kernel()


if __name__ == "__main__":
    main()
