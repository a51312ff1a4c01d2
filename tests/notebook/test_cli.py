import json
import re
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import nbformat
import psutil
import pytest
from browser_helpers import listening, served

from jazzlab.cli.course import MANIFEST, copy_course

NEXT = "export fn next(reg u64 x) -> reg u64 { reg u64 y = x; y += STEP; return y; }"


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course/notebooks/.ipynb_checkpoints").mkdir(parents=True)
    for name in ("edited", "untouched", "deleted", ".ipynb_checkpoints/junk"):
        (tmp_path / "course/notebooks" / name).write_text("first")
    return tmp_path / "course"


def contents(folder):
    return {path.name: path.read_text() for path in (folder / "notebooks").iterdir()}


def test_a_newer_course_reaches_all_but_edited_files(course, tmp_path):
    mine = tmp_path / "mine"
    copy_course(course, mine)
    (mine / "notebooks/edited").write_text("my work")
    (mine / "notebooks/deleted").unlink()
    assert copy_course(course, mine).kept == ()
    for name in ("edited", "untouched"):
        (course / "notebooks" / name).write_text("second")
    assert copy_course(course, mine).kept == ("notebooks/edited",)
    assert contents(mine) == {"edited": "my work", "untouched": "second", "deleted": "first"}


@pytest.mark.parametrize("manifest", ["", "[]", '{"version": 2}'])
def test_nothing_is_overwritten_when_the_manifest_is_unreadable(course, tmp_path, manifest):
    copy_course(course, tmp_path)
    (tmp_path / MANIFEST).write_text(manifest)
    (tmp_path / "notebooks/edited").write_text("my work")
    copy_course(course, tmp_path)
    assert contents(tmp_path)["edited"] == "my work"


def test_start_is_on_loopback_behind_a_token_whatever_jupyter_is_configured_to_do(tmp_path):
    (tmp_path / ".config").mkdir()
    lax = {"ServerApp": {"ip": "localhost"}, "IdentityProvider": {"token": ""}}
    (tmp_path / ".config/jupyter_server_config.json").write_text(json.dumps(lax))
    fetch = build_opener(ProxyHandler({})).open
    with served(tmp_path) as address:
        base, token = re.match(r"(http://[^/]+).*token=(\w+)", address).groups()
        assert "00-start.ipynb" in address
        server = next(child for child in psutil.Process().children() if str(tmp_path) in child.cmdline())
        assert listening(server.pid) == {"127.0.0.1"}
        with pytest.raises(HTTPError, match="403"):
            fetch(f"{base}/api/contents")
        assert json.load(fetch(f"{base}/api/contents/examples/poly1305?token={token}"))["content"]


def test_compile_writes_assembly_and_a_header(jazzlab, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/step.jinc").write_text("param int STEP = 77;")
    (tmp_path / "a b.jazz").write_text(f'from Lib require "step.jinc"\n{NEXT}')
    outputs = ("-o", tmp_path / "a.s", "--header", tmp_path / "a.h")
    assert jazzlab("compile", tmp_path / "a b.jazz", "-I", f"Lib={tmp_path}/lib", *outputs)[0] == 0
    assert "$77" in (tmp_path / "a.s").read_text()
    assert "uint64_t next(uint64_t" in (tmp_path / "a.h").read_text()


def test_compile_names_the_fault_and_spares_the_source(jazzlab, tmp_path):
    source = tmp_path / "a.jazz"
    source.write_text(f"\n{NEXT}")
    status, output = jazzlab("compile", source)
    assert status == 1
    assert "line 2" in output
    assert "different files" in jazzlab("compile", source, "-o", source)[1]


def test_check_reports_each_notebook(jazzlab, tmp_path):
    for name, code in {"good": "param int STEP = 1;", "bad": NEXT}.items():
        cells = [nbformat.v4.new_code_cell("%help"), nbformat.v4.new_code_cell(code)]
        metadata = {"kernelspec": {"name": "jasmin", "display_name": "Jasmin"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / f"{name}.ipynb")
    (tmp_path / "junk.ipynb").write_text("{")
    status, output = jazzlab("check", tmp_path)
    assert status == 1
    assert re.search(r"FAILED \S*bad.ipynb: code cell 2 failed\s+JasminError.*STEP", output)
    assert re.search(r"ok +\S*good.ipynb", output)
    assert "not a notebook" in output
    assert "1 of 3 passed" in output


@pytest.mark.needs("easycrypt")
@pytest.mark.parametrize(("proof", "status"), [("trivial", 0), ("admit", 1)])
def test_check_passes_only_a_finished_proof(jazzlab, tmp_path, proof, status):
    (tmp_path / "A.ec").write_text(f"lemma a : true. proof. {proof}. qed.")
    assert jazzlab("check", tmp_path / "A.ec")[0] == status


def test_check_never_passes_what_it_could_not_check(jazzlab, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    assert "nothing to check" in jazzlab("check", tmp_path)[1]
    (tmp_path / "A.ec").write_text("lemma a : true. proof. trivial. qed.")
    assert jazzlab("check", tmp_path)[0] == 1


@pytest.mark.parametrize(("mode", "status"), [("auto", 0), ("required", 1)])
def test_doctor_says_how_to_get_what_is_missing(jazzlab, monkeypatch, tmp_path, mode, status):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", mode)
    monkeypatch.setenv("COLUMNS", "200")
    found, output = jazzlab("doctor")
    assert found == status
    assert re.search(r"ok +interpreter", output)
    assert "Install Jasmin" in output
    assert "Install EasyCrypt" in output
    assert re.search(r"missing +llvm-mca", output)


@pytest.mark.needs("jasminc", "easycrypt")
def test_doctor_tries_the_official_tools(jazzlab, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    _, output = jazzlab("doctor")
    assert re.search(
        r"ok +code from jasminc +ran a small function \(jasminc (20\d\d|\(development\))", output
    )
    assert re.search(r"ok +(Z3|CVC5) .*proved a small goal", output)
