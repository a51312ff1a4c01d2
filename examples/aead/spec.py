"""ChaCha20-Poly1305, as RFC 8439 section 2.8 builds it from its two parts."""

import hmac
import runpy
import struct
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent
CIPHER = runpy.run_path(str(EXAMPLES / "chacha20" / "spec.py"))
MAC = runpy.run_path(str(EXAMPLES / "poly1305" / "spec.py"))
chacha20, poly1305 = CIPHER["chacha20"], MAC["poly1305"]

# What the contracts of the two parts name.
key_stream, serialise = CIPHER["key_stream"], CIPHER["serialise"]
P, horner, is_clamped = MAC["P"], MAC["horner"], MAC["is_clamped"]


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 16)


def authenticate(ciphertext: bytes, ad: bytes, key: bytes, nonce: bytes) -> bytes:
    one_time_key = chacha20(bytes(32), key, nonce, 0)
    lengths = struct.pack("<2Q", len(ad), len(ciphertext))
    return bytes(poly1305(padded(ad) + padded(ciphertext) + lengths, one_time_key))


def aead_seal(message: bytes, ad: bytes, key: bytes, nonce: bytes) -> bytes:
    ciphertext: bytes = chacha20(message, key, nonce, 1)
    return ciphertext + authenticate(ciphertext, ad, key, nonce)


def aead_open(sealed: bytes, ad: bytes, key: bytes, nonce: bytes) -> bytes | None:
    ciphertext, tag = sealed[:-16], sealed[-16:]
    if not hmac.compare_digest(tag, authenticate(ciphertext, ad, key, nonce)):
        return None
    return bytes(chacha20(ciphertext, key, nonce, 1))
