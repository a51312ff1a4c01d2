"""Finds the two repositories, the tools' and Debian's, and the keys that sign them."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from jazzlab import host
from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.settings import USE_DOCKER, can_install_tools
from jazzlab.toolchain.installer.apt import Apt, AptFailed, Source, ask_machine, download

MAKERS_REPOSITORY = "https://repo.formosa-crypto.org/debian"
MAKERS_KEY = "https://formosa-crypto.org/formosa-archive-keyring.pgp"
SUITE = "trixie"

KEYRINGS = Path("/usr/share/keyrings")
# Ubuntu's list of other distributions' mirrors, from its package python-apt-common.
MIRROR_TEMPLATE = Path("/usr/share/python-apt/templates/Debian.info")
_DEBIAN_KEYRING = "debian-archive-keyring"
_DEBIAN_RELEASES = ("bullseye", "bookworm", "trixie", "forky", "sid")
_DEBIAN_ALIASES = ("oldstable", "stable", "testing")
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_KEY_SECONDS = 60


class Offline(Unavailable):
    """The repository of the tools does not answer."""


@dataclass(frozen=True)
class Origins:
    """A key is a file or an https address. What is None is taken from the makers, or from this machine."""

    repository: str = MAKERS_REPOSITORY
    key: str | None = None
    debian_mirror: str | None = None
    debian_key: str | None = None

    def __post_init__(self) -> None:
        for address in (self.repository, self.debian_mirror):
            if address is not None and not re.fullmatch(r"[a-z+]+:/\S+", address):
                hint = "It starts with https://, http:// or file:/, and a space in it is written %20."
                raise JazzLabError(f"{address!r} is not the address of a repository", hint=hint)

    @property
    def shown(self) -> str:
        """The repository's address, without any password."""
        return re.sub(r"//[^/]*@", "//", self.repository)


def check_reachable(origins: Origins, seconds: float) -> None:
    """Raises `Offline` unless the repository answers in time, and `Unavailable` if this machine is unfit."""
    if not can_install_tools():
        raise Unavailable("the prebuilt tools run only on Linux on x86-64", hint=USE_DOCKER)
    if missing := [program for program in ("apt-get", "dpkg-deb") if not shutil.which(program)]:
        hint = f"Install your system's packages of apt and dpkg, or use Docker. {USE_DOCKER}"
        raise Unavailable(f"installing the tools needs {' and '.join(missing)}", hint=hint)
    try:
        with host.temporary_folder() as folder:
            download(f"{origins.repository.rstrip('/')}/dists/{SUITE}/InRelease", folder / "list", seconds)
    except host.TimedOut:
        raise Offline(f"{origins.shown} did not answer within {seconds:g} s") from None
    except AptFailed as failure:
        said = re.search(r"Failed to fetch \S+\s+(.*)", failure.printed)
        reason = (said[1] if said else failure.printed).strip().partition("\n")[0]
        if not reason.startswith(("404", "File not found")):  # It may have a detached signature instead.
            raise Offline(f"{origins.shown} cannot be reached: {reason}") from None


def find_sources(origins: Origins, scratch: Path) -> list[Source]:
    if origins.key is None and origins.repository.rstrip("/") != MAKERS_REPOSITORY:
        hint = "Name its file or https address with --key or JAZZLAB_TOOLS_KEY."
        raise JazzLabError(f"{origins.shown} needs the key that signs it", hint=hint)
    key = _fetch_key(origins.key or MAKERS_KEY, scratch / "tools-key")
    mirror = origins.debian_mirror or _debian_mirror()
    if origins.debian_key:
        debian_key = _fetch_key(origins.debian_key, scratch / "debian-key")
    else:
        debian_key = _debian_keyring(mirror, scratch)
    return [Source(origins.repository, SUITE, key), Source(mirror, SUITE, debian_key)]


