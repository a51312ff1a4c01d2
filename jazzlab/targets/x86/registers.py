"""The registers of x86-64, and their roles in the System V calling convention."""

from __future__ import annotations

from functools import cache

VOLATILE = ("RAX", "RCX", "RDX", "RSI", "RDI", "R8", "R9", "R10", "R11")
CALLEE_SAVED = ("RBX", "RBP", "R12", "R13", "R14", "R15")
VECTORS = tuple(f"XMM{number}" for number in range(16))

BANKS = {
    "register": VOLATILE + CALLEE_SAVED,  # in order of preference: the later ones have to be saved
    "vector": VECTORS,
    "mmx": tuple(f"MM{number}" for number in range(8)),
}
BANK_NAMES = {"register": "general-purpose", "vector": "vector", "mmx": "MMX", "flag": "flag"}

ARGUMENTS = {"register": ("RDI", "RSI", "RDX", "RCX", "R8", "R9"), "vector": VECTORS[:8]}
RESULTS = {"register": ("RAX", "RDX"), "vector": VECTORS[:2]}
CHANGED_BY_C = frozenset(VOLATILE + BANKS["vector"] + BANKS["mmx"])


@cache
def spelling(register: str, bits: int) -> str:
    """The name in AT&T syntax of the low bits of a register."""
    name = register.lower()
    if name.startswith("xmm"):
        return f"%ymm{name[3:]}" if bits == 256 else f"%{name}"
    if bits == 64 or name.startswith("mm"):
        return f"%{name}"
    if name[1].isdigit():
        return f"%{name}" + {32: "d", 16: "w", 8: "b"}[bits]
    stem = name[1:]
    return "%" + {32: f"e{stem}", 16: stem, 8: stem.removesuffix("x") + "l"}[bits]
