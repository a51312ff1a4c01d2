"""The statements on which two readings of Jasmin are most likely to part, for random_programs.py.

Each method returns one or more statements that start from the function's variables and fold what they
compute back into them, so that a wrong value shows in the buffer.
"""

from functools import cache

from jazzlab.targets.descriptor import Kind, Partial
from jazzlab.targets.x86.table import families
from jazzlab.words.term import Term

PAIR = """{kind}fn {name}(reg u64 x y) -> reg u64, reg u64 {{
  x ^= 1; y ^= 2; return {results};
}}"""
STEP = """{kind}fn {name}({parameters}) -> {types} {{
  w[0] += n; w[3] ^= n; n += {step}; n &= 3; return {results};
}}"""
MIX = """{kind}fn {name}(reg ptr u64[4] w, reg {second} ptr u64[4] v) -> {types} {{
  reg u64 n; n = v[1]; w[1] += n; n = v[1]; w[2] ^= n; return {results};
}}"""
CARRY = """{kind}fn {name}(reg u64 x, reg bool c) -> reg bool, reg u64 {{
  c, x += x + c; return c, x;
}}"""

_WORDS = {8: ["k", "k2"], 16: ["h", "h2"], 32: ["w", "w2"], 64: ["t", "u"]}
_VECTORS = {128: ["half", "half2"], 256: ["y", "y2"]}
_CONDITIONS = ["==", "!=", "<s", "<u", "<=s", "<=u", ">s", ">u", ">=s", ">=u"]
# Every processor with AVX2 has these. AES is left out because the reference interpreter has no MixColumns.
_FEATURES = {None, "avx", "avx2", "bmi1", "bmi2", "popcnt", "pclmulqdq", "abm"}


@cache
def _plain_instructions():
    """By family, those that compute one word or some flags from registers and constants, and never trap."""
    explicit = (Kind.REGISTER, Kind.VECTOR, Kind.IMMEDIATE)

    def is_plain(op):
        words = [port for port in op.inputs + op.outputs if port.bits > 1]
        return (
            op.forms and op.inputs and op.outputs and not (op.faults or op.side_effects)
            and op.feature in _FEATURES
            and all(port.bits > 1 for port in op.inputs)
            and sum(port.bits > 1 for port in op.outputs) <= 1
            and all(port.operand is not None for port in words)
            and all(any(kind in operand.kinds for kind in explicit) for operand in op.forms[0])
        )  # fmt: skip

    return [found for members in families().values() if (found := list(filter(is_plain, members)))]


@cache
def _always_defined(op):
    results = op.run(Term.of(0, 1), [Term.symbol(f"a{n}", port.bits) for n, port in enumerate(op.inputs)])
    return [result is not None and not isinstance(result, Partial) for result in results]


