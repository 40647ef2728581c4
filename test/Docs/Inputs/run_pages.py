# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs the commands and the code that pages of the manual show.

Each page is one shell session, in a copy of the checkout that has its build/. That
is also HOME, and PATH is the system's.

  ```sh       commands, which must succeed
  ```console  the same after "$ ", each with lines that it must print in that order;
              "..." stands for any text
  ```text     not a command and not code, such as a message

Any other block needs one of the first three marks on the lines before it:

  <!-- not run: REASON -->  the block cannot run in a test
  <!-- file: NAME -->       the block is written to NAME, for a later command
  <!-- from: PATH -->       the block is a part of that file of the checkout
  <!-- needs: FEATURE -->   the block or hidden command runs if lit has that feature
  <!-- test: COMMAND -->    a command that readers do not see; it may stand anywhere
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
COPIED = ["benchmarks", "docs", "examples", "include", "test/Docs/Inputs"]
PART = re.compile(
    r"^ *<!-- (?P<mark>not run|file|from|needs|test): *(?P<value>.*?) *-->$"
    r"|^ *```(?P<language>[^\n]*)\n(?P<body>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)
# Files that a build tool reads without being told.
IMPLIED = {"CMakeLists.txt", "Makefile"}


class Mistake(Exception):
    """What is wrong with a page, after its line."""


@dataclass
class Command:
    line: int
    text: str
    prints: list[str] = field(default_factory=list)


def is_whole(command: str) -> bool:
    parsed = subprocess.run(["bash", "-n"], input=command.encode(), capture_output=True)
    return not parsed.stderr and not command.endswith("\\\n")


def split(body: str, line: int, prompt: str) -> list[Command]:
    """One by one, as `set -e` would overlook the failure of `a` in `a && b`."""
    commands: list[Command] = []
    for number, text in enumerate(body.splitlines(keepends=True), line + 1):
        if commands and not is_whole(commands[-1].text):
            commands[-1].text += text
        elif text.startswith(prompt):
            commands.append(Command(number, text.removeprefix(prompt)))
        elif commands:
            commands[-1].prints.append(text.strip())
        else:
            raise Mistake(f"{number}: output before any command")
    return commands


def read(page: Path, features: list[str]) -> Iterator[Command]:
    source = page.read_text()
    marks: dict[str, str] = {}
    for part in PART.finditer(source):
        line = source.count("\n", 0, part.start()) + 1
        if part["mark"] and not part["value"]:
            raise Mistake(f"{line}: '{part['mark']}' needs a value")
        if part["mark"] not in (None, "test"):
            marks[part["mark"]] = part["value"]
            continue
        body, language = textwrap.dedent(part["body"] or ""), part["language"]
        if "needs" in marks and marks["needs"] not in features:
            print(f"{page.name}:{line}: not run: needs {marks['needs']}")
        elif part["mark"]:
            yield Command(line, part["value"] + "\n")
        elif "not run" in marks:
            print(f"{page.name}:{line}: not run: {marks['not run']}")
        elif name := marks.get("file"):
            if Path(name).name not in IMPLIED and name not in source[part.end() :]:
                raise Mistake(f"{line}: no later command uses {name}")
            yield Command(line, f"printf %s {shlex.quote(body)} >{shlex.quote(name)}\n")
        elif name := marks.get("from"):
            if " ".join(body.split()) not in " ".join((ROOT / name).read_text().split()):
                raise Mistake(f"{line}: {name} does not have this text")
        elif language in ("sh", "console"):
            yield from split(body, line, "$ " if language == "console" else "")
        elif language != "text":
            raise Mistake(f"{line}: this block is neither run nor marked; see {__file__}")
        marks = {}


def run(commands: list[Command], build: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name in COPIED:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "version.txt", folder)
    (folder / "build").symlink_to(build)
    logs = [folder / f"command-{number}.log" for number in range(len(commands))]
    script = "set -o pipefail\n" + "".join(
        f"{{ :\n{command.text}}} >{shlex.quote(str(log))} 2>&1 || exit\n"
        for command, log in zip(commands, logs)
    )
    user = os.environ | {"HOME": str(folder), "PATH": os.defpath}
    shell = ["timeout", "600", "bash", "-c", script]
    status = subprocess.call(shell, cwd=folder, env=user, stdin=subprocess.DEVNULL)

    started = [(c, log) for c, log in zip(commands, logs) if log.exists()]
    for command, log in started:
        output = log.read_text(errors="replace")
        if status and command is started[-1][0]:
            raise Mistake(f"{command.line}: status {status} from {command.text}{output}")
        lines = map(str.strip, output.splitlines())
        for shown in command.prints:
            pattern = ".*".join(map(re.escape, shown.split("...")))
            if shown != "..." and not any(re.fullmatch(pattern, line) for line in lines):
                raise Mistake(f"{command.line}: '{shown}' is not in:\n{output}")
    if len(started) < len(commands):
        raise Mistake(f"{commands[len(started)].line}: the shell did not get this far")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--features", default="", help="separated by commas")
    parser.add_argument("pages", type=Path, nargs="+")
    options = parser.parse_args()
    failed = False
    for page in options.pages:
        try:
            if commands := list(read(page, options.features.split(","))):
                run(commands, options.build.resolve(), options.scratch.resolve() / page.stem)
            print(f"{page.name}: {len(commands)} commands ran")
        except Mistake as mistake:
            print(f"{page.name}:{mistake}")
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
