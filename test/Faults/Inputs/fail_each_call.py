# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs a program once for each of its driver calls, and fails that call.

usage: fail_each_call.py <runs> [<function>:]<kind> <command>...

Takes every call if OFFLOAD_TEST_FULL is set, and otherwise about <runs> of them.
The program prints "all results are right" if they are, and exits with 1 only
after one of libomptarget's fatal errors.
"""

import os
import re
import subprocess
import sys
from collections import Counter

RIGHT = "all results are right"
FATAL = "omptarget fatal error: "


def run(command: list[str], failure: str) -> tuple[int, str]:
    settings = {"ZE_PORTABLE_FAIL": failure, "ZE_PORTABLE_LEAKS": "1"}
    done = subprocess.run(
        command,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # It only has to tell a hang from a busy machine.
        timeout=300,
    )
    return done.returncode, done.stdout


def find_leaks(output: str) -> set[str]:
    """The kinds of object that the driver still had at exit."""
    line = "".join(re.findall(r"ze_portable: leaked: (.*)", output))
    return set(re.findall(r"\d+ ([a-z ]+?)s?(?:,|$)", line))


def judge(status: int, output: str, lost: bool, usual_leaks: set[str]) -> str:
    """Returns what became of the failure, or raises what is wrong with that."""
    if status != 0 and (status != 1 or FATAL not in output):
        raise ValueError(f"the exit status is {status}")
    if "strict: rule" in output:
        raise ValueError("a rule of the driver's is broken")
    if find_leaks(output) - usual_leaks:
        raise ValueError("something leaks")
    failed = re.search(r"failing call \d+: (\w+)", output)
    result = "DEVICE_LOST" if lost else "OUT_OF_(HOST|DEVICE)_MEMORY"
    call = r"ze\w+" if lost or not failed else failed[1]
    if re.search(f"{call} returned ZE_RESULT_ERROR_{result}", output):
        return "reported"
    if "error: " in output or RIGHT not in output:
        raise ValueError("no error names the call and its result")
    return "harmless" if failed else "not reached"


def main(runs: int, failure: str, command: list[str]) -> int:
    function, colon, kind = failure.rpartition(":")
    only = function + colon
    # The first run fills the module cache, which changes the calls.
    for _ in range(2):
        status, output = run(command, f"{only}1000000000")
    calls = re.search(r"there were (\d+) calls", output)
    if status or not calls or RIGHT not in output or "error: " in output:
        print(f"it fails even though no call does:\n{output}")
        return 1
    # libomptarget keeps its devices, with their pools, to the end of the process.
    usual_leaks = find_leaks(output)
    print(f"{calls[1]} calls; kept at exit: {', '.join(sorted(usual_leaks)) or 'nothing'}")

    step = 1 if "OFFLOAD_TEST_FULL" in os.environ else int(calls[1]) // runs + 1
    outcomes: Counter[str] = Counter()
    for number in range(step // 2 + 1, int(calls[1]) + 1, step):
        status, output = run(command, f"{only}{number}:{kind}")
        try:
            outcomes[judge(status, output, kind == "lost", usual_leaks)] += 1
        except ValueError as fault:
            outcomes["wrong"] += 1
            print(f"ZE_PORTABLE_FAIL={only}{number}:{kind}: {fault}", file=sys.stderr)
            print(output, file=sys.stderr)
    print(", ".join(f"{count} {name}" for name, count in outcomes.most_common()))
    return 1 if outcomes["wrong"] or not outcomes["reported"] else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2], sys.argv[3:]))
