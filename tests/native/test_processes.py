"""Nothing is left behind, however the parent ends."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from jazzlab.native.library import build_once

pytestmark = pytest.mark.needs("native")

SPINNER = """
from jazzlab import Program
p = Program('''
export fn spin(reg u64 n) -> reg u64 { n = n; while (n != 0) { n |= 1; } return n; }
''')
p.call("spin", 0, engine="embedded")
try:
    print("ready", flush=True)
    p.call("spin", 1, engine="embedded")
except KeyboardInterrupt:
    print("then", p.call("spin", 0, engine="embedded"), flush=True)
"""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_to_the_group_ends_an_endless_loop(how, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", SPINNER],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            assert parent.stdout.readline() == "ready\n"
            (worker,) = psutil.Process(parent.pid).children()
            eventually(lambda: worker.cpu_times().user > 0.03)
            os.killpg(parent.pid, how)
            assert parent.stdout.read() == ("then 0\n" if how == signal.SIGINT else "")
        finally:
            parent.kill()
    eventually(lambda: gone(worker))
    assert not list(tmp_path.iterdir())


def test_a_damaged_or_unwritable_cache_only_costs_a_build(tmp_path, monkeypatch):
    source = tmp_path / "one.c"
    source.write_text("int one(void) { return 1; }")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    image = build_once([source], ["-c"])
    (kept,) = (tmp_path / "jazzlab").iterdir()
    kept.write_bytes(kept.read_bytes()[:-10])
    assert build_once([source], ["-c"]) == image
    monkeypatch.setenv("XDG_CACHE_HOME", str(source))
    assert build_once([source], ["-c"]) == image
