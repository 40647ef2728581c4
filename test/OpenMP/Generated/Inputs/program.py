# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A random program under construction, in its OpenMP and its serial version."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# What --without can leave out, to narrow down a failure or to suit a device.
FEATURES = (
    "allocators",
    "array-reductions",
    "constants",
    "double",
    "lastprivate",
    "linear",
    "member-pointers",
    "nowait",
    "strides",
    "tasks",
    "triangles",
)

INTEGERS = (
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
)


class Program:
    """The same seed and features give the same text.

    All values are small whole numbers, so that floating-point results do not
    depend on the order of operations, and the versions must agree in every bit.
    """

    def __init__(self, seed: int, without: Sequence[str]) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self._without = without
        self._names = 0
        self._depth = 1
        self._file_scope: list[str] = []
        self._openmp: list[str] = []
        self._serial: list[str] = []

    # Choices.

    def chance(self, probability: float, feature: str = "") -> bool:
        assert not feature or feature in FEATURES
        return self.random.random() < probability and feature not in self._without

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def pick_type(self) -> str:
        if self.chance(0.15, "double"):
            return "double"
        return self.pick(*INTEGERS, "int", "float", "float")

    def name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def global_name(self, stem: str) -> str:
        return f"{self.name(stem)}_{self.seed}"

    def number(self, value: int, kind: str = "int") -> str:
        """A literal, or a new variable whose value the compiler cannot see."""
        if self.chance(0.5):
            return str(value)
        name = self.name("N")
        self.both(f"{kind} {name} = hide({value});")
        return name

    # Text.

    def file_scope(self, *lines: str) -> None:
        self._file_scope += lines

    def openmp(self, line: str) -> None:
        self._openmp.append("  " * self._depth + line)

    def serial(self, line: str) -> None:
        self._serial.append("  " * self._depth + line)

    def both(self, line: str) -> None:
        self.openmp(line)
        self.serial(line)

    def pragma(self, *words: str) -> None:
        self._openmp.append(" ".join(["#pragma omp", *filter(None, words)]))

    def open(self, head: str = "") -> None:
        self.both(f"{head} {{".lstrip())
        self._depth += 1

    def close(self) -> None:
        self._depth -= 1
        self.both("}")

    @contextmanager
    def block(self, head: str = "") -> Iterator[None]:
        self.open(head)
        yield
        self.close()

    def fill(self, array: str, kind: str, count: int, limit: int = 23) -> None:
        """Gives the elements of an array of any rank values below the limit."""
        self.both(f"FILL({kind}, {array}, {count}, {self.between(1, 22)}, {limit});")

    def check(self, address: str, kind: str, count: int = 1) -> None:
        """Both versions must have the same values there at this point."""
        self.both(f"CHECK({kind}, {address}, {count});")

    def text(self) -> str:
        return "\n".join(
            [
                *self._file_scope,
                f"static void serial{self.seed}(void) {{",
                *self._serial,
                "}",
                f"static void openmp{self.seed}(void) {{",
                *self._openmp,
                "}",
            ]
        )
