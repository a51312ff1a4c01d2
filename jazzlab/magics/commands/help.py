"""Lists the commands, or explains one.

%help
%help call
"""

from jazzlab.display import View
from jazzlab.magics import Arguments, Session, commands


def run(session: Session, line: str) -> None:
    words = Arguments.parse(line).words
    for word in words:
        session.run_command(f"%{word.lstrip('%')} ?")
    if not words:
        rows = [f"%{name:<9}{commands.help_text(name).splitlines()[0]}" for name in commands.names()]
        footer = "Start a cell with %%python, %%jasmin or %%easycrypt to choose its language."
        session.show(View("", "\n".join([*rows, "", footer])))
