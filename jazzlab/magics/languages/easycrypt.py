"""An EasyCrypt cell: its sentences go to the prover, and its commands run before or after them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jazzlab.magics import slips
from jazzlab.magics.arguments import CommandError
from jazzlab.magics.editor.cells import is_undone_afterwards, take_commands
from jazzlab.magics.languages.easycrypt_help import complete, inspect
from jazzlab.magics.proofs import Proofs
from jazzlab.magics.usage import Option, Usage
from jazzlab.prover.sentences import between_sentences
from jazzlab.source import Source

if TYPE_CHECKING:
    from jazzlab.magics.session import Session

__all__ = ["complete", "inspect", "is_complete", "is_undone_afterwards", "run", "take_commands"]


USAGE = Usage(
    (
        Option("fails", "The cell is meant to fail: its error is shown, and the notebook goes on"),
        Option("aside", "The cell is checked and then undone"),
        Option("verify", "Checks the required files afresh, and fails if one is refused"),
        Option("no-verify", "Does not check the required files, so later lemmas are only assumed"),
    )
)


def run(session: Session, cell: Source, options: str) -> None:
    arguments = USAGE.parse(options)
    if arguments.words:
        raise CommandError(
            f"%%easycrypt does not understand `{arguments.text}`", hint="Code starts on the next line."
        )
    code, commands = take_commands(cell.text)
    # The sentences run as one. A command before the last of them, such as %extract, may be needed by it.
    end = len(code.rstrip())
    for command in (text for start, text in commands.items() if start < end or not end):
        session.run_command(command)
    if not end:
        return
    proofs, source = session.slot(Proofs), Source(cell.name, code)
    try:
        flags = arguments.flags
        verify = True if "verify" in flags else False if "no-verify" in flags else None
        with slips.in_code(code):
            proofs.run(source, keep="aside" not in flags, must_fail="fails" in flags, verify=verify)
        for command in (text for start, text in commands.items() if start >= end):
            session.run_command(command)
    except BaseException:
        proofs.prover.retract(source)
        raise


def is_complete(code: str) -> bool:
    return between_sentences(take_commands(code)[0])
