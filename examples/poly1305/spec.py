"""Poly1305, as RFC 8439 section 2.5 defines it."""

P = 2**130 - 5


def number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def poly1305(message: bytes, key: bytes) -> bytes:
    r = number(key[:16]) & 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF
    s = number(key[16:])
    h = 0
    for start in range(0, len(message), 16):
        block = number(message[start : start + 16] + b"\x01")
        h = (h + block) * r % P
    return ((h + s) % 2**128).to_bytes(16, "little")


# The example of section 2.5.2.
KEY = bytes.fromhex("85d6be7857556d337f4452fe42d506a8 0103808afb0db2fd4abff6af4149f51b")
MESSAGE = b"Cryptographic Forum Research Group"
TAG = bytes.fromhex("a8061dc1305136c6c22b8baf0c0127a9")
