"""Signed APT repositories of small dummy packages, served on loopback."""

import hashlib
import shutil
import subprocess
import threading
from contextlib import contextmanager
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from jazzlab.settings import can_install_tools

needs_apt = pytest.mark.skipif(
    not (can_install_tools() and all(map(shutil.which, ("apt-get", "dpkg-deb", "gpg")))),
    reason="needs Linux on x86-64 with apt, dpkg and gpg",
)


def _output(*command, given=None):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


class Signer:
    """A new OpenPGP key, whose public half is in `keyring` and, armoured, in `armoured`."""

    def __init__(self, home):
        self._home, self._gpg = home, ("gpg", "--homedir", home, "--batch", "--passphrase", "")
        _output(*self._gpg, "--quick-generate-key", "Test archive", "ed25519", "sign", "never")
        self.keyring, self.armoured = home / "public.gpg", home / "public.pgp"
        self.keyring.write_bytes(_output(*self._gpg, "--export"))
        self.armoured.write_bytes(_output(*self._gpg, "--export", "--armor"))

    def sign(self, text):
        return _output(*self._gpg, "--clearsign", "--digest-algo", "SHA256", given=text.encode())

    def close(self):
        _output("gpgconf", "--homedir", self._home, "--kill", "gpg-agent")


def build_package(folder, name, version, files, depends=""):
    """`files` maps each path to its text or bytes. All are executable."""
    tree, archive = folder / f"{name}_{version}", folder / f"{name}_{version}_amd64.deb"
    fields = {"Package": name, "Version": version, "Architecture": "amd64", "Maintainer": "Test"}
    fields |= {"Installed-Size": "1000", "Depends": depends, "Description": "A dummy"}
    control = "".join(f"{field}: {value}\n" for field, value in fields.items() if value)
    for path, content in {"DEBIAN/control": control, **files}.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_bytes(content.encode() if isinstance(content, str) else content)
        (tree / path).chmod(0o755)
    (tree / "DEBIAN").chmod(0o755)
    _output("dpkg-deb", "-Zgzip", "--root-owner-group", "--build", tree, archive)
    return archive


def publish(folder, archives, signer, suite="trixie", component="main"):
    (folder / "pool").mkdir(parents=True, exist_ok=True)
    index = b""
    for archive in archives:
        content = Path(shutil.copy(archive, folder / "pool")).read_bytes()
        index += _output("dpkg-deb", "--field", archive)
        index += f"Filename: pool/{archive.name}\nSize: {len(content)}\n".encode()
        index += f"SHA256: {hashlib.sha256(content).hexdigest()}\n\n".encode()
    listed = f"{component}/binary-amd64/Packages"
    (folder / "dists" / suite / listed).parent.mkdir(parents=True, exist_ok=True)
    (folder / "dists" / suite / listed).write_bytes(index)
    release = f"Codename: {suite}\nDate: {formatdate(usegmt=True)}\nArchitectures: amd64\n"
    release += (
        f"Components: {component}\nSHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} {listed}\n"
    )
    (folder / "dists" / suite / "InRelease").write_bytes(signer.sign(release))


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        return self.send_error(self.server.refusal) if self.server.refusal else super().send_head()

    def copyfile(self, source, destination):
        destination.write(self.server.alter(self.path, source.read()))

    def log_message(self, *_):
        self.server.requests.append(self.path)


@contextmanager
def serving(folder):
    """A server with its `address` and `requests`.

    `alter(path, content)` gives what it really sends, unless `refusal` is set to an HTTP status.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.address, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.alter, server.refusal = lambda path, content: content, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
