"""Variants of a call that keep its public arguments and change its secrets."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import Any

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.language.arguments import Buffer, bind
from jazzlab.language.security import PUBLIC, signature
from jazzlab.language.types import BOOL, ArrayType, Storage, WordType
from jazzlab.native.memory import unaligned
from jazzlab.words.concrete import signed


class SecretInputs:
    """The contents of memory are always secret. Other arguments are, unless the signature says `public`.

    Where it says nothing, an array is taken to be secret and a word, which may be a length, to be public.
    """

    def __init__(self, function: ir.Function, args: Sequence[Any]) -> None:
        self._function, self._args, self._bound = function, args, bind(function, args)
        declared = signature(function)
        levels = declared.parameters if declared else [None] * len(args)
        self._secret = [
            isinstance(value, Buffer)
            or (
                var.storage is not Storage.INLINE
                and (isinstance(value, bytes) if level is None else level != PUBLIC)
            )
            for var, value, level in zip(function.parameters, self._bound, levels, strict=True)
        ]
        names = [
            f"the bytes at {var.name}" if isinstance(value, Buffer) else var.name
            for var, value, secret in zip(function.parameters, self._bound, self._secret, strict=True)
            if secret
        ]
        if not names:
            hint = 'Pass a buffer, or mark an argument in a signature: #[ct = "secret * public -> secret"].'
            raise JasminError(
                f"this call of `{function.name}` has no secret to vary", function.span, hint=hint
            )
        basis = (
            f"the signature {declared}" if declared else "no #[ct] signature, so words are taken as public"
        )
        self.covers: tuple[str, ...] = (
            f"{basis}; secret here: {', '.join(names)}; the other arguments only as given",
        )
        pointers: dict[Buffer, list[str]] = {}
        for var, bound in zip(function.parameters, self._bound, strict=True):
            if isinstance(bound, Buffer):
                pointers.setdefault(bound, []).append(var.name)
        self.shared = [" and ".join(names) for names in pointers.values() if len(names) > 1]
        """Each group of parameters that point to one buffer, in words."""
        self.covers += tuple(f"{names} are one buffer" for names in self.shared)

    def separated(self) -> list[Any]:
        """The given arguments, with a copy of its buffer for each pointer."""
        return [
            _like(bound.data, bytes(bound.data)) if isinstance(bound, Buffer) else value
            for value, bound in zip(self._args, self._bound, strict=True)
        ]

    def drawn(self, generator: random.Random) -> list[Any]:
        return self._with(generator.randbytes)

    def filled(self, byte: int) -> list[Any]:
        return self._with(lambda size: bytes([byte]) * size)

    def _with(self, make: Callable[[int], bytes]) -> list[Any]:
        values = list(self._args)
        buffers: dict[Buffer, bytes | bytearray] = {}  # Arguments that are one buffer stay one.
        for number, (var, bound) in enumerate(zip(self._function.parameters, self._bound, strict=True)):
            if isinstance(bound, Buffer):
                values[number] = buffers.setdefault(bound, _like(bound.data, make(len(bound.data))))
            elif not self._secret[number]:
                continue
            elif isinstance(var.type, ArrayType):
                values[number] = make(var.type.size)
            elif isinstance(var.type, WordType):
                word = int.from_bytes(make(var.type.size), "little")
                values[number] = signed(word, var.type.bits) if var.type.kind == "si" else word
            elif var.type == BOOL:
                values[number] = make(1)[0] & 1
        return values


def _like(original: bytes | bytearray, contents: bytes) -> bytes | bytearray:
    """As writable and as unaligned as the original, so that only the contents differ."""
    by = getattr(original, "misalignment", 0)
    return unaligned(bytearray(contents), by) if isinstance(original, bytearray) else unaligned(contents, by)
