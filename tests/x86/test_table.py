"""Names, suffixes and signatures, and the operations that have no instruction of their own."""

import random
import re
import subprocess

import pytest
from instruction_helpers import arguments_for, results_of

from jazzlab.targets import x86

ARRAY_OPERATIONS = {"copy", "swap", "protect_ptr"}
SIGNED_SUFFIX = {"VPMIN", "VPMAX"}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ADD", "ADD_64"),
        ("VPADD", "VPADD_16u8"),
        ("VPAND_4u64", "VPAND_256"),
        ("VPSRA_8s32", "VPSRA_8u32"),
        ("MOVSX_u64u32", "MOVSX_u64s32"),
        ("VPMOVSX_4s32_4s64", "VPMOVSX_4u32_4u64"),
        ("MULX_lo_hi", "MULX_lo_hi_64"),
        ("VPMAX_8s32", "VPMAXS_8u32"),
        ("VPMIN_16u8", "VPMINU_16u8"),
        ("set0", "set0_64"),
        ("VPBROADCAST_2u128", "VPBROADCAST_2u128"),
    ],
)
def test_spellings(written, meant):
    assert x86.find(written).name == meant


@pytest.mark.parametrize("name", ["", "add", "ADD_128", "ADD_u64", "VPADD_256", "LFENCE_64", "x86_ADD"])
def test_unknown_names(name):
    assert x86.find(name) is None


def test_every_summary_is_a_sentence():
    assert [name for name in x86.names() if not re.fullmatch(r"[A-Z].*\.", x86.find(name).summary)] == []


@pytest.mark.parametrize(
    ("pseudo", "real", "picked"),
    [
        ("adc_32", "ADC_32", (1, 5)),
        ("sbb_64", "SBB_64", (1, 5)),
        ("mulu_64", "MUL_64", (5, 6)),
        ("MULX_32", "MULX_lo_hi_32", (1, 0)),
        ("MULX_hi_64", "MULX_lo_hi_64", (1,)),
    ],
)
def test_pseudo_operations_match_their_instruction(pseudo, real, picked):
    rng = random.Random(pseudo)
    for _ in range(50):
        arguments = arguments_for(x86.find(real), rng)
        expected = results_of(x86.find(real), arguments)
        assert results_of(x86.find(pseudo), arguments) == [expected[index] for index in picked]


def test_other_pseudo_operations():
    assert results_of(x86.find("set0_32"), []) == results_of(x86.find("XOR_32"), [7, 7])
    assert results_of(x86.find("concat_2u128"), [1, 2]) == [(1 << 128) + 2]
    assert results_of(x86.find("update_msf"), [1, 0]) == [0]
    assert results_of(x86.find("update_msf"), [0, 0]) == [2**64 - 1]
    assert results_of(x86.find("protect_8"), [9, 0]) == [9]


@pytest.mark.needs("jasminc")
def test_every_family_of_jasminc_is_here():
    listing = subprocess.run(["jasminc", "-help-intrinsics"], capture_output=True, text=True, check=True)
    official = set(re.findall(r"^\s+- (\w+)", listing.stdout, re.MULTILINE))
    assert official - ARRAY_OPERATIONS - SIGNED_SUFFIX - x86.UNSUPPORTED == set(x86.families())


def declared(prefix, ports):
    return [(f"{prefix}{n}", "bool" if port.bits == 1 else f"u{port.bits}") for n, port in enumerate(ports)]


@pytest.mark.needs("jasminc")
def test_jasminc_gives_every_name_the_same_signature(tmp_path):
    """Arguments and results are declared with our widths, and jasminc prints the full name it resolves."""
    written = [*x86.names(), *x86.families(), *sorted(SIGNED_SUFFIX), "VPMIN_8s16", "VPMAX_8u32"]
    functions = []
    (tmp_path / "bt.jazz").write_text("inline fn f(reg u64 a) { _, _, _, _ = #BT(a, 1); }")
    probe = subprocess.run(
        ["jasminc", "-until_typing", "bt.jazz"], cwd=tmp_path, capture_output=True, check=False
    )
    for number, name in enumerate(written):
        instruction = x86.find(name)
        if instruction.unlisted_flags and probe.returncode == 0:
            instruction = instruction.with_all_flags
        inputs, outputs = declared("a", instruction.inputs), declared("r", instruction.outputs)
        parameters = ", ".join(f"reg {kind} {variable}" for variable, kind in inputs)
        local = "".join(f"reg {kind} {variable}; " for variable, kind in outputs)
        targets = ", ".join(variable for variable, _ in outputs) or "()"
        call = f"#{name}({', '.join(variable for variable, _ in inputs)})"
        functions.append(f"inline fn f{number}({parameters}) {{ {local}{targets} = {call}; }}\n")
    (tmp_path / "all.jazz").write_text("".join(functions))
    command = ["jasminc", "-ptyping", "-until_typing", "all.jazz"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert re.findall(r"#(\w+)\(", result.stdout) == [x86.find(name).name for name in written]
