"""Shows two EasyCrypt games side by side, or a chain of hops with what each costs.

%games G H                     two modules, or two procedures such as G.main, with changed lines marked
%games first_hop second_hop    the chain that these lemmas of the notebook make

A hop's lemma concludes Pr[G] = Pr[H], Pr[G] <= Pr[H] + cost, or the same cost for the absolute difference.
The last may bound Pr[G] outright. Where one hop does not end at the next one's start, the chain shows a gap.
"""

from jazzlab.display.games import chain_view, pair_view
from jazzlab.magics import CommandError, Session, Usage
from jazzlab.magics.proofs import Proofs
from jazzlab.prover.games import Games

USAGE = Usage()


def run(session: Session, line: str) -> None:
    names = USAGE.parse(line).words
    prover = session.slot(Proofs).prover
    games = Games(prover.history())
    if len(names) == 2 and all(name[0].isupper() for name in names):
        session.show(pair_view((names[0], names[1]), *map(games.code, names)))
        return
    if not names or any(name[0].isupper() for name in names):
        raise CommandError(
            "%games needs two modules, or some lemmas", hint="Write it as in %games G H, or %games first_hop."
        )
    hops = [games.hop(name) for name in names]
    if early := next((hop for hop in hops[:-1] if hop.right is None), None):
        raise CommandError(f"{early.lemma} is about one game, so it can only come last")
    session.show(chain_view(games, hops, recorded=prover.live is None))
