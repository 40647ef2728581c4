# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Checks that a job ten times as large costs about ten times as much.

usage: check_load.py <folder> <load program> [<prefix of a command>...]

Memory is measured on the ordinary libraries. Work is not timed but counted, in
calls of functions, on the libraries that the prefix chooses.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

FULL = "OFFLOAD_TEST_FULL" in os.environ


class Job(NamedTuple):
    name: str
    full_count: int
    # The counts of a run that samples: for memory, and for work. A full run counts
    # the work of ten times as many.
    brief_count: int
    brief_work_count: int
    # What each of the count may add to the process.
    bytes_each: int


JOBS = [
    Job("allocations", 100_000, 100_000, 3_000, 640),
    Job("queues", 1_000, 1_000, 100, 64 << 10),
    Job("kernels", 10_000, 100, 40, 256 << 10),
    Job("launches", 1_000_000, 1_000_000, 3_000, 0),
    Job("cycles", 10_000, 100, 20, 0),
]
FIXED_BYTES = 8 << 20
# Trees and sorting make it a little more than 10.
WORK_RATIO = 13


def make_image(folder: Path, kernels: int) -> Path:
    image = folder / f"{kernels}.spv"
    if image.exists():
        return image
    text = "OpCapability Kernel\nOpCapability Addresses\n"
    text += "OpMemoryModel Physical64 OpenCL\n"
    text += "".join(f'OpEntryPoint Kernel %k{n} "k{n}"\n' for n in range(kernels))
    text += "%void = OpTypeVoid\n%int = OpTypeInt 32 0\n"
    text += "%ptr = OpTypePointer CrossWorkgroup %int\n"
    text += "%type = OpTypeFunction %void %ptr\n"
    text += "".join(f"%c{n} = OpConstant %int {n + 1}\n" for n in range(kernels))
    text += "".join(
        f"%k{n} = OpFunction %void None %type\n%p{n} = OpFunctionParameter %ptr\n"
        f"%l{n} = OpLabel\n%a{n} = OpLoad %int %p{n}\n"
        f"%b{n} = OpIAdd %int %a{n} %c{n}\nOpStore %p{n} %b{n}\n"
        "OpReturn\nOpFunctionEnd\n"
        for n in range(kernels)
    )
    command = ["spirv-as", "--target-env", "spv1.2", "-", "-o", str(image)]
    subprocess.run(command, input=text, text=True, check=True)
    return image


def main(folder: Path, program: str, prefix: list[str]) -> int:
    def run(before: list[str], job: Job, count: int) -> dict[str, float]:
        kernels = count if job.name == "kernels" else 1
        images = [make_image(folder, 1), make_image(folder, kernels)]
        command = before + [program, job.name, str(count)] + [str(i) for i in images]
        cost: dict[str, float] = json.loads(subprocess.check_output(command))
        return cost

    faults = 0
    for job in JOBS:
        count = job.full_count if FULL else job.brief_count
        cost = run([], job, count)
        allowed = FIXED_BYTES + count * job.bytes_each
        print(f"{count} {job.name}: {cost['seconds']:.3f} s,", end=" ")
        print(f"{cost['bytes']} bytes of {allowed} allowed")
        faults += cost["bytes"] > allowed
        if FULL:
            tenth = run([], job, count // 10)["seconds"]
            print(f"  {cost['seconds'] / tenth:.1f} times the time of a tenth")
        if prefix:
            count = job.brief_work_count * (10 if FULL else 1)
            small, large = (run(prefix, job, n)["calls"] for n in (count // 10, count))
            print(f"  {count}: {large / small:.1f} times the calls of a tenth")
            faults += large > WORK_RATIO * small
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
