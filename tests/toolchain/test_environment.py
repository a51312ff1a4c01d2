import os
import threading

import pytest

from jazzlab.toolchain.tools import run


@pytest.mark.needs("jasminc")
def test_a_tool_starts_while_another_thread_changes_the_environment():
    finished = threading.Event()

    def churn():
        while not finished.is_set():
            for change in (lambda name: os.putenv(name, "1"), os.unsetenv):
                for number in range(50):
                    change(f"JAZZLAB_TEST_{number}")

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        assert [run("jasminc", ["-version"], "").status for _ in range(25)] == [0] * 25
    finally:
        finished.set()
        thread.join()
