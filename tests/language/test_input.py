"""Files as people save them, `require`, and the limits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jazzlab import JasminError, Program
from jazzlab.errors import TooLarge
from jazzlab.language import flatten, limits, load, needed, tokens, typecheck
from jazzlab.resources import EXAMPLES
from jazzlab.source import Source

CLEAN = "// adds\nexport fn f(reg u64 a) -> reg u64 {\n  reg u64 r;\n  r = a;\n  r += 2;\n  return r;\n}\n"
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "non-ascii comment": lambda text: text.replace("adds", "\u00e9t\u00e9 \u2264 \U0001f511").encode(),
    "latin-1 comment": lambda text: text.replace("adds", "\u00e9t\u00e9").encode("latin-1"),
    "no final newline": lambda text: (text + "// end").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_way_a_file_is_saved_changes_nothing(form, tmp_path):
    path = tmp_path / "a folder" / "my $file; 1.jazz"
    path.parent.mkdir()
    path.write_bytes(SAVED[form](CLEAN))
    assert Program.load(path).call("f", 40) == 42
    path.write_bytes(SAVED[form](CLEAN.replace("r += 2", "r += x")))
    with pytest.raises(JasminError) as caught:
        Program.load(path)
    assert (caught.value.line, caught.value.span.text) == (5, "x")


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.jinc").write_text(text)


def test_a_file_comes_in_once_for_each_namespace(tmp_path):
    write(
        tmp_path,
        add="inline fn add(reg u64 x) -> reg u64 { x += N; return x; }",
        main="""namespace A { param int N = 1; require "add.jinc" "add.jinc" }
                namespace B { param int N = 2; from Here require "add.jinc" }""",
    )
    program = Program.load(tmp_path / "main.jinc", include={"Here": tmp_path})
    assert (program.call("A::add", 10), program.call("B::add", 10)) == (11, 12)


def test_jasminpath_names_folders(tmp_path, monkeypatch):
    write(tmp_path, lib=CLEAN)
    monkeypatch.setenv("JASMINPATH", f"Other=nowhere:Lib={tmp_path}")
    assert Program('from Lib require "lib.jinc"').functions == ("f",)


def test_a_cycle_and_a_missing_file_are_named(tmp_path):
    write(tmp_path, a='require "b.jinc"', b='\nrequire "a.jinc"', c='require "gone.jinc"')
    with pytest.raises(JasminError, match=r"b\.jinc, line 2: .* a\.jinc -> b\.jinc -> a\.jinc"):
        Program.load(tmp_path / "a.jinc")
    with pytest.raises(JasminError, match=r"cannot find the file `gone\.jinc`"):
        Program.load(tmp_path / "c.jinc")
    with pytest.raises(JasminError, match="no folder is named `Lib`"):
        Program('from Lib require "a.jinc"')
    with pytest.raises(JasminError, match="cannot read"):
        Program.load(tmp_path)


def test_a_listing_leads_back_to_the_source():
    text = "param int A = 1;\n\n/* \u00e9 */ param int B = /* \u00e9 */ A;\nparam int C = 3;"
    listing = flatten(needed(load(Source.of(text)), ["B"]))
    assert "C" not in listing.text
    column = listing.text.split("\n")[1].encode().rindex(b"A")
    span = listing.locate(2, column, column + 1)
    assert (span.line, span.text) == (3, "A")


DEEP = 4200
ABSURD = {
    "parentheses": f"param int N = {'(' * DEEP}1{')' * DEEP};",
    "sum": f"fn f(reg u64 x) {{ x = x{' + x' * DEEP}; }}",
    "negations": f"fn f(reg u64 x) {{ x = {'!' * DEEP}x; }}",
    "blocks": f"fn f() {{ {'if (true) {' * DEEP}{'}' * DEEP} }}",
    "else if": f"fn f() {{ if (true) {{}} {'else if (true) {}' * DEEP} }}",
    "namespaces": f"{'namespace A {' * DEEP}{'}' * DEEP}",
    "annotations": f"#[a = {'{a = ' * DEEP}1{'}' * DEEP}] fn f() {{}}",
    "calls": "fn f0() {}" + "".join(f"fn f{n + 1}() {{ f{n}(); }}" for n in range(200)),
    "array": "export fn f() { stack u8[1024 * 1024 * 1024] s; }",
    "shift": "param int N = 1 << 1000000000000;",
    "digits": f"param int N = {'9' * DEEP};",
    "length": " " * (limits.SOURCE_CHARACTERS + 1),
}


@pytest.mark.parametrize("kind", ABSURD)
def test_absurd_programs_meet_a_limit(kind):
    with pytest.raises(TooLarge) as caught:
        Program(ABSURD[kind])
    assert caught.value.hint and len(str(caught.value)) < 1000


@pytest.mark.parametrize("engine", [None, "interpreter"])
@pytest.mark.parametrize("loops", [["1000000000"], ["1000", "1000", "1000"]])
def test_a_billion_unrolled_iterations_are_refused(engine, loops):
    nest = "".join(f"for i{n} = 0 to {count} {{" for n, count in enumerate(loops))
    text = (
        "export fn f(reg u64 x) -> reg u64 "
        f"{{ inline int i0 i1 i2; {nest} x += 1; {'}' * len(loops)} return x; }}"
    )
    with pytest.raises(TooLarge):
        Program(text).call("f", 1, engine=engine)


def test_the_deepest_allowed_program_runs():
    depth = limits.NESTING - 1
    nest = f"{'if (x != 0) {' * depth} x = {'!' * depth}x; {'}' * depth}"
    program = Program(f"export fn f(reg u8 x) -> reg u8 {{ {nest} return x; }}")
    assert program.call("f", 1, engine="interpreter") == 254


REAL = tokens(
    Source.of("".join((EXAMPLES / "poly1305" / name).read_text() for name in ("scalar.jinc", "verify.jinc")))
)
PIECES = [
    *sorted(set(REAL)),
    "?",
    "{",
    "#[",
    "namespace",
    "ptr",
    "4u64",
    "si8",
    '"s"',
    "::",
    ".",
    "param",
    "type",
    "<<r",
]


def accepts_or_explains(text):
    try:
        errors = list(typecheck(load(Source.of(text))).errors.values())
    except JasminError as error:
        errors = [error]
    for error in errors:
        assert error.hint and 1 <= error.line <= text.count("\n") + text.count("\r") + 1 and str(error)


@settings(max_examples=150)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_noise_raises_nothing_but_jasmin_errors(text):
    accepts_or_explains(text)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, len(REAL) - 1), st.sampled_from(["", *PIECES])), min_size=1, max_size=2)
)
def test_damaged_programs_raise_nothing_but_jasmin_errors(edits):
    words = list(REAL)
    for position, piece in edits:
        words[position] = piece
    accepts_or_explains(" ".join(words))
