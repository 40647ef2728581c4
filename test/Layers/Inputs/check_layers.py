# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""check_layers.py BUILD ORDER: fails if a folder can include the headers of a later one.

Each line of the file ORDER lists folders from the lowest to the highest.
"""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def read_include_paths(build: Path) -> Iterator[tuple[Path, Path]]:
    """Pairs each source file with each folder on its include path."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        sources = [Path(entry["file"])]
        if sources[0].parent.name == "Unity" and sources[0].exists():
            sources = list(map(Path, re.findall(r'#include "(.*)"', sources[0].read_text())))
        folders = [word[2:] for word in shlex.split(entry["command"]) if word.startswith("-I")]
        # The sanitized copies and the fuzzer join the sources of several layers.
        if not Path(entry["directory"], entry["command"].split(" -o ")[1]).is_relative_to(
            build / "unittests"
        ):
            yield from ((s.resolve(), Path(f).resolve()) for s in sources for f in folders)


def check(build: Path, order: Path) -> Iterator[str]:
    pairs = set(read_include_paths(build))
    for line in order.read_text().splitlines():
        layers = line.partition("#")[0].split()
        for name in layers:
            if not (ROOT / name).is_dir():
                yield f"there is no folder {name}"
        for low, high in combinations(layers, 2):
            if any(
                source.is_relative_to(ROOT / low)
                and (folder.is_relative_to(ROOT / high) or (ROOT / high).is_relative_to(folder))
                for source, folder in pairs
            ):
                yield f"{low} can include the headers of {high}"


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))) or None)
