# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Arrays in each kind of storage, and reduction variables."""

import math
from dataclasses import dataclass

from program import INTEGERS, Program


@dataclass
class Array:
    """`name` is an expression. Only an array that is `whole` maps without bounds."""

    name: str
    kind: str
    shape: list[int]
    whole: bool

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    def item(self, p: Program) -> str:
        """A list item for all of it."""
        if self.whole and p.chance(0.5):
            return self.name
        return f"{self.name}[{p.pick('0', '')}:{p.number(self.shape[0])}]"


def brackets(sizes: list[int]) -> str:
    return "".join(f"[{size}]" for size in sizes)


def declare_arrays(p: Program, shapes: list[list[int]]) -> list[Array]:
    """Filled arrays. Those that are members belong to one struct."""
    record = p.name("S")
    access = p.pick(f"{record}.", f"{record}To->")
    arrays, members, pointers = [], [], []
    for shape in shapes:
        name, kind = p.name("A"), p.pick_type()
        is_pointer = p.chance(0.4)
        is_member = p.chance(0.35, "member-pointers" if is_pointer else "")
        array = Array(access * is_member + name, kind, shape, not is_pointer)
        arrays.append(array)
        declarator = name + brackets(shape)
        if is_pointer:
            declarator = f"(*{name}){brackets(shape[1:])}"
            pointers.append(array)
        if is_member:
            members += [f"{kind} {declarator};", f"{p.pick_type()} {p.name('Gap')};"]
        else:
            p.both(f"{p.pick('', '', 'static ')}{kind} {declarator};")
    if members:
        p.both(f"struct {{ {' '.join(members)} }} {record}, *{record}To = &{record};")
    for array in pointers:
        storage = p.name("Storage")
        p.both(f"{array.kind} {storage}{brackets(array.shape)};")
        p.both(f"{array.name} = {storage};")
    for array in arrays:
        p.fill(array.name, array.kind, array.count)
    return arrays


class Reduction:
    """A declared and initialised variable, with its operator."""

    def __init__(self, p: Program) -> None:
        self.name, self.kind = p.name("R"), p.pick_type()
        self.operator = p.pick("+", "+", "*", "min", "max", "&&", "||")
        if self.kind in INTEGERS and p.chance(0.3):
            self.operator = p.pick("&", "|", "^")
        elif self.operator == "+" and p.chance(0.15):
            self.kind = "float _Complex"
        self.count = self.length = 1
        self.first = 0
        self.is_array = p.chance(0.35, "array-reductions")
        self.item = self.name
        if self.is_array:
            self.count = self.length = p.pick(1, 2, 3, 3, 5, 7, 9, 17)
            if p.chance(0.4):
                self.first = p.between(0, self.count - 1)
                self.length = p.between(1, self.count - self.first)
                self.item += f"[{self.first}:{self.length}]"
        self.address = self.name if self.is_array else f"&{self.name}"
        p.both(f"{self.kind} {self.name}{brackets([self.count] * self.is_array)};")
        # These operators would turn any other value into 1, even in an empty loop.
        limit = 2 if self.operator in ("&&", "||") else 23
        p.fill(self.address, self.kind, self.count, limit)

    def clause(self) -> str:
        return f"reduction({self.operator}: {self.item})"

    def update(self, p: Program, index: str, value: str) -> None:
        """`index` differs between iterations, and `value` is from 0 to 100."""
        place = self.name
        if self.is_array:
            place += f"[{self.first} + {index} % {self.length}]"
        if self.operator in ("min", "max"):
            relation = "<" if self.operator == "min" else ">"
            own = f"({self.kind})({value} - {p.pick(0, 50)})"
            if self.kind.startswith("unsigned"):
                own = f"({self.kind})({value})"
            p.both(f"if ({own} {relation} {place}) {place} = {own};")
        elif self.operator in ("&&", "||"):
            relation = "!=" if self.operator == "&&" else "=="
            p.both(f"{place} = {place} {self.operator} {value} {relation} 7;")
        else:
            operand = {
                "*": f"{index} < 12 && {value} % 2 ? 2 : 1",
                "&": f"{value} % 5 ? -1 : ~(1 << {index} % 7)",
                "|": f"{value} % 5 ? 0 : 1 << {index} % 7",
            }.get(self.operator, value)
            p.both(f"{place} {self.operator}= {operand};")

    def check(self, p: Program) -> None:
        p.check(self.address, self.kind, self.count)
