"""The Gimli permutation: 24 rounds on three rows of four 32-bit words."""

MASK = 2**32 - 1


def rotate(word: int, count: int) -> int:
    return (word << count | word >> (32 - count)) & MASK


def gimli(state: list[int]) -> list[int]:
    s = list(state)
    for round_number in range(24, 0, -1):
        for column in range(4):
            x, y, z = rotate(s[column], 24), rotate(s[4 + column], 9), s[8 + column]
            s[8 + column] = (x ^ z << 1 ^ (y & z) << 2) & MASK
            s[4 + column] = (y ^ x ^ (x | z) << 1) & MASK
            s[column] = (z ^ y ^ (x & y) << 3) & MASK
        if round_number % 4 == 0:
            s[0:4] = s[1], s[0], s[3], s[2]  # the small swap
            s[0] ^= 0x9E377900 | round_number
        if round_number % 4 == 2:
            s[0:4] = s[2], s[3], s[0], s[1]  # the big swap
    return s


# The designers' test vector.
INPUT = [(i**3 + i * 0x9E3779B9) & MASK for i in range(12)]
OUTPUT = [
    *(0xBA11C85A, 0x91BAD119, 0x380CE880, 0xD24C2C68),
    *(0x3ECEFFEA, 0x277A921C, 0x4F73A0BD, 0xDA5A9CD8),
    *(0x84B673F0, 0x34E52FF7, 0x9E2BEF49, 0xF41BB8D6),
]
