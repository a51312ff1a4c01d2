"""`jazzlab tools`, with the real apt, against signed repositories of dummy packages on loopback."""

import json
import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
from apt_helpers import Signer, build_package, needs_apt, publish, serving
from classroom_helpers import ROOT

from jazzlab import cli
from jazzlab.cli.commands import tools as command
from jazzlab.errors import JazzLabError
from jazzlab.settings import find_tool, how_to_get
from jazzlab.toolchain import installer, versions
from jazzlab.toolchain.installer import folder, sources
from jazzlab.toolchain.installer.apt import Apt
from jazzlab.toolchain.installer.packages import choose_packages

pytestmark = needs_apt

LIBRARIES = "usr/lib/x86_64-linux-gnu"
WHY3 = f"{LIBRARIES}/ocaml/5.3.0/why3"
OLD = ("jasmin-compiler 2026.03.2-1", "libjasmin-easycrypt 2026.03.2-1", "easycrypt 2026.06-1")
NEW = ("jasmin-compiler 2031.01.0-1", "libjasmin-easycrypt 2031.01.0-1+trixie", "easycrypt 2031.02-1")
DEBIAN = ("why3 1.8.0-2", "z3 4.13.3-1", "cvc5 1.1.2-2", "libc6 2.41-12", "libgtk-3-0 3.24-1", "ocaml 5.3-1")


def script(text):
    return f"#!/bin/sh\n{text}\n"


def contents(name, version):
    """The files of a dummy package, where the real one has them, and its dependencies."""
    jasmin = {
        f"usr/bin/{tool}": script(f"echo {version[:-2]}") for tool in ("jasminc", "jasmin-ct", "jasmin2ec")
    }
    prover = script(
        '[ "$1" != compile ] || { echo cannot prove goal; exit 1; }' if "broken" in version else "z3"
    )
    return {
        "jasmin-compiler": (jasmin, "libc6 (>= 2.38)"),
        "libjasmin-easycrypt": ({"usr/lib/easycrypt/jasmin/JModel_x86.ec": ""}, ""),
        "easycrypt": ({"usr/bin/easycrypt": prover}, "libgone" if "unmet" in version else "why3, ocaml"),
        "why3": (
            {
                "usr/bin/why3": script(f"cat /{WHY3}/commands/config /usr/share/why3/provers"),
                f"{WHY3}/commands/config": "its command, ",
                f"{WHY3}/why3server": script(""),
                "usr/share/why3/provers": "its data",
            },
            "libc6, libgtk-3-0",
        ),
        "z3": ({"usr/bin/z3": b"\x7fELF"}, "libc6"),
        "cvc5": ({"usr/bin/cvc5": script(""), "DEBIAN/postinst": script("exit 1")}, ""),
        "libc6": ({f"{LIBRARIES}/ld-linux-x86-64.so.2": script('printf "%s\\n" "$@"')}, ""),
    }.get(name, ({}, ""))


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    with closing(Signer(tmp_path_factory.mktemp("a"))) as makers:  # noqa: SIM117
        with closing(Signer(tmp_path_factory.mktemp("b"))) as debian:
            yield SimpleNamespace(makers=makers, debian=debian)


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    place, built = tmp_path_factory.mktemp("packages"), {}

    def build(packages):
        for package in set(packages) - set(built):
            built[package] = build_package(place, *package.split(), *contents(*package.split()))
        return [built[package] for package in packages]

    return build


