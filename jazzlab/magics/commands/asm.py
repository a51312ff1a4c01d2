"""Shows source beside assembly, with matching lines in one colour.

%asm f
%asm                           every export function

For code that is not also valid on x86-64, start its cell with %%jasmin --arch arm-m4. The view stops at
3,000 lines.
"""

from jazzlab import targets
from jazzlab.display.assembly import assembly_view
from jazzlab.engines import COMPILERS
from jazzlab.magics import CommandError, Option, Session, Usage

USAGE = Usage(
    (
        Option("engine", "The compiler; jasminc where it is installed", choices=(*COMPILERS, "both")),
        Option(
            "arch", "Other targets than x86-64 need jasminc", choices=targets.NAMES, default=targets.DEFAULT
        ),
    ),
    "names",
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    engine = arguments.options.get("engine")
    arch = arguments.options["arch"]
    if not arguments.words and not any(map(session.workspace.is_exported, session.workspace.functions)):
        raise CommandError("there is no export function to show", hint="Name a function, as in %asm f.")
    for name in arguments.words or (None,):
        program = session.program(name) if name else session.program()
        for each in COMPILERS if engine == "both" else (engine,):
            assembly = program.compile(name, engine=each, arch=arch)
            session.show(assembly_view(assembly, f"{name or 'The whole program'} for {arch}"))
