"""Makes exercises of nbgrader's solution cells and test cells, so that the same judges mark both kinds."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jazzlab.course.answers import CHECK_LINE, code_of
from jazzlab.course.assignments import cell_tests
from jazzlab.course.assignments.sheets import is_passing, language_of, role_of
from jazzlab.course.exercises import Exercise
from jazzlab.course.judges.python_source import plain_python
from jazzlab.errors import JazzLabError
from jazzlab.language import parse, syntax
from jazzlab.prover.sentences import split
from jazzlab.source import Source

_STATEMENTS = ("lemma", "hoare", "phoare", "ehoare", "equiv")


def proof_exercise(path: Path, notebook: Any, student: Any, index: int) -> Exercise:
    """The exercise of proving the lemma in cell `index`, after the earlier EasyCrypt cells."""
    sentences = split(Source.of(code_of(student.cells[index].source), f"cell {index + 1}"))
    more = any(sentence.command[0] == "lemma" for sentence in sentences[1:])
    if not sentences or sentences[0].command[0] not in _STATEMENTS or more:
        hint = "Put what is given in an earlier cell, and only the proof between the markers."
        raise JazzLabError(f"cell {index + 1} must show the students one lemma, and begin with it", hint=hint)
    judge = {"kind": "proof", "lemma": sentences[0].span.text}
    context = "\n".join(_code(notebook, "easycrypt", range(index)))
    return _exercise(path, notebook, student, index, index, [judge], context)


def tested_exercise(path: Path, notebook: Any, student: Any, index: int, test: int) -> Exercise:
    """The exercise of writing cell `index` so that the Python cell `test` passes."""
    cell = notebook.cells[test]
    if language_of(cell, notebook) != "python" or re.search(r"^%[a-z]", cell.source, re.MULTILINE):
        hint = 'A command cannot fail a test. Write, for example, `assert program().check_ct("f")`.'
        raise JazzLabError(f"cell {test + 1} is a test, so it must be plain Python", hint=hint)
    before, between = (
        _code(notebook, "python", range(index)),
        _code(notebook, "python", range(index + 1, test)),
    )
    solution, code = code_of(notebook.cells[index].source), code_of(cell.source)
    words = set(re.findall(r"\w+", "\n".join([*between, code])))

    def judge(names: list[str] | None) -> dict[str, str]:
        arguments = f"answer, spec, {before!r}, {names!r}, {between!r}, {code!r}"
        return _script(f"run_test({arguments})", f"from {cell_tests.__name__} import run_test\n")

    if language_of(notebook.cells[index], notebook) == "python":
        context = f"from {cell_tests.__name__} import run_cells\nrun_cells({before!r}, globals(), spec)"
        judges = [judge(sorted(_bound_names(solution, index) & words))]
        return _exercise(path, notebook, student, index, test, judges, context)

    given = _latest(_code(notebook, "jasmin", (n for n in range(test) if n != index)))
    own = _latest([solution])
    asked = [name for name in _functions(own) if name in words]
    if not asked:
        raise JazzLabError(f"the test in cell {test + 1} names no function of cell {index + 1}")
    # A function must be named by a judge to be in the program, and to have its signature fixed.
    others = [name for name in _functions(given) if name in words and name not in own]
    named = [
        {**_script(repr(f"`{name}` has its signature")), "function": name} for name in asked[1:] + others
    ]
    context = "\n".join(dict.fromkeys(item.span.text for item in given.values()))
    return _exercise(path, notebook, student, index, test, [*named, judge(None)], context, asked[0])


def _exercise(
    path: Path, notebook: Any, student: Any, index: int, titled: int,
    judges: list[dict[str, str]], context: str, function: str = "",
) -> Exercise:  # fmt: skip
    cell = notebook.cells[index]
    return Exercise(
        path,
        title=role_of(notebook.cells[titled])["grade_id"],
        difficulty="medium",
        language=language_of(cell, notebook),
        statement="",
        starter=code_of(student.cells[index].source),
        judges=tuple(judges),
        function=function,
        context=context,
        solution=code_of(cell.source, language_of(cell, notebook)),
    )


def _script(result: str, imports: str = "") -> dict[str, str]:
    return {"kind": "script", "code": f"{imports}def judge(answer): return {result}"}


def _code(notebook: Any, language: str, indices: Iterable[int]) -> list[str]:
    """The code of the lecturer's cells in one language. With the solutions, so no mistake counts twice."""
    cells = [
        code_of(cell.source, language)
        for cell in (notebook.cells[index] for index in indices)
        if cell.cell_type == "code"
        and language_of(cell, notebook) == language
        and is_passing(cell)
        and not CHECK_LINE.search(cell.source)
    ]
    return [*map(plain_python, cells)] if language == "python" else cells


def _latest(cells: Iterable[str]) -> dict[str, syntax.Item]:
    """The definitions by name. As in the kernel, the latest wins."""
    items = (item for cell in cells for item in parse(Source.of(cell)))
    return {name: item for item in items for name in getattr(item, "names", [item.span.text])}


def _functions(items: Mapping[str, syntax.Item]) -> list[str]:
    return [name for name, item in items.items() if isinstance(item, syntax.Function)]


def _bound_names(code: str, index: int) -> set[str]:
    try:
        statements = ast.parse(plain_python(code)).body
    except SyntaxError as error:
        raise JazzLabError(f"cell {index + 1}, line {error.lineno}: {error.msg}") from None
    names = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names |= {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}
    return names
