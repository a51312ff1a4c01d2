"""Benchmarks as Python runs them. No test depends on how fast this machine is."""

import csv
import io
import os
from xml.etree import ElementTree

import pytest

from jazzlab import JasminError, JazzLabError, Program
from jazzlab.bench import FilePeer, History, bench, libraries, randbytes
from jazzlab.bench.agreement import OutputsDiffer
from jazzlab.bench.results import Point, Results, Series
from jazzlab.bench.sweep import noise_warnings
from jazzlab.cli import main
from jazzlab.native import library, worker
from jazzlab.resources import EXAMPLES

native = pytest.mark.needs("native")


def summer(name, extra=""):
    return f"""export fn {name}(reg u64 p n) -> reg u64 {{
      reg u64 r x; r = 0;
      while (n != 0) {{ n -= 1; x = (64u) [:u8 p + n]; r += x; {extra} }}
      return r;
    }}"""


DETOUR = "r ^= n; r = #BSWAP(r); r = #BSWAP(r); r ^= n;" * 8
SUMS = Program(summer("plain") + summer("slow", DETOUR) + summer("wrong", "if (n == 100) { r += 1; }"))
QUICK = {"lengths": [64, 256], "seconds": 0.01}


def message(n):
    return randbytes(n), n


def series(label, *medians, spread=0.0):
    points = (Point(16 << i, m * (1 - spread), m, m * (1 + spread), 9) for i, m in enumerate(medians))
    return Series(label, "test", "jasmin", tuple(points))


def results_of(*lines):
    return Results(lines, tuple(point.length for point in lines[0].points), "core cycles", "a CPU")


@pytest.fixture
def peers():
    if not libraries.installed():
        pytest.skip("needs OpenSSL 3 or libsodium")
    return list(libraries.installed())


@native
def test_points_fill_in_and_more_work_costs_more():
    seen = []
    results = bench(SUMS, "plain", "slow", arguments=message, progress=seen.append, **QUICK)
    assert [len(so_far.series[0].points) for so_far in seen[:2]] == [1, 2]
    assert results.unit in ("core cycles", "time-stamp ticks")
    assert results.ratio("slow", "plain", 256) > 1
    assert all(point.low <= point.median <= point.high for line in results.series for point in line.points)


@native
def test_an_interrupt_keeps_what_was_measured():
    def interrupt(results):
        raise KeyboardInterrupt

    results = bench(SUMS, "plain", arguments=message, progress=interrupt, **QUICK)
    assert (results.state, [point.length for point in results.series[0].points]) == ("interrupted", [64])


@pytest.mark.parametrize("compiler", [pytest.param("", marks=native), "no-such-compiler"])
def test_different_outputs_stop_the_race(compiler, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    with pytest.raises(OutputsDiffer, match="at length 256"):
        bench(SUMS, "plain", "wrong", arguments=message, **QUICK)
    assert "not compared" in str(bench(SUMS, "plain", "wrong", arguments=message, compare=False, **QUICK))


@native
def test_random_arguments_are_drawn_once_for_all():
    assert len(bench(SUMS, "plain", "slow", arguments=lambda n: (os.urandom(n), n), **QUICK).series) == 2


@native
def test_an_overrun_is_found_before_timing():
    with pytest.raises(JasminError, match=r"plain, at length 64: .* past the end of `p`"):
        bench(SUMS, "plain", arguments=lambda n: (bytes(n), n + 1), **QUICK)


@native
def test_a_crash_on_its_own_output_is_explained():
    drifter = Program("export fn f(reg u64 p) { reg u64 i; i = [p]; [p] += 4096; i = [p + i]; [p + 8] = i; }")
    with pytest.raises(JasminError, match="again and again"):
        bench(drifter, "f", arguments=lambda n: (bytearray(n),), **QUICK)


@native
def test_earlier_versions_race_again_if_they_still_agree():
    history = History()

    def labels(extra):
        return bench(Program(summer("f", extra)), "f", arguments=message, history=history, **QUICK).labels

    assert labels(DETOUR) == labels(DETOUR + "/* only a comment */") == ["f"]
    assert labels("") == ["f", "f, 1 edit ago"]
    assert labels("r += 1;") == ["f"]


@native
def test_libraries_join_by_output_and_judge_by_name(peers):
    scalar = EXAMPLES / "poly1305" / "scalar.jazz"
    program = Program(f"""require "{scalar}"
        export fn mac(reg u64 out in n key) {{ poly1305_scalar(out, in, n, key); }}
        export fn poly1305_fast(reg u64 out in n key) {{ [out] = 0; }}
        export fn other(reg u64 out in n key) {{ [out] = 0; }}""")
    arguments = libraries.PRIMITIVES[0].arguments
    assert bench(program, "mac", arguments=arguments, **QUICK).labels == ["mac", *peers]
    assert bench(program, "other", arguments=arguments, **QUICK).labels == ["other"]
    results = bench(program, "poly1305_fast", "poly1305_scalar", **QUICK)
    assert results.labels == ["poly1305_scalar", *peers]
    assert "poly1305_fast is not plotted" in results.wrong[0]


@native
@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("chacha20/scalar.jazz", "chacha20_scalar"),
        pytest.param("aead/aead.jazz", "aead_seal", marks=pytest.mark.needs("avx2")),
    ],
)
def test_the_other_peers_agree_with_the_examples(peers, file, name):
    assert bench(Program.load(EXAMPLES / file), name, engine="embedded", **QUICK).labels == [name, *peers]


