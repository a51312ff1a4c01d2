"""Differential testing, for `jazzlab compare`: runs Jasmin files through the embedded engine and the official
tools.

It may import `program` and the packages below it.

    for path in find_files([Path("examples")]):
        print(path, compare_file(path).differences)
"""

from jazzlab.comparison.acceptance import Acceptance
from jazzlab.comparison.files import Comparison, compare_file, find_files

__all__ = ["Acceptance", "Comparison", "compare_file", "find_files"]
