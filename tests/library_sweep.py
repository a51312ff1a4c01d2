"""Compares the instructions of Jasmin's EasyCrypt library with our descriptors."""

import random

from easycrypt_evaluation import evaluate
from instruction_helpers import arguments_for, awkward, results_of

from jazzlab.targets.descriptor import FLAGS, Kind
from jazzlab.targets.x86 import crypto
from jazzlab.toolchain.fidelity.library import result_names

_COUNTS = (1, 0, 2, 7, 8, 9, 15, 16, 17, 18, 31, 32, 33, 63, 64, 65, 127, 128, 255)

# The library declares these four and does not define them. With their meaning in FIPS 197 put in, what it
# does define of the AES instructions can be compared.
_AES_PARTS = """
op twice (b : int) = W8.of_int (2 * b) `^` W8.of_int (b %/ 128 * 27).
op times (k : int) (a : W8.t) : W8.t =
  (foldl (fun (s : W8.t * W8.t) i =>
    (if k %/ 2 ^ i %% 2 = 1 then s.`1 `^` s.`2 else s.`1, twice (to_uint s.`2)))
    (W8.zero, a) [0; 1; 2; 3]).`1.
op mixed (row : int list) (s : W128.t) = W16u8.pack16 (map (fun p =>
  foldl W8.(+^) W8.zero
    (map (fun j => times (nth 0 row j) (s \\bits8 (p %/ 4 * 4 + (p + j) %% 4))) [0; 1; 2; 3]))
  (iotared 0 16)).
axiom mix s : MixColumns s = mixed [2; 3; 1; 1] s.
axiom unmix s : InvMixColumns s = mixed [14; 11; 13; 9] s.
axiom box b : Sbox b = W8.of_int ({} %/ 2 ^ (8 * to_uint b)).
axiom unbox b : InvSbox b = W8.of_int ({} %/ 2 ^ (8 * to_uint b)).
hint simplify mix, unmix, box, unbox.
""".format(*(int.from_bytes(bytes(crypto._sbox(inverse)), "little") for inverse in (False, True)))


def cases(instruction, count):
    """Seeded arguments on which the instruction does not trap. A longer list starts with the shorter one."""
    rng, found = random.Random(instruction.name), []
    for attempt in range(40 * count):
        arguments = arguments_for(instruction, rng)
        _steer(instruction, arguments, attempt, rng)
        if arguments not in found and results_of(instruction, arguments) is not None:
            found.append(arguments)
        if len(found) == count:
            break
    return found


def _steer(instruction, arguments, attempt, rng):
    """Puts in what chance would miss: zero, the edges of a count, and a quotient that fits."""
    ports = instruction.inputs
    if attempt == 1:
        arguments[:] = [0] * len(arguments)
    for place, port in enumerate(ports):
        kinds = [form[port.operand].kinds for form in instruction.forms if port.operand is not None]
        is_small = port.bits == 8 and any(Kind.IMMEDIATE in each for each in kinds)
        is_count = place == 1 and instruction.family in ("VPSLL", "VPSRL", "VPSRA")
        if is_small and attempt % 3 == 2:
            arguments[place] = rng.getrandbits(8)
        elif place and (is_small or is_count) and attempt % 3 != 2:
            arguments[place] = _COUNTS[(attempt - attempt // 3) % len(_COUNTS)]
        if place and is_small and ports[0].bits <= 64 and attempt % 4 == 0:
            arguments[place] = 1  # The only count after which OF is defined.
    if instruction.family in ("DIV", "IDIV") and attempt % 2:
        arguments[1] = awkward(ports[1].bits, rng)
        negative = instruction.family == "IDIV" and arguments[1] >> ports[1].bits - 1
        arguments[0] = (1 << ports[0].bits) - 1 if negative else 0


def term(instruction, arguments):
    ports = zip(instruction.inputs, arguments, strict=True)
    words = [
        str(bool(value)).lower() if port.bits == 1 else f"(W{port.bits}.of_int {value})"
        for port, value in ports
    ]
    return " ".join([instruction.name, *words])


def sweep(trials, library=None):
    """`trials` gives lists of arguments by instruction. Yields each one's name and table entry."""
    groups = [[term(instruction, each) for each in arguments] for instruction, arguments in trials.items()]
    answers = evaluate(groups, library, _AES_PARTS if any("AES" in each.name for each in trials) else "")
    for (instruction, arguments), answer in zip(trials.items(), answers, strict=True):
        yield instruction.name, _entry(instruction, arguments, answer)


def _entry(instruction, trials, answer):
    if isinstance(answer, str):
        return {"not evaluated": answer}
    differences = {}
    for arguments, values in zip(trials, answer, strict=True):
        results = zip(
            instruction.outputs,
            results_of(instruction, arguments),
            _aligned(instruction, values),
            strict=True,
        )
        for name, (port, machine, model) in zip(result_names(instruction), results, strict=True):
            model = model and model % (1 << port.bits)
            if machine is not None and model != machine:
                differences.setdefault(name, {"arguments": arguments, "machine": machine, "model": model})
    entry = {"cases": len(trials), "differs": differences, "abstract": "AES" in instruction.name}
    return {key: value for key, value in entry.items() if value}


def _aligned(instruction, values):
    """Newer libraries give BT, BTR and BTS the four flags before ZF, where older ones give CF alone."""
    if instruction.family in ("BT", "BTR", "BTS") and len(values) > len(instruction.outputs):
        return values[FLAGS.index("CF")], *values[4:]
    return values


def outcome(entry):
    """What an entry says, without its examples."""
    return sorted(entry.get("differs", ())) if "cases" in entry else "not evaluated"
