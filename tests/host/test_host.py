"""Child processes end with all that they started, and files are written whole."""

import sys
import time

import psutil
import pytest

from jazzlab import JazzLabError, host
from jazzlab.errors import Unavailable
from jazzlab.host.family import is_alive


def has_ended(pid):
    return not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))


def test_a_command_gives_its_status_and_both_streams():
    command = ["sh", "-c", 'cat; echo "$WORD" >&2; exit 3']
    finished = host.run(command, standard_input="é\n", environment={"WORD": "a; b"})
    assert finished == host.Finished(3, "é\n", "a; b\n")


def test_a_missing_program_is_named():
    with pytest.raises(Unavailable, match="`no-such-program` could not start"):
        host.run(["no-such-program"])


def test_the_time_limit_stops_an_endless_command():
    with pytest.raises(host.TimedOut, match=r"sleep was stopped after 0\.1 seconds"):
        host.run(["sleep", "600"], limits=host.Limits(seconds=0.1))


def test_the_memory_limit_counts_a_grandchild():
    greedy = "import time; kept = b'x' * 200_000_000; time.sleep(600)"
    with pytest.raises(host.OutOfMemory, match="100 MB"):
        host.run(["sh", "-c", '"$0" -c "$1"; true', sys.executable, greedy], limits=host.Limits(300, 100))


def test_what_a_command_leaves_running_is_killed():
    assert has_ended(int(host.run(["sh", "-c", "sleep 600 & echo $!"]).output))


def test_closing_a_child_kills_a_descendant_that_left_its_session(tmp_path):
    leaver = "import os, time; os.setsid(); open('started', 'w'); time.sleep(600)"
    with host.Child(["sh", "-c", '"$0" -c "$1"; true', sys.executable, leaver], folder=tmp_path) as child:
        while not (tmp_path / "started").exists():
            assert child.running
            time.sleep(0.01)
        (descendant,) = psutil.Process(child.process.pid).children()
    assert has_ended(descendant.pid)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    host.write_file(tmp_path / "notes.txt", "old")
    with pytest.raises(UnicodeEncodeError):
        host.write_file(tmp_path / "notes.txt", "\ud800")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"notes.txt": "old"}


def test_a_file_that_is_not_utf8_is_named_with_its_line(tmp_path):
    (tmp_path / "old.ec").write_bytes(b"fine\n\xe9\n")
    with pytest.raises(JazzLabError, match=r"line 2 of .*old\.ec is not UTF-8"):
        host.read_text(tmp_path / "old.ec")


def test_a_damaged_cache_entry_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert host.cached("key", lambda: b"first") == host.cached("key", lambda: b"second") == b"first"
    (entry,) = host.cache_folder().iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert host.cached("key", lambda: b"third") == b"third"


def test_memory_that_forks_share_with_a_large_parent_is_not_held_against_them():
    inherited = b"x" * 300_000_000

    def fork_again():
        return host.run_forked(lambda: time.sleep(1.5) or len(inherited), host.Limits(), "the inner one")

    assert host.run_forked(fork_again, host.Limits(megabytes=100), "the outer one") == len(inherited)


def test_the_memory_limit_counts_what_a_fork_of_a_fork_takes():
    def fork_again():
        host.run_forked(lambda: (b"x" * 200_000_000, time.sleep(600)), host.Limits(), "the inner one")

    with pytest.raises(host.OutOfMemory, match="the outer one"):
        host.run_forked(fork_again, host.Limits(300, 100), "the outer one")
