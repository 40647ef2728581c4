# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs lit over a finished build and counts the results, for utils/check.

A lit test that runs a GoogleTest program counts as the cases of that program. One that
runs on simulated parts counts once for each.
"""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from options import ROOT, make_parser

LIT_OUTCOMES = {"PASS": "passed", "UNSUPPORTED": "skipped"}
ON_PART = re.compile(r"^# \| (passed|skipped) on simulated ([\w-]+)(.*)", re.MULTILINE)


def count_cases(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        if (skip := case.find("skipped")) is not None:
            reason = " ".join(skip.get("message", "").split())
            name = f"{case.get('classname')}.{case.get('name')}"
            print(f"skipped {name} in {report.stem.replace('.tmp', '')}: {reason}")
            counts["skipped"] += 1
        else:
            counts["passed" if case.find("failure") is None else "failed"] += 1
    return counts


def count_parts(name: Path, output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for outcome, part, reason in sorted(set(ON_PART.findall(output))):
        if outcome == "skipped":
            print(f"skipped {name} on {part}{reason}")
        counts[outcome] += 1
    return counts


def main(build: Path, pattern: str, options: list[str]) -> int:
    output = build.resolve() / "test"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    lit = Path(shutil.which("clang-22") or "clang-22").resolve().with_name("lit")
    results = output / "results.json"
    status = subprocess.call(
        [str(lit), "--verbose", f"--param=build={build}", f"--filter={pattern}"]
        + [f"--output={results}", *options, str(ROOT / "test")]
    )
    if not results.exists():
        return status or 1

    counts: Counter[str] = Counter()
    for test in json.loads(results.read_text())["tests"]:
        outcome = LIT_OUTCOMES.get(test["code"], "failed")
        if outcome == "skipped":
            print(f"skipped {test['name']}: {test['output']}")
        name = Path(test["name"].split(" :: ")[1])
        cases = count_parts(name, test["output"])
        for report in (output / name.parent / "Output").glob(f"{name.name}.*.gtest"):
            cases += count_cases(report)
        # A program that crashed, or failed outside its cases, reports no failure.
        if not (cases.total() if outcome == "passed" else cases[outcome]):
            cases[outcome] = 1
        counts += cases

    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if status or counts["failed"] else 0


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("pattern", help="for the tests' names; options for lit may follow")
    given, for_lit = parser.parse_known_args()
    sys.exit(main(given.build, given.pattern, for_lit))
