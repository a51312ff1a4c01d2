"""Which engine runs, and what the user is told."""

import platform
from dataclasses import replace

import pytest

from jazzlab import JasminError, JazzLabError, Program, compiler
from jazzlab.engines import Engines
from jazzlab.errors import TooLarge, Unavailable, Unsupported

needs = pytest.mark.needs

SOURCE = """
export fn double(reg u256 v) -> reg u256 { v = v; v = v +4u64 v; return v; }
export fn one(reg u64 a) -> reg u64 { a = a; a += 1; return a; }
export fn nested(reg u64 a b) -> reg u64 {
  a = (a ^ b) & (a | b);
  return a;
}
inline fn formula(reg u64 a b) -> reg u64 {
  a = (a ^ b) & (a | b);
  return a;
}
inline fn shift(reg u64 a, inline int by) -> reg u64 { a <<= by; return a; }
inline fn huge() -> inline int { inline int n; n = 1 << 1000; return n; }
"""


@pytest.fixture
def program():
    return Program(SOURCE)


@pytest.fixture(params=["none", pytest.param("auto", marks=needs("jasminc"))])
def mode(request, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", request.param)
    return request.param


@needs("native")
def test_the_default_is_native_and_a_broken_neighbour_is_not_in_the_way(program, mode):
    run = program.run("one", 1)
    assert (run.value, run.engine, run.notes) == (2, "embedded" if mode == "none" else "jasminc", ())


def test_an_export_that_cannot_compile_is_an_error(program, mode):
    with pytest.raises(JasminError) as caught:
        program.call("nested", 1, 2)
    assert caught.value.line == 5
    assert caught.value.hint
    assert caught.value.by.startswith("embedded" if mode == "none" else "jasminc")
    assert ("asmgen" in caught.value.details) == (mode == "auto")
    assert program.call("nested", 1, 2, engine="interpreter") == 3


def test_a_wrapper_that_cannot_compile_falls_back_unless_the_engine_was_named(program, mode):
    run = program.run("formula", 1, 2)
    assert (run.value, run.engine) == (3, "interpreter")
    assert "does not compile by itself (<program>, line 9)" in run.notes[0]
    with pytest.raises(JasminError) as caught:
        program.call("formula", 1, 2, engine="embedded")
    assert caught.value.line == 9


@needs("native")
def test_an_int_too_large_for_the_wrapper_is_not_truncated(program, mode):
    assert program.call("huge") == 1 << 1000


@pytest.mark.parametrize(
    ("handicap", "reason"),
    [
        pytest.param(
            lambda m: m.setenv("JAZZLAB_HIDE_FEATURES", "avx2"), "lacks AVX2", marks=needs("native")
        ),
        pytest.param(lambda m: m.setenv("CC", "no-such-compiler"), "no C compiler", marks=needs("native")),
        (lambda m: m.setattr(platform, "machine", lambda: "aarch64"), "aarch64, not x86-64"),
    ],
)
def test_a_machine_that_cannot_run_it_says_so_and_interprets(program, mode, monkeypatch, handicap, reason):
    handicap(monkeypatch)
    run = program.run("double", 21)
    assert (run.value, run.engine, run.by) == (42, "interpreter", "embedded engine")
    assert reason in run.notes[0]
    with pytest.raises(Unavailable, match=reason):
        program.call("double", 21, engine="embedded")
    assert "vpaddq" in program.compile("double").text


@needs("native")
def test_scalar_code_stays_native_without_avx2(program, monkeypatch):
    monkeypatch.setenv("JAZZLAB_HIDE_FEATURES", "avx2")
    assert program.run("one", 1).engine != "interpreter"


@pytest.mark.parametrize("engine", ["jasminc", "reference"])
def test_an_absent_official_engine_is_an_error(program, monkeypatch, engine):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    with pytest.raises(Unavailable, match="jasminc"):
        program.call("one", 1, engine=engine)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda p: p.call("won", 1), "no function `won`"),
        (lambda p: p.call("one", 1, engine="gcc"), "no engine 'gcc'"),
        (lambda p: p.compile("one", "interpreter"), "makes no machine code"),
        (lambda p: p.compile("one", arch="mips"), "no architecture"),
        (lambda p: p.compile("one", "embedded", "riscv"), "does not target riscv"),
        (lambda p: p.compile("shift"), "until `by` has a value"),
    ],
)
def test_bad_requests(program, attempt, message):
    with pytest.raises(JazzLabError, match=message):
        attempt(program)


@needs("jasminc", "native")
def test_what_the_embedded_engine_cannot_handle_goes_through_jasminc(program, monkeypatch):
    functions = {name: replace(function, body=()) for name, function in program.module.functions.items()}
    errors = dict.fromkeys(functions, Unsupported("not yet"))
    engines = Engines(replace(program.module, functions=functions, errors=errors))
    assert [engines.run("one", [1]).value, engines.run("shift", [1, 3]).value] == [2, 8]
    for engine in ("interpreter", "embedded"):
        with pytest.raises(Unsupported, match="jasminc"):
            engines.run("one", [1], engine)
    monkeypatch.setenv("CC", "no-such-compiler")
    assert engines.run("one", [1]).engine == "reference"


@needs("jasminc", "native")
def test_disagreement_is_loud_in_both_directions(program, monkeypatch):
    accepted = program.compile("one", "embedded")

    def contrary(module, exports):
        if exports == ["nested"]:
            return accepted
        raise JasminError("no")

    monkeypatch.setattr(compiler, "compile_module", contrary)
    program = Program(SOURCE)
    with pytest.raises(JasminError, match="DISAGREE: embedded engine accepts this, but jasminc"):
        program.call("nested", 1, 2)
    with pytest.raises(JasminError, match=r"DISAGREE: jasminc \S+ accepts this, but embedded"):
        program.call("one", 1, engine="embedded")
    assert "DISAGREE" in program.run("one", 1).notes[0]


@pytest.mark.parametrize(
    "engine",
    [
        "interpreter",
        pytest.param("reference", marks=needs("jasminc")),
        pytest.param("embedded", marks=needs("native")),
    ],
)
def test_a_time_limit_stops_every_engine(engine):
    spinner = Program("export fn f(reg u64 n) -> reg u64 { n = n; while (n != 0) { n |= 1; } return n; }")
    with pytest.raises(JasminError):
        spinner.run("f", 1, engine=engine, timeout=0.1)


@pytest.mark.parametrize("engine", [None, pytest.param("reference", marks=needs("jasminc"))])
@pytest.mark.parametrize("kind", ["export", "inline"])
def test_a_billion_iterations_never_reach_jasminc(engine, kind):
    source = (
        "fn f(reg u64 a) -> reg u64 { inline int i; a = a;\nfor i = 0 to 1000000000 { a += 1; } return a; }"
    )
    with pytest.raises(TooLarge) as caught:
        Program(f"{kind} {source}").call("f", 1, engine=engine)
    assert caught.value.span.source.name == "<program>"