@native
def test_c_and_assembly_peers(tmp_path):
    c_file, assembly = tmp_path / "my sum.c", tmp_path / "plain.s"
    c_file.write_text("long sum(unsigned char *p, long n) { long r = 0; while (n--) r += p[n]; return r; }")
    assembly.write_text(SUMS.compile("plain").text)
    files = [*FilePeer.named(f"{c_file}:sum", [0, 3]), *FilePeer.named(str(assembly), [0, 3])]
    results = bench(SUMS, "plain", arguments=message, files=files, **QUICK)
    assert results.labels == ["plain", "my sum.c:sum -O0", "my sum.c:sum -O3", "plain.s:plain"]
    with pytest.raises(JazzLabError, match="no global function `product`"):
        bench(SUMS, "plain", arguments=message, files=FilePeer.named(f"{c_file}:product"), **QUICK)
    c_file.write_text("long sum( {")
    with pytest.raises(JazzLabError, match=r"could not build my sum\.c"):
        bench(SUMS, "plain", arguments=message, files=files, **QUICK)


@native
def test_a_kernel_counter_is_used_where_there_is_one(monkeypatch):
    """Virtual machines often have no cycle counter, so the kernel's software clock stands in for it."""
    monkeypatch.setattr(worker, "_program", worker._program.__wrapped__)
    monkeypatch.setattr(
        worker, "build_once", lambda files, flags: library.build_once(files, [*flags, "-DCOUNTER_TYPE=1"])
    )
    results = bench(SUMS, "plain", "slow", arguments=message, **QUICK)
    if results.unit != "core cycles":
        pytest.skip("this kernel allows no performance counters")
    assert results.ratio("slow", "plain", 256) > 1


def test_without_native_code_instructions_are_counted(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    results = bench(SUMS, "plain", arguments=message, **QUICK)
    assert results.unit == "instructions"
    assert results.cycles("plain", 256) - results.cycles("plain", 64) == 4 * 192
    assert "not times" in results.warnings[0]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"arguments": None}, r"no arguments for plain\(p, n\)"),
        ({"lengths": [0]}, "0 is not a length"),
        ({"lengths": ["8"]}, "'8' is not a length"),
        ({"lengths": []}, "no lengths"),
        ({"lengths": range(1, 10**12)}, "more than"),
        ({"seconds": 0}, "positive number"),
        ({"engine": "interpreter"}, "cannot be timed"),
    ],
)
def test_bad_requests(options, complaint):
    with pytest.raises(JazzLabError, match=complaint):
        bench(SUMS, "plain", **{"arguments": message, **options})


def test_a_crossover_needs_a_clear_lead_on_both_sides():
    (crossover,) = results_of(series("a", 10, 20, 80), series("b", 40, 40, 40)).crossovers
    assert (crossover.overtaker, crossover.length) == ("b", pytest.approx(32 * 2**0.5))
    assert not results_of(series("a", 100, 101), series("b", 101, 100)).crossovers
    assert not results_of(series("a", 90, 110, spread=0.2), series("b", 100, 100)).crossovers


def test_wide_bands_or_a_high_load_get_a_warning(monkeypatch):
    monkeypatch.setattr(os, "getloadavg", lambda: (0.0, 0.0, 0.0))
    assert not noise_warnings([series("a", 100, 200, spread=0.01)])
    assert "noisy" in noise_warnings([series("a", 100, 200, spread=0.2)])[0]
    monkeypatch.setattr(os, "getloadavg", lambda: (1e4, 0.0, 0.0))
    assert "load" in noise_warnings([series("a", 100, 200)])[0]


def test_a_label_stays_text():
    from jazzlab.display.bench import plot_view, summary_view

    results = results_of(series('=<b>"$\\x$",', 32, 0))
    row = next(csv.DictReader(io.StringIO(results.to_csv())))
    assert (row["candidate"], row["median_per_byte"]) == ('\'=<b>"$\\x$",', "2")
    assert "<b>" not in summary_view(results).html
    assert plot_view(results).data["image/png"]


@native
def test_the_command_line(tmp_path, capsys):
    source = tmp_path / "sum.jazz"
    source.write_text(summer("plain"))
    options = ["--args", "(randbytes(n), n)", "--lengths", "64,256", "--seconds", "0.01"]
    with pytest.raises(SystemExit) as stopped:
        main(["bench", str(source), *options, "--csv", f"{tmp_path}/a.csv", "--svg", f"{tmp_path}/a.svg"])
    assert stopped.value.code == 0
    assert "per byte on" in capsys.readouterr().out
    assert [row["length"] for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())] == [
        "64",
        "256",
    ]
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


@native
def test_a_cost_per_call_has_one_row_and_its_own_peers():
    from jazzlab.display.bench import plot

    program = Program.load(EXAMPLES / "curve25519" / "sixteen.jazz")
    results = bench(program, "x25519_sixteen", per_call=True, engine="embedded", seconds=0.01)
    assert results.labels == ["x25519_sixteen", *libraries.installed("x25519")]
    assert not results.wrong
    assert results.table()[1][0] == f"{results.cycles('x25519_sixteen', 1):,.0f}"
    (axes,) = plot(results).axes
    assert axes.get_xlabel() == f"{results.unit} per call"
    assert [bar.get_width() for bar in axes.patches] == [results.cycles(name, 1) for name in results.labels]


def test_a_cost_per_call_takes_no_lengths():
    with pytest.raises(JazzLabError, match="no lengths"):
        bench(SUMS, "plain", arguments=message, per_call=True, lengths=[64])
