"""The package as someone without a checkout gets it."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import nbformat
import pytest

from jazzlab.resources import COURSE

CELLS = [
    "%%python\nimport jazzlab\nassert 'elsewhere' in jazzlab.__file__",
    'require "poly1305/scalar.jazz"\n%call poly1305_scalar(bytearray(16), b"abc", 3, bytes(32))',
]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An environment with the wheel in it, never activated. It borrows this one's other packages."""
    prefix = tmp_path_factory.mktemp("elsewhere")
    venv.create(prefix, symlinks=True)
    # With neither --sdist nor --wheel, the wheel is built from the source archive, which tests both.
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", prefix, COURSE], check=True)
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install"]
    subprocess.run([*pip, "--no-deps", "--no-index", "--no-compile", *prefix.glob("*.whl")], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return prefix


def run(prefix, folder, *arguments):
    environment = {**os.environ, "PATH": os.defpath, "JAZZLAB_TOOLCHAIN": "none", "PYTHONPATH": ""}
    command = [prefix / "bin/jazzlab", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_start_copies_the_whole_course_and_keeps_edits(prefix, tmp_path):
    run(prefix, tmp_path, "start", "--copy-only")
    copy = tmp_path / "jazzlab-course"
    for pattern in ("notebooks/*.ipynb", "notebooks/recordings/*.json", "examples/*/*.j*", "examples/*/*.ec"):
        names = {path.relative_to(copy) for path in copy.glob(pattern)}
        assert names
        assert names == {path.relative_to(COURSE) for path in COURSE.glob(pattern)}
    (copy / "examples/poly1305/scalar.jazz").write_text("// mine")
    run(prefix, copy, "start", "--copy-only")
    assert (copy / "examples/poly1305/scalar.jazz").read_text() == "// mine"
    assert not (copy / "jazzlab-course").exists()


@pytest.mark.parametrize("kernel", ["jasmin", "easycrypt"])
def test_a_kernel_runs_in_the_wheels_own_python(prefix, tmp_path, kernel):
    cells = [nbformat.v4.new_code_cell(code) for code in (CELLS[0], f"%%jasmin\n{CELLS[1]}")]
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "a.ipynb")
    run(prefix, tmp_path, "check", "a.ipynb")


def test_the_extension_is_installed_built(prefix):
    extension = prefix / "share/jupyter/labextensions/jazzlab"
    entry = json.loads((extension / "package.json").read_text())["jupyterlab"]["_build"]["load"]
    assert (extension / entry).is_file()


@pytest.mark.parametrize("lock", ["requirements.lock", "labextension/package-lock.json"])
def test_lock_files_hold_no_download_address(lock):
    text = (COURSE / lock).read_text()
    assert not any(mark in text for mark in ('"resolved"', "--index-url", "--find-links", " @ "))
