import random

import pytest
from cryptography.hazmat.primitives import hashes

from jazzlab import Program
from jazzlab.resources import EXAMPLES

VERSIONS = [
    ("sha256/plain.jazz", "sha256_plain"),
    ("sha256/scalar.jazz", "sha256_scalar"),
    pytest.param("sha256/sha256.jazz", "sha256", marks=pytest.mark.needs("sha_ni")),
]
# The two examples that go with FIPS 180-4.
VECTORS = {
    b"abc": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq": (
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"
    ),
}


def digest(program, name, message, engine):
    out = bytearray(32)
    program.call(name, out, message, len(message), engine=engine)
    return out


@pytest.mark.parametrize(("file", "name"), VERSIONS)
def test_the_standards_examples(file, name, engine, example, spec):
    for message, expected in VECTORS.items():
        assert (
            digest(example(file), name, message, engine).hex()
            == spec("sha256").sha256(message).hex()
            == expected
        )


@pytest.mark.parametrize(("file", "name"), VERSIONS)
def test_every_length_against_cryptography(file, name, native, example):
    generator = random.Random(256)
    for message in [*map(generator.randbytes, [*range(260), 20000]), bytes(128), b"\xff" * 128]:
        oracle = hashes.Hash(hashes.SHA256())
        oracle.update(message)
        assert digest(example(file), name, message, native) == oracle.finalize(), len(message)


@pytest.mark.parametrize(
    "pair",
    [
        ("choice_plain", "choice_short"),
        ("majority_plain", "majority_short"),
        ("compress_plain", "compress_unrolled"),
    ],
)
def test_each_optimisation_is_an_equivalence(pair):
    program = Program('from Sha require "plain.jazz" "scalar.jazz"', {"Sha": EXAMPLES / "sha256"})
    assert program.equiv(*pair).status == "holds"
