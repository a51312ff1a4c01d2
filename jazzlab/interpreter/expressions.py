"""Translates expressions and targets to Python. Their meaning comes from language/operators.py."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from jazzlab.interpreter.python_terms import python
from jazzlab.language import ir, operators
from jazzlab.language.types import BOOL, INT, ArrayType, Storage, WordType, width
from jazzlab.words.term import Term


class Writer:
    """Writes the lines of one Python function, in which `m` is the Machine and `observer` the Observer."""

    def __init__(self, observed: bool) -> None:
        self.observed = observed
        self.lines: list[str] = []
        self.objects: dict[str, object] = {}
        self.names: dict[ir.Var, str] = {}
        self.surely_set: set[ir.Var] = set()
        self._indent = " "

    def line(self, text: str) -> None:
        self.lines.append(self._indent + text)

    def report(self, event: str, *arguments: str) -> None:
        if self.observed:
            self.line(f"observer.{event}({', '.join(arguments)})")

    @contextmanager
    def nested(self, header: str) -> Iterator[None]:
        self.line(header)
        outside, self._indent = (self._indent, set(self.surely_set)), self._indent + " "
        self.line("pass")
        yield
        self._indent, self.surely_set = outside

    def save(self, text: str) -> str:
        name = f"t{len(self.lines)}"
        self.line(f"{name} = {text}")
        return name

    def refer(self, thing: object) -> str:
        """Returns a Python name for an object, so that the user's text never becomes Python code."""
        name = f"o{len(self.objects)}"
        self.objects[name] = thing
        return name

    def variable(self, var: ir.Var) -> str:
        return self.names.setdefault(var, f"v{len(self.names)}")

    def formulas(self, terms: Sequence[Term]) -> list[str]:
        return python(terms, self.save)

    def fail_if(self, flag: Term | None, node: object) -> None:
        if flag is not None and flag.known != 0:
            self.line(f"if {self.formulas([flag])[0]}: raise fault({self.refer(node)})")

    def word(self, node: ir.Expr) -> Term:
        if isinstance(node, ir.Const):
            return Term.of(node.value, width(node.type))
        return Term.symbol(self.atom(node), width(node.type))

    def atom(self, node: ir.Expr) -> str:
        text = self.value(node)
        return text if text.isalnum() else self.save(text)

    def value(self, node: ir.Expr) -> str:
        """A Python expression for a value, valid until the next assignment. An array is copied."""
        match node:
            case ir.Const():
                return hex(node.value)
            case ir.Bytes():
                return f"list({self.refer(node.data)})"
            case ir.Ref():
                return self._read(node)
            case ir.Element():
                offset = self._offset(node, write=False)
                return f"element({self.variable(node.var)}, {offset}, {node.type.size}, {self.refer(node)})"
            case ir.Slice():
                return self._part(node, self._offset(node, write=False))
            case ir.Memory():
                return f"m.load({self._address(node, write=False)}, {node.type.size}, {self.refer(node)})"
            case ir.Select():
                condition, then, otherwise = map(self.atom, ir.operands(node))
                return f"({then} if {condition} else {otherwise})"
            case ir.Pack():
                return f"pack({self.refer(node)}, [{', '.join([self.atom(part) for part in node.parts])}])"
            case ir.Cast():
                return self._cast(node)
            case ir.Unary() if node.type == INT:
                return f"(-{self.atom(node.operand)})"
            case ir.Binary() if node.left.type == INT:
                return f"integer({self.refer(node)}, {self.atom(node.left)}, {self.atom(node.right)})"
        words = [self.word(operand) for operand in ir.operands(node)]
        if node.op in ("/", "%"):
            self.report_operands(node, words)
        self.fail_if(operators.fault(node, *words), node)
        result = (
            operators.unary(node, *words) if isinstance(node, ir.Unary) else operators.binary(node, *words)
        )
        return self.formulas([result])[0]

    def report_operands(self, node: ir.Expr | ir.Execute, words: Sequence[Term]) -> None:
        self.report("slow_operands", self.refer(node), f"[{', '.join(self.formulas(words))}]")

    def _read(self, node: ir.Ref) -> str:
        name = self.variable(node.var)
        if isinstance(node.type, ArrayType):
            return f"{name}[:]"
        if node.var not in self.surely_set:
            self.line(f"if {name} is None: raise unset({self.refer(node)})")
            self.note_set(node.var)
        return name

    def note_set(self, var: ir.Var) -> None:
        # An instruction can make a flag undefined again.
        if var.type != BOOL:
            self.surely_set.add(var)

    def _cast(self, node: ir.Cast) -> str:
        if node.operand.type == INT:
            assert isinstance(node.type, WordType)
            number = self.atom(node.operand)
            if node.type.kind != "u":
                self.line(f"if not fits({number}, {self.refer(node.type)}): raise fault({self.refer(node)})")
            return f"({number} & {(1 << node.type.bits) - 1:#x})"
        if node.type == INT:
            word = self.atom(node.operand)
            return f"signed({word}, {width(node.operand.type)})" if node.signed else word
        return self.formulas([operators.cast(node, self.word(node.operand))])[0]

    def _offset(self, node: ir.Element | ir.Slice, write: bool) -> str:
        assert isinstance(node.var.type, ArrayType)
        known = node.index.value * node.scale if isinstance(node.index, ir.Const) else -1
        if 0 <= known <= node.var.type.size - node.type.size and known % node.type.size == 0:
            offset = str(known)
        else:
            offset = self.save(f"offset_in({self.refer(node)}, {self.value(node.index)})")
        if node.var.storage not in (Storage.REG, Storage.INLINE):
            access = f"Access({self.refer(node.var.name)}, {offset}, {node.type.size}, {write})"
            self.report("access", self.refer(node), access)
        return offset

    def _part(self, node: ir.Element | ir.Slice, offset: str) -> str:
        return f"{self.variable(node.var)}[{offset}:{offset} + {node.type.size}]"

    def _address(self, node: ir.Memory, write: bool) -> str:
        address = self.atom(node.address)
        if self.observed:
            self.line(f"buffer, offset = m.locate({address}, {self.refer(node)})")
            self.report("access", self.refer(node), f"Access(buffer.name, offset, {node.type.size}, {write})")
        return address

    def store(self, target: ir.Target, value: str) -> str:
        """Assigns a name or a literal, and returns the byte offset of a target that is part of an array."""
        match target:
            case ir.Ref():
                self.line(f"{self.variable(target.var)} = {value}")
                self.note_set(target.var)
            case ir.Memory():
                address = self._address(target, write=True)
                self.line(f"m.store({address}, {target.type.size}, {value}, {self.refer(target)})")
            case ir.Element() | ir.Slice():
                offset = self._offset(target, write=True)
                data = (
                    value
                    if isinstance(target, ir.Slice)
                    else f"({value}).to_bytes({target.type.size}, 'little')"
                )
                self.line(f"{self._part(target, offset)} = {data}")
                return offset
        return "0"
