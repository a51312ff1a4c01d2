"""The checks on code with 32-bit pointers, ARM's flags and conditional instructions."""

import pytest

from jazzlab import JasminError, Program
from jazzlab.errors import TooLarge

ARCHS = ("arm-m4", "riscv")
both = pytest.mark.parametrize("arch", ARCHS)

SWAP = """export fn f(reg u32 p) { reg u32 a b; a = [p]; b = [p + 4]; [p] = b; [p + 4] = a; }
export fn g(reg u32 p) { reg u32 a b; p += 8; a = [p - 8]; b = [p - 4]; [p - 4] = a; [p - 8] = b; }
export fn h(reg u32 p) { reg u32 b; b = [p + 4]; [p] = b; }"""
WIPE = """#[given = "p=buffer(n)", ensures = "all(after.p[j] == 0 for j in range(n))"]
export fn f(reg u32 p n) {
  reg u32 i q z;
  i = 0; z = 0;
  #[invariant = "i <= n and all(now.p[j] == 0 for j in range(i))", decreases = "n - i"]
  while (i < n) { q = p + i; [:u8 q] = z; i += 1; }
}"""


def function(body, header="reg u32 a b", signature=""):
    return f"{signature} export fn f({header}) -> reg u32 {{ reg u32 r; reg bool c; {body} return r; }}"


@both
def test_buffers_are_checked_through_32_bit_pointers(arch):
    program = Program(SWAP, arch=arch)
    same = program.equiv("f", "g")
    assert same.status == "holds" and "between addresses 2^12 and 0xf0000000" in same.covers[-2]
    assert program.equiv("f", "h").status == "fails"
    assert program.check_safety("g", given="p=buffer(8)").status == "holds"
    assert program.check_safety("g", given="p=buffer(7)").status == "fails"
    assert program.prove("f", ensures="after.p[0] == p[4]").status == "holds"
    assert program.prove("h", ensures="after.p[4] == p[0]").status == "fails"
    assert program.trace("f", bytearray(8)).error is None


@both
def test_a_pointer_may_be_in_the_upper_half_of_memory(arch):
    program = Program(function("r = [a]; r = a >> 31;"), arch=arch)
    assert program.prove("f", given="a=buffer(4)", ensures="res == 0").status != "holds"


def test_code_for_two_targets_is_compared():
    arm = Program(function("_, r = #UMULL(a, b);"), arch="arm-m4")
    x86 = Program(function("r, _ = a *32u b;"))
    for instruction, status in (("MULHU", "holds"), ("MULH", "fails")):
        riscv = Program(function(f"r = #{instruction}(a, b);"), arch="riscv")
        assert arm.equiv("f", "f", other=riscv).status == x86.equiv("f", "f", other=riscv).status == status
    arm, riscv = (Program(SWAP, arch=arch) for arch in ARCHS)
    assert [arm.equiv("f", name, other=riscv).status for name in "gh"] == ["holds", "fails"]


def test_addresses_of_different_widths_are_not_compared():
    x86 = Program("export fn f(reg u32 p) {}")
    verdict = x86.equiv("f", "f", other=Program(SWAP, arch="riscv"))
    assert verdict.status == "unknown" and "different widths" in verdict.message


@pytest.mark.parametrize("label", ["<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s", "==", "!="])
def test_comparisons_are_read_from_arms_flags(label):
    source = function(f'?{{"{label}" = c}} = #CMP(a, b); r = 0; r = #MOVcc(1, c, r);')
    source += function(f"r = 0; r = 1 if a {label} b;").replace("fn f", "fn g")
    assert Program(source, arch="arm-m4").equiv("f", "g").status == "holds"


def test_the_carry_after_a_logical_instruction_is_unset():
    program = Program(function("?{CF = c} = #TST(a, b); r = 0; r = 1 if c;"), arch="arm-m4")
    assert program.prove("f", ensures="res == 0").status == "fails"


