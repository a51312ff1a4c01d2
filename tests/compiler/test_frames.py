"""Stack frames, as a C caller sees them, and the annotations that describe them."""

import subprocess

import pytest
from compiler_helpers import assembly, function, refusal, result

SECRET = "0x5ec2e75ec2e75ec2"
BUSY = """fn deeper(reg u64 n) -> reg u64 { stack u64[5] s; s[4] = n; n = s[4]; return n; }
%s export fn f(reg u64 a) -> reg u64 {
  inline int i; stack u8[3] noise; reg u64[14] r;
  noise = #randombytes(noise);
  a = deeper(a);
  for i = 0 to 14 { r[i] = a; }
  for i = 0 to 14 { a |= r[i]; }
  return a;
}"""
# Exits with 1 if a callee-saved register changed, 2 if the secret is left below the stack pointer, else 0.
CALLER = f"""
        .globl main, __jasmin_syscall_randombytes__
__jasmin_syscall_randombytes__:
        movaps %xmm0, -24(%rsp)  # faults unless the stack is aligned as C requires
        .irp r, rcx, rdx, rsi, r8, r9, r10, r11
        movq $-1, %\\r
        .endr
        movq %rdi, %rax
        ret
main:   .irp r, rbx, rbp, r12, r13, r14, r15
        pushq %\\r
        movq $77, %\\r
        .endr
        movq ${SECRET}, %rdi
        call f
        movq %rax, %rdx
        movl $1, %eax
        .irp r, rbx, rbp, r12, r13, r14, r15
        cmpq $77, %\\r
        jne 2f
        .endr
        movq ${SECRET}, %rsi
        cmpq %rsi, %rdx
        jne 2f
        movl $2, %eax
        movq $-64, %rcx
1:      cmpq %rsi, (%rsp,%rcx,8)
        je 2f
        incq %rcx
        jne 1b
        xorl %eax, %eax
2:      .irp r, r15, r14, r13, r12, rbp, rbx
        popq %\\r
        .endr
        ret
        .section .note.GNU-stack,"",@progbits
"""


@pytest.mark.needs("native", "avx2")
@pytest.mark.parametrize(
    ("annotation", "status"),
    [
        ("", 2),
        ("#[stackzero = loop]", 0),
        ("#[stackzero = loopSCT, stackzerosize = u8]", 0),
        ("#[stackzero = unrolled, stackzerosize = u256]", 0),
    ],
)
def test_registers_are_preserved_and_the_stack_is_cleared_on_request(tmp_path, annotation, status):
    (tmp_path / "f.s").write_text(assembly(BUSY % annotation).text)
    (tmp_path / "main.s").write_text(CALLER)
    subprocess.run(["cc", "-o", "main", "main.s", "f.s"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "main"], check=False).returncode == status


@pytest.mark.needs("native")
def test_the_output_links_into_a_shared_library(tmp_path):
    source = BUSY % "" + "u64 G = 1; export fn g() -> reg u64 { reg u64 r = G; return r; }"
    (tmp_path / "f.s").write_text(assembly(source).text)
    command = ["cc", "-shared", "-Wl,-z,text", "-Wl,--fatal-warnings", "-o", "f.so", "f.s"]
    assert subprocess.run(command, cwd=tmp_path, check=False).returncode == 0


def test_a_vector_cannot_survive_randombytes():
    body = "stack u8[1] s; x = (128u) a; s = #randombytes(s); a = x;"
    refusal(function(body), "`#randombytes` calls C", "#spill")


def test_a_callees_vectors_are_aligned():
    helper = """fn g(reg u64 n) -> reg u64 {
      stack u64 one; stack u256 s; reg u256 v = (256u) n;
      one = 1; s = v; v = s; n = v; n += one;
      return n;
    }"""
    assert result(function("stack u64 s; s = b; a = g(a); a += s;", helper), 1, 2, needs=["avx2"]) == 4


def annotated(annotation, body):
    return f"#[{annotation}] export fn f(reg u64 a) -> reg u64 {{ {body} return a; }}  // <-"


IN_TURN = "stack u64[2] s z; s[0] = a; a += s[0]; z[0] = a; a += z[0];"
TOGETHER = "stack u64[2] s z; s[0] = a; z[0] = a; a += s[0]; a += z[0];"
OVERLAID = "#[overlay = o] stack u64[1] s; #[overlay = o] stack u64[3] z;" + IN_TURN.partition(";")[2]


@pytest.mark.parametrize(
    ("annotation", "body", "expected"),
    [
        ("stacksize = 16, stackalign = u64, calldepth = 1", IN_TURN, 4),
        ("stacksize = 32, callee_saved = 0", TOGETHER, 3),
        ("stacksize = 24", OVERLAID, 4),
    ],
)
def test_true_claims(annotation, body, expected):
    assert result(annotated(annotation, body), 1) == expected


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ("stacksize = 16", "is 32"),
        ("stackallocsize = 8", "is 32"),
        ("stackalign = u8", "is u64"),
        ("calldepth = 2", "is 1"),
    ],
)
def test_false_claims(annotation, cause):
    refusal(annotated(annotation, TOGETHER), cause)
