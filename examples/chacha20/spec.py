"""ChaCha20, as RFC 8439 sections 2.1 to 2.4 define it."""

import struct

MASK = 2**32 - 1
COLUMNS = [(0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15)]
DIAGONALS = [(0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14)]


def rotate(word: int, count: int) -> int:
    return (word << count | word >> (32 - count)) & MASK


def quarter_round(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    for first, second in (16, 12), (8, 7):
        a = (a + b) & MASK
        d = rotate(d ^ a, first)
        c = (c + d) & MASK
        b = rotate(b ^ c, second)
    return a, b, c, d


def first_state(key: bytes, nonce: bytes, counter: int) -> list[int]:
    return list(struct.unpack("<16I", b"expand 32-byte k" + key + struct.pack("<I", counter & MASK) + nonce))


def key_stream(state: list[int]) -> list[int]:
    x = list(state)
    for a, b, c, d in 10 * (COLUMNS + DIAGONALS):
        x[a], x[b], x[c], x[d] = quarter_round(x[a], x[b], x[c], x[d])
    return [(x[i] + state[i]) & MASK for i in range(16)]


def serialise(words: list[int]) -> bytes:
    return struct.pack("<16I", *words)


def block(key: bytes, nonce: bytes, counter: int) -> bytes:
    return serialise(key_stream(first_state(key, nonce, counter)))


def chacha20(message: bytes, key: bytes, nonce: bytes, counter: int) -> bytes:
    stream = b"".join(block(key, nonce, counter + i) for i in range((len(message) + 63) // 64))
    return bytes(byte ^ stream[i] for i, byte in enumerate(message))
