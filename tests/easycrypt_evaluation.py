"""Has EasyCrypt compute closed terms over Jasmin's words.

The library hides most definitions from reduction. The lemmas here, which EasyCrypt proves first, rewrite
every word to the form `of_int n`. They assume nothing, so a result follows from the library alone.
"""

import os
import re
import signal
import threading
from contextlib import closing

from jazzlab import host
from jazzlab.prover.driver import Driver
from jazzlab.prover.installation import Installation
from jazzlab.prover.sentences import split
from jazzlab.settings import find_tool
from jazzlab.source import Source

SIZES = (8, 16, 32, 64, 128, 256)
_SECONDS_PER_TERM = 40

_PRELUDE = """
require import AllCore IntDiv List BitEncoding.
from Jasmin require import JModel_x86.
import SLH64 BS2Int.
op shown ['a] : 'a -> bool.
op number (bits : bool list) : int =
  with bits = [] => 0
  with bits = b :: rest => b2i b + 2 * number rest.
op joined (base : int) (digits : int list) : int =
  with digits = [] => 0
  with digits = d :: rest => d + base * joined base rest.
lemma numberE bits : bs2int bits = number bits.
proof. by elim: bits => [|b rest ih]; [rewrite bs2int_nil | rewrite bs2int_cons ih]. qed.
lemma map_filter (f p : int -> bool) s :
  map f (filter p s) = flatten (map (fun i => if p i then [f i] else []) s).
proof. by elim: s => [|i s ih] //=; rewrite flatten_cons -ih; case: (p i). qed.
"""

# A rule is a statement and its proof.
_POWER = "move=> h; rewrite -pow2_{0} -Ring.IntID.exprD_nneg 1:// 1:subz_ge0 1://; congr; ring"
_GENERAL_RULES = [
    *((f"i : {k} <= i => 2 ^ i = {2**k} * 2 ^ (i - {k})", _POWER.format(k)) for k in (64, 8)),
    # Reduction does not decide whether two negative numbers are equal.
    ("(x y : int) : x < y => (x = y) = false", "case: (x = y) => // ->; rewrite ltzz"),
    ("(x y : int) : y < x => (x = y) = false", "case: (x = y) => // ->; rewrite ltzz"),
    ("i n : iota_ i n = iotared i n", "rewrite iotaredE"),
    ("n x : n = 0 => int2bs n x = []", "move=> ->; rewrite int2bs0s"),
    ("n x : 0 < n => int2bs n x = (x %% 2 <> 0) :: int2bs (n - 1) (x %/ 2)", "move=> h; rewrite int2bs_cons"),
]
# {W} is the theory of words of {n} bits, and {m} is 2 ** n.
_WORD_RULES = [
    (
        "f : {W}.init f = {W}.of_int (number (map f (iotared 0 {n})))",
        "rewrite -numberE -({W}.to_uintK ({W}.init f)) {W}.to_uintE; apply congr1; apply congr1;"
        " rewrite {W}.w2bitsE iotaredE /mkseq; apply eq_in_map => i /mem_iota h;"
        " apply {W}.initiE; rewrite andaE",
    ),
    (  # The premise keeps the rule from unfolding a power under a binder.
        "x (i : int) : 0 <= `|i| =>"
        " ({W}.of_int x).[i] = if 0 <= i < {n} then x %% {m} %/ 2 ^ i %% 2 <> 0 else false",
        "move=> _; rewrite {W}.get_to_uint {W}.of_uintK; case: (0 <= i < {n})",
    ),
    ("x y : ({W}.of_int x = {W}.of_int y) = (x %% {m} = y %% {m})", "rewrite {W}.to_uint_eq !{W}.of_uintK"),
    ("x : {W}.to_uint ({W}.of_int x) = x %% {m}", "rewrite {W}.of_uintK"),
    (
        "a : {W}.w2bits a = int2bs {n} ({W}.to_uint a)",
        "rewrite {W}.to_uintE -{{1}}(bs2intK ({W}.w2bits a)) {W}.size_w2bits",
    ),
    ("a b : {W}.(+^) a b = {W}.map2 Bool.(^^) a b", "rewrite {W}.xorE"),
    (r"a b : {W}.andw a b = {W}.map2 (/\) a b", "rewrite {W}.andE"),
    (r"a b : {W}.orw a b = {W}.map2 (\/) a b", "rewrite {W}.orE"),
    ("a : {W}.invw a = {W}.map [!] a", "rewrite {W}.invE"),
    ("a : {W}.([-]) a = {W}.ulift1 Int.([-]) a", "rewrite {W}.oppE"),
    (  # Reduction would follow both branches of `filter` at every bit.
        "(a b : {W}.t) : {W}.ALU.PEXT_{n} a b ="
        " {W}.bits2w (flatten (map (fun i => if b.[i] then [a.[i]] else []) (iota_ 0 {n})))",
        "rewrite -(map_filter (fun i => a.[i]) (fun i => b.[i]))",
    ),
    (r"a b : {W}.(\udiv) a b = {W}.ulift2 (%/) a b", "rewrite {W}.udivE"),
    (r"a b : {W}.(\umod) a b = {W}.ulift2 (%%) a b", "rewrite {W}.umodE"),
    (r"a b : {W}.(\sdiv) a b = {W}.slift2 (\zquot) a b", "rewrite {W}.sdivE"),
    (r"a b : {W}.(\smod) a b = {W}.slift2 (\zrem) a b", "rewrite {W}.smodE"),
]
# {V} sees a word of {W} as {count} lanes of {lane} bits. This rule is only for speed: it guesses the
# packed word by arithmetic, and checks the guess by unpacking it.
_GUESS = "{W}.of_int (joined {base} (map W{lane}.to_uint ({V}.Pack.to_list lanes)))"
_LANE_RULES = [
    (
        "lanes : {V}.Pack.all_eq ({V}.unpack{lane} (" + _GUESS + ")) lanes =>"
        " {V}.pack{count}_t lanes = " + _GUESS,
        "move/{V}.Pack.all_eq_eq => {{1}}<-; apply {V}.unpack{lane}K",
    ),
]
# The library's own equations for the operators whose definitions it hides.
_GENERAL_EQUATIONS = "hadd_nil hadd_cons2 ShiftRowsE InvShiftRowsE AESDECE AESDECLASTE AESENCE AESENCLASTE"
_WORD_EQUATIONS = (
    "to_sintE oneE uleE ultE sleE sltE addcE subcE muluE wlsrE wlslE sarE rorE rolE mapE map2E setE bits2wE"
    " SHIFT.ROR_{n}_E SHIFT.ROL_{n}_E"
)
_LANE_EQUATIONS = "bits{lane}E unpack{lane}E mapE map2E Pack.init_of_list Pack.mapE Pack.map2E Pack.to_listE"