@pytest.fixture
def site(tmp_path, monkeypatch, keys, archives):
    """Both repositories, with the installer pointed at them and at an empty home."""
    served, home = tmp_path / "served", tmp_path / "Zoë's home"
    home.mkdir()
    publish(served / "debian", archives(DEBIAN), keys.debian)
    with serving(served) as server:
        server.folder, server.home, server.tools = served, home, home / "my tools"
        server.offer = lambda *packages: publish(served / "tools", archives(packages), keys.makers)
        server.offer(*OLD)
        shutil.copy(keys.makers.armoured, served / "key.pgp")
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "auto")
        monkeypatch.setenv("JAZZLAB_TOOLS_FOLDER", str(server.tools))
        monkeypatch.setenv("JAZZLAB_TOOLS_REPOSITORY", f"{server.address}/tools")
        monkeypatch.setenv("JAZZLAB_TOOLS_KEY", f"{server.address}/key.pgp")
        monkeypatch.setenv("JAZZLAB_DEBIAN_MIRROR", f"{server.address}/debian")
        monkeypatch.setenv("JAZZLAB_DEBIAN_KEY", str(keys.debian.keyring))
        monkeypatch.setattr(command, "locate", lambda tool: _installed_only(tool, server.tools))
        yield server


def _installed_only(tool, tools):
    return shutil.which(tool, path=tools / "current/bin")


@pytest.fixture
def tools(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            cli.main(["tools", *map(str, arguments)])
        return ending.value.code, "".join(capsys.readouterr())

    return run


def snapshot(root):
    return {path: path.read_bytes() if path.is_file() else None for path in root.rglob("*")}


def printed(*arguments):
    return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


def test_install_list_replace_and_remove(site, tools):
    status, output = tools("install")
    assert status == 0, output
    assert "Jasmin 2026.03.2, EasyCrypt 2026.06, Why3 1.8.0, Z3 4.13.3, CVC5 1.1.2" in output
    assert "7 packages: 0 MB to download, 7 MB on disk" in output
    assert not [path for path in site.requests if "gtk" in path or "ocaml" in path]
    assert list(site.home.iterdir()) == [site.tools]
    assert versions()["jasminc"] == "2026.03.2"
    assert "Jasmin 2026.03.2" in tools("list")[1]

    root = (site.tools / "current/root").resolve()
    option, libraries, program, argument = printed(find_tool("z3"), "a  b").splitlines()
    assert (option, program, argument) == ("--library-path", f"{root}/usr/bin/z3", "a  b")
    assert libraries.split(":")[0] == f"{root}/{LIBRARIES}"
    assert printed(find_tool("why3")) == "its command, its data"
    assert (
        f"Jasmin:{root}/usr/lib/easycrypt/jasmin"
        in (root / "usr/lib/easycrypt/config/jasmin.conf").read_text()
    )

    site.requests.clear()
    assert tools("install", "--if-missing") == (0, "")
    assert not site.requests

    site.offer(*NEW)
    assert tools("install")[0] == 0
    assert versions()["jasminc"] == "2031.01.0"
    assert not root.exists()

    (site.tools / "notes.txt").write_text("mine")
    assert "Removed" in tools("remove")[1]
    assert [path.name for path in site.tools.iterdir()] == ["notes.txt"]
    assert "Nothing is installed" in tools("list")[1]


@pytest.mark.parametrize(
    ("offered", "chosen"),
    [
        (OLD + NEW, OLD),
        (OLD[:2] + NEW, NEW),
        (OLD[1:] + NEW, NEW),
        ((*NEW, "jasmin-compiler 2032.01.0-1", "easycrypt 2033.01-1+unmet"), NEW),
    ],
)
def test_one_matched_set_is_taken(site, tmp_path, keys, offered, chosen):
    site.offer(*offered)
    origins = installer.Origins(
        f"{site.address}/tools", str(keys.makers.keyring), f"{site.address}/debian", str(keys.debian.keyring)
    )
    packages = choose_packages(Apt(tmp_path / "apt", sources.find_sources(origins, tmp_path)))
    assert tuple(f"{package.name} {package.version}" for package in packages[:3]) == chosen


def _altering(part, change):
    def spoil(site, keys, monkeypatch):
        site.alter = lambda path, content: change(content) if part in path else content

    return spoil


def _fill_disk(site, keys, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2_000_000))


def _fill_disk_late(site, keys, monkeypatch):
    monkeypatch.setattr(installer, "relocate", lambda _: open("/dev/full", "wb", 0).write(b"x"))  # noqa: SIM115


