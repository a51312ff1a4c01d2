"""Runs code for Cortex-M4 and RISC-V: GNU binutils assemble it, and the Unicorn emulator executes it.

It may import `native` for the description of a call's memory, `language` and what is below that.

    image = link(assembly, "arm-m4")
    call(image, "f", [3, 4]).words[0]
"""

from jazzlab.emulator.image import Image, link
from jazzlab.emulator.machine import Outcome, call

__all__ = ["Image", "Outcome", "call", "link"]
