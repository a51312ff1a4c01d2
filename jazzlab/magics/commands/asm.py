"""Shows source beside assembly, with matching lines in one colour.

%asm f                         with no name, every export function
    --engine embedded|jasminc|both
    --arch x86-64|arm-m4|riscv     other targets than x86-64 need jasminc

For code that is not also valid on x86-64, start its cell with %%jasmin --arch arm-m4.
"""

from jazzlab.display.assembly import assembly_view
from jazzlab.engines import COMPILERS
from jazzlab.magics import Arguments, CommandError, Session
from jazzlab.toolchain import ARCHITECTURES


def run(session: Session, line: str) -> None:
    arguments = Arguments.parse(line, options=("engine", "arch"))
    engine = arguments.choice("engine", (*COMPILERS, "both"))
    arch = arguments.choice("arch", ARCHITECTURES) or "x86-64"
    if not arguments.words and not any(map(session.workspace.is_exported, session.workspace.functions)):
        raise CommandError("there is no export function to show", hint="Name a function, as in %asm f.")
    for name in arguments.words or (None,):
        program = session.program(name) if name else session.program()
        for each in COMPILERS if engine == "both" else (engine,):
            assembly = program.compile(name, engine=each, arch=arch)
            session.show(assembly_view(assembly, f"{name or 'The whole program'} for {arch}"))
