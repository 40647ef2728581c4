# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Builds random OpenMP programs, and compares each with its serial version.

A program depends only on its seed and on --without. Several share one
executable, to save compiler starts; one that fails there is tried again alone.
Exits with 1 if any program fails, and keeps its source.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from loops import write_nest
from motion import write_motion
from program import FEATURES, Program
from teams import write_teams

TIME_LIMIT = 600


def write_source(seeds: Sequence[int], without: Sequence[str]) -> str:
    parts = [Path(__file__).with_name("harness.h").read_text()]
    for seed in seeds:
        program = Program(seed, without)
        program.pick(write_nest, write_nest, write_teams, write_motion)(program)
        parts.append(program.text())
    calls = [f"  compare({seed}, serial{seed}, openmp{seed});" for seed in seeds]
    parts += ["int main(void) {", *calls, "  return Failed;", "}", ""]
    return "\n".join(parts)


def run(options: argparse.Namespace, seeds: Sequence[int]) -> str:
    """Returns nothing if all agree, and otherwise what the commands printed."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "generated.c"), Path(folder, "generated")
        source.write_text(write_source(seeds, options.without))
        output = ""
        for command in (
            [*shlex.split(options.cc), "-w", str(source), "-latomic", f"-o{program}"],
            [*shlex.split(options.launcher), str(program)],
        ):
            result = subprocess.run(
                ["timeout", str(TIME_LIMIT), *command],
                env=os.environ | {"OMP_TARGET_OFFLOAD": "mandatory"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
            output += result.stdout
            if result.returncode:
                return f"{output}{command[0]} ended with status {result.returncode}\n"
        return ""


def find_failures(
    options: argparse.Namespace, seeds: Sequence[int]
) -> Iterator[tuple[Sequence[int], str]]:
    """The smallest groups of the seeds that fail, each with its output."""
    output = run(options, seeds)
    if not output:
        return
    lines = output.splitlines()
    parts = [[seed] for seed in seeds if f"{seed} differs" in lines]
    has_finished = {f"{seeds[-1]} agrees", f"{seeds[-1]} differs"} & set(lines)
    if not parts or not has_finished:
        parts = [list(seeds[: len(seeds) // 2]), list(seeds[len(seeds) // 2 :])]
    is_narrowed = False
    for part in parts if len(seeds) > 1 else []:
        for failure in find_failures(options, part):
            is_narrowed = True
            yield failure
    if not is_narrowed:
        yield seeds, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="of programs")
    parser.add_argument("--batch", type=int, default=20, help="for each executable")
    parser.add_argument("--cc", default="offload-cc -fopenmp", help="the compiler")
    parser.add_argument("--launcher", default="", help="such as 'offload-run --'")
    parser.add_argument("--without", nargs="+", default=[], choices=FEATURES)
    parser.add_argument("--keep", type=Path, default=Path(), help="where failures go")
    parser.add_argument("--print", action="store_true", help="only print the source")
    options = parser.parse_args()
    if options.first < 0 or options.count < 1 or options.batch < 1:
        parser.error("--first must be at least 0, and --count and --batch at least 1")

    seeds = range(options.first, options.first + options.count)
    if options.print:
        print(write_source(seeds, options.without), end="")
        return
    failed = 0
    for start in range(0, len(seeds), options.batch):
        batch = seeds[start : start + options.batch]
        for group, output in find_failures(options, batch):
            failed += len(group)
            options.keep.mkdir(parents=True, exist_ok=True)
            kept = options.keep / f"generated-{group[0]}.c"
            kept.write_text(write_source(group, options.without))
            print(f"{kept} fails:\n{output}")
        done = start + len(batch)
        print(f"{done - failed} of {done} programs agree", flush=True)
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
