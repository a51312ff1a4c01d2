from random import Random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import ChaCha20

from jazzlab.native.memory import unaligned

FILES = {
    "chacha20_reference": "chacha20/reference.jazz",
    "chacha20_scalar": "chacha20/scalar.jazz",
    "chacha20_avx2": "chacha20/avx2.jazz",
    "chacha20_xor": "chacha20/chacha20.jazz",
}
every_version = pytest.mark.parametrize("name", FILES)
AROUND_THRESHOLDS = [n + step for n in (1, 32, 64, 128, 256, 512, 576, 640, 768, 1024) for step in (-1, 0, 1)]


def oracle(message, key, nonce, counter):
    return Cipher(ChaCha20(key, counter.to_bytes(4, "little") + nonce), None).encryptor().update(message)


def inputs(random, length):
    return random.randbytes(length), random.randbytes(32), random.randbytes(12), random.getrandbits(31)


@pytest.fixture
def encrypt(example, name):
    def encrypt(engine, out, message, key, nonce, counter):
        example(FILES[name]).call(name, out, message, len(message), key, nonce, counter, engine=engine)
        return out

    return encrypt


def test_specification_agrees_with_cryptography(spec):
    for length in 0, 1, 63, 64, 65, 200:
        case = inputs(Random(length), length)
        assert spec("chacha20").chacha20(*case) == oracle(*case)


@every_version
def test_every_length(encrypt, native):
    random = Random(1)
    for length in [*range(1101), 16384, 65535]:
        case = inputs(random, length)
        assert encrypt(native, bytearray(length), *case) == oracle(*case), length


@every_version
def test_every_engine_agrees(encrypt, engine):
    for length in 0, 45, 109, 512 + 173:
        case = inputs(Random(length), length)
        assert encrypt(engine, bytearray(length), *case) == oracle(*case), length


@every_version
def test_unaligned_and_in_place(encrypt, native):
    random = Random(2)
    for length in AROUND_THRESHOLDS:
        message, key, nonce, counter = case = inputs(random, length)
        out, message, key, nonce, both = (
            unaligned(data, random.randrange(1, 64, 2))
            for data in (bytearray(length), message, key, nonce, bytearray(message))
        )
        assert encrypt(native, out, message, key, nonce, counter) == oracle(*case), length
        assert encrypt(native, both, both, key, nonce, counter) == oracle(*case), length


@every_version
def test_the_counter_wraps_and_leaves_the_nonce_alone(encrypt, native):
    for blocks_left, length in (1, 128), (3, 256), (5, 512), (8, 576), (9, 1280):
        message, key, nonce, _ = inputs(Random(length), length)
        counter, wrap = 2**32 - blocks_left, 64 * blocks_left
        expected = b"".join(
            oracle(message[i : i + 64], key, nonce, counter + i // 64) for i in range(0, wrap, 64)
        )
        expected += oracle(message[wrap:], key, nonce, 0)
        assert encrypt(native, bytearray(length), message, key, nonce, counter) == expected
