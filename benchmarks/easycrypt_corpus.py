"""Do the kernel and `easycrypt compile` give the same verdict on every file of EasyCrypt's own sources?

    python benchmarks/easycrypt_corpus.py PATH_TO_EASYCRYPT_SOURCES --results results.jsonl

Each file is cut into cells and run in a fresh kernel. Where both reject a file, they must stop at the same
sentence. This takes a long time, so a run that is stopped goes on from its results file.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from jazzlab.cli.proof_notebooks import to_notebook
from jazzlab.prover.checking import GOALS_TYPE
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.installation import Installation
from jazzlab.prover.theories import SUFFIXES, read_source
from jazzlab.settings import need_tool

# In place of the sources' own, which names exact solver versions. The long time-out is for busy machines.
PROJECT = "[general]\nprovers = Z3\nprovers = CVC5\ntimeout = 20\n"


@dataclass(frozen=True)
class Run:
    verdict: str
    seconds: float
    reason: str = ""
    first_line: int = 0
    last_line: int = 0
    """The lines at fault: the error's for `compile`, and the whole sentence's for the kernel."""


@dataclass(frozen=True)
class Result:
    file: str
    lines: int
    compiled: Run
    kernel: Run

    @property
    def agrees(self) -> bool:
        same_place = self.kernel.first_line <= self.compiled.first_line <= self.kernel.last_line
        return self.kernel.verdict == self.compiled.verdict and same_place

    @classmethod
    def read(cls, line: str) -> Result:
        data = json.loads(line)
        return cls(data["file"], data["lines"], Run(**data["compiled"]), Run(**data["kernel"]))


def through_compile(path: Path, why3_configuration: Path) -> Run:
    options = ["-no-eco", "-script", "-why3", str(why3_configuration)]
    command = [need_tool("easycrypt"), "compile", *options, path.name]
    start = time.monotonic()
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    seconds = time.monotonic() - start
    if not run.returncode:
        return Run("accepted", seconds)
    reason = "".join(re.findall(r"^E critical (.*)", run.stderr, re.MULTILINE)[-1:])
    # The end of the range, since it may start at a comment before the sentence.
    place = re.search(r": (?:line \d+ \(\d+\) to )?line (\d+)", reason)
    line = int(place[1]) if place else last_full_stop(path, run.stderr)
    return Run("rejected", seconds, reason[:300], line, line)


def last_full_stop(path: Path, progress: str) -> int:
    """The line that ends the last sentence read. EasyCrypt's offset takes in the blank after the stop."""
    offsets = re.findall(r"^P \d+ (\d+)", progress, re.MULTILINE)
    return path.read_bytes().count(b"\n", 0, int(offsets[-1]) - 1) + 1 if offsets else 0


def through_kernel(path: Path) -> Run:
    source, start = read_source(path), time.monotonic()
    try:
        notebook = to_notebook(source)
    except EasyCryptError as error:
        line = error.span.line if error.span else 0
        return Run("rejected", 0, error.message, line, line)
    try:
        NotebookClient(
            notebook, timeout=None, startup_timeout=600, resources={"metadata": {"path": str(path.parent)}}
        ).execute(stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        verdict = "rejected" if error.ename == "EasyCryptError" else error.ename
        lines = map(source.line_at, failed_sentence(notebook, source.text))
        return Run(verdict, time.monotonic() - start, error.evalue[:300], *lines)
    return Run("accepted", time.monotonic() - start)


def failed_sentence(notebook: Any, text: str) -> tuple[int, ...]:
    """Its start and end, as offsets into the text that the cells were cut from."""
    position = 0
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        position = text.index(cell.source, position)
        for output in cell.outputs:
            for sentence in output.get("data", {}).get(GOALS_TYPE, {}).get("sentences", ()):
                if sentence.get("failed"):
                    return position + sentence["start"], position + sentence["end"]
        position += len(cell.source)
    return ()


def compare(root: Path, name: str, why3_configuration: Path) -> Result:
    path = root / name
    lines = read_source(path).text.count("\n")
    return Result(name, lines, through_compile(path, why3_configuration), through_kernel(path))


def report(results: list[Result], total: int) -> None:
    same = Counter(result.kernel.verdict for result in results if result.agrees)
    print(f"{len(results)} of {total} files run ({sum(result.lines for result in results)} lines)")
    print(
        f"{same.total()} agree: {same['accepted']} accepted, and {same['rejected']} rejected at one sentence"
    )
    compiled = sum(result.compiled.seconds for result in results)
    kernel = sum(result.kernel.seconds for result in results)
    print(f"{compiled:.0f} s through compile, and {kernel:.0f} s through the kernel")
    for result in sorted(results, key=lambda result: (not result.agrees, result.file)):
        if not result.agrees:
            print(f"DIFFERENT {result.file}\n  compile: {result.compiled}\n  kernel: {result.kernel}")
        elif result.kernel.verdict == "rejected":
            print(f"both reject {result.file}: {result.compiled.reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--folders", nargs="+", default=["theories", "examples"])
    parser.add_argument("--jobs", type=int, default=1, help="files to run at once")
    parser.add_argument("--report", action="store_true", help="run nothing more")
    arguments = parser.parse_args()
    arguments.results.touch()
    results = [Result.read(line) for line in arguments.results.read_text().splitlines()]
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(arguments.jobs) as pool:
        root = Path(scratch)
        for folder in arguments.folders:
            shutil.copytree(arguments.sources / folder, root / folder)
        (root / "easycrypt.project").write_text(PROJECT)
        why3_configuration = Installation(need_tool("easycrypt"), root).why3_configuration
        # Largest first, so that no job is left alone with a long file at the end.
        files = sorted((f for f in root.rglob("*") if f.suffix in SUFFIXES), key=lambda f: -f.stat().st_size)
        names = [] if arguments.report else [str(file.relative_to(root)) for file in files]
        done = {result.file for result in results}
        jobs = [pool.submit(compare, root, name, why3_configuration) for name in names if name not in done]
        for job in as_completed(jobs):
            results.append(job.result())
            with arguments.results.open("a") as journal:
                print(json.dumps(asdict(results[-1])), file=journal)
    report(results, len(files))
    raise SystemExit(not all(result.agrees for result in results))


if __name__ == "__main__":
    main()