@pytest.mark.parametrize(
    ("arch", "body", "statuses"),
    [
        ("arm-m4", "r = #UDIV(b, a);", ["fails"]),
        ("riscv", "r = #REMU(b, a);", ["fails"]),
        ("riscv", "r = #MULHU(a, b);", ["holds"]),
        ("arm-m4", "r = 0; r = b if a == 0;", ["holds"]),
        ("arm-m4", "?{ZF = c} = #CMP(a, 0); r = 0; r = #LDRcc([b], c, r);", ["fails"]),
        ("arm-m4", "?{ZF = c} = #CMP(b, 0); r = a; r = #LDRcc([b], c, r);", ["holds"]),
        # jasmin-ct accepts these, and the interpreter does not record a skip, so no run shows it.
        ("arm-m4", "r = 0; r = [b] if a == 0;", ["fails", "unknown"]),
        ("arm-m4", "r = 0; [b] = r if a == 0;", ["fails", "unknown"]),
        ("arm-m4", "stack u32 s; s = b; r = 0; r = s if a == 0;", ["fails", "unknown"]),
        ("arm-m4", "r = b; r += (32u)((32ui)b * (32ui)b) if a == 0;", ["fails", "unknown"]),
        ("arm-m4", "r = b; r += 2 * 3 if a == 0;", ["holds"]),
        # The processor branches on the carry of the addition.
        ("arm-m4", "?{}, r = #ADDS(a, a); ?{CF = c} = #TST(b, b); if (c) { r = 1; }", ["fails", "unknown"]),
        ("arm-m4", "?{}, r = #ADDS(a, a); ?{CF = c}, b = #MOVS(b); if (c) { r = b; }", ["fails", "unknown"]),
        ("arm-m4", "?{}, r = #ADDS(a, a); ?{ZF = c} = #TST(b, b); if (c) { r = 1; }", ["holds"]),
    ],
)
def test_time_that_depends_on_a_secret_is_a_leak(arch, body, statuses):
    program = Program(function(body, signature='#[ct = "secret * public -> secret"]'), arch=arch)
    verdict = program.check_ct("f")
    assert verdict.status in statuses, verdict
    assert verdict.status != "holds" or any("multiplications" in each for each in verdict.covers)


def test_a_conditional_load_in_an_argument_is_a_leak():
    caller = function("r = 0; r = same(a == 0 ? [b] : r);", signature='#[ct = "secret * public -> secret"]')
    program = Program("inline fn same(reg u32 x) -> reg u32 { return x; }" + caller, arch="arm-m4")
    verdict = program.check_ct("f")
    assert verdict.status != "holds" and "skipped" in verdict.message


@both
def test_what_is_known_only_of_x86_is_unknown(arch):
    program = Program(function("r = a;", signature='#[ct = "secret * public -> secret"]'), arch=arch)
    verdicts = [
        program.check_ct("f", speculative=True),
        program.check_ct("f", doit=True),
        program.check_safety("f", engine="jasminc"),
        program.check_model("f"),
    ]
    assert all(verdict.status == "unknown" and arch in verdict.message for verdict in verdicts)


def test_a_loop_is_verified_for_every_length():
    verdict = Program(WIPE, arch="arm-m4").verify("f", cache=False)
    assert verdict.status == "holds" and any("0xf0000000" in each for each in verdict.covers), verdict


@pytest.mark.parametrize(
    ("right", "wrong"), [("i < n", "i <= n"), ("z = 0", "z = 1"), ("p + i", "p + i + 1")]
)
def test_a_faulty_loop_is_not(right, wrong):
    assert Program(WIPE.replace(right, wrong), arch="riscv").verify("f", cache=False).status == "fails"


def test_an_offset_that_wraps_round_is_not_verified():
    source = """#[given = "p=buffer(n)", requires = "n >= 4"]
    export fn f(reg u32 p n i) { reg u32 e; e = i + 4; if (e <= n) { p += i; [p] = n; } }"""
    assert Program(source, arch="riscv").verify("f", cache=False).status == "fails"
    fixed = source.replace("e = i + 4; if (e <= n)", "e = n - 4; if (i <= e)")
    assert Program(fixed, arch="riscv").verify("f", cache=False).status == "holds"


def test_a_callee_is_cut_at_its_contract():
    caller = """#[given = "p=buffer(n)", requires = "n >= 4",
      ensures = "after.p[n - 1] == 0 and after.p[0] == p[0]"]
    export fn g(reg u32 p n) { p += 1; n -= 1; f(p, n); }"""
    source = WIPE.replace("export ", "") + caller
    assert Program(source, arch="arm-m4").verify("g", cache=False).status == "holds"
    assert Program(source.replace("p += 1; ", ""), arch="arm-m4").verify("g", cache=False).status == "fails"


def test_a_buffer_too_large_for_its_address_is_refused():
    with pytest.raises(TooLarge, match="no room for `p`"):
        Program(SWAP, arch="riscv").call("f", bytes((1 << 25) + 1), engine="interpreter")


def test_an_instruction_of_another_target_is_named_as_such():
    with pytest.raises(JasminError) as refusal:
        Program(function("r = #MULHU(a, b);"), arch="arm-m4")
    assert "that one is for riscv" in refusal.value.hint


@pytest.mark.needs("jasmin2ec")
@pytest.mark.parametrize(("arch", "library"), [("arm-m4", "JModel_m4"), ("riscv", "JModel_riscv")])
def test_the_model_is_the_targets(arch, library):
    assert library in Program(SWAP, arch=arch).extract("f").files["Model.ec"]
