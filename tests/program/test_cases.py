"""Runs the annotated programs in tests/cases, or in the folder JAZZLAB_CASES. Its README gives the format."""

import os
import re
import shutil
from pathlib import Path

import pytest

from jazzlab import JasminError, Program
from jazzlab.checks.contracts import ContractError
from jazzlab.language.checker.scope import NEWER
from jazzlab.native.machine import cannot_run
from jazzlab.settings import find_tool

FOLDER = Path(os.environ.get("JAZZLAB_CASES", Path(__file__).parents[1] / "cases"))
CROSS_ASSEMBLERS = ("arm-none-eabi-as", "riscv64-unknown-elf-as")


def arguments(call):
    return [int(word, 0) for word in re.fullmatch(r"f\((.*)\)", call)[1].split(",") if word.strip()]


class Case:
    """One file. `expect_KIND` checks a line `// expect: KIND ...`."""

    def __init__(self, path):
        self.path, self.text = path, path.read_text()
        self.marked = [number for number, line in enumerate(self.text.split("\n"), 1) if "// <- here" in line]
        arch = re.search(r"// arch: (\S+)", self.text)
        self.target = {"arch": arch[1]} if arch and arch[1] != "x86-64" else {}
        official = bool(find_tool("jasminc"))
        self.compilers = ["embedded"] * (not self.target) + ["jasminc"] * official
        runs = all(map(shutil.which, CROSS_ASSEMBLERS)) if self.target else not cannot_run(["avx2"])
        native = self.compilers if runs else []
        self.engines = ["interpreter", *native] + ["reference"] * official

    def load(self):
        return Program.load(self.path, **self.target)

    def check(self, expectation):
        if expectation.startswith("f("):
            self.expect_value(*expectation.split(" = "))
        else:
            kind, _, rest = expectation.partition(" ")
            getattr(self, f"expect_{kind}")(
                *(part.strip() for part in re.split(r"(?<= )\|(?= |$)", rest, maxsplit=2))
            )

    def expect_value(self, call, value):
        for engine in self.engines:
            assert self.load().call("f", *arguments(call), engine=engine) == int(value, 0), engine

    def expect_agree(self, call):
        values = {
            engine: self._attempt(Program.call, "f", *arguments(call), engine=engine)
            for engine in self.engines
        }
        assert len({repr(value) for value in values.values() if value is not JasminError}) <= 1, values
        refusals = {
            engine: self._attempt(Program.assembly, engine=engine) is JasminError for engine in self.compilers
        }
        if refusals == {"embedded": False, "jasminc": True}:
            self._refusal_is_warned_of()
        else:
            assert len(set(refusals.values())) <= 1, refusals

    def _refusal_is_warned_of(self):
        """The embedded compiler takes what any version does, and warns where a later one refuses."""
        with pytest.raises(JasminError) as caught:
            self.load().assembly(engine="jasminc")
        warned = [each.span.line for each in self.load().warnings if f"{NEWER} may refuse" in each.message]
        assert caught.value.line in warned, caught.value

    def _attempt(self, method, *positional, engine):
        try:
            return method(self.load(), *positional, engine=engine)
        except JasminError:
            return JasminError

    def expect_hint(self, text):
        for engine in self.compilers:
            with pytest.raises(JasminError) as caught:
                self.load().assembly(engine=engine)
            assert caught.value.hint and text in caught.value.hint and caught.value.line in self.marked, (
                engine
            )

    expect_refused = expect_hint

    def expect_unsafe(self, call):
        with pytest.raises(JasminError) as caught:
            self.load().call("f", *arguments(call), engine="interpreter")
        assert caught.value.line in self.marked

    def expect_ct(self, status):
        self._verdict(status, Program.check_ct)

    def expect_equiv(self, status):
        self._verdict(status, Program.equiv, "g")

    def expect_safety(self, status, given=None, requires=None):
        self._verdict(status, Program.check_safety, given=given or None, requires=requires or None)

    def expect_prove(self, status, requires, ensures):
        self._verdict(status, Program.prove, requires=requires or None, ensures=ensures)

    def expect_verify(self, status):
        self._verdict(status, Program.verify, cache=False)

    def expect_model(self, outcome):
        self._verdict({"differs": "fails", "agrees": "holds"}[outcome], Program.check_model)

    def _verdict(self, status, check, *others, **clauses):
        try:
            verdict = check(self.load(), "f", *others, **clauses)
        except ContractError:
            if status != "not-holds":
                raise
            return
        assert verdict.status in (("fails", "unknown") if status == "not-holds" else (status,)), verdict
        assert verdict.status != "fails" or not self.marked or verdict.line in self.marked, verdict


@pytest.mark.parametrize(
    "path", sorted(FOLDER.rglob("*.jazz")), ids=lambda path: str(path.relative_to(FOLDER).with_suffix(""))
)
def test_case(path):
    case = Case(path)
    expectations = re.findall(r"// expect: (.*)", case.text)
    assert expectations
    for expectation in expectations:
        case.check(expectation.strip())
