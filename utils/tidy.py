# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs clang-tidy on the given sources, for utils/lint.

It reads them in the build's batches, as headers take most of the time. What CMake
does not compile has its flags in the nearest compile_flags.txt.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from options import make_parser

TIDY = ["clang-tidy-22", "--quiet"]
NEEDS_SYCL = re.compile(r"adapters/ur/|unittests/SYCL/|benchmarks/SYCL")


def plan(sources: set[Path]) -> list[list[str]]:
    """Commands that cover each of the sources."""
    commands = []
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        file = Path(entry["file"])
        members = [file]
        if file.parent.name == "Unity":
            members = [Path(p) for p in re.findall(r'#include "(.*)"', file.read_text())]
        if not sources.intersection(members):
            continue
        sources = sources.difference(members)
        # A batch stands in build/, away from the configuration of its sources.
        configs = [folder / ".clang-tidy" for folder in members[0].parents]
        config = next(filter(Path.exists, configs))
        # Without the compiler, the output and the input. The database may also have
        # the file with sanitizers, which `-p` would check too.
        flags = shlex.split(entry["command"])[1:-4]
        commands.append(
            [*TIDY, f"--config-file={config}", "--checks=-bugprone-suspicious-include"]
            + [str(file), "--", *flags]
        )
    unbuilt = {file for file in sources if NEEDS_SYCL.match(os.path.relpath(file))}
    if unbuilt:
        print(f"clang-tidy leaves out {len(unbuilt)} files that need `utils/check --sycl`")
    return commands + [[*TIDY, str(file)] for file in sorted(sources - unbuilt)]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(result.stdout, result.stderr, end="", sep="", flush=True)
    return not result.returncode


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    sources = {source.resolve() for source in parser.parse_args().sources}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sys.exit(not all(list(pool.map(passes, plan(sources)))))
