"""Arguments written as Python in terms of the length, for `%bench` and `jazzlab bench`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from jazzlab.bench.candidates import Arguments, randbytes
from jazzlab.errors import JazzLabError
from jazzlab.native.memory import unaligned

HELPERS = {"randbytes": randbytes, "unaligned": unaligned}


def evaluate(expression: str, names: Mapping[str, Any]) -> Any:
    try:
        return eval(expression.strip(), {**HELPERS, **names})
    except JazzLabError:
        raise
    except Exception as error:
        raise _unreadable(expression, error) from None


def arguments_from(expression: str, namespace: Mapping[str, Any]) -> Arguments:
    """The expression is a tuple that may mention `n`, or a function from `n` to a tuple."""

    def arguments(length: int) -> Any:
        value = evaluate(expression, {**namespace, "n": length})
        try:
            return value(length) if callable(value) else value
        except Exception as error:
            raise _unreadable(expression, error) from None

    return arguments


def _unreadable(expression: str, error: Exception) -> JazzLabError:
    cause = error.msg if isinstance(error, SyntaxError) else error
    return JazzLabError(
        f"cannot evaluate `{expression}`: {type(error).__name__}: {cause}",
        hint="This is Python. In arguments, n is the length and randbytes(k) gives k seeded bytes.",
    )
