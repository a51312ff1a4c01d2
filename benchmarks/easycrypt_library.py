"""Has EasyCrypt evaluate every instruction of Jasmin's library, and compares it with our descriptors.

    python benchmarks/easycrypt_library.py [--write] [--library FOLDER] [FAMILY ...]

It fails if the outcome is not that in jazzlab/toolchain/fidelity/library.json, which --write updates.
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from library_sweep import cases, outcome, sweep

from jazzlab import host
from jazzlab.targets import x86
from jazzlab.toolchain.fidelity import library


def case_count(instruction):
    """A vector holds many cases at once, and is slow to evaluate. A count or a selector needs more."""
    widest = max(port.bits for port in (*instruction.inputs, *instruction.outputs))
    has_count = any(port.bits == 8 for port in instruction.inputs[1:]) or instruction.family.startswith("VPS")
    if "CLMUL" in instruction.name:
        return 4
    return {128: 6, 256: 3}.get(widest, 24) * (2 if has_count else 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--library", type=Path)
    options = parser.parse_args()
    chosen = [each for family in options.families or x86.families() for each in x86.families()[family]]
    trials = {each: cases(each, case_count(each)) for each in chosen if each.outputs}
    table, changed = dict(library.entries()), []
    for name, entry in sweep({each: found for each, found in trials.items() if found}, options.library):
        print(name, entry.get("cases", 0), outcome(entry), flush=True)
        if name not in table or outcome(entry) != outcome(table[name]):
            changed.append(name)
        table[name] = entry
        if options.write:
            rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(table[name])}" for name in sorted(table))
            head = '"format": 1, "generated": "by benchmarks/easycrypt_library.py; do not edit"'
            host.write_file(library.TABLE, f'{{{head}, "instructions": {{\n{rows}\n}}}}\n')
    print(f"Not as in the table: {', '.join(changed) or 'none'}")
    return bool(changed) and not options.write


if __name__ == "__main__":
    sys.exit(main())
