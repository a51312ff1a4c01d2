"""Annotated cases kept outside the repository, in ../shared/cases or where JAZZLAB_CASES says."""

import os
import re
from pathlib import Path

import pytest

from jazzlab import JasminError, Program
from jazzlab.native.machine import cannot_run
from jazzlab.settings import find_tool

FOLDER = Path(os.environ.get("JAZZLAB_CASES", Path(__file__).parents[3] / "shared" / "cases"))


def compilers():
    return ["embedded", "jasminc"] if find_tool("jasminc") else ["embedded"]


def engines():
    native = [] if cannot_run(["avx2"]) else compilers()
    return ["interpreter", *native] + ["reference"] * bool(find_tool("jasminc"))


def numbers(text):
    return [int(word, 0) for word in text.split(",")]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.jazz")), ids=lambda path: path.stem)
def test_case(path):
    text = path.read_text()
    marked = [number for number, line in enumerate(text.split("\n"), 1) if "// <- here" in line]
    expectations = re.findall(r"// expect: (.*)", text)
    assert expectations
    for expectation in expectations:
        kind, _, rest = expectation.partition(" ")
        if call := re.fullmatch(r"f\((.*)\) = (.*)", expectation):
            for engine in engines():
                assert Program.load(path).call("f", *numbers(call[1]), engine=engine) == int(call[2], 0), (
                    engine
                )
        elif kind in ("refused", "hint"):
            for engine in compilers():
                with pytest.raises(JasminError) as caught:
                    Program.load(path).assembly(engine=engine)
                assert caught.value.hint and rest in caught.value.hint and caught.value.line in marked, engine
        elif kind == "unsafe":
            with pytest.raises(JasminError) as caught:
                Program.load(path).call("f", *numbers(rest[2:-1]), engine="interpreter")
            assert caught.value.line in marked
        else:
            program, (status, *contract) = Program.load(path), rest.split(" | ")
            if kind == "prove":
                verdict = program.prove("f", requires=contract[0], ensures=contract[1])
            else:
                verdict = program.check_ct("f") if kind == "ct" else program.equiv("f", "g")
            assert verdict.status == status and (status != "fails" or not marked or verdict.line in marked)
