import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

# The first two blocks of NIST SP 800-38A, F.2.1.
KEY, IV = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c"), bytes(range(16))
MESSAGE = bytes.fromhex("6bc1bee22e409f96e93d7e117393172a ae2d8a571e03ac9c9eb76fac45af8e51")
CIPHERTEXT = bytes.fromhex("7649abac8119b246cee98e9b12e9197d 5086cb9b507219ee95db113a917678b2")
FILES = {"aes128_cbc_encrypt_tables": "tables", "aes128_cbc_encrypt": "aes", "aes128_cbc_decrypt": "aes"}


def run(example, name, data, key, iv, engine, in_place=False):
    out = bytearray(data if in_place else len(data))
    example(f"aes/{FILES[name]}.jazz").call(
        name, out, out if in_place else data, len(data), key, iv, engine=engine
    )
    return out


@pytest.mark.parametrize("name", FILES)
def test_the_standards_example(name, example, spec):
    given, expected = (CIPHERTEXT, MESSAGE) if "decrypt" in name else (MESSAGE, CIPHERTEXT)
    assert run(example, name, given, KEY, IV, "interpreter") == expected
    assert spec("aes").cbc_encrypt(MESSAGE, KEY, IV) == CIPHERTEXT


@pytest.mark.needs("aes")
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_against_cryptography(name, in_place, native, example):
    generator = random.Random(128)
    for fill in (generator.randbytes, bytes, lambda n: b"\xff" * n):
        for blocks in range(27):
            data, key, iv = fill(16 * blocks), fill(16), fill(16)
            cipher = Cipher(algorithms.AES(key), modes.CBC(iv))
            expected = (cipher.decryptor() if "decrypt" in name else cipher.encryptor()).update(data)
            assert run(example, name, data, key, iv, native, in_place) == expected, blocks


@pytest.mark.parametrize("name", FILES)
def test_a_partial_block_is_left_alone(name, example):
    assert run(example, name, MESSAGE[:31], KEY, IV, "interpreter")[16:] == bytes(15)
