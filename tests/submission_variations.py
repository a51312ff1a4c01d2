"""The ways in which students rearrange a notebook and hand it in, none of which should change a mark.

They are written for the sample assignment. The tests try each alone, and benchmarks/grading.py mixes them.
"""

import json
from copy import deepcopy
from uuid import uuid4

from classroom_helpers import cell_named
from nbformat.v4 import new_code_cell, new_markdown_cell


def _index(notebook, name):
    return notebook.cells.index(cell_named(notebook, name))


def _split(notebook, name, before, *, keeps):
    """`keeps` says which halves keep the cell's metadata, which differs between front ends."""
    index = _index(notebook, name)
    cell = notebook.cells[index]
    at = cell.source.rindex("\n", 0, cell.source.index(before))
    halves = [new_code_cell(cell.source[:at]), new_code_cell(cell.source[at + 1 :])]
    for number in keeps:
        halves[number].metadata = deepcopy(cell.metadata)
    notebook.cells[index : index + 1] = halves


def _merge(notebook, first, last, *, keeps):
    cells = notebook.cells[first : last + 1]
    cells[keeps].source = "\n\n".join(cell.source for cell in cells)
    notebook.cells[first : last + 1] = [cells[keeps]]


def quoted_check(notebook):
    notebook.cells.append(new_markdown_cell("I ran\n\n%check multiply61\n\nand it passed."))


def quoted_wrong_code(notebook):
    text = "First:\n```\nexport fn multiply61(reg u64 a b) -> reg u64 { return a; }\n%check multiply61\n```"
    notebook.cells.insert(0, new_markdown_cell(text))


def extra_check(notebook):
    notebook.cells += [new_code_cell("%check multiply61"), new_code_cell("%%easycrypt\n%check fold-is-sound")]


def scratch_then_check(notebook):
    notebook.cells += [new_code_cell("fn other() {}"), new_code_cell("%check reduce61")]


def wrong_draft(notebook):
    draft = new_code_cell("export fn reduce61(reg u64 x) -> reg u64 { x = 1; return x; }")
    notebook.cells.insert(_index(notebook, "reduce61"), draft)


def split_before_check(notebook):
    _split(notebook, "multiply61", "%check", keeps=[0])


def split_keeping_the_second(notebook):
    _split(notebook, "fold-is-sound", "%check", keeps=[1])


def split_inside_a_function(notebook):
    _split(notebook, "reduce61", "return", keeps=[0, 1])


def split_python(notebook):
    _split(notebook, "hash-answer", "return", keeps=[0])


def merged_with_its_test(notebook):
    _merge(notebook, index := _index(notebook, "hash-answer"), index + 1, keeps=1)


def merged_with_the_given_code(notebook):
    _merge(notebook, (index := _index(notebook, "hash-answer")) - 1, index, keeps=0)


def merged_with_its_statement(notebook):
    _merge(notebook, (index := _index(notebook, "fold-is-sound")) - 1, index, keeps=1)


def merged_into_markdown(notebook):
    _merge(notebook, (index := _index(notebook, "multiply61")) - 1, index, keeps=0)


def merged_with_the_next_answer(notebook):
    _merge(notebook, _index(notebook, "reduce61"), _index(notebook, "multiply61"), keeps=0)


def merged_with_a_trial(notebook):
    cell_named(notebook, "reduce61").source += "\n\n%%python\nprint(2**61)"


def displays(notebook):
    cell_named(notebook, "hash-answer").source += "\ndisplay(polynomial_hash(10, [1, 2, 3]))"


def times(notebook):
    cell_named(notebook, "hash-answer").source += "\n%time h = polynomial_hash(3, [1])\nif h:\n    %timeit h"


def tries_it_on_data_from_elsewhere(notebook):
    cell_named(notebook, "hash-answer").source += "\nprint(polynomial_hash(3, my_words))"


def imports_at_the_top(notebook):
    cell = cell_named(notebook, "hash-answer")
    cell.source = cell.source.replace("h = 0", "h = math.floor(0.5)")
    notebook.cells.insert(0, new_code_cell("%%python\nimport math"))


def keeps_a_trial_that_fails(notebook):
    trials = "\nx = polynomial_hash(3, my_words)\nfor r in range(3):\n    assert polynomial_hash(r, [1]) == 7"
    cell_named(notebook, "hash-answer").source += f"{trials}\nimport galois\nn = int(input())"


def helper_at_the_end(notebook):
    cell = cell_named(notebook, "hash-answer")
    cell.source = cell.source.replace("h = 0", "h = start()")
    cells = ("def start(): return table[0]", "print(1 +", "table = []\ntable.append(0)\nprint(table, typo)")
    notebook.cells += [new_code_cell(f"%%python\n{text}") for text in cells]


def answer_in_a_new_cell(notebook):
    cell = cell_named(notebook, "multiply61")
    notebook.cells.append(new_code_cell(cell.source.replace("%check multiply61", "")))
    notebook.cells.remove(cell)


def no_metadata(notebook):
    for cell in notebook.cells:
        cell.metadata, cell.id = {}, uuid4().hex


def windows_line_ends(notebook):
    for cell in notebook.cells:
        cell.source = cell.source.replace("\n", "\r\n")


# Within a group they touch the same cells, so a mixture takes at most one of each group, in this order.
EDITS = (
    (displays, times, tries_it_on_data_from_elsewhere, imports_at_the_top,
     keeps_a_trial_that_fails, helper_at_the_end),
    (split_python, merged_with_its_test, merged_with_the_given_code),
    (wrong_draft, merged_with_a_trial),
    (split_before_check, split_inside_a_function, merged_with_the_next_answer,
     merged_into_markdown, answer_in_a_new_cell),
    (split_keeping_the_second, merged_with_its_statement),
    (quoted_check, quoted_wrong_code),
    (extra_check, scratch_then_check),
    (no_metadata, windows_line_ends),
)  # fmt: skip

# Where the answers are saved, and where an untouched copy is left, below the student's name.
LAYOUTS = (
    (".ipynb", None),
    (".IPYNB", None),
    (".ipynb.txt", None),
    ("/mersenne.ipynb", None),
    ("/mersenne.IPYNB", None),
    ("/Mersenne (1).ipynb", None),
    ("/mersenne-Copy1.ipynb", "/mersenne.ipynb"),
    ("/Mersenne (1).ipynb", "/mersenne.ipynb"),
    ("/a.ipynb", "/z.ipynb"),
    ("/mersenne/mersenne.ipynb", "/mersenne/.ipynb_checkpoints/mersenne-checkpoint.ipynb"),
    ("/mersenne (1)/mersenne.ipynb", "/mersenne/mersenne.ipynb"),
)


def save(folder, student, layout, notebook, untouched):
    for suffix, content in zip(layout, (notebook, untouched), strict=True):
        if suffix:
            (path := folder / f"{student}{suffix}").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(content), encoding="utf-8")
