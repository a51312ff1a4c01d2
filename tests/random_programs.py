"""Seeded random Jasmin programs. Each is `export fn f(reg u64 p)` on a buffer of BUFFER bytes.

A tame program is safe and follows the rules of the language, though it may need too many registers. A wild
one also shares arrays, flags and operands carelessly: a compiler may refuse it, but must not miscompile it.
One with `corners` is short, is mostly made of the statements of random_corners.py, and may fault.
"""

import random
import re

from random_corners import Corners

BUFFER = 288
WORDS = 8
"""The length of each stack array."""

_VARIABLES = {
    "reg u64": "x0 x1 x2 x3 x4 x5 x6 x7 t u hi lo n0 n1 n2",
    "reg u32": "w w2",
    "reg u16": "h h2",
    "reg u8": "k k2",
    "reg u128": "half half2",
    "reg u256": "v0 v1 v2 y y2",
    "reg bool": "cf test _cf_ _zf_",
    "reg u64[2]": "r r2 pair",
    "#[mmx] reg u64": "m",
    "inline int": "i0 i1 i2 i3",
    "stack u64": "s0 s1",
    f"stack u64[{WORDS}]": "a b",
    "stack u64[4]": "c",
    "reg ptr u64[4]": "q q2",
    "reg ptr u64[2]": "inner",
    "stack ptr u64[4]": "kept",
    **{f"reg {sign}i{n}": f"{sign}i{n}_0 {sign}i{n}_1" for sign in "su" for n in (8, 16, 32, 64)},
}


def random_program(seed, wild=False, corners=False):
    rng = random.Random(seed)
    helpers = []
    table = "u64[8] TABLE = {" + ", ".join(str(rng.getrandbits(64)) for _ in range(8)) + "};\n"
    text = ""
    for number in range(0 if corners else rng.randint(0, 3)):
        helper = _Function(rng, wild, list(helpers))
        text += helper.helper(f"g{number}", rng.choice(["", "inline "]))
        helpers.append(helper)
    text += _Function(rng, wild, helpers, corners).main()
    return table * ("TABLE" in text) + text


def _move(target, source):
    return f"y = {source}; {target} = y;" if ":u256" in source else f"{target} = {source};"


def _names(*lines):
    return set(re.findall(r"\w+", " ".join(lines)))


