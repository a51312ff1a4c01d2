"""Do the kernel and `easycrypt compile` give the same verdict on every file of EasyCrypt's own sources?

    python benchmarks/easycrypt_corpus.py PATH_TO_EASYCRYPT_SOURCES --results results.jsonl

Each file of theories/ and examples/ is cut into cells and run in a fresh kernel, smallest file first.
This takes a long time, so a run that is stopped goes on from its results file.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from jazzlab.cli.proof_notebooks import to_notebook
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.installation import Installation
from jazzlab.prover.theories import SUFFIXES, read_source
from jazzlab.settings import need_tool

# In place of the sources' own, which names exact solver versions. The long time-out is for busy machines.
PROJECT = "[general]\nprovers = Z3\nprovers = CVC5\ntimeout = 20\n"


@dataclass(frozen=True)
class Result:
    file: str
    lines: int
    compiled: str
    kernel: str
    detail: str


def through_compile(path: Path, installation: Installation) -> tuple[str, str]:
    options = ["-no-eco", "-script", "-why3", str(installation.why3_configuration)]
    command = [installation.executable, "compile", *options, path.name]
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    errors = re.findall(r"^E critical (.*)", run.stderr, re.MULTILINE)
    return "rejected" if run.returncode else "accepted", "".join(errors[-1:])


def through_kernel(path: Path) -> tuple[str, str]:
    try:
        notebook = to_notebook(read_source(path))
        NotebookClient(
            notebook, timeout=None, startup_timeout=600, resources={"metadata": {"path": str(path.parent)}}
        ).execute()
    except EasyCryptError as error:
        return "rejected", error.message
    except CellExecutionError as error:
        return "rejected" if error.ename == "EasyCryptError" else error.ename, error.evalue
    return "accepted", ""


def report(results: list[Result], total: int) -> None:
    same = Counter(result.kernel for result in results if result.kernel == result.compiled)
    print(f"{len(results)} of {total} files run ({sum(result.lines for result in results)} lines)")
    print(
        f"{same.total()} same verdicts: {same['accepted']} accepted and {same['rejected']} rejected by both"
    )
    for result in results:
        if result.kernel != result.compiled:
            print(
                f"DIFFERENT {result.file}: compile {result.compiled}, kernel {result.kernel}: {result.detail}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--report", action="store_true", help="run nothing more")
    arguments = parser.parse_args()
    arguments.results.touch()
    results = [Result(**json.loads(line)) for line in arguments.results.read_text().splitlines()]
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        for folder in ("theories", "examples"):
            shutil.copytree(arguments.sources / folder, root / folder)
        (root / "easycrypt.project").write_text(PROJECT)
        installation = Installation(need_tool("easycrypt"), root)
        files = sorted((f for f in root.rglob("*") if f.suffix in SUFFIXES), key=lambda f: f.stat().st_size)
        done = {result.file for result in results}
        for path in [] if arguments.report else files:
            if (name := str(path.relative_to(root))) not in done:
                compiled, why = through_compile(path, installation)
                kernel, kernel_why = through_kernel(path)
                lines = read_source(path).text.count("\n")
                results.append(Result(name, lines, compiled, kernel, f"{why[:300]} / {kernel_why[:300]}"))
                with arguments.results.open("a") as journal:
                    print(json.dumps(asdict(results[-1])), file=journal)
    report(results, len(files))


if __name__ == "__main__":
    main()
