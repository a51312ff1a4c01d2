"""Tells which vector extension a call really runs, from the first bytes of sampled instructions."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from jazzlab.native.invocation import Invocation
from jazzlab.native.script import Script
from jazzlab.native.stopwatch import Stopwatch

Encoding = Literal["AVX-512", "256-bit", "other"]

_SAMPLES = 200
_NANOSECONDS_APART = 100_000
_EVEX, _LONG_VEX, _SHORT_VEX = 0x62, 0xC4, 0xC5
_VEX_WIDE = 0x04
"""The bit L, in the last byte of a VEX prefix."""


def sampled_encodings(call: Invocation) -> Counter[Encoding]:
    """How many samples fell on each kind of instruction."""
    with Stopwatch() as stopwatch:
        stopwatch.make_room([call])
        script = Script()
        heads = [script.read(address, 3) for address in stopwatch.sample(call, _SAMPLES, _NANOSECONDS_APART)]
        reply = stopwatch.run(script)
    return Counter(_encoding(reply[head]) for head in heads)


def _encoding(head: bytes) -> Encoding:
    if head[0] == _EVEX:
        return "AVX-512"
    last = {_SHORT_VEX: head[1], _LONG_VEX: head[2]}.get(head[0], 0)
    return "256-bit" if last & _VEX_WIDE else "other"
