import pytest

from jazzlab.magics import Arguments, CommandError
from jazzlab.magics.arguments import command_end, split_words
from jazzlab.workspace.cells import scan


def commands_in(text):
    return [text[start:end] for start, end in scan(text, command_end).commands]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("f(1, 2) g", ["f(1, 2)", "g"]),
        ("f(b') --x') # why", ["f(b') --x')"]),
        ("f(7 // 2) // why", ["f(7 // 2)"]),
        ("f \\\n g", ["f", "g"]),
        ('"a b" {"P": 2**130 - 5}', ['"a b"', '{"P": 2**130 - 5}']),
    ],
)
def test_words_end_only_outside_brackets_and_quotes(line, words):
    assert split_words(line) == words


def test_options_stand_anywhere():
    arguments = Arguments.parse("--a 1 f(x) --b=[1, 2] --c", options=("a", "b"), flags=("c",))
    assert arguments == Arguments(("f(x)",), {"a": "1", "b": "[1, 2]"}, frozenset("c"))


@pytest.mark.parametrize(
    ("line", "message"),
    [("--b", "no option --b"), ("--a", "needs a value"), ("--a --a", "needs a value"), ("--a z", "x, y")],
)
def test_a_bad_option_is_named(line, message):
    with pytest.raises(CommandError, match=message):
        Arguments.parse(line, options=("a",)).choice("a", ("x", "y"))


@pytest.mark.parametrize(
    "code",
    [
        "param int A = 7\n%call;",
        "fn f() { x = y\n%call; }",
        "u64[2] t = { 1,\n2\n%call };",
        "/* /* nested */\n%call f()\n*/",
        "// %call f()",
        'require "a\\"\n',
    ],
)
def test_a_percent_sign_inside_code_is_not_a_command(code):
    assert commands_in(code) == []


@pytest.mark.parametrize(
    "before",
    ["", "fn f() { ?{}, x = #set0(); }", 'from A require "a" "b"', "param int A = 1; // {", "/* ( */"],
)
def test_a_command_is_found_between_definitions(before):
    assert commands_in(f"{before}\n  %call f(1,\n 2)\n%asm f") == ["%call f(1,\n 2)", "%asm f"]


@pytest.mark.parametrize("clause", ["all(t[n // 16]\n  for n in x)", "all(t[n]\n  for n in range(x // 16))"])
def test_a_command_may_follow_a_clause_of_several_lines(clause):
    code = f'fn f() {{ #[invariant = "{clause}"]\n  while (true) {{}} }}'
    assert commands_in(f'{code}\n%call f("a")') == ['%call f("a")']
