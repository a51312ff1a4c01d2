"""JazzLab inside IPython: the notebook commands, the cell languages, completion and readable errors.

Both kernels and `%load_ext jazzlab` are built on it. It may import every package but `cli`.

    session = session_of(get_ipython())
    session.run_command("%call f(1, 2) --engine interpreter")
"""

from jazzlab.magics.arguments import Arguments, CommandError
from jazzlab.magics.extension import load_ipython_extension, session_of
from jazzlab.magics.session import Session
from jazzlab.magics.usage import Option, Usage

__all__ = ["Arguments", "CommandError", "Option", "Session", "Usage", "load_ipython_extension", "session_of"]