FAULTS = {
    "was not made with the key": lambda site, keys, patch: patch.setenv(
        "JAZZLAB_TOOLS_KEY", str(keys.debian.keyring)
    ),
    "signature is bad": _altering("tools/dists", lambda content: content.replace(b"Date: ", b"date: ")),
    "hash that was signed": _altering("pool/easycrypt", lambda content: content[:-1] + b"?"),
    "cut short": _altering("pool/z3", lambda content: content[:100]),
    "no matched set": lambda site, keys, patch: site.offer(OLD[0], *NEW[1:]),
    "libgone": lambda site, keys, patch: site.offer(*NEW[:2], "easycrypt 2033.01-1+unmet"),
    "could not prove a lemma": lambda site, keys, patch: site.offer(*NEW[:2], "easycrypt 2031.02-1+broken"),
    "need 7 MB, and 2 MB is free": _fill_disk,
    "the disk is full": _fill_disk_late,
}


def pretend_installed(site):
    with folder.new_installation() as draft:
        (draft.folder / "earlier").write_text("tools")
        draft.commit("earlier", {})
    return snapshot(site.home)


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failure_names_its_cause_and_changes_nothing(site, tools, keys, monkeypatch, cause):
    before = pretend_installed(site)
    FAULTS[cause](site, keys, monkeypatch)
    status, output = tools("install")
    assert status == 1 and cause in output, output
    assert snapshot(site.home) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_an_interrupt_changes_nothing(site, tools, number):
    before, downloading, finish = pretend_installed(site), threading.Event(), threading.Event()

    def stall(path, content):
        if "pool/easycrypt" in path:
            downloading.set()
            finish.wait()
        return content

    site.alter = stall
    # A test run in the background inherits these signals as ignored, which a terminal's child does not.
    arguments = ["env", "--default-signal", sys.executable, "-m", "jazzlab", "tools", "install"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert downloading.wait(300)
            assert "another `jazzlab tools` is at work" in tools("remove")[1]
            child.send_signal(number)
            assert "interrupted" in child.communicate()[1] and child.returncode == 1
        finally:
            finish.set()
    assert snapshot(site.home) == before


def test_what_a_killed_installation_left_is_removed(site, tools):
    (site.tools / "set-0123abcd/root").mkdir(parents=True)
    assert "Nothing is installed" in tools("remove")[1]
    assert not site.tools.exists()


@pytest.mark.parametrize("listening", [False, True])
def test_offline_is_one_line_and_no_failure_for_make_lab(site, tools, monkeypatch, listening):
    monkeypatch.setattr(command, "_HASTY_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}"
        status, output = tools("install", "--if-missing", "--repository", address)
        assert status == 0 and len(output.splitlines()) == 1
        assert "Going on without the official tools" in output and "tools install" in output
        assert "secret" not in output
        monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "required")
        assert tools("install", "--if-missing", "--repository", address)[0] == 1
    assert not site.tools.exists()


def test_a_proxy_that_cannot_reach_the_server_counts_as_offline(site, tools):
    site.refusal = 502
    status, output = tools("install", "--if-missing")
    assert status == 0 and len(output.splitlines()) == 1 and "cannot be reached: 502" in output


def test_make_lab_installs_first_unless_the_toolchain_is_none(site, tools, monkeypatch):
    steps = printed("make", "--dry-run", "--no-print-directory", "-C", ROOT, "lab").splitlines()
    assert [step.split()[1:] for step in steps[-2:]] == [["tools", "install", "--if-missing"], ["start"]]
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    assert tools("install", "--if-missing") == (0, "")
    assert not site.requests


def test_another_repository_needs_its_own_key(site, tools, monkeypatch):
    monkeypatch.setattr(sources, "MAKERS_KEY", f"{site.address}/key.pgp")
    monkeypatch.delenv("JAZZLAB_TOOLS_KEY")
    assert "needs the key that signs it" in tools("install")[1]
    assert "is not an OpenPGP key" in tools("install", "--key", ROOT / "README.md")[1]
    assert "cannot read the key" in tools("install", "--key", site.home / "absent")[1]
    assert "is not the address" in tools("install", "--repository", "my folder")[1]
    monkeypatch.setattr(sources, "_LOOPBACK", ())
    assert "could be forged" in tools("install", "--key", f"{site.address}/key.pgp")[1]


def test_a_key_saved_on_windows_is_the_same_key(keys, tmp_path):
    clean = keys.makers.armoured.read_bytes()
    (tmp_path / "saved.txt").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"))
    assert sources._fetch_key(str(tmp_path / "saved.txt"), tmp_path / "key").read_bytes() == clean


@pytest.fixture
def machine(site, tmp_path, monkeypatch):
    """Replaces this machine's apt sources, keyrings and list of mirrors."""
    etc = tmp_path / "etc"
    (etc / "keyrings").mkdir(parents=True)
    (etc / "apt.conf").write_text(f'Dir::Etc "{etc}"; Dir::Cache "{etc}"; Dir::State "{etc}";')
    monkeypatch.setenv("APT_CONFIG", str(etc / "apt.conf"))
    monkeypatch.setattr(sources, "KEYRINGS", etc / "keyrings")
    monkeypatch.setattr(sources, "MIRROR_TEMPLATE", etc / "Debian.info")
    monkeypatch.delenv("JAZZLAB_DEBIAN_MIRROR")
    monkeypatch.delenv("JAZZLAB_DEBIAN_KEY")
    return etc


def test_the_mirror_is_the_machines_own(site, machine):
    vendor = f"deb {site.address}/vendor/debian bookworm main\ndeb {site.address}/browser stable main\n"
    mirror = "".join(f"deb {site.address}/m {suite} main\n" for suite in ("bookworm", "bookworm-updates"))
    (machine / "sources.list").write_text(vendor + mirror)
    assert sources._debian_mirror() == f"{site.address}/m/"
    (machine / "sources.list").write_text(f"deb {site.address}/browser stable main\n")
    with pytest.raises(JazzLabError, match="--debian-mirror"):
        sources._debian_mirror()


def test_ubuntu_needs_no_option(site, machine, tools, keys, tmp_path):
    """As on 22.04: no Debian in its sources, and none of Debian's keys."""

    def keyring_package(release, signer):
        names = ("debian-archive-keyring.gpg", f"debian-archive-{release}-automatic.gpg")
        files = {f"usr/share/keyrings/{name}": signer.keyring.read_bytes() for name in names}
        return [build_package(tmp_path / release, "debian-archive-keyring", "1", files)]

    ubuntu = bookworm = keys.makers
    publish(site.folder / "ubuntu", keyring_package("bookworm", bookworm), ubuntu, "noble", "universe")
    publish(site.folder / "debian", keyring_package("trixie", keys.debian), bookworm, "bookworm")
    shutil.copy(ubuntu.keyring, machine / "keyrings/ubuntu-archive-keyring.gpg")
    lines = (f"deb {site.address}/ubuntu {suite} main\n" for suite in ("jammy", "jammy-updates"))
    (machine / "sources.list").write_text("".join(lines))
    (machine / "Debian.info").write_text(f"Suite: sid\nBaseURI: {site.address}/debian/\n")
    status, output = tools("install")
    assert status == 0, output


@pytest.mark.parametrize("system", ["Darwin", "Windows"])
def test_other_systems_are_given_the_docker_line(site, tools, monkeypatch, system):
    monkeypatch.setattr(platform, "system", lambda: system)
    assert "docker run" in how_to_get("easycrypt")
    assert tools("install")[0] == 1
    status, output = tools("install", "--if-missing")
    assert status == 0 and "docker run" in output and not site.requests


def test_a_receipt_of_another_format_is_refused(site, tools):
    pretend_installed(site)
    (site.tools / "current/installed.json").write_text(json.dumps({"format": 2}))
    assert "newer JazzLab" in tools("list")[1]


def test_a_folder_that_cannot_be_on_a_search_path_is_refused(site, tools, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLS_FOLDER", str(site.home / f"a{os.pathsep}b"))
    assert "JAZZLAB_TOOLS_FOLDER" in tools("install")[1]
    assert not list(site.home.iterdir())
