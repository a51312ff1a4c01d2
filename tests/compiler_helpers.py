"""Each test of the compiler is a small Jasmin program. Where jasminc is installed, it has to agree."""

import pytest

from jazzlab import JasminError, Program, toolchain
from jazzlab.compiler import compile_module
from jazzlab.native.machine import cannot_run
from jazzlab.settings import find_tool


def assembly(source):
    return compile_module(Program(source).module)


def code(source):
    """The instructions, without labels and directives."""
    lines = assembly(source).text.splitlines()
    return [" ".join(line.split()) for line in lines if line.startswith("\t") and line[1] != "."]


def mnemonics(source):
    return [line.split()[0] for line in code(source)]


def result(source, *arguments, needs=()):
    """What `f` returns, which has to be the same in the interpreter and through each compiler."""
    if reason := cannot_run(needs):
        pytest.skip(reason)
    program = Program(source)
    engines = ["interpreter", "embedded"] + ["jasminc"] * bool(find_tool("jasminc"))
    expected, *others = [program.call("f", *arguments, engine=engine) for engine in engines]
    assert others == [expected] * len(others)
    return expected


def refusal(source, cause, hint=""):
    """Checks that the compiler refuses the line marked `// <-`, and returns the error."""
    program = Program(source)
    with pytest.raises(JasminError) as caught:
        compile_module(program.module)
    error = caught.value
    assert cause in error.message
    assert error.hint and hint in error.hint
    assert "// <-" in source.split("\n")[error.line - 1]
    if find_tool("jasminc"):
        with pytest.raises(JasminError):
            toolchain.compile_listing(program.listing)
    return error


def function(body, before=""):
    """`f(a, b) -> a`, with a few variables to hand. The body is on a line that is marked."""
    return f"""{before}
export fn f(reg u64 a b) -> reg u64 {{
  reg u64 t u; reg u32 w; reg u16 h; reg u8 k; reg u128 x; reg u256 v; reg bool c; inline int i;
  {body}  // <-
  return a;
}}"""
