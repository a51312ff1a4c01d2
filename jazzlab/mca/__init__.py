"""Asks llvm-mca, LLVM's simulator of x86-64 pipelines, what machine code costs on a named processor.

All that comes from here is modelled, not measured. It may import `host` and the packages below it.

    loop = model_loop("imulq %rbx, %rax\\ndecq %rcx\\njne top", processor("skylake"))
    loop.cycles, loop.limit  # about 3 for each pass, and "chain"
"""

from jazzlab.mca.choice import choose
from jazzlab.mca.loop import LoopModel, model_loop
from jazzlab.mca.models import Processor, processor, processors, this_processor
from jazzlab.mca.path import model_path
from jazzlab.mca.tool import BLIND_SPOTS, Missing

__all__ = [
    "BLIND_SPOTS",
    "LoopModel",
    "Missing",
    "Processor",
    "choose",
    "model_loop",
    "model_path",
    "processor",
    "processors",
    "this_processor",
]
