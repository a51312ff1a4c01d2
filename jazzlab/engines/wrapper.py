"""Writes an export function around one that C could not call.

The wrapper takes a *frame*: a block of memory with a place for each argument and each result. It loads the
arguments into the storage that the function declares, calls it, and stores the results. Arrays behind a
`ptr` stay outside the frame, as arguments of the wrapper, so that they get guard pages and are not copied.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from jazzlab.language import ir
from jazzlab.language.types import BOOL, INT, ArrayType, Storage, Type, WordType
from jazzlab.targets import Target
from jazzlab.toolchain.literals import literal

INT_BYTES = 72
"""An `inline int` result is stored in this many bytes, followed by one that says whether it fitted."""
_LONGEST_UNROLLED = 32
_PLACE_ALIGNMENT = 32

Constants = Mapping[ir.Var, int | bytes]


@dataclass(frozen=True)
class Wrapper:
    name: str
    text: str
    pointers: tuple[ir.Var, ...]
    """The parameters that are passed before the frame."""
    inputs: Mapping[ir.Var, int]
    """The offset in the frame of every other parameter, constants apart."""
    outputs: tuple[int | ir.Var, ...]
    """For each result, its offset in the frame or the pointer that it is returned through."""
    frame_size: int


def constant_parameters(function: ir.Function) -> list[ir.Var]:
    """The parameters whose values are compiled in: `inline` and `global` ones, and all bools but one."""
    constant = [p for p in function.parameters if p.storage in (Storage.INLINE, Storage.GLOBAL)]
    flags = [p for p in function.parameters if p.type == BOOL and p not in constant]
    return constant + flags[1:]


def size_of(type_: Type) -> int:
    if isinstance(type_, WordType | ArrayType):
        return type_.size
    return 1 if type_ == BOOL else INT_BYTES + 1


def wrap(function: ir.Function, constants: Constants, taken: Collection[str], target: Target) -> Wrapper:
    name = f"call_{function.symbol}"
    while name in taken:
        name += "_"
    return _Writer(function, name, target).write(constants)


class _Writer:
    def __init__(self, function: ir.Function, name: str, target: Target) -> None:
        self.function, self.name = function, name
        self.address_bits = target.pointer_bits
        self.most_pointers = len(target.argument_registers) - 1  # The frame takes the last register.
        self.globals: list[str] = []
        self.declared: dict[str, str] = {}
        self.body: list[str] = []
        self.frame_size = 0

    def write(self, constants: Constants) -> Wrapper:
        function, address = self.function, f"u{self.address_bits}"
        returned = [result.var for result in function.results]
        names = {p: f"in_{p.name}_{number}" for number, p in enumerate(function.parameters)}
        pointers = self._pointers(returned)
        in_place = [p for p in pointers if p.writable]

        inputs = {p: self._place(p.type) for p in names if p not in constants and p not in pointers}
        # Memory first and registers last, so that the copying has registers to work with.
        for parameter in sorted(inputs, key=lambda p: (p.storage is Storage.REG, p.type != BOOL)):
            self._load(parameter, names[parameter], inputs[parameter])
        for parameter, value in constants.items():
            names[parameter] = self._constant(parameter, value)

        targets, outputs = [], list[int | ir.Var]()
        for number, var in enumerate(returned):
            # Like a user's own `h = f(h)`, which is what lets the compiler keep an array where it is.
            same = (var in inputs or var in in_place) and returned.index(var) == number
            targets.append(names[var] if same else self._declare(f"out_{number}", var))
            outputs.append(var if same and var in in_place else self._place(var.type))
        call = f"{function.name}({', '.join(names.values())});"
        self.body.append(f"{', '.join(targets)} = {call}" if targets else call)

        stores = [(v, t, o) for v, t, o in zip(returned, targets, outputs, strict=True) if isinstance(o, int)]
        if stores:
            self.declared["kept_frame"] = f"stack {address}"
            self.body = ["kept_frame = frame;", *self.body, "frame = kept_frame;"]
        for store in sorted(stores, key=lambda s: (s[0].storage is not Storage.REG, s[0].type == BOOL)):
            self._store(*store)

        header = [f"reg {'mut' if p.writable else 'const'} ptr {p.type} {names[p]}" for p in pointers]
        results = " -> " + ", ".join(f"reg ptr {p.type}" for p in in_place) if in_place else ""
        # Without this promise jasminc refuses an export function that needs an array to be aligned.
        aligned = ", ".join(f"{names[p]} = u256" for p in pointers)
        lines = [
            *self.globals,
            *([f"#[required_alignment = {{ {aligned} }}]"] if pointers else []),
            f"export fn {self.name}({', '.join([*header, f'reg {address} frame'])}){results} {{",
            *(f"  {declaration} {name};" for name, declaration in self.declared.items()),
            *(f"  {statement}" for statement in self.body),
            *([f"  return {', '.join(names[p] for p in in_place)};"] if in_place else []),
            "}\n",
        ]
        return Wrapper(self.name, "\n".join(lines), tuple(pointers), inputs, tuple(outputs), self.frame_size)

    def _pointers(self, returned: Sequence[ir.Var]) -> list[ir.Var]:
        """An export function must take first, and return, the arrays that it may write."""
        pointers = [p for p in self.function.parameters if p.storage is Storage.REG_PTR]
        written = [p for p in pointers if p.writable and p in returned]
        return (written + [p for p in pointers if not p.writable])[: self.most_pointers]

    def _place(self, type_: Type) -> int:
        offset = self.frame_size
        self.frame_size += -(-size_of(type_) // _PLACE_ALIGNMENT) * _PLACE_ALIGNMENT
        return offset

    def _declare(self, name: str, like: ir.Var) -> str:
        storage = like.storage.value
        if like.storage in (Storage.GLOBAL, Storage.INLINE) and like.type != INT:
            storage = "reg ptr" if isinstance(like.type, ArrayType) else "reg"
        self.declared[name] = f"{'#[mmx] ' if 'mmx' in like.annotations else ''}{storage} {like.type}"
        return name

    def _scratch(self, bits: int) -> str:
        self.declared[f"word{bits}"] = f"reg u{bits}"
        return f"word{bits}"

    def _constant(self, parameter: ir.Var, value: int | bytes) -> str:
        if parameter.storage is Storage.GLOBAL or isinstance(value, bytes):
            name = f"{self.name}_{parameter.name}"
            self.globals.append(f"{parameter.type} {name} = {literal(value, parameter.type)};")
            return name
        return literal(value, parameter.type)

    def _load(self, parameter: ir.Var, name: str, offset: int) -> None:
        self._declare(name, parameter)
        type_ = parameter.type
        if isinstance(type_, ArrayType) and parameter.storage.is_pointer:
            self.declared[f"{name}_cells"] = f"stack {type_}"
            self._copy(f"{name}_cells", type_, Storage.STACK, offset, loading=True)
            self.declared[f"{name}_pointer"] = f"reg ptr {type_}"
            self.body += [f"{name}_pointer = {name}_cells;", f"{name} = {name}_pointer;"]
        elif isinstance(type_, ArrayType | WordType):
            self._copy(name, type_, _storage(parameter), offset, loading=True)
        else:
            byte = self._scratch(8)
            self.body += [
                f"{byte} = [:u8 frame + {offset}];",
                f"_, {name}, _, _, _, _ = #ADD_8({byte}, 255);",
            ]

    def _store(self, var: ir.Var, name: str, offset: int) -> None:
        type_ = var.type
        if var.storage is Storage.STACK_PTR:
            self.declared[f"{name}_view"] = f"reg ptr {type_}"
            self.body.append(f"{name}_view = {name};")
            name += "_view"
        if isinstance(type_, ArrayType | WordType):
            self._copy(name, type_, _storage(var), offset, loading=False)
        elif type_ == BOOL:
            byte = self._scratch(8)
            self.body += [f"{byte} = #SETcc({name});", f"[:u8 frame + {offset}] = {byte};"]
        else:
            self.declared["i"] = "inline int"
            word, sign = self._scratch(32), f"{name} >> {8 * INT_BYTES - 1}"
            self.body += [
                f"for i = 0 to {INT_BYTES // 4} {{",
                f"  {word} = ({name} >> (32 * i)) % (1 << 32); [:u32 frame + {offset} + 4 * i] = {word};",
                "}",
                f"if ({sign} == 0 || {sign} == -1) {{ [:u8 frame + {offset + INT_BYTES}] = 1; }}",
            ]

    def _copy(self, name: str, type_: ArrayType | WordType, at: Storage, offset: int, loading: bool) -> None:
        """Between a variable and the frame: one move for a register, two for memory."""
        word = type_.element if isinstance(type_, ArrayType) else type_

        def move(cell: str, address: str) -> str:
            memory = f"[:u{word.bits} frame + {address}]"
            target, source = (cell, memory) if loading else (memory, cell)
            if at is Storage.REG and word.kind == "u":
                return f"{target} = {source};"
            scratch = self._scratch(word.bits)
            if word.kind == "u":
                return f"{scratch} = {source}; {target} = {scratch};"
            if loading:
                return f"{scratch} = {source}; {target} = ({word.bits}{word.kind}) {scratch};"
            return f"{scratch} = ({word.bits}u) {source}; {target} = {scratch};"

        if isinstance(type_, WordType):
            self.body.append(move(name, str(offset)))
        elif at is Storage.REG or type_.length <= _LONGEST_UNROLLED:
            self.declared["i"] = "inline int"
            step = move(f"{name}[i]", f"{offset} + {word.size} * i")
            self.body.append(f"for i = 0 to {type_.length} {{ {step} }}")
        else:
            self.declared["at"] = f"reg u{self.address_bits}"
            step = move(f"{name}.[:u{word.bits} at]", f"at + {offset}")
            self.body += ["at = 0;", f"while (at < {type_.size}) {{ {step} at += {word.size}; }}"]


def _storage(var: ir.Var) -> Storage:
    """The storage to copy a variable as. An MMX register, like memory, needs a general one in between."""
    return Storage.STACK if "mmx" in var.annotations else var.storage
