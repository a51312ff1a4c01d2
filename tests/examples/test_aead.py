from random import Random

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from jazzlab.native.memory import unaligned

UNTOUCHED = b"\xa5"


def oracle(message, ad, key_nonce):
    return ChaCha20Poly1305(key_nonce[:32]).encrypt(key_nonce[32:], message, ad)


@pytest.fixture
def call(example):
    def call(name, engine, out, data, length, ad, key_nonce):
        return example("aead/aead.jazz").call(name, out, data, length, ad, len(ad), key_nonce, engine=engine)

    return call


def round_trip(call, engine, random, length, adlen):
    message, ad, key_nonce = random.randbytes(length), random.randbytes(adlen), random.randbytes(44)
    sealed, opened = bytearray(length + 16), bytearray(length)
    call("aead_seal", engine, sealed, message, length, ad, key_nonce)
    assert sealed == oracle(message, ad, key_nonce), (length, adlen)
    assert call("aead_open", engine, opened, bytes(sealed), length + 16, ad, key_nonce) == 1
    assert opened == message


def test_specification_agrees_with_cryptography(spec):
    aead, random = spec("aead"), Random(0)
    for length, adlen in (0, 0), (1, 16), (16, 1), (114, 12):
        message, ad, key, nonce = map(random.randbytes, (length, adlen, 32, 12))
        sealed = aead.aead_seal(message, ad, key, nonce)
        assert sealed == oracle(message, ad, key + nonce)
        assert aead.aead_open(sealed, ad, key, nonce) == message
        assert aead.aead_open(sealed, ad + b"\0", key, nonce) is None
        assert aead.aead_open(sealed[:15], ad, key, nonce) is None


def test_every_length_of_message_and_of_associated_data(call, native):
    random = Random(1)
    for length in range(701):
        round_trip(call, native, random, length, length * 5 % 701)
    round_trip(call, native, random, 16384, 0)


def test_every_engine_agrees(call, engine):
    round_trip(call, engine, Random(2), 600, 13)


def test_unaligned_and_in_place(call, native):
    random = Random(3)
    for length in 0, 15, 64, 65, 255, 256, 257, 511, 513, 1100:
        message = random.randbytes(length)
        ad, key_nonce = unaligned(random.randbytes(300), 5), unaligned(random.randbytes(44), 3)
        buffer = unaligned(bytearray(message + bytes(16)), 1)
        call("aead_seal", native, buffer, buffer, length, ad, key_nonce)
        assert buffer == oracle(message, ad, key_nonce)
        assert call("aead_open", native, buffer, buffer, length + 16, ad, key_nonce) == 1
        assert buffer[:length] == message


def test_open_releases_nothing_after_any_change(call, native):
    random = Random(4)
    message, ad, key_nonce = random.randbytes(70), random.randbytes(20), random.randbytes(44)
    genuine = oracle(message, ad, key_nonce) + ad + key_nonce
    for position in range(len(genuine)):
        forged = bytearray(genuine)
        forged[position] ^= 1 << position % 8
        out = bytearray(UNTOUCHED * 70)
        assert call("aead_open", native, out, forged[:86], 86, forged[86:106], forged[106:]) == 0
        assert out == UNTOUCHED * 70


def test_open_refuses_what_is_shorter_than_a_tag(call, native):
    for length in range(16):
        assert call("aead_open", native, bytearray(), bytes(length), length, b"", bytes(44)) == 0
