"""Finds and drives the official Jasmin tools."""

from jazzlab.toolchain.compiler import ARCHITECTURES, accepts, compile_listing
from jazzlab.toolchain.constant_time import check_ct
from jazzlab.toolchain.extraction import Extraction, extract
from jazzlab.toolchain.reference import evaluate
from jazzlab.toolchain.safety import check_safety
from jazzlab.toolchain.tools import label, versions

__all__ = [
    "ARCHITECTURES",
    "Extraction",
    "accepts",
    "check_ct",
    "check_safety",
    "compile_listing",
    "evaluate",
    "extract",
    "label",
    "versions",
]
