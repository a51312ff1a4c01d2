"""SHA-256, as FIPS 180-4 defines it."""

import math
import struct

MASK = 2**32 - 1
PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]


def cube_root(n: int) -> int:
    root = 0
    for bit in reversed(range(n.bit_length() // 3 + 1)):
        if (root | 1 << bit) ** 3 <= n:
            root |= 1 << bit
    return root


# The first 32 bits after the point, of square roots and of cube roots of primes.
INITIAL = [math.isqrt(prime << 64) & MASK for prime in PRIMES[:8]]
K = [cube_root(prime << 96) & MASK for prime in PRIMES]


def rotate(word: int, count: int) -> int:
    return (word >> count | word << (32 - count)) & MASK


def compress_words(state: list[int], block: list[int]) -> list[int]:
    w = list(block)
    for i in range(16, 64):
        x, y = w[i - 15], w[i - 2]
        s0, s1 = rotate(x, 7) ^ rotate(x, 18) ^ x >> 3, rotate(y, 17) ^ rotate(y, 19) ^ y >> 10
        w.append((w[i - 16] + s0 + w[i - 7] + s1) & MASK)
    a, b, c, d, e, f, g, h = state
    for i in range(64):
        t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g) + K[i] + w[i]
        t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = (t1 + t2) & MASK, a, b, c, (d + t1) & MASK, e, f, g
    return [(old + new) & MASK for old, new in zip(state, (a, b, c, d, e, f, g, h), strict=True)]


def big_endian(block: bytes) -> list[int]:
    return list(struct.unpack(">16I", block))


def compress(state: list[int], block: bytes) -> list[int]:
    return compress_words(state, big_endian(block))


def pad(message: bytes) -> bytes:
    return message + b"\x80" + bytes((55 - len(message)) % 64) + struct.pack(">Q", 8 * len(message))


def hash_blocks(padded: bytes, blocks: int) -> list[int]:
    """The state after the first blocks."""
    state = INITIAL
    for i in range(blocks):
        state = compress(state, padded[64 * i : 64 * i + 64])
    return state


def sha256(message: bytes) -> bytes:
    padded = pad(message)
    return struct.pack(">8I", *hash_blocks(padded, len(padded) // 64))


def unshuffle(abef: list[int], cdgh: list[int]) -> list[int]:
    """The state, from the lanes of the two vectors in which the SHA extensions keep it."""
    (f, e, b, a), (h, g, d, c) = abef, cdgh
    return [a, b, c, d, e, f, g, h]
