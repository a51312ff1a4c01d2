"""Skips tests whose tools are missing, and keeps property tests seeded."""

import shutil

import pytest
from hypothesis import settings

from jazzlab.settings import toolchain_mode

OFFICIAL_TOOLS = {"jasminc", "jasmin-ct", "jasmin2ec", "easycrypt"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    for need in (need for mark in item.iter_markers("needs") for need in mark.args):
        if need in OFFICIAL_TOOLS:
            _check_tool(need)
        else:
            _check_machine(need)


def _check_tool(tool):
    mode = toolchain_mode()
    if mode == "none" or shutil.which(tool) is None:
        (pytest.fail if mode == "required" else pytest.skip)(f"needs the official {tool}")


def _check_machine(need):
    from jazzlab.native.machine import cannot_run

    if reason := cannot_run(() if need == "native" else (need,)):
        pytest.skip(reason)
