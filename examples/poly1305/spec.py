"""Poly1305, as RFC 8439 section 2.5 defines it."""

P = 2**130 - 5


def number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def horner(h: int, r: int, message: bytes, blocks: int) -> int:
    """Goes on from h through the first blocks of a message. The last block may be short."""
    for i in range(blocks):
        h = (h + number(message[16 * i : 16 * i + 16] + b"\x01")) * r % P
    return h


def poly1305(message: bytes, key: bytes) -> bytes:
    r = number(key[:16]) & 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF
    s = number(key[16:])
    h = horner(0, r, message, (len(message) + 15) // 16)
    return ((h + s) % 2**128).to_bytes(16, "little")


def is_clamped(r: list[int]) -> bool:
    """How the code holds r: as two words, and a third that is 5 r[1] / 4."""
    return r[0] < 2**60 and r[1] < 2**60 and r[1] % 4 == 0 and 4 * r[2] == 5 * r[1]


# The example of section 2.5.2.
KEY = bytes.fromhex("85d6be7857556d337f4452fe42d506a8 0103808afb0db2fd4abff6af4149f51b")
MESSAGE = b"Cryptographic Forum Research Group"
TAG = bytes.fromhex("a8061dc1305136c6c22b8baf0c0127a9")
