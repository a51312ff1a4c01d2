"""Saves the notebook's program as NAME.jazz, with NAME.s and the C header NAME.h.

%save NAME                     the whole program, as one file that needs no require
%save NAME f g ...             these functions and what they need

In the header a u64 is a uint64_t even where it is an address, and two word results come back as a struct.
"""

from hashlib import sha256
from pathlib import Path

from jazzlab import host
from jazzlab.display.notice import notice
from jazzlab.engines import COMPILERS
from jazzlab.magics import CommandError, Option, Session, Usage
from jazzlab.magics.arguments import unquoted
from jazzlab.source import Remark
from jazzlab.workspace.header import c_header

USAGE = Usage(
    (
        Option("engine", "The compiler", choices=COMPILERS),
        Option("force", "Also replaces files that %save did not write, or that were edited since"),
    )
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    name, *functions = arguments.words or ("",)
    name = unquoted(name).removesuffix(".jazz")
    if not name.rpartition("/")[2].strip("."):
        raise CommandError("%save needs a file name", hint="Write it as in %save poly1305.")
    if not session.workspace.definitions:
        raise CommandError("there is nothing to save", hint="Run a cell that defines a function first.")
    program = session.program(*functions)
    assembly = program.compile(engine=arguments.options.get("engine"))
    stem = session.folder / Path(name).expanduser()
    texts = {".jazz": program.listing.text, ".s": assembly.text, ".h": c_header(program.module, stem.name)}
    files = {Path(f"{stem}{suffix}"): text for suffix, text in texts.items()}
    for path in files:
        if path.exists() and not _is_untouched(path) and "force" not in arguments.flags:
            hint = "Choose another name, or add --force to replace it."
            raise CommandError(f"{path.name} exists, and is not as %save left it", hint=hint)
    for path, text in files.items():
        host.write_file(path, _stamped(text.encode()))
    left_out = () if functions else session.workspace.broken
    remarks = [Remark(f"{broken} is broken, and was left out.") for broken in left_out]
    message = f"Saved {name}.jazz, {name}.s ({assembly.by}) and {name}.h"
    session.show(notice(message, "warn" if remarks else "good", remarks))


def _stamped(content: bytes) -> bytes:
    """A first line, a comment in all three languages, by which a later %save knows its own work."""
    return f"/* Saved by JazzLab (v1 {sha256(content).hexdigest()[:16]}) */\n".encode() + content


def _is_untouched(path: Path) -> bool:
    content = path.read_bytes()
    return content == _stamped(content.partition(b"\n")[2])
