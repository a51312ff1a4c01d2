"""SHA-256 and AES-128-CBC against OpenSSL held to the same instructions, at 16 KiB."""

from jazzlab import Program
from jazzlab.bench import bench
from jazzlab.native.machine import cpu_name
from jazzlab.resources import EXAMPLES

LENGTH = 16384
RACES = [
    ("sha256/scalar.jazz", "sha256_scalar", "OpenSSL (scalar)", 1.10),
    ("sha256/sha256.jazz", "sha256", "OpenSSL (unrestricted)", 1.10),
    ("aes/aes.jazz", "aes128_cbc_encrypt", "OpenSSL (unrestricted)", 1.05),
    ("aes/aes.jazz", "aes128_cbc_decrypt", "OpenSSL (unrestricted)", 1.05),
]


def main() -> None:
    print(f"{cpu_name()}\n\n| Function | Ticks per byte | Against | Ratio | Target |\n|---|---|---|---|---|")
    for file, name, peer, target in RACES:
        results = bench(Program.load(EXAMPLES / file), name, lengths=[LENGTH], seconds=1)
        ticks, ratio = results.cycles(name, LENGTH) / LENGTH, results.ratio(name, peer, LENGTH)
        print(
            f"| `{name}` | {ticks:.3f} | {peer} | {ratio:.3f} | {target:.2f}, "
            f"{'met' if ratio <= target else 'MISSED'} |"
        )


if __name__ == "__main__":
    main()
