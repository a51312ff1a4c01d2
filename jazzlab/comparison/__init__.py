"""Puts Jasmin files through the embedded engine and the official tools, and notes where they differ."""

from jazzlab.comparison.acceptance import Acceptance
from jazzlab.comparison.files import Comparison, compare_file, find_files

__all__ = ["Acceptance", "Comparison", "compare_file", "find_files"]
