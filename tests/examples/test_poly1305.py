from itertools import product
from random import Random

import pytest
from cryptography.hazmat.primitives.poly1305 import Poly1305

from jazzlab.native.memory import unaligned

P = 2**130 - 5
ONES = b"\xff"
FILES = {
    "poly1305_scalar": "poly1305/scalar.jazz",
    "poly1305_avx2": "poly1305/avx2.jazz",
    "poly1305": "poly1305/poly1305.jazz",
}
every_version = pytest.mark.parametrize("name", FILES)


@pytest.fixture
def check(example, name):
    def check(engine, message, key):
        out = bytearray(16)
        example(FILES[name]).call(name, out, message, len(message), key, engine=engine)
        assert out == Poly1305.generate_tag(key, bytes(message)), (len(message), key.hex(), message.hex())

    return check


def little(number):
    return number.to_bytes(16, "little")


def steered(random, r, blocks, target):
    """A message whose last block makes the accumulator `target`, which chance never would."""
    while True:
        start, h = [random.getrandbits(128) for _ in range(blocks - 1)], 0
        for block in start:
            h = (h + block + 2**128) * r % P
        last = (target * pow(r, -1, P) - h - 2**128) % P
        if last < 2**128:
            return b"".join(map(little, [*start, last]))


def test_specification_gives_the_rfc_example_and_agrees_with_cryptography(spec):
    rfc, random = spec("poly1305"), Random(0)
    assert rfc.poly1305(rfc.MESSAGE, rfc.KEY) == rfc.TAG
    for length in range(70):
        message, key = random.randbytes(length), random.randbytes(32)
        assert rfc.poly1305(message, key) == Poly1305.generate_tag(key, message)


@every_version
def test_every_length(check, native):
    random = Random(1)
    for length in [*range(1101), 16384, 65535]:
        check(native, random.randbytes(length), random.randbytes(32))


@every_version
def test_lengths_at_the_thresholds_in_the_interpreter(check):
    random = Random(2)
    for length in [0, 1, 8, 15, 16, 17, 63, 64, 65, 127, 128, 129, 255, 256, 257, 447, 448, 527, 1100]:
        check("interpreter", random.randbytes(length), random.randbytes(32))
    check("interpreter", ONES * 527, ONES * 32)


@every_version
def test_every_engine_agrees(check, engine):
    random = Random(3)
    check(engine, random.randbytes(600), random.randbytes(32))


@every_version
def test_extreme_keys_and_messages(check, native):
    factors = [0, 1, 2, 2**26 - 1, 2**64 - 1, 2**66, 2**123, 2**128 - 2**64, 2**128 - 1]
    blocks = [0, 2**64 - 1, 2**128 - 2**64, 2**128 - 1]
    for r, block, length in product(factors, blocks, [15, 16, 32, 48, 64, 128, 271, 512, 1087]):
        check(native, (little(block) * 68)[:length], little(r) + ONES * 16)


@every_version
def test_accumulators_beside_the_prime_and_the_word_boundaries(check, native):
    random = Random(4)
    edges = [0, 2**26, 2**52, 2**64, 2**78, 2**104, 2**128, 2**129, 3 * 2**128]
    for edge, offset, blocks in product(edges, [-1, 0, 4, 5], [2, 4, 16, 32]):
        for r in 1, random.getrandbits(128) & 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF:
            if r != 1 or blocks > 4:  # a few blocks times 1 cannot reach every value
                message = steered(random, r, blocks, (edge + offset) % P)
                check(native, message, little(r) + random.choice([bytes(16), ONES * 16]))
                check(native, message + ONES * 17, little(r) + bytes(16))


def test_both_final_reductions_are_the_remainder(example):
    program = example("poly1305/branching.jinc")
    for h in [0, 2**64 - 5, 2**128 - 5, P - 1, P, P + 4, 2**130, 2**130 + 2**64 - 1, 5 * 2**128 - 1]:
        for name in "reduce", "reduce_with_branch":
            low, high = program.call(name, [h % 2**64, (h >> 64) % 2**64, h >> 128], engine="interpreter")
            assert low + 2**64 * high == h % P % 2**128


def test_tag_comparison_notices_every_bit(example, native):
    program, tag = example("poly1305/verify.jazz"), Random(5).getrandbits(128)
    assert program.call("tags_equal", little(tag), little(tag), engine=native) == 1
    for difference in [*(1 << bit for bit in range(128)), 2**64 + 1]:
        assert program.call("tags_equal", little(tag), little(tag ^ difference), engine=native) == 0


@every_version
def test_unaligned_buffers(example, name, native):
    program, random = example(FILES[name]), Random(6)
    for threshold, step in product([16, 64, 128, 256, 448, 512, 1024], [-1, 0, 1]):
        out, message, key = (
            unaligned(data, random.randrange(1, 64, 2))
            for data in (bytearray(16), random.randbytes(threshold + step), random.randbytes(32))
        )
        program.call(name, out, message, len(message), key, engine=native)
        assert out == Poly1305.generate_tag(bytes(key), bytes(message)), len(message)


def test_verify_accepts_the_tag_and_no_neighbour_of_it(example, native):
    program, random = example("poly1305/poly1305.jazz"), Random(7)
    for bit in range(128):
        message, key = random.randbytes(5 * bit), random.randbytes(32)
        tag = int.from_bytes(Poly1305.generate_tag(key, message), "little")
        for given, valid in (tag, 1), (tag ^ 1 << bit, 0):
            arguments = little(given), message, len(message), key
            assert program.call("poly1305_verify", *arguments, engine=native) == valid