class _Function(Corners):
    def __init__(self, rng, wild, helpers, corners=False):
        self.rng, self.wild, self.helpers, self.corners = rng, wild, helpers, corners
        self.definitions = []
        self.words, self.cells, self.arrays, self.vectors, self.slots = [], [], [], [], []
        self.memory = False
        self.depth = 0

    # Whole functions.

    def main(self):
        rng = self.rng
        self.words = [f"x{n}" for n in range(2 if self.corners else rng.choice([2, 3, 4, 5, 7, 8]))]
        self.cells = [] if self.corners else rng.choice([[], ["r"], ["r", "r2"]])
        self.arrays, self.memory = ["a", "b"], True
        self.vectors, self.slots = [f"v{n}" for n in range(rng.choice([0, 3]))], ["s0", "s1"]
        body = self.block(2 if self.corners else 14)
        used = _names(*body)
        homes = {word: f"[p + {8 * n}]" for n, word in enumerate(self.registers() + self.slots)}
        halves = [f"{array}[:u256 {n}]" for array in self.arrays for n in range(2)]
        homes |= {half: f"[:u256 p + {112 + 32 * n}]" for n, half in enumerate(halves)}
        homes = {place: home for place, home in homes.items() if place.partition("[")[0] in used}
        start = [_move(place, home) for place, home in homes.items()]
        end = [_move(home, place) for place, home in homes.items() if self.corners or rng.random() < 0.8]
        for n, vector in enumerate(self.vectors):
            if vector in used:
                start.append(f"{vector} = [:u256 p + {32 * n}];")
                end += [f"{vector} ^= [:u256 p + 224];", f"[:u256 p + 224] = {vector};"]
        return "\n".join([*self.definitions, self.function("export fn f(reg u64 p)", start + body + end)])

    def helper(self, name, kind):
        rng = self.rng
        self.name, self.words = name, [f"x{n}" for n in range(rng.randint(1, 2))]
        self.cells, self.arrays = rng.choice([[], [], ["r"]]), rng.choice([[], ["a"]])
        self.slots = ["s0"]
        types = ["reg u64"] * len(self.words) + ["reg u64[2]"] * len(self.cells)
        types += ["reg ptr u64[4]"] * len(self.arrays)
        names = self.words + self.cells + self.arrays
        parameters = ", ".join(f"{type_} {name}" for type_, name in zip(types, names, strict=True))
        body = ["s0 = x0;", *self.block(4), f"return {', '.join(names)};"]
        return self.function(f"{kind}fn {name}({parameters}) -> {', '.join(types)}", body)

    def function(self, head, body):
        local = _names(*body) - _names(head)
        declared = [
            f"{kind} {' '.join(used)};"
            for kind, names in _VARIABLES.items()
            if (used := [name for name in names.split() if name in local])
        ]
        return "\n  ".join([head + " {", " ".join(declared), *body]) + "\n}\n"

    # Choices.

    def registers(self):
        return self.words + [f"{array}[{n}]" for array in self.cells for n in range(2)]

    def register(self):
        return self.rng.choice(self.registers())

    def length(self):
        return WORDS if self.memory else 4

    def place(self):
        places = self.slots + [f"{array}[{self.rng.randrange(self.length())}]" for array in self.arrays]
        return self.rng.choice(places + [f"[p + {self.rng.randrange(BUFFER - 7)}]"] * self.memory)

    def constant(self):
        rng = self.rng
        return rng.choice(
            [0, 1, 2, 255, 2**31 - 1, 2**31, 2**63, 2**64 - 1, rng.getrandbits(rng.choice([5, 64]))]
        )

    def source(self):
        return self.rng.choice(
            [self.register, self.register, self.place, self.constant, lambda: "TABLE[3]"]
        )()

    def comparison(self):
        left = self.register()
        right = self.rng.choice([name for name in (self.register(), self.place(), 1000) if name != left])
        operator = self.rng.choice(["==", "!=", "<", "<=", ">", ">=", "<s", "<=s", ">s", ">=s"])
        return f"{left} {operator} {right}"

    def careless(self):
        return self.wild and self.rng.random() < 0.25

    # Statements.

    def block(self, most):
        kinds = [self.arithmetic] * 3 + [self.narrow, self.carries, self.wide, self.choose, self.shuffle]
        kinds += [self.control] * 2 * (self.depth < 2) + [self.call] * 2 * bool(self.helpers)
        kinds += [self.indexed, self.borrow] * bool(self.arrays) + [self.vector] * 2 * bool(self.vectors)
        kinds += [self.share] * self.memory
        kinds += [self.corner] * 5 * len(kinds) * self.corners
        return [self.rng.choice(kinds)() for _ in range(self.rng.randint(most // 2, most))]

    def nested(self):
        self.depth += 1
        lines = self.block(2 if self.corners else 3)
        self.depth -= 1
        return "{\n    " + "\n    ".join(lines) + "\n  }"

    def arithmetic(self):
        rng, x, y = self.rng, self.register(), self.register()
        if self.careless():
            return f"{x} = {y} {rng.choice('+-^*')} {self.source()};"
        return rng.choice([
            f"{x} {rng.choice('+-*&|^')}= {self.source()};",
            f"{x} {rng.choice('+-^')}= {self.source()};",
            f"{self.place()} {rng.choice('+-|^')}= {rng.choice([y, self.constant()])};",
            f"{x} {rng.choice(['<<', '>>', '>>s', '<<r', '>>r'])}= {rng.randrange(64)};",
            f"t = {y}; {x} {rng.choice(['<<', '>>', '>>s', '<<r'])}= (t & 63);",
            f"{x} = {y} + {rng.choice([2, 4, 8])} * {self.register()} + {rng.randint(-99, 99)};",
            f"{x} = {rng.choice('!-')}{x};",
            f"{x} = !{y} & {self.register()};",
            f"{rng.choice([x, self.place()])} = {self.source()};",
        ])  # fmt: skip

    def narrow(self):
        rng = self.rng
        name, bits = rng.choice([("w", 32), ("h", 16), ("k", 8)])
        step = rng.choice(
            [f"{rng.choice('+-^|')}= {self.register()}", f"+= {rng.randrange(128)}", ">>s= 3", "<<r= 5"]
        )
        widen = f"{self.register()} = (64{rng.choice('us')}) {name};"
        if self.arrays and rng.random() < 0.3:
            widen = f"{rng.choice(self.arrays)}[:u{bits} {rng.randrange(8)}] = {name};"
        return f"{name} = {self.register()}; {name} {step}; {widen}"

    def carries(self):
        sign = self.rng.choice("+-")
        between = self.arithmetic() if self.careless() else ""
        first = f"cf, {self.register()} {sign}= {self.source()};"
        return f"{first} {between} _, {self.register()} {sign}= {self.source()} {sign} cf;"

    def wide(self):
        x, y, z = self.register(), self.register(), self.register()
        division = self.rng.choice(["/", "%", "/64s", "%64s"])
        return self.rng.choice([
            f"t = {x}; hi, lo = t * {y}; {z} ^= hi; {x} += lo;",
            f"t = {x}; hi, lo = #MULX(t, {y}); {z} += hi; {x} ^= lo;",
            f"t = {x}; u = {y}; u >>= 9; u |= 1; t = t {division} u; {z} ^= t;",
        ])  # fmt: skip

    def choose(self):
        x, y = self.register(), self.register()
        between = self.arithmetic() if self.careless() else f"{self.place()} = {y};"
        return self.rng.choice([
            f"{x} = {y} if {self.comparison()};",
            f"test = {self.comparison()}; {between} {x} = {y} if !test;",
            f'?{{ "<s" = test }} = #CMP({x}, {y}); k = #SETcc(test); t = (64u) k; {x} += t;',
        ])  # fmt: skip

    def shuffle(self):
        x, y = self.rng.choice(self.words), self.register()
        choices = [f"#spill({x}); {self.place()} ^= {y}; #unspill({x});", f"m = {x}; {x} += 3; {y} = m;"]
        if x != y:
            choices += [f"{x}, {y} = #swap({x}, {y});", f"t = {x}; {x} = {y}; {y} = t;"]
        if len(self.cells) > 1:
            choices += ["r = #copy(r2);"] + ["r2 = r;"] * self.wild
        return self.rng.choice(choices)

    def control(self):
        rng, n, i = self.rng, f"n{self.depth}", f"i{self.depth}"
        return rng.choice([
            lambda: f"if ({self.comparison()}) {self.nested()}",
            lambda: f"if ({self.comparison()}) {self.nested()} else {self.nested()}",
            lambda: f"for {i} = 0 to 2 {self.nested()[:-1]}  {self.register()} += {i};\n  }}",
            lambda: f"{n} = x0; {n} &= 3; while ({n} > 0) {self.nested()[:-1]}  {n} -= 1;\n  }}",
            lambda: f"{n} = 2; while {self.nested()} ({n} != 0) {{ {n} -= 1; }}",
        ])()  # fmt: skip

    def indexed(self):
        array, x = self.rng.choice(self.arrays), self.register()
        use = self.rng.choice([f"{x} += {array}[t];", f"{array}[t] = {x};", f"q = TABLE[2:4]; {x} ^= q[t];"])
        return f"t = {self.register()}; t &= 3; {use}"

    def slice(self, array):
        """The statements that choose four words of an array, and their name."""
        if not self.memory:
            return "", array
        if self.rng.random() < 0.3:
            return f"u = {self.register()}; u &= 3; ", f"{array}[u:4]"
        return "", f"{array}[{self.rng.randrange(5)}:4]"

    def borrow(self):
        array = self.rng.choice(self.arrays)
        prepare, part = self.slice(array)
        work = f"q[{self.rng.randrange(4)}] += {self.register()};"
        if self.careless():
            work += " " + self.rng.choice(
                [self.arithmetic(), "u = 1;", f"q2 = {part}; q2[0] = 7; q[1] += 1;"]
            )
        back = "" if self.careless() else f"{part} = q;"
        return f"{prepare}q = {part}; {work} {back}"

    def share(self):
        rng = self.rng
        one, other = rng.sample(self.arrays, 2)
        start, end = rng.randrange(5), rng.randrange(5)
        if self.careless():
            return rng.choice([
                f"{one} = {other};",
                f"{one}[{start}:4] = {other}[{start}:4];",
                f"c = {one}[{start}:4]; c[1] = 5; {one}[{rng.choice([start, end])}:4] = c;",
                f"{one}[{start}:4] = #copy({one}[{end}:4]);",
            ])  # fmt: skip
        return rng.choice([
            f"{one}[{start}:4] = #copy({other}[{end}:4]);",
            f"c = #copy({one}[{start}:4]); c[2] ^= {self.register()}; {self.register()} += c[2];",
            f"c = {one}[{start}:4]; c[0] -= {self.register()}; {one}[{start}:4] = c;",
        ])  # fmt: skip

    def vector(self):
        rng = self.rng
        v, w, z = (rng.choice(self.vectors) for _ in range(3))
        return rng.choice([
            f"{v} = {w} {rng.choice(['+4u64', '-8u32', '*16u16', '^', '&', '|'])} {z};",
            f"{v} = {w} {rng.choice(['<<4u64', '>>8u32', '>>16s16'])} {rng.randrange(16)};",
            f"{v} = #VPERMQ({w}, {rng.randrange(256)});",
            f"half = (128u) {self.register()}; {v} = #VPBROADCAST_4u64(half);",
            f"half = #VEXTRACTI128({v}, 1); {self.register()} = half;",
            f"{v} ^= a[:u256 1]; b[:u256 0] = {w};",
        ])  # fmt: skip

    def call(self):
        rng, callee = self.rng, self.rng.choice(self.helpers)
        if len(callee.words) > len(self.words) or len(callee.cells) > len(self.cells):
            return self.arithmetic()
        if callee.arrays and not self.arrays:
            return self.narrow()
        results = rng.sample(self.words, len(callee.words)) + rng.sample(self.cells, len(callee.cells))
        arguments = list(results)
        if self.careless():
            arguments[0] = rng.choice(self.words)
        # A copy on each side of a call lets the allocator move a variable between registers.
        fresh = " ".join(f"{word} = {word};" for word in results[: len(callee.words)] if not self.wild)
        prepare, part = self.slice(rng.choice(self.arrays)) if callee.arrays else ("", "")
        given, back = ", ".join(filter(None, [*arguments, part])), ", ".join(filter(None, [*results, part]))
        return f"{prepare}{fresh} {back} = {callee.name}({given}); {fresh}"