class Corners:
    """Mixed into the generator of one function, whose variables and choices it uses."""

    def corner(self):
        kinds = [self.destinations, self.indexing, self.flags, self.names, self.signed, self.subarrays]
        return self.rng.choice([*kinds, self.aliasing, self.instruction, self.instruction, self.counters])()

    def define(self, template, **parts):
        """Adds a function to the program, inlined or really called, and returns its name."""
        name = f"c{len(self.definitions)}"
        parts = {"kind": self.rng.choice(["", "inline "]), **parts}
        self.definitions.append(template.format(name=name, **parts))
        return name

    def keep(self, *words):
        """Statements that make the final state depend on each of some `u64` words."""
        return " ".join(f"{(x := self.register())} <<r= 7; {x} += {word};" for word in words)

    def keep_flag(self, flag):
        return f"k = #SETcc({flag}); lo = (64u) k; {self.keep('lo')}"

    def destinations(self):
        """Two results, often for the same place."""
        rng = self.rng
        one, other = rng.choices(["hi", "hi", "lo", "_", "pair[0]", "pair[0]", "pair[i2]", "t"], k=2)
        pair = {"results": rng.choice(["x, y", "y, x"])}
        if "[" in one + other:
            pair["kind"] = "inline "  # a real call cannot put a result in a cell
        operation = rng.choice([
            lambda: f"{one}, {other} = #MULX(t, u);",
            lambda: f"{one}, {other} = #MULX_lo_hi(t, u);",
            lambda: f"{one}, {other} = t * u;",
            lambda: f"_, _, _, _, _, {one}, {other} = #{rng.choice(['MUL', 'IMUL'])}(t, u);",
            lambda: f"n2 = 0; u |= 1; _, _, _, _, _, {one}, {other} = #DIV(n2, t, u);",
            lambda: f"{one}, {other} = #{rng.choice(['XCHG', 'swap'])}(t, {rng.choice('uuut')});",
            lambda: f"{one}, {other} = {self.define(PAIR, **pair)}(t, u);",
            lambda: f"{one}, {other} = {self.define(PAIR, kind='inline ', results='x, x')}(t, t);",
        ])()  # fmt: skip
        start = f"i2 = {rng.randrange(2)}; t = {self.register()}; u = {self.register()};"
        results = [name for name in dict.fromkeys([one, other]) if name != "_"]
        return f"{start} {operation} {' '.join(f'n2 = {name}; ' + self.keep('n2') for name in results)}"

    def indexing(self):
        """One destination is the index or the address of another, before or after it."""
        rng = self.rng
        place = rng.choice(["a[t]", "a[t]", "a[t + 1]", "[p + 8 * t]", "a[u]"])
        order = rng.choice([1, -1])
        both = ", ".join(["t", place][::order])
        sliced = ", ".join(["t", rng.choice(["a[t:4]", "a[t:4]", "a[u:4]"])][::order])
        stepping = {
            "parameters": ", ".join(["reg u64 n", "reg ptr u64[4] w"][::order]),
            "types": ", ".join(["reg u64", "reg ptr u64[4]"][::order]),
            "results": ", ".join(["n", "w"][::order]),
            "step": rng.randrange(2),
        }
        operation = rng.choice([
            lambda: f"{place} &= 3; {both} = #{rng.choice(['XCHG', 'swap'])}({both});",
            lambda: f"{both} = {self.define(PAIR, kind='inline ', results='x, y')}(t, u); t &= 3;",
            lambda: f"{sliced} = {self.define(STEP, **stepping)}({sliced});",
        ])()  # fmt: skip
        if rng.random() < 0.4:  # round a loop, the old and the new index are one variable to a compiler
            operation = f"n2 = 2; while {{ {operation} n2 -= 1; }} (n2 != 0)"
        start = f"t = {self.register()}; t &= 3; u = {self.register()}; u &= 3;"
        return f"{start} {operation} {self.keep('t')}"

    def flags(self):
        """A flag that is named twice, passed through a call, or read after instructions that spare it."""
        rng, x, y = self.rng, self.register(), self.register()
        flag = rng.choice(["cf", "cf", "_cf_", "_zf_"])
        named = rng.choices(["_", "_", flag, "test"], k=5)
        named[rng.randrange(5)] = flag
        first = rng.choice([
            f"{', '.join(named)}, t = #{rng.choice(['ADD', 'SUB'])}(t, {y});",
            f"{', '.join(named)} = #CMP(t, {y});",
            f"?{{ {rng.choice(['CF', 'OF', 'ZF', 'SF'])} = {flag} }}, t = #NEG(t);",
            f'?{{ "{rng.choice(_CONDITIONS)}" = {flag} }}, t = #SUB(t, {y});',
            f"{flag}, t += {y};",
        ])  # fmt: skip
        between = rng.choice([
            lambda: "",
            lambda: rng.choice(["t = !t;", "t = #BSWAP(t);", f"t = #LEA(t + 2 * {y});", "t = #RORX(t, 9);"]),
            lambda: f"?{{}}, t = #{rng.choice(['INC(t)', 'DEC(t)', 'ROL(t, 1)', 'BTS(t, 3)'])};",
            lambda: f'?{{ "{rng.choice(_CONDITIONS)}" = test }} = #CMP(t, {y});',
            lambda: f"{flag}, t = {self.define(CARRY)}(t, {flag});",
            lambda: f"t = {y} if {flag};",
        ])()  # fmt: skip
        return f"t = {x}; {first} {between} {self.keep_flag(flag)} {self.keep('t')}"

    def names(self):
        """One short name with several meanings: at the top, in nested namespaces, and in nested blocks."""
        rng, n = self.rng, len(self.definitions)
        value, function, outer, inner = f"K{n}", f"e{n}", f"m{n}", f"s{n}"

        def constant(name=value):
            return f"{rng.choice(['param int', 'u64'])} {name} = {rng.randrange(1, 999)};"

        def maybe(text):
            return rng.choice([text, ""])

        def adder(name, added=value):
            kind = rng.choice(["", "inline "])
            return f"{kind}fn {name}(reg u64 x) -> reg u64 {{ x *= 3; x += {added}; return x; }}"

        # `::` becomes `__` in a label, and a function may not hide another.
        rival = rng.choice([f"{outer}__{function}", function, function, f"{outer}_{function}"])
        top = [adder(rival), maybe(constant(f"{outer}__{value}"))]
        namespace = (
            f"namespace {outer} {{ {maybe(constant())}"
            f" namespace {inner} {{ {constant()} {adder(function)} }}"
            f" {maybe(constant())} {adder(function, rng.choice([value, f'{inner}::{value}']))} }}"
        )
        again = maybe(f"namespace {outer} {{ {constant()} }}")
        parts = [namespace, again, *top] if rng.random() < 0.85 else [*top, namespace, again]
        self.definitions.append(" ".join([constant(), *parts, maybe(constant())]))
        callees = rng.sample([rival, f"{outer}::{function}", f"{outer}::{inner}::{function}"], 2)
        calls = " ".join(f"t = t; t = {callee}(t);" for callee in callees)
        hiding = rng.choice([
            f"reg u64 {value} = {value}; {value} += t; t = {value};",
            f"reg u64 t = t; t += {value}; {self.keep('t')}",
            f"t += {value}; inline int {value} = 5; t ^= {value};",
            f"t += {outer}__{value};" if top[1] else "",
        ])  # fmt: skip
        read = f"{outer}::{value}" if again else f"{outer}::{inner}::{value}"
        return f"t = {self.register()}; {calls} if (t != 7) {{ {hiding} }} t += {read}; {self.keep('t')}"

    def signed(self):
        """Word-sized integers. They mostly stay in range: an overflow is a fault in every interpreter."""
        rng = self.rng
        bits, sign = rng.choice([8, 16, 32, 64]), rng.choice("ssu")
        word, type_ = _WORDS[bits][0], f"{bits}{sign}i"
        x, y = (f"{sign}i{bits}_{n}" for n in range(2))
        shrink = f"{word} >>{sign}= {rng.choice([0, bits // 2 + 1, bits // 2 + 1, bits // 2 + 1])};"
        start = " ".join(
            f"{word} = {self.register()}; {shrink} {name} = ({type_}) {word};" for name in (x, y)
        )
        small = rng.randint(-9 * (sign == "s"), 9)
        comparison = f"{x} {rng.choice(['<', '<=', '>', '>=', '=='])} {rng.choice([y, small])}"
        steps = [
            f"{x} {rng.choice('+-' if bits == 8 else '+-*')}= {rng.choice([y, small])};",
            f"{x} {rng.choice(['<<', '>>'])}= {rng.randrange(4)};",
            f"if ({comparison}) {{ {x} = {y}; }}",
            *[f"{x} = -{x};"] * (sign == "s"),
            *[f"if ({y} != 0) {{ {x} = {x} {rng.choice('/%')} {y}; }}"] * (bits > 8),
            *[f"{x} = {y} if {comparison};"] * (bits > 8),
        ]  # fmt: skip
        wide = f"{sign}i64_0"
        end = f"{wide} = (64{sign}i) {x}; t = (64u) {wide};"
        if bits == 64 or rng.random() < 0.5:
            end = f"{word} = ({bits}u) {x}; t = (64{rng.choice('us' if bits < 64 else 'u')}) {word};"
        return f"{start} {rng.choice(steps)} {end} {self.keep('t')}"

    def subarrays(self):
        """Slices of slices, and views of another width or at any byte."""
        rng, x = self.rng, self.register()
        bits = rng.choice([8, 16, 32, 64])
        word = _WORDS[bits][0]
        part = rng.choice([
            f"a[{rng.randrange(5)}:4]",
            f"a.[{rng.randrange(33)}:4]",
            f"a[:u{bits} {rng.randrange(256 // bits + 1)}:{256 // bits}]",
            "a[u:4]",
        ])  # fmt: skip
        inner = rng.choice([f"q[{rng.randrange(3)}:2]", f"q.[:u8 {rng.randrange(17)}:16]"])
        cell = rng.choice([f"[:u{bits} {rng.randrange(128 // bits)}]", f".[:u{bits} {rng.randrange(9)}]"])
        work = rng.choice([
            f"inner = {inner}; inner{cell} ^= {word}; {inner} = inner;",
            f"q{cell} += {word};",
            f"kept = q; {x} += 1; q2 = kept; q2{cell} = {word}; q = q2;",
            f"inner = {inner}; {word} = inner{cell}; t = (64u) {word}; {self.keep('t')}",
        ])  # fmt: skip
        return f"u = {self.register()}; u &= 3; {word} = {x}; q = {part}; {work} {part} = q;"

    def aliasing(self):
        """Two names for memory that may overlap."""
        rng, x = self.rng, self.register()
        one, other = f"a[{rng.choice([0, 0, 1, 4])}:4]", f"{rng.choice('aab')}[{rng.choice([0, 3, 4, 4])}:4]"
        reads = {"second": "const", "types": "reg ptr u64[4]", "results": "w"}
        writes = {"second": "mut", "types": "reg ptr u64[4], reg ptr u64[4]"}
        swapped = rng.choice(["w, v", "v, w"])
        back = rng.choice([f"{one}, {other}", f"{other}, {one}"])
        near, shift = rng.randrange(8, 200), rng.randint(-7, 7)
        return rng.choice([
            lambda: f"{one} = {self.define(MIX, **reads)}({one}, {other});",
            lambda: f"{back} = {self.define(MIX, **writes, results=swapped)}({one}, {other});",
            lambda: f"{one} = #copy{rng.choice(['', '_8', '_128'])}({other});",
            lambda: f"q = {one}; q2 = {other}; q, q2 = #swap(q, q2); q[1] += {x}; {other} = q;",
            lambda: f"q = {one}; t = q[0]; a[{rng.randrange(5)}] = {x}; u = a[0]; {self.keep('t', 'u')}",
            lambda: f"u = p + {near}; [:u32 u + {shift}] = {x}; t = [p + {near}]; {self.keep('t')}",
        ])()  # fmt: skip

    def instruction(self):
        """Any plain instruction of the table, with its operands often in one register."""
        rng = self.rng
        op = rng.choice(rng.choice(_plain_instructions()))
        start, arguments = {}, []
        for port in op.inputs:
            operand = op.forms[0][port.operand]
            if Kind.IMMEDIATE in operand.kinds and (operand.kinds == Kind.IMMEDIATE or rng.random() < 0.5):
                arguments.append(str(rng.choice([0, 1, rng.randrange(64), rng.randrange(128)])))
                continue
            bits = max(port.bits, 128) if Kind.VECTOR in operand.kinds else port.bits
            arguments.append(name := rng.choice((_WORDS | _VECTORS)[bits]))
            start[name] = f"{name} = [:u{bits} p + {rng.randrange(200)}];"
        targets, end = ["_"] * len(op.outputs), []
        flags = [n for n, port in enumerate(op.outputs) if port.bits == 1 and _always_defined(op)[n]]
        if flags:
            targets[rng.choice(flags)] = "cf"
            end.append(self.keep_flag("cf"))
        if (bits := op.outputs[-1].bits) > 1:
            targets[-1] = (_WORDS | _VECTORS)[bits][0]
            end.insert(0, f"[:u{bits} p + 256] = {targets[-1]};")
        return " ".join(
            [*start.values(), f"{', '.join(targets)} = #{op.name}({', '.join(arguments)});", *end]
        )

    def counters(self):
        """Integers at compile time: a counter after its loop or changed in it, and negative operands."""
        rng, x = self.rng, self.register()
        first, last = rng.randint(-2, 3), rng.randint(-2, 3)
        body = rng.choice(["", "i2 += 2;", "i3 -= 1;"])
        operator = rng.choice(["/", "%", "/s", "%s", "/u", "%u", ">>", "<<", "*"])
        return (
            f"i2 = 9; i3 = {last}; for i2 = {first} {rng.choice(['to', 'downto'])} i3 {{ {body} {x} ^= i2; }}"
            f" i3 = (i2 - {rng.randrange(20)}) {operator} ({rng.randint(-3, 5)}); {x} += i3;"
        )
