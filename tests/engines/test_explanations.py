"""Installing jasminc adds its verdict to an error, and takes nothing away."""

import pytest

from jazzlab import JasminError, Program

pytestmark = pytest.mark.needs("jasminc")

REFUSED = {
    "an argument that a call overwrites": """
        fn bump(reg u64 x) -> reg u64 { x += 1; return x; }
        export fn f(reg u64 a) -> reg u64 {
          reg u64 r;
          r = bump(a);
          r += a;
          return r;
        }""",
    "a flag that is overwritten": """
        export fn f(reg u64 a b) -> reg u64 {
          reg bool cf;
          cf, a += b;
          b ^= a;
          _, a += b + cf;
          a = a;
          return a;
        }""",
    "one variable returned twice": """
        export fn f(reg u64 a) -> reg u64, reg u64 {
          a = a;
          return a, a;
        }""",
    "an inline counter in a while loop": """
        export fn f(reg u64 a) -> reg u64 {
          inline int i = 0;
          while (i < a) {
            i += 1;
          }
          a = a;
          return a;
        }""",
    "a stack array assigned to a parameter": """
        export fn f(reg ptr u64[2] p) -> reg u64 {
          stack u64[2] s;
          s = p;
          reg u64 r = s[0];
          return r;
        }""",
}


def refusal(source):
    with pytest.raises(JasminError) as caught:
        Program(source).assembly()
    return caught.value


@pytest.mark.parametrize("source", REFUSED.values(), ids=REFUSED)
def test_the_explanation_is_the_same_with_jasminc(source, monkeypatch):
    official = refusal(source)
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    embedded = refusal(source)
    assert (official.message, official.line, official.hint) == (
        embedded.message,
        embedded.line,
        embedded.hint,
    )
    assert {str(remark) for remark in embedded.related} < {str(remark) for remark in official.related}
    assert official.by.startswith("jasminc") and official.by in str(official) and "error" in official.details
