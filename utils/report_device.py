# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Tests and measures one real device and writes a report, for utils/check."""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from options import make_parser

TIME_LIMIT = "2h"
# A bug tracker takes about 64 KiB, so long output keeps only its two ends.
SECTION_LIMIT = 12000
SETTINGS = re.compile("(LIBOFFLOAD|LIBOMPTARGET|OMP|ZE|ZEL|ZET|NEO|IGC)_")


def capture(command: list[str], folder: Path = Path()) -> tuple[bool, str]:
    result = subprocess.run(
        ["timeout", TIME_LIMIT, *command],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    status = f"\n(status {result.returncode})" if result.returncode else ""
    return not result.returncode, result.stdout.strip() + status


def section(title: str, text: str) -> str:
    if len(text) > SECTION_LIMIT:
        text = text[: SECTION_LIMIT // 2] + "\n[...]\n" + text[-SECTION_LIMIT // 2 :]
    fence = "`" * max([3] + [len(run) + 1 for run in re.findall("`+", text)])
    return f"## {title}\n\n{fence}\n{text}\n{fence}\n"


def main(build: Path, number: str, pattern: str) -> int:
    info = str(build / "bin/llvm-offload-device-info")
    devices = json.loads(subprocess.check_output([info, "--json"]))["devices"]
    names = [d["name"] for d in devices if d["features"]["spirv_images"]]
    if number not in map(str, range(len(names))):
        choices = "".join(f"\n  {n}: {name}" for n, name in enumerate(names))
        sys.exit(
            f"--device '{number}' is no Level Zero device; there are:{choices}"
            if names
            else f"there is no Level Zero device; `{info} --doctor` says why"
        )

    machine = [capture(["git", "describe", "--always", "--dirty"])[1]]
    machine += [platform.platform(), capture(["clang-22", "--version"])[1].split("\n")[0]]
    machine += [f"{k}={v}" for k, v in sorted(os.environ.items()) if SETTINGS.match(k)]
    listing = capture([info, "--verbose"])[1].split("\n\n")
    parts = [
        section("Machine", "\n".join(machine)),
        section("Device", listing[int(number) + 1]),
        section("Doctor", capture([info, "--doctor"])[1]),
    ]

    os.environ["OFFLOAD_TEST_DEVICE"] = number
    conformance = str(build / "unittests/bin/ConformanceTests")
    steps = {
        "Conformance suite": [conformance, "--gtest_brief=1"],
        "OpenMP tests": [sys.executable, str(Path(__file__).with_name("run_tests.py"))]
        + [str(build), f"OpenMP/.*({pattern})", "--quiet", f"--param=device={number}"],
        "Benchmarks": [str(build / "bin/offload-bench"), "--device", number],
    }
    failed = 0
    for title, command in steps.items():
        print(f"== {title}", flush=True)
        # In the build's folder, as a driver may leave files behind.
        passed, output = capture(command, build)
        failed += not passed
        parts.append(section(f"{title}: {'passed' if passed else 'FAILED'}", output))

    report = build / f"report-device-{number}.md"
    report.write_text("\n".join([f"# {names[int(number)]}\n", *parts]))
    print(f"The report is {report}\n{len(steps) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("device", help="its place in llvm-offload-device-info")
    parser.add_argument("pattern", help="for the names of the OpenMP tests")
    given = parser.parse_args()
    sys.exit(main(given.build.resolve(), given.device, given.pattern))
