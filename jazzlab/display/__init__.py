"""Plain data in, HTML and text out. Each view is a module here, with a template in `templates/`."""

from jazzlab.display.view import View, render

__all__ = ["View", "render"]
