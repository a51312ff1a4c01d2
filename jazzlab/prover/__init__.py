"""Runs EasyCrypt one sentence at a time, and works out what each lemma rests on.

    with ProofSession(folder) as session:
        outcome = session.run(Source.of("lemma easy : true by done."))
    assert outcome.failure is None and not outcome.end.trust.assumptions

`session` holds the accepted cells as a chain of `steps`. It cuts text into `sentences`, and has them answered
by the real EasyCrypt (`live`, through `driver`) or, where there is none, by `recordings`. `replies` and
`goals` parse the answers. `trust` tracks assumptions, with `axioms` and `unsound`. `theories` finds what
`require` loads, `required` checks those files, and `models` makes theories from Jasmin code. `hints`,
`suggestions` and `names` help the user, and decide nothing.

It may import `host`, and `language` and `toolchain` for the models. It returns plain data, and no HTML.
"""
