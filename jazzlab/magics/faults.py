"""Keeps Python tracebacks away from people who are not writing Python."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jazzlab.errors import JazzLabError


class InternalError(JazzLabError):
    """A fault in JazzLab itself."""


@contextmanager
def readable_faults() -> Iterator[None]:
    """Lets out nothing but a `JazzLabError` or an interrupt."""
    try:
        yield
    except JazzLabError:
        raise
    except KeyboardInterrupt as interrupt:
        # IPython shows this in place of the traceback.
        vars(interrupt)["_render_traceback_"] = lambda: ["Interrupted. Earlier cells still hold."]
        raise
    except Exception as error:
        if os.environ.get("JAZZLAB_DEBUG"):
            raise
        if isinstance(error, OSError) and error.filename:
            raise JazzLabError(f"{error.filename}: {error.strerror}") from error
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        raise InternalError(
            f"JazzLab failed with {type(error).__name__}: {error} ({place})",
            hint="This is a fault in JazzLab, not in your code. JAZZLAB_DEBUG=1 shows where it came from.",
        ) from error
