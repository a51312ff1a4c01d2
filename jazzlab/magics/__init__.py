"""JazzLab inside IPython: the commands, the cell languages, and errors without tracebacks."""

from jazzlab.magics.arguments import Arguments, CommandError
from jazzlab.magics.extension import load_ipython_extension, session_of
from jazzlab.magics.session import Session

__all__ = ["Arguments", "CommandError", "Session", "load_ipython_extension", "session_of"]