def _script():
    rules, equations = list(_GENERAL_RULES), _GENERAL_EQUATIONS.split()
    for n in SIZES:
        word = {"W": f"W{n}", "n": n, "m": 2**n}
        rules += [[part.format(**word) for part in rule] for rule in _WORD_RULES]
        equations += [f"W{n}.{name}" for name in _WORD_EQUATIONS.format(**word).split()]
        for lane in SIZES[: SIZES.index(n)]:
            view = {**word, "V": f"W{n // lane}u{lane}", "lane": lane, "count": n // lane, "base": 2**lane}
            rules += [[part.format(**view) for part in rule] for rule in _LANE_RULES]
            equations += [f"{view['V']}.{name}" for name in _LANE_EQUATIONS.format(**view).split()]
    lemmas = [
        f"lemma rule{k} {statement}.\nproof. by {proof}. qed." for k, (statement, proof) in enumerate(rules)
    ]
    hints = [f"hint simplify {name}." for name in (*(f"rule{k}" for k in range(len(rules))), *equations)]
    return [_PRELUDE, *lemmas, *hints]


def evaluate(groups, library=None, given=""):
    """For each group of terms of one type, each term's value as a tuple. None is `undefined_flag`.

    A group that EasyCrypt refuses or cannot reduce gets its message instead. `library` is a folder with
    Jasmin's theories, and `given` is EasyCrypt text that goes before the terms.
    """
    executable = find_tool("easycrypt")
    with host.temporary_folder() as folder:
        library = library or Installation(executable, folder).jasmin_library
        driver = Driver([executable, "cli", "-emacs", "-I", f"Jasmin:{library}"], folder, {})
        with closing(driver):
            for sentence in split(Source.of("\n".join([*_script(), given]))):
                errors = driver.send(sentence.span.text).errors
                assert "[error" not in errors, (sentence.span.text, errors)
            yield from (_reduced(driver, terms) for terms in groups)


def _reduced(driver, terms):
    level = driver.level
    answer = driver.send(f"lemma value : shown [{'; '.join(terms)}].")
    if "[error" not in answer.errors:
        # A term that does not reduce can grow without end.
        watchdog = threading.Timer(_SECONDS_PER_TERM * len(terms), os.kill, (driver.pid, signal.SIGINT))
        watchdog.start()
        answer = driver.send("cbv delta.")
        watchdog.cancel()
        driver.send(f"undo {level}.")
    if error := re.search(r"\[error[-\d]*\](.*)", answer.errors):
        return error[1]
    reduced = " ".join(answer.output.rpartition("shown")[2].split())
    try:
        return [tuple(_value(part.strip("[]() ")) for part in term.split(",")) for term in reduced.split(";")]
    except ValueError:
        return f"it reduces only to {reduced[:200]}"


def _value(text):
    text = re.sub(r"W\d+\.|%W\d+|of_int|[()]", "", text).strip()
    names = {"undefined_flag": None, "false": 0, "true": 1, "zero": 0, "one": 1}
    return names[text] if text in names else int(text)
