"""Tries newly installed tools, from Jasmin source to a proof by each solver."""

from __future__ import annotations

from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError

_SECONDS = 600
_PROGRAM = """\
#[ct = "secret -> secret"]
export fn low_byte(reg u64 x) -> reg u64 {
  stack u64[1] kept;
  reg u64 y;
  kept[0] = x;
  y = kept[0];
  y &= 255;
  return y;
}
"""
_PRELUDE = """\
require import AllCore IntDiv.
from Jasmin require import JModel_x86.
require import Trial.
timeout 60.
"""
_LEMMA = """
prover ["{solver}"].
lemma small_by_{solver} : hoare [M.low_byte : true ==> W64.to_uint res < 256].
proof.
proc; auto => &hr.
by rewrite (W64.to_uint_and_mod 8) //=; smt().
qed.
"""
_STEPS = {
    "compile a function": ("jasminc", "-o", "trial.s", "trial.jazz"),
    "check it for constant time": ("jasmin-ct", "trial.jazz"),
    "extract it": ("jasmin2ec", "-o", "Trial.ec", "trial.jazz"),
    "find the solvers": ("easycrypt", "why3config", "-why3", "why3.conf"),
    "prove a lemma about it": ("easycrypt", "compile", "-why3", "why3.conf", "Proof.ec"),
}


def try_tools(launchers: Path) -> None:
    with host.temporary_folder() as folder:
        host.write_file(folder / "trial.jazz", _PROGRAM)
        lemmas = (_LEMMA.format(solver=solver) for solver in ("Z3", "CVC5"))
        host.write_file(folder / "Proof.ec", _PRELUDE + "".join(lemmas))
        # The user's own EasyCrypt settings may name another library, or solvers that are not here.
        environment = {"XDG_CONFIG_HOME": str(folder), "EC_IDIRS": ".", "EC_RDIRS": "."}
        for step, (program, *arguments) in _STEPS.items():
            command = [str(launchers / program), *arguments]
            done = host.run(command, folder=folder, environment=environment, limits=host.Limits(_SECONDS))
            if done.status:
                raise JazzLabError(f"the new tools could not {step}\n{program}: {done.text[-2000:]}")
