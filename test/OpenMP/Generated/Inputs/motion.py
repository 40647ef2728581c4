# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Arrays that stay on the device while both sides change and update them.

The serial version keeps a second array for each, which stands for the device's.
"""

from program import Program
from variables import Array, brackets, declare_arrays


class Mapped:
    """An array of which some rows are mapped."""

    def __init__(self, p: Program, array: Array) -> None:
        self.p, self.array = p, array
        self.ranges = [range(size) for size in array.shape]
        if p.chance(0.4):
            first = p.between(0, array.shape[0] - 1)
            self.ranges[0] = range(first, p.between(first + 1, array.shape[0]))
            bounds = p.number(first), p.number(len(self.ranges[0]))
            self.item = f"{array.name}[{bounds[0]}:{bounds[1]}]"
        else:
            self.item = array.item(p)
        self.model = p.name("Device")
        p.serial(f"{array.kind} {self.model}{brackets(array.shape)};")
        self.subscripts = "".join(f"[I{axis}]" for axis in range(len(array.shape)))

    @staticmethod
    def loops(ranges: list[range]) -> str:
        return " ".join(
            f"for (int I{axis} = {r.start}; I{axis} < {r.stop}; I{axis} += {r.step})"
            for axis, r in enumerate(ranges)
        )

    def copy(self, way: str, ranges: list[range] | None = None) -> None:
        sides = [self.model + self.subscripts, self.array.name + self.subscripts]
        sink, source = sides if way == "to" else sides[::-1]
        self.p.serial(f"{self.loops(ranges or self.ranges)} {sink} = {source};")

    def change(self, name: str, salt: int) -> str:
        place = name + self.subscripts
        value = f"((long){place} * 3 + I0 + {salt}) % 101"
        return f"{self.loops(self.ranges)} {place} = {value};"

    def section(self) -> tuple[str, list[range]]:
        """A list item for `target update`, and its indices in each dimension."""
        p, text, ranges = self.p, self.array.name, []
        is_contiguous = not p.chance(0.75, "strides")
        for axis, whole in enumerate(self.ranges):
            if is_contiguous and axis > 0:
                ranges.append(whole)
                continue
            first = p.pick(*whole)
            step = 1 if is_contiguous else p.pick(1, 1, 2, 3)
            rest = range(first, whole.stop, step)
            part = rest[: p.between(1, len(rest))]
            ranges.append(part)
            if len(part) == 1 and not is_contiguous and p.chance(0.5):
                text += f"[{p.number(first)}]"
                continue
            length = p.number(len(part))
            to_end = part == range(first, self.array.shape[axis], step)
            if ":" in text and to_end and p.chance(0.3):
                length = " "
            stride = f":{p.number(step)}" if step > 1 else ""
            text += f"[{p.number(first)}:{length}{stride}]"
        return text, ranges


def write_region(p: Program, one: Mapped) -> None:
    salt, rank = p.between(1, 50), len(one.ranges)
    directive = p.pick(
        "target",
        "target parallel for",
        f"target teams distribute parallel for collapse({p.between(1, rank)})",
    )
    way = p.pick("", "", "", "tofrom", "present, alloc", "always, to", "always, from")
    if way == "always, to":
        one.copy("to")
    p.pragma(directive, way and f"map({way}: {one.item})")
    p.openmp(one.change(one.array.name, salt))
    p.serial(one.change(one.model, salt))
    if way == "always, from":
        one.copy("from")


def write_update(p: Program, mapped: list[Mapped]) -> None:
    clauses = []
    for one in p.random.sample(mapped, p.between(1, len(mapped))):
        way = p.pick("to", "from")
        item, ranges = one.section()
        clauses.append(f"{way}({item})")
        one.copy(way, ranges)
    is_deferred = p.chance(0.15, "nowait")
    p.pragma("target update", *clauses, "nowait" * is_deferred)
    if is_deferred:
        p.pragma("taskwait")


def write_motion(p: Program) -> None:
    shapes = [
        [p.pick(1, 2, 4, 5, 9) for _ in range(p.between(1, 3))]
        for _ in range(p.between(1, 3))
    ]
    # Larger than a small map.
    if p.chance(0.1):
        shapes[0] = [p.pick(3, 5), 1100]
    mapped = [Mapped(p, array) for array in declare_arrays(p, shapes)]
    items = ", ".join(one.item for one in mapped)

    def check() -> None:
        for one in mapped:
            p.check(one.array.name, one.array.kind, one.array.count)

    is_structured = p.chance(0.5)
    if is_structured:
        p.pragma(f"target data map(tofrom: {items})")
    else:
        p.pragma(f"target enter data map(to: {items})")
    with p.block():
        for one in mapped:
            one.copy("to")
        for _ in range(p.between(1, 2)):
            write_region(p, p.pick(*mapped))
            for _ in range(p.between(1, 2)):
                for one in mapped:
                    p.both(one.change(one.array.name, p.between(1, 50)))
                write_update(p, mapped)
                check()
    if not is_structured:
        p.pragma(f"target exit data map(from: {items})")
    for one in mapped:
        one.copy("from")
    check()
