"""Runs apt with a configuration and a state of its own. apt checks every signature and hash."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jazzlab import host
from jazzlab.errors import JazzLabError

_ENVIRONMENT = {"LC_ALL": "C"}
# What apt or dpkg prints, and what it means. The first match wins: a full disk also spoils signatures.
_CAUSES = {
    "No space left|quota exceeded|File too large|enough free space": "the disk is full",
    "not valid yet|is expired": "a package list is out of date, or this machine's clock is wrong",
    "NO_PUBKEY|Missing key": "a repository's signature was not made with the key that was given",
    "BADSIG|EXPKEYSIG|signature|not signed|isn't valid": "a repository's signature is bad or missing",
    "Hash Sum mismatch": "a download does not have the hash that was signed",
    "unexpected size|Error reading from server|Undetermined Error": "a download was cut short or altered",
    r"\b404\b|does not have a Release file": "the server does not have a file that is needed",
    "resolv|connect|Connection|timed out": "the connection to a server failed",
}


class AptFailed(JazzLabError):
    def __init__(self, doing: str, printed: str) -> None:
        cause = next((cause for signs, cause in _CAUSES.items() if re.search(signs, printed)), "apt failed")
        super().__init__(f"could not {doing}: {cause}\n{printed.strip()}")
        self.printed = printed


@dataclass(frozen=True)
class Source:
    """A repository, and the only keys that may sign it."""

    address: str
    suite: str
    keyring: Path
    component: str = "main"


def ask_machine(*command: str) -> str:
    """What an apt command prints under the machine's own configuration."""
    return host.run(command, environment=_ENVIRONMENT).output


def download(address: str, file: Path, seconds: float) -> None:
    """Fetches one file, unverified, through the proxy that the machine's apt uses."""
    options = ["-o", "Acquire::Retries=0", "-o", "APT::Sandbox::User=root"]
    command = ["/usr/lib/apt/apt-helper", *options, "download-file", address, str(file)]
    done = host.run(command, environment=_ENVIRONMENT, limits=host.Limits(seconds))
    if done.status:
        raise AptFailed("download a file", done.errors)


class Apt:
    """Reads the package lists of `sources` into `folder`. To this apt, no package is installed."""

    def __init__(self, folder: Path, sources: Sequence[Source]) -> None:
        self._configuration = folder / "apt.conf"
        for name in ("empty", "state/lists/partial", "cache/archives/partial"):
            (folder / name).mkdir(parents=True)
        entries = (f"deb [signed-by={s.keyring}] {s.address} {s.suite} {s.component}\n" for s in sources)
        host.write_file(folder / "sources.list", "".join(entries))
        host.write_file(folder / "status", "")
        host.write_file(self._configuration, _configuration(folder))
        self.run("read the package lists", "apt-get", "update", "--error-on=any")

    def run(self, doing: str, *command: str, **options: Any) -> str:
        environment = _ENVIRONMENT | {"APT_CONFIG": str(self._configuration)}
        done = host.run(command, environment=environment, **options)
        if done.status:
            raise AptFailed(doing, done.text if "--simulate" in command else done.errors)
        return done.output

    def download(self, packages: Sequence[str], folder: Path, **options: Any) -> None:
        folder.mkdir(exist_ok=True)
        self.run("download the packages", "apt-get", "download", *packages, folder=folder, **options)

    def unpack(self, archive: Path, root: Path) -> None:
        """Extracts a package's files under `root`, and deletes it. None of its scripts is run."""
        self.run(f"unpack {archive.name}", "dpkg-deb", "--extract", str(archive), str(root))
        archive.unlink()


def _configuration(folder: Path) -> str:
    """Of the machine's settings only those of the network are kept, since its hooks write to /var."""
    network = re.findall(r"^Acquire::https?::.*", ask_machine("apt-config", "dump"), re.MULTILINE | re.I)
    settings = {
        **{f"Dir::Etc::{part}": folder / "empty" for part in ("Parts", "SourceParts", "PreferencesParts")},
        **{f"Dir::Etc::{file}": folder / "status" for file in ("Main", "Preferences")},
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::State": folder / "state",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder / "cache",
        "Dir::Log": folder,
        "APT::Architecture": "amd64",
        "APT::Architectures": "amd64",
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": "root",  # Or under root, apt's own user could not reach these folders.
        "Acquire::Languages": "none",
        "Acquire::Retries": "1",
    }
    return "\n".join([*(f'{name} "{value}";' for name, value in settings.items()), *network, ""])
