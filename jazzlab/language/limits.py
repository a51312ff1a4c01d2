"""How large a program may be. Each limit is far above what ML-KEM needs."""

SOURCE_CHARACTERS = 4_000_000
NESTING = 80
"""For expressions, for blocks (each `else if` is one deeper), for namespaces, for `require` and for calls."""
EXPRESSION_TOKENS = 10_000
FILES = 5000
ARRAY_BYTES = 1 << 22
INTEGER_BITS = 4096
UNROLLED_ITERATIONS = 1_000_000
