"""What can be said of the image and the hubs without building them. docs/hosting.md says what was run."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
import yaml
from classroom_helpers import ROOT
from traitlets.config import Config

from jazzlab import resources

DOCKERFILE = (ROOT / "Dockerfile").read_text()


def test_binder_builds_the_same_image():
    binder = ROOT / "binder/Dockerfile"
    assert not binder.is_symlink() and binder.read_text() == DOCKERFILE, "Copy Dockerfile to binder/."


def test_the_build_context_has_what_the_wheel_needs_and_no_assignment():
    lines = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    allowed = [line[1:] for line in lines if line[0] == "!"]
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert lines[0] == "*" and not any(each.startswith("assignments") for each in allowed)
    for path in [*wheel["only-include"], *wheel["shared-data"], *re.findall(r"deploy/\S+", DOCKERFILE)]:
        assert (ROOT / path).exists() and any(f"{path}/".startswith(f"{each}/") for each in allowed), path


def test_the_image_opens_on_the_start_page_which_warns_binder_users():
    config = Config()
    runpy.run_path(str(ROOT / "deploy/image/jupyter_server_config.py"), {"get_config": lambda: config})
    page = (resources.COURSE / config.LabApp.default_url.removeprefix("/lab/tree/")).read_text()
    assert "Binder" in page and "download" in page.lower()


def test_the_entry_point_fills_a_volume_and_keeps_edits(tmp_path):
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/01-tour.ipynb").write_text("mine")
    command = ["sh", ROOT / "deploy/image/entrypoint.sh", "echo", "a  b"]
    environment = os.environ | {"HOME": str(tmp_path), "PATH": path}
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stdout == b"a  b\n"
    assert (tmp_path / "notebooks/01-tour.ipynb").read_text() == "mine"
    assert (tmp_path / "examples/poly1305/scalar.jazz").is_file()


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_course_check_fails_on_a_verdict_that_it_does_not_expect(tmp_path):
    image = shutil.copytree(ROOT / "deploy/image", tmp_path / "image")
    verdicts = image / "verdicts-embedded.json"
    verdicts.write_text(verdicts.read_text().replace("warm-up: not yet", "warm-up: solved"))
    environment = os.environ | {
        "HOME": str(tmp_path),
        "PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}",
        "JAZZLAB_TOOLCHAIN": "none",
        "TOOLCHAIN_REPOSITORY": "",
        "COURSE_CHECK": "notebooks/00-start.ipynb",
    }
    run = subprocess.run(["bash", image / "check-course.sh"], env=environment, capture_output=True, text=True)
    assert run.returncode == 1 and "but got warm-up: not yet" in run.stdout, run


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("wanted", "if_missing", "chosen"),
    [
        ("2026.03.2", "fail", "p=2026.03.2-1"),
        ("2026.03", "fail", ""),
        ("2025.06", "newest", "p=2026.03.21-1"),
    ],
)
def test_a_version_is_matched_whole(wanted, if_missing, chosen):
    script = (ROOT / "deploy/image/install-system.sh").read_text()
    choose = re.search(r"^choose\(\).*?^}", script, re.MULTILINE | re.DOTALL)[0]
    offers = "apt-cache() { printf ' p | %s | repository\\n' 2026.03.21-1 2026.03.2-1; }"
    command = ["bash", "-c", f"IF_VERSION_MISSING={if_missing}\n{offers}\n{choose}\nchoose p {wanted}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.stdout.strip(), result.returncode == 0) == (chosen, bool(chosen))


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("compilers", "libraries", "provers", "if_missing", "chosen"),
    [
        ("2-1 1-1", "2-1 1-2", "20-1 10-1", "newest", "1-1 1-2 10-1"),
        ("2-1", "2-1 1-1", "20-1 10-1", "newest", "2-1 2-1 20-1"),
        ("2-1 1-1", "2-1 1-1", "20-1", "newest", "2-1 2-1 20-1"),
        ("3-1 2-1", "2-1 1-1", "20-1 10-1", "newest", "2-1 2-1 20-1"),
        ("2-1", "1-1", "20-1 10-1", "newest", ""),
        ("2-1 1-1", "2-1 1-1", "20-1", "fail", ""),
    ],
)
def test_the_image_takes_one_matched_set(compilers, libraries, provers, if_missing, chosen):
    script = (ROOT / "deploy/image/install-system.sh").read_text()
    functions = "\n".join(re.findall(r"^\w+\(\) {.*?^}", script, re.MULTILINE | re.DOTALL))
    cases = f"jasmin*) set {compilers};; lib*) set {libraries};; *) set {provers};;"
    offers = f"apt-cache() {{ case $2 in {cases} esac; printf ' p | %s | repository\\n' $@; }}"
    wanted = f"JASMIN_VERSION=1 EASYCRYPT_VERSION=10 IF_VERSION_MISSING={if_missing}"
    command = ["bash", "-c", f"{wanted}\n{offers}\n{functions}\nmatched_set"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (re.findall(r"=(\S+)", result.stdout), result.returncode == 0) == (chosen.split(), bool(chosen))


def test_the_two_hubs_agree_with_each_other_and_with_the_image(monkeypatch):
    compose = yaml.safe_load((ROOT / "deploy/compose/compose.yaml").read_text())
    for name, text in compose["services"]["hub"]["environment"].items():
        monkeypatch.setenv(name, text.rstrip("}").partition(":-")[2] or "lecturer")
    monkeypatch.setitem(sys.modules, "nativeauthenticator", SimpleNamespace(__file__="/package/file"))
    config = Config()
    runpy.run_path(str(ROOT / "deploy/compose/jupyterhub_config.py"), {"get_config": lambda: config})
    helm = yaml.safe_load((ROOT / "deploy/helm/values.yaml").read_text())
    spawner, pod = config.DockerSpawner, helm["singleuser"]

    home = "/home/" + re.search(r"NB_USER=(\w+)", DOCKERFILE)[1]
    assert [*spawner.volumes.values(), pod["storage"]["homeMountPath"]] == [home, home]
    assert (spawner.cpu_limit, spawner.mem_limit) == (pod["cpu"]["limit"], pod["memory"]["limit"])
    assert spawner.network_name == compose["networks"]["default"]["name"]
    assert dict(config.NativeAuthenticator) == helm["hub"]["config"]["NativeAuthenticator"]
    assert config.NativeAuthenticator.open_signup is False
    pinned = re.search(r"^jupyterhub==\S+", (ROOT / "requirements.lock").read_text(), re.MULTILINE)[0]
    assert pinned in (ROOT / "deploy/compose/Dockerfile").read_text()
