"""The specification functions of the programs in this folder."""

from functools import reduce


def checksum(data, count):
    return 0 if count == 0 else (checksum(data, count - 1) * 31 + data[count - 1]) % 2**32


def parity(data, count):
    return reduce(lambda total, i: total ^ data[i], range(count), 0)


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, (a + b) % 2**64
    return a
