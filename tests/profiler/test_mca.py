"""Finding llvm-mca, telling whose model it uses, and reading its answers."""

import json
import os

import pytest

from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.mca import model_loop, processor, processors, this_processor, tool

real = pytest.mark.needs("llvm-mca")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leaves on PATH only mock tools, each of which uses one model whatever it is asked for."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(tool.SETTING, raising=False)

    def install(name, version, port="SKLDivider", host="(unknown)"):
        answer = json.dumps({"CodeRegions": [{}], "TargetInfo": {"Resources": [port]}})
        banner = f"LLVM version {version}\n  Host CPU: {host}"
        script = f"#!/bin/sh\ncase $1 in --version) echo '{banner}';; *) echo '{answer}';; esac\n"
        (tmp_path / name).write_text(script)
        os.chmod(tmp_path / name, 0o755)

    return install


def test_the_newest_is_chosen_unless_one_is_named(install, monkeypatch):
    for name, version in (("llvm-mca", "14.0.6"), ("llvm-mca-19", "19.1.7"), ("llvm-mca-9", "9.0.1")):
        install(name, version)
    assert str(tool.find()) == "llvm-mca 19.1.7"
    monkeypatch.setenv(tool.SETTING, "llvm-mca")
    assert str(tool.find()) == "llvm-mca 14.0.6"
    for setting, complaint in (("llvm-mca-9", "too old"), ("absent", "not a working"), ("none", "hides")):
        monkeypatch.setenv(tool.SETTING, setting)
        with pytest.raises(Unavailable, match=complaint):
            tool.find()


def test_without_it_the_message_says_how_to_get_it(install):
    with pytest.raises(Unavailable, match=r"(?s)not installed.*apt install llvm-19"):
        processor("skylake")


def test_a_wrong_name_is_an_error_even_without_it(install):
    with pytest.raises(JazzLabError, match=r"(?s)'skylak'.*Did you mean skylake\?") as raised:
        processors("znver2, skylak")
    assert not isinstance(raised.value, Unavailable)


def test_a_substituted_model_is_refused(install):
    install("llvm-mca", "14.0.6")
    assert processor("Sky Lake").title == "Skylake"
    with pytest.raises(Unavailable, match="no model of Alder Lake, and would use that of Skylake"):
        processor("alderlake")
    with pytest.raises(Unavailable, match="no model for this machine"):
        this_processor()


def test_this_machines_model_goes_by_its_own_name(install):
    install("llvm-mca", "19.1.7", port="Zn4AGU0", host="znver5")
    assert this_processor().title == "Zen 4"


@real
def test_a_chain_of_multiplications():
    body = "top: imulq %rbx, %rax  # three cycles\n.p2align 4\naddq %r8, %r9\nimulq %rax, %rbx\njne 40 <top>"
    loop = model_loop(body, processor("skylake"))
    assert (loop.limit, loop.cycles) == ("chain", pytest.approx(6, rel=0.01))
    assert loop.critical_sequence() == [0, 2]


@real
def test_a_load_that_feeds_a_chain_is_not_on_it():
    body = "movq (%rdi), %rcx\naddq %rcx, %rax\nimulq %rdx, %rax\n" * 4 + "addq $32, %rdi"
    assert {index % 3 for index in model_loop(body, processor("skylake")).critical_sequence()} == {1, 2}


@real
@pytest.mark.parametrize(("slot", "reloads"), [("8(%rsp)", True), ("(%rsp)", False), ("18(%rsp)", False)])
def test_a_chain_that_the_model_would_miss_is_noticed(slot, reloads):
    body = f"movq {slot}, %rax\nimulq %rax, %rax\nmovq %rax, 8(%rsp)"
    assert model_loop(body, processor("skylake")).reloads_from_stack == reloads


@real
def test_shuffles_queue_for_one_port_on_skylake():
    body = "\n".join(f"vpshufb %ymm0, %ymm1, %ymm{n}" for n in range(2, 10))
    loop = model_loop(f"{body}\nvpaddd %ymm0, %ymm1, %ymm10", processor("skylake"))
    assert (loop.limit, loop.ports, loop.port_users[0]) == ("port", ("Port5",), "vpshufb")
    assert loop.cycles == pytest.approx(8, rel=0.02)


@real
def test_a_mixture_is_limited_by_the_front_end():
    body = "".join(f"leaq 1(%rax), %r{n}\nvpxor %ymm0, %ymm1, %ymm{n}\n" for n in range(8, 16))
    assert model_loop(body, processor("znver2")).limit == "front end"


@real
@pytest.mark.parametrize(
    ("body", "complaint"),
    [("adcxq %rax, %rbx", "Haswell has no instruction"), ("nop\nfrob %rax", "frob"), ("", "no instructions")],
)
def test_code_that_cannot_be_modelled_is_refused(body, complaint):
    with pytest.raises(JazzLabError, match=complaint):
        model_loop(body, processor("haswell"))
