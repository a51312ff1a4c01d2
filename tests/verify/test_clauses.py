"""How clauses are read: none is ignored, and none can run anything."""

import os

import pytest

from jazzlab import JasminError, Program

CALLS = []


def with_effect(x):
    os.getpid()
    return x


def appends(x):
    CALLS.append(x)
    return x


def verify(annotation, body="", **where):
    return Program(
        f"param int N = 7;\n#[{annotation}]\nfn f(reg u64 x) -> reg u64 {{ {body} return x; }}"
    ).verify("f", where=where)


def test_every_repeated_clause_counts():
    assert verify('requires = "x < 9", ensures = "res < 9", ensures = "res == x"')
    assert verify('requires = "x < 9", ensures = "res < 8", ensures = "res == x"').status == "fails"


def test_a_param_of_the_source_hides_a_python_name():
    assert verify('ensures = "res == N"', "x = N;", N=8)


def test_an_invariant_names_the_variable_that_is_in_scope():
    body = (
        'reg u64 k; k = 1; if (x > 5) { reg u64 k; k = 0; } #[invariant = "k == 0"] while (x > 0) { x -= 1; }'
    )
    assert verify('requires = "5 < x < 9"', body).cause == "annotation"


def test_no_ensures_is_said():
    assert "it has no `ensures`" in verify('requires = "x < 9"').message


@pytest.mark.parametrize(
    ("annotation", "body", "message"),
    [
        ('ensure = "res == 0"', "", "Did you mean `ensures`"),
        ('post = "res == 0"', "", "Did you mean `ensures`"),
        ('invariant = "x == 0"', "", "before a `while` loop"),
        ("", '#[ensures = "x == 0"] x = x;', "before a function"),
        ("", 'inline int i; #[invariant = "x == 0"] for i = 0 to 2 { }', "before a `while` loop"),
        ("", '#[invariant = "x == 0"] reg u64 i; while (x > 0) { x -= 1; }', "before a `while` loop"),
        ("ensures = x", "", "in quotes"),
        ('ensures = "res = 0"', "", "not a Python expression"),
        ('ensures = "res == y"', "", "`y`, which is not defined"),
        ('ensures = "res < 2^8"', "", "looks like a power"),
        ('ensures = "[res == 0]"', "", "true or false"),
        ('given = "y=3"', "", "no parameter"),
    ],
)
def test_a_clause_that_would_be_misread_is_an_error(annotation, body, message):
    with pytest.raises(JasminError, match=message) as caught:
        verify(annotation, body)
    assert caught.value.line in (2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "open('{marker}', 'w')",
        "__import__('os').mkdir('{marker}')",
        "os.mkdir('{marker}')",
        "().__class__",
        "with_effect(x)",
        "with_effect.__globals__",
        "(lambda *, with_effect: with_effect(x))()",
        "2 ^ os.mkdir('{marker}')",
        "list(map(os.mkdir, ['{marker}']))",
    ],
)
def test_a_clause_can_run_nothing_with_an_effect(text, tmp_path):
    marker = tmp_path / "marker"
    verdict = verify(f'ensures = "{text.format(marker=marker)} == 0"', os=os, with_effect=with_effect)
    assert verdict.status == "unknown" and "which a contract cannot" in verdict.message
    assert not marker.exists()


def test_a_function_may_not_change_a_list_outside():
    verdict = verify('ensures = "res == appends(x)"', appends=appends)
    assert verdict.status == "unknown" and "did not make" in verdict.message


def test_a_function_whose_file_has_changed_is_not_read_from_it(tmp_path):
    path, names = tmp_path / "spec.py", {}
    path.write_text("def g(x):\n    return x + (x == 77777)\n")
    exec(compile(path.read_text(), path, "exec"), names)
    path.write_text("def g(x):\n    return x\n")
    verdict = verify('ensures = "res == g(x)"', g=names["g"])
    assert verdict.status == "unknown" and "has changed" in verdict.message