def _fetch_key(place: str, file: Path) -> Path:
    """Copies a key to `file`, with the suffix by which apt tells an armoured key from a binary one."""
    address = urlsplit(place)
    if address.scheme == "http" and address.hostname not in _LOOPBACK:
        raise JazzLabError(f"a key from {place} could be forged on its way", hint="Use https, or a file.")
    try:
        if address.scheme:
            download(place, file, _KEY_SECONDS)
        content = (file if address.scheme else Path(place).expanduser()).read_bytes()
    except OSError as error:
        raise JazzLabError(f"cannot read the key {place}: {error.strerror}") from None
    if (start := content.find(b"-----BEGIN PGP")) >= 0:
        file, content = file.with_suffix(".asc"), content[start:].replace(b"\r", b"")
    elif content[:1] >= b"\x80":  # Every OpenPGP packet starts with this bit set.
        file = file.with_suffix(".gpg")
    else:
        raise JazzLabError(f"{place} is not an OpenPGP key", hint="Export one with `gpg --export`.")
    host.write_file(file, content)
    return file


def _configured() -> list[tuple[str, str]]:
    """The address and suite of each repository in the machine's apt sources that has a component `main`."""
    question = ("--no-release-info", "--format", "$(REPO_URI) $(RELEASE)", "Component: main")
    lines = ask_machine("apt-get", "indextargets", *question).splitlines()
    return list(dict.fromkeys((line.split()[0], line.split()[-1]) for line in lines))


def _debian_mirror() -> str:
    configured = _configured()
    # Other vendors also name their suites after Debian's, but only a mirror has the updates.
    updates = {f"{suite}-updates" for suite in (*_DEBIAN_RELEASES, *_DEBIAN_ALIASES)}
    mirrors = [address for address, suite in configured if suite in updates]
    mirrors += [a for a, suite in configured if suite in _DEBIAN_RELEASES and _is_named_like_a_mirror(a)]
    if MIRROR_TEMPLATE.is_file():
        mirrors += re.findall(r"^BaseURI: *(\S+/debian/?)$", host.read_text(MIRROR_TEMPLATE), re.MULTILINE)
    if not mirrors:
        hint = "Name one with --debian-mirror or JAZZLAB_DEBIAN_MIRROR."
        raise JazzLabError("this machine's configuration names no Debian mirror", hint=hint)
    return mirrors[0]


def _is_named_like_a_mirror(address: str) -> bool:
    return "debian" in address and not address.startswith(MAKERS_REPOSITORY)


def _debian_keyring(mirror: str, scratch: Path) -> Path:
    """Keys that sign trixie, each vouched for by a key that this machine already trusts.

    Ubuntu 24.04 packages Debian 12's keys, and Debian 12 as updated packages those of trixie.
    """
    keyrings = KEYRINGS
    if not _has_keys(keyrings, "bookworm") and not _has_keys(keyrings, SUITE):
        keyrings = _unpack_keyrings(_ubuntu(), scratch / "from-ubuntu")
    if not _has_keys(keyrings, SUITE):
        bookworm = Source(mirror, "bookworm", keyrings / f"{_DEBIAN_KEYRING}.gpg")
        keyrings = _unpack_keyrings(bookworm, scratch / "from-bookworm")
    return keyrings / f"{_DEBIAN_KEYRING}.gpg"


def _has_keys(keyrings: Path, release: str) -> bool:
    return any(keyrings.glob(f"debian-archive-{release}-*"))


def _ubuntu() -> Source:
    """Ubuntu 24.04 on this machine's mirror. The keys in 22.04 are too old, and one key signs both."""
    keyring, configured = KEYRINGS / "ubuntu-archive-keyring.gpg", _configured()
    for address, suite in configured:
        if (address, f"{suite}-updates") in configured and keyring.is_file():
            return Source(address, "noble", keyring, "universe")
    hint = f"Install the package {_DEBIAN_KEYRING}, or name the keys' file with --debian-key."
    raise JazzLabError("this machine does not have the keys that sign Debian's packages", hint=hint)


def _unpack_keyrings(source: Source, folder: Path) -> Path:
    apt = Apt(folder, [source])
    apt.download([_DEBIAN_KEYRING], folder)
    apt.unpack(next(folder.glob("*.deb")), folder / "root")
    return folder / "root/usr/share/keyrings"
