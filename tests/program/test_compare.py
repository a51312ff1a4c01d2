import pytest

from jazzlab import cli
from jazzlab.comparison import compare_file
from jazzlab.comparison import results as results_module

GOOD = """#[ct = "public * public -> ()"]
export fn fill(reg u64 p n) { reg u64 q = p; while (n > 0) { n -= 1; [:u8 q + n] = n; } }
export fn address(reg u64 p) -> reg u64 { [p] = 0; return p; }
export fn unset() -> reg u64 { reg u64 r; return r; }
"""
BAD = "export fn f(reg u64 a b) -> reg u64 {\n  a = (a ^ b) & (a | b);\n  return a;\n}"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "good [one].jazz").write_text(GOOD)
    (tmp_path / 'b\u00e4d "one".jazz').write_text(BAD)
    return tmp_path


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        cli.main(["compare", *map(str, words)])
    return stop.value.code, "".join(capsys.readouterr())


@pytest.mark.needs("native")
def test_only_safe_and_repeatable_runs_are_compared(folder):
    comparison = compare_file(folder / "good [one].jazz", inputs=5)
    fill, address, unset = comparison.results
    assert (fill.inputs, address.inputs, unset.inputs) == (5, 0, 0)
    assert "addresses" in address.obstacle and "uninitialised" in unset.obstacle
    assert [(verdict.function, verdict.embedded) for verdict in comparison.constant_time] == [
        ("fill", "holds")
    ]
    assert not comparison.differences


@pytest.mark.needs("native")
def test_a_wrong_engine_is_caught(folder, monkeypatch, capsys):
    honest = results_module.observe

    def off_by_one(function, values, observer, machine):
        result = honest(function, values, observer, machine)
        values[0][100] ^= 1
        return result

    monkeypatch.setattr(results_module, "observe", off_by_one)
    status, text = run(capsys, folder / "good [one].jazz")
    assert status == 1 and "other memory than the interpreter" in text


def test_the_command_tabulates_a_folder(folder, capsys):
    status, text = run(capsys, folder, "--explain")
    assert not status and "Files: 2." in text and "refused 1" in text and "compiles 1" in text


@pytest.mark.needs("jasminc")
def test_jasminc_reads_the_file_itself(tmp_path):
    (tmp_path / "b\u00e4d one.jazz").write_text(BAD)
    comparison = compare_file(tmp_path / "b\u00e4d one.jazz")
    assert (comparison.official.status, comparison.same_line) == ("refused", True)


def test_an_empty_folder_is_an_error(tmp_path, capsys):
    status, text = run(capsys, tmp_path)
    assert status and "no .jazz file" in text
