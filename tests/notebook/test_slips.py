"""A mistyped command gets the corrected one, and a well-written one gets no guess."""

from pathlib import Path

import pytest
from notebook_helpers import Notebook

from jazzlab.magics.reference import with_reference

CODE = "\n".join(f"export fn {name}(reg u64 x y) -> reg u64 {{ x /= y; return x; }}" for name in "fg")


@pytest.fixture(scope="module")
def notebook():
    with Notebook(env={"JAZZLAB_TOOLCHAIN": "none"}) as opened:
        opened.succeed(CODE.replace("export ", "inline "))
        yield opened


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("call f(1, 2)", "%call f(1, 2)"),
        ("fn h() {}\ncheck majority", "%check majority"),
        ("% call f(1, 2)", "%call f(1, 2)"),
        ("%%call f(1, 2)", "%call"),
        ("%callf(1, 2)", "%call f(1, 2)"),
        ("%Call f(1, 2)", "%call f(1, 2)"),
        ("%call(f(1, 2))", "%call f(1, 2)"),
        ("%call f 1 2", "%call f(1, 2)"),
        ("%call r = f 1, 2", "%call r = f(1, 2)"),
        ("%call f(1 2)", "%call f(1, 2)"),
        ("%trace f[1, 2]", "%trace f(1, 2)"),
        ("%call f(1, 2", "%call f(1, 2)"),
        ("%call f(1, 2 --engine interpreter", "%call f(1, 2) --engine interpreter"),
        ("%call f(1, 2);", "%call f(1, 2)"),
        ("%call f(1, 2) -- engine interpreter", "%call f(1, 2) --engine interpreter"),
        ("%call f(1, 2) -engine interpreter", "%call f(1, 2) --engine interpreter"),
        ("%call f(1, 2) \u2014engine interpreter", "%call f(1, 2) --engine interpreter"),
        ("%call f(1, 2) --engin = interpeter", "%call f(1, 2) --engine interpreter"),
        ("%call f(1, 2) engine=interpreter", "%call f(1, 2) --engine interpreter"),
        ("%equiv f, g", "%equiv f g"),
        ("%equiv f(x, y) g(x, y)", "%equiv f g"),
        ("%equiv(f, g)", "%equiv f g"),
        ("%asm f()", "%asm f"),
        ("%ct f (1, 2)", "%ct f(1, 2)"),
        ("%prove f ensure res <= x", "%prove f ensures res <= x"),
        ("%prove f requires y > 0 ensure res <= x", "%prove f requires y > 0 ensures res <= x"),
        ("%prove f require y > 0 ensures: res <= x", "%prove f requires y > 0 ensures res <= x"),
        ("%safety f Given y=1", "%safety f given y=1"),
        ("%% python\nprint(1)", "%%python"),
    ],
)
def test_a_slip_gets_the_corrected_command(notebook, typed, meant):
    assert f"Did you mean {meant}" in notebook.run(typed).error


@pytest.mark.parametrize(
    "typed",
    [
        "%call --engine=interpreter f(1,0)",
        "%call f (1, 1 - 1) --engine interpreter",
        "%prove f requires give > 0 ensures res == ensure",
        "%cd one two three --bad",
        "fn h() { call = 1; }",
    ],
)
def test_another_error_gets_no_guess(notebook, typed):
    assert "Did you mean %" not in notebook.run(typed).error


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    assert page == with_reference(page)
