"""X25519 of RFC 7748, on Python's integers. It is not constant-time."""

P = 2**255 - 19
A24 = 121665
BASE = (9).to_bytes(32, "little")


def clamp(scalar: bytes) -> int:
    """A multiple of 8 whose highest bit is bit 254."""
    return int.from_bytes(scalar, "little") % 2**254 // 8 * 8 + 2**254


def double(x: int, z: int) -> tuple[int, int]:
    """Twice the point whose u-coordinate is x / z."""
    plus, minus = (x + z) ** 2, (x - z) ** 2
    return plus * minus % P, (plus - minus) * (plus + A24 * (plus - minus)) % P


def add(first: tuple[int, int], second: tuple[int, int], u: int) -> tuple[int, int]:
    """The sum of two points whose difference has the coordinate u."""
    (x2, z2), (x3, z3) = first, second
    da, cb = (x3 - z3) * (x2 + z2), (x3 + z3) * (x2 - z2)
    return (da + cb) ** 2 % P, u * (da - cb) ** 2 % P


def climb(k: int, u: int, steps: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The ladder's two points, after the top `steps` of the 255 bits of k."""
    low, high = (1, 0), (u % P, 1)
    for step in range(steps):
        if k >> 254 - step & 1:
            low, high = add(low, high, u), double(*high)
        else:
            low, high = double(*low), add(low, high, u)
    return low, high


def ladder(k: int, u: int) -> int:
    """The coordinate of k times the point at u, for k < 2^255."""
    (x, z), _ = climb(k, u, 255)
    return x * pow(z, P - 2, P) % P


def x25519(scalar: bytes, point: bytes) -> bytes:
    return ladder(clamp(scalar), int.from_bytes(point, "little") % 2**255).to_bytes(32, "little")
