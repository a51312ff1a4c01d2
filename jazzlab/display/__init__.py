"""Turns results into what a notebook shows: HTML, plain text and plots.

Each view is a function in a module here, with an autoescaped template in `templates/`. It takes the frozen
dataclasses of the lower layers and returns a `View`. This package may import `workspace` and what lies below
it, and `course` only for type annotations. It never talks to a kernel.

    view = notice("Saved f.jazz", tone="good")
    view.bundle()  # {"text/plain": ..., "text/html": ...}
"""

from jazzlab.display.view import View, render

__all__ = ["View", "render"]
