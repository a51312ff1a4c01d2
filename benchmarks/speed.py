"""The speed targets of the examples, each as a ratio of medians from one interleaved run.

    python benchmarks/speed.py [--seconds 10]

Prints Markdown tables. The exit status is 1 unless every target was measured and met.
"""

import argparse
import sys
from dataclasses import dataclass

from jazzlab import Program
from jazzlab.bench import Results, bench, randbytes
from jazzlab.errors import JazzLabError
from jazzlab.resources import EXAMPLES
from jazzlab.settings import find_tool

FASTEST = {"poly1305": "poly1305/poly1305.jazz", "chacha20_xor": "chacha20/chacha20.jazz"}
SHORT, LONG = (64, 256, 1024), 16384
OPENSSL, SODIUM = "OpenSSL (AVX2)", "libsodium"
COMPILER_LIMIT = 1.03


def aead_arguments(n: int) -> tuple[object, ...]:
    return bytearray(n + 16), randbytes(n), n, b"", 0, randbytes(44)


def gimli_arguments(n: int) -> tuple[object, ...]:
    return (list(range(n // 4)),)


# Name, file, length and, where bench does not know them, arguments.
OTHERS = [
    ("poly1305_scalar", "poly1305/scalar.jazz", LONG, None),
    ("poly1305_avx2", "poly1305/avx2.jazz", LONG, None),
    ("chacha20_reference", "chacha20/reference.jazz", LONG, None),
    ("chacha20_scalar", "chacha20/scalar.jazz", LONG, None),
    ("chacha20_avx2", "chacha20/avx2.jazz", LONG, None),
    ("aead_seal", "aead/aead.jazz", LONG, aead_arguments),
    ("gimli_reference", "gimli/reference.jazz", 48, gimli_arguments),
    ("gimli_vector", "gimli/vector.jazz", 48, gimli_arguments),
]


@dataclass(frozen=True)
class Target:
    label: str
    rivals: tuple[str, ...]
    length: int
    limit: float

    def ratio(self, results: Results) -> float | None:
        """Against the fastest rival; None if anyone is missing."""
        if not {self.label, *self.rivals} <= set(results.labels):
            return None
        return max(results.ratio(self.label, rival, self.length) for rival in self.rivals)


def targets(name: str, official: bool) -> list[Target]:
    label = f"{name} (jasminc)" if official else name
    return [
        *(Target(label, (OPENSSL, SODIUM), length, 1.0) for length in SHORT),
        Target(label, (OPENSSL,), LONG, 1.0),
        *(
            Target(f"{name} (embedded)", (f"{name} (jasminc)",), length, COMPILER_LIMIT)
            for length in (*SHORT, LONG)
        ),
    ]


def print_table(heading: list[str], *rows: list[str]) -> None:
    for row in heading, ["---"] * len(heading), *rows:
        print("|", " | ".join(row), "|")
    print()


def report(name: str, seconds: float) -> bool:
    """Measures one function, and says whether it met all its targets."""
    official = find_tool("jasminc") is not None
    program = Program.load(EXAMPLES / FASTEST[name])
    engine = "both" if official else "embedded"
    results = bench(program, name, lengths=[*SHORT, LONG], engine=engine, seconds=seconds)
    print(f"{name}: median {results.unit} per byte on {results.cpu} ({results.producers})\n")
    print_table(*results.table())

    rows = []
    for target in targets(name, official):
        ratio = target.ratio(results)
        outcome = "not measured" if ratio is None else "met" if ratio <= target.limit else "missed"
        comparison = f"{target.label} / {' or '.join(target.rivals)}"
        rows.append(
            [comparison, str(target.length), f"{ratio:.3f}" if ratio else "", str(target.limit), outcome]
        )
    print_table(["ratio", "bytes", "measured", "at most", "target"], *rows)
    for remark in *results.wrong, *results.warnings:
        print(f"Warning: {remark}\n")
    return all(row[-1] == "met" for row in rows)


def report_others(seconds: float) -> bool:
    """The other versions, through both compilers, and whether the embedded one kept up."""
    if find_tool("jasminc") is None:
        print("The compilers were not compared: there is no jasminc.")
        return False
    rows = []
    for name, file, length, arguments in OTHERS:
        program = Program.load(EXAMPLES / file)
        results = bench(
            program, name, arguments=arguments, lengths=[length], engine="both", peers=False, seconds=seconds
        )
        official, embedded = (results.cycles(f"{name} ({by})", length) for by in ("jasminc", "embedded"))
        ratio = embedded / official
        figures = (f"{figure:.3f}" for figure in (official / length, embedded / length, ratio))
        rows.append([name, str(length), *figures, "met" if ratio <= COMPILER_LIMIT else "missed"])
    print(f"The other versions: median {results.unit} per byte\n")
    print_table(["function", "bytes", "jasminc", "embedded", "ratio", f"at most {COMPILER_LIMIT}"], *rows)
    return all(row[-1] == "met" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=10, help="for each of the two fastest functions")
    seconds = parser.parse_args().seconds
    try:
        met = [*(report(name, seconds) for name in FASTEST), report_others(seconds / 5)]
    except JazzLabError as error:
        sys.exit(str(error))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
