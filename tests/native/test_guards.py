"""Memory faults and crashes in machine code, written as assembly so that no compiler is involved."""

import signal

import pytest

from jazzlab.errors import JasminError, JazzLabError
from jazzlab.language.assembly import Assembly
from jazzlab.native import guarded
from jazzlab.native.invocation import Invocation
from jazzlab.native.library import BuildError, assemble
from jazzlab.native.memory import Region, unaligned
from jazzlab.native.worker import shared_worker
from jazzlab.source import Source

pytestmark = pytest.mark.needs("native")


def call(code, *arguments, timeout=None):
    """Each instruction of `code` stands for the source line of its own number."""
    instructions = code.split("; ")
    source = Source.of("\n".join(instructions))
    text = "\t.text\n\t.globl f\nf:\n" + "".join(f"\t{instruction}\n" for instruction in instructions)
    origins = (None, None, None, *(source.line_span(n + 1) for n in range(len(instructions))))
    words = tuple(value if isinstance(value, int) else Region("p", value) for value in arguments)
    return guarded.call(Invocation(assemble(Assembly(text, "test", origins)), "f", words), timeout)


def assert_next_call_works():
    assert call("leaq 1(%rdi), %rax; ret", 41).registers.words["rax"] == 42


@pytest.mark.parametrize("size", [1, 16, 17, 4032, 4096, 4097])
@pytest.mark.parametrize(
    ("access", "move"), [("read", "movb {}(%rdi), %al"), ("write", "movb %al, {}(%rdi)")]
)
def test_one_byte_outside_either_end_is_named(size, access, move):
    call(f"{move.format(0)}; {move.format(size - 1)}; ret", bytearray(size))
    for offset, side in ((size, "past the end"), (-1, "before the start")):
        with pytest.raises(JasminError, match=f"a {access} {side} of `p`, at offset {offset};") as caught:
            call(f"nop; {move.format(offset)}; ret", bytearray(size))
        assert caught.value.line == 2


@pytest.mark.parametrize(
    ("code", "arguments", "message"),
    [
        ("nop; movb (%rdi), %al", [b""], "past the end of `p`, at offset 0"),
        ("nop; movq 9(%rdi), %rax", [bytes(16)], "past the end of `p`, at offset 16"),
        ("nop; movb 1000000000(%rdi), %al", [bytes(16)], "at offset 1000000000"),
        ("nop; movb $1, 3(%rdi)", [bytes(16)], "a write to `p`, at offset 3, but it was given as read-only"),
        ("nop; movq (%rdi), %rax", [0], "address 0x0, which is in no buffer"),
        ("nop; movq (%rdi), %rax", [1 << 62], "impossible address"),
        ("nop; movdqa (%rdi), %xmm0", [unaligned(bytes(64), 8)], "needs an aligned address"),
        ("xorl %edx, %edx; divq %rdi", [0], "division by zero"),
        ("nop; ud2", [], "illegal instruction"),
        ("nop; call f", [], "stack overflowed"),
    ],
)
def test_a_crash_is_explained_at_its_line_and_the_next_call_works(code, arguments, message):
    with pytest.raises(JasminError, match=message) as caught:
        call(f"{code}; ret", *arguments)
    assert caught.value.line == 2
    assert caught.value.hint
    assert_next_call_works()


def test_an_endless_loop_is_stopped_at_its_time_limit():
    with pytest.raises(JasminError, match="still running") as caught:
        call("jmp f", timeout=0.05)
    assert caught.value.line == 1
    assert_next_call_works()


def test_a_clobbered_callee_saved_register_is_reported():
    with pytest.raises(JasminError, match="without restoring r12"):
        call("movq $0, %r12; ret")


def test_both_runs_start_from_the_same_input():
    outcome = call("incb (%rdi); ret", bytearray([7]))
    assert list(outcome.contents.values()) == [bytes([8])]


def test_an_aligned_access_works_on_a_buffer_of_any_length_and_is_still_watched():
    call("movdqa (%rdi), %xmm0; ret", bytearray(21))
    with pytest.raises(JasminError, match="a write past the end of `p`, at offset 23"):
        call("movdqa (%rdi), %xmm0; movb $0, 23(%rdi); ret", bytearray(21))


@pytest.mark.parametrize("by", [0, 1, 31, 63])
def test_unaligned_buffers(by):
    assert call("movq %rdi, %rax; ret", unaligned(b"abc", by)).registers.words["rax"] % 64 == by
    with pytest.raises(JasminError, match="at offset 3"):
        call("movb 3(%rdi), %al; ret", unaligned(b"abc", by))


@pytest.mark.parametrize(("data", "by"), [(b"", 64), (b"", -1), (b"", "1"), ([1], 1)])
def test_unaligned_refuses_nonsense(data, by):
    with pytest.raises(JazzLabError):
        unaligned(data, by)


def test_randombytes_fills_its_buffer_and_no_more():
    code = "call __jasmin_syscall_randombytes__; ret"
    first, second = (next(iter(call(code, bytearray(33), 32).contents.values())) for _ in range(2))
    assert first[:32] != second[:32]
    assert first[32] == 0
    with pytest.raises(JasminError, match="past the end of `p`"):
        call(code, bytearray(31), 32)


def test_a_worker_that_was_killed_is_replaced():
    with shared_worker() as worker:
        worker.process.send_signal(signal.SIGKILL)
        worker.process.wait()
    assert_next_call_works()


@pytest.mark.parametrize(("code", "message"), [("frobnicate", "frobnicate"), ("call absent", "absent")])
def test_bad_assembly_is_an_error(code, message):
    with pytest.raises(BuildError, match=message):
        call(code)
    assert_next_call_works()
