"""The keywords, types and built-in names of Jasmin and EasyCrypt, for highlighting and completion."""

from jazzlab.prover.vocabulary import COMMANDS, KEYWORDS, TACTICS

JASMIN_KEYWORDS = (
    *("fn", "export", "return", "if", "else", "while", "for", "to", "downto", "assert"),
    *("require", "from", "namespace", "type", "exec"),
)
JASMIN_STORAGE = ("reg", "stack", "inline", "global", "param", "ptr", "const", "mut")
JASMIN_TYPES = (
    *("bool", "int", "sint", "uint"),
    *(f"{kind}{bits}" for kind in ("u", "ui", "si") for bits in (8, 16, 32, 64, 128, 256)),
)
JASMIN_CONSTANTS = ("true", "false")

JASMIN_BUILTINS = {
    "copy": "b = #copy(a) copies an array word by word. #copy_32 and the like choose the width of the words.",
    "swap": "a, b = #swap(a, b) exchanges two registers or two pointers.",
    "spill": "() = #spill(x, y) saves registers on the stack, so that other variables can use them.",
    "unspill": "() = #unspill(x, y) loads registers that #spill saved.",
    "declassify": "() = #declassify(x) tells the constant-time checker, without proof, that x is public.",
    "randombytes": "a = #randombytes(a) fills an array with random bytes from the operating system.",
    "protect_ptr": "p = #protect_ptr(p, msf) masks a pointer if the processor has misspeculated.",
}
"""The operators that are not instructions."""

EASYCRYPT_ESCAPES = ("admit", "admitted")
"""Shown as errors: they end a proof without proving anything."""
EASYCRYPT_TYPES = ("bool", "distr", "int", "list", "option", "real", "unit")
EASYCRYPT_CONSTANTS = ("true", "false", "witness")
EASYCRYPT_KEYWORDS = tuple(word for word in (*COMMANDS, *KEYWORDS) if word not in EASYCRYPT_ESCAPES)
EASYCRYPT_TACTICS = tuple(word for word in TACTICS if word not in (*EASYCRYPT_ESCAPES, *EASYCRYPT_KEYWORDS))
