"""The function that an official checker is asked about, as the embedded front end reads it."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import Listing, load, typecheck
from jazzlab.source import Source, Span


class Subject:
    def __init__(self, listing: Listing, name: str) -> None:
        self._listing = listing
        module = typecheck(load(Source.of(listing.text)))
        if name not in module.functions:
            error = module.errors.get(name, JasminError(f"there is no function `{name}`"))
            raise JasminError(error.message, error.span and self.locate(error.span), hint=error.hint)
        self.function = module.functions[name]
        self.span = self.locate(self.function.span)

    def locate(self, span: Span) -> Span | None:
        """The user's own line, for a place in `function`."""
        return self._listing.locate(span.line)
