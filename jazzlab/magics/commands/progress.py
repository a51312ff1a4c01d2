"""Shows which exercises are solved, tried and left, and where to go on.

%progress

The course panel, in the left side bar, shows the same, and can download and restore your work.
"""

from jazzlab.course.progress import course_root, is_course, read_progress
from jazzlab.display.progress import progress_view
from jazzlab.magics import CommandError, Session, Usage

USAGE = Usage()


def run(session: Session, line: str) -> None:
    if USAGE.parse(line).words:
        raise CommandError("%progress takes no arguments", hint="Write it as %progress.")
    root = course_root(session.folder)
    session.show(progress_view(read_progress(root), session.folder if is_course(root) else None))
