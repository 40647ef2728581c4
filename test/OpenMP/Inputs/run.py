# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs an OpenMP test's program on the setups of the bundled driver.

A plain run takes one setup, which the command's text picks. OFFLOAD_TEST_FULL
takes all. OFFLOAD_TEST_DEVICE takes that device of the system's drivers instead,
and OFFLOAD_TEST_PARTS each of those simulated parts.
A setup is skipped if its device lacks what the test's REQUIRES line names.
With --features alone, prints which of those names some setup has.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zlib
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

TIME_LIMIT = 300
DEVICE_INFO = "llvm-offload-device-info"
DEVICE_FEATURES = {"fp64", "system_memory", "two_devices"}

PROFILE = "ZE_PORTABLE_PROFILE="
LOADER = "LIBOFFLOAD_LEVEL_ZERO_DRIVER=system ZE_ENABLE_ALT_DRIVERS={driver}"
VALIDATION = LOADER + " ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1"
# Strict mode is on unless a row turns it off.
SETUPS = {
    "default": "",
    "not-strict": "ZE_PORTABLE_STRICT=0",
    "reversed": "ZE_PORTABLE_SCHEDULE=reversed",
    "random": "ZE_PORTABLE_SCHEDULE=random ZE_PORTABLE_SEED={seed}",
    "lock-step": "ZE_PORTABLE_LOCK_STEP=1",
    "validation": VALIDATION,
    "old": PROFILE + "old",
    "dual": PROFILE + "dual OMP_DEFAULT_DEVICE=1",
    "integrated": PROFILE + "integrated",
    "a770": PROFILE + "a770",
    "b580": PROFILE + "b580",
    "flat": PROFILE + "max1550 ZE_FLAT_DEVICE_HIERARCHY=FLAT OMP_DEFAULT_DEVICE=3",
    "composite": PROFILE + "max1550 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE",
    "combined": PROFILE + "max1550 ZE_FLAT_DEVICE_HIERARCHY=COMBINED",
    "masked": PROFILE + "max1550 ZE_AFFINITY_MASK=1,2 OMP_DEFAULT_DEVICE=1",
    # The driver lists the leaks. The loader's own checker reports from an exit handler,
    # which runs before a program's image is unregistered.
    "leak-checker": VALIDATION + " LD_LIBRARY_PATH={new_loader} ZE_PORTABLE_LEAKS=1",
    "event-checker": VALIDATION
    + " LD_LIBRARY_PATH={new_loader} ZEL_ENABLE_EVENTS_CHECKER=1"
    + " ZE_PORTABLE_PROFILE=old LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS=0",
}
# libomptarget keeps its context, queues and pools to the end, but no program.
LEAK_REPORT = re.compile(rb"ze_portable: leaked: .*\n")
LEAKED_PROGRAM = re.compile(rb"ze_portable: leaked: .*\d (module|kernel)")


def environment(settings: list[str]) -> dict[str, str]:
    return os.environ | dict(word.split("=", 1) for word in settings)


def find_features(settings: list[str], launcher: Sequence[str] = ()) -> set[str]:
    """Those of DEVICE_FEATURES that hold for the default device."""
    env = environment(settings)
    command = [*launcher, DEVICE_INFO, "--json"]
    report = json.loads(subprocess.check_output(command, env=env))
    devices = [d for d in report["devices"] if d["features"]["spirv_images"]]
    number = int(env.get("OMP_DEFAULT_DEVICE", 0))
    if number >= len(devices):
        sys.exit(f"there is no Level Zero device {number} with {shlex.join(settings)}")
    features = devices[number]["features"] | {"two_devices": len(devices) > 1}
    return {name for name in DEVICE_FEATURES if features[name]}


def use_real_device(number: str) -> list[str]:
    """Undoes lit's choice of a driver. Returns the device's settings."""
    for name in list(os.environ):
        if name.startswith("ZE_PORTABLE_") or name == "LIBOFFLOAD_LEVEL_ZERO_DRIVER":
            del os.environ[name]
    return [f"OMP_DEFAULT_DEVICE={number}"]


def run(
    options: argparse.Namespace, settings: list[str], launcher: Sequence[str] = ()
) -> None:
    """Ends the script unless the program does what the test expects."""
    own = list(takewhile(re.compile(r"\w+=").match, options.command))
    command = ["env", *settings, *own, *launcher, *options.command[len(own) :]]
    result = subprocess.run(
        ["timeout", str(TIME_LIMIT), *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output = LEAK_REPORT.sub(b"", result.stdout)
    check = ["FileCheck", str(options.source), f"--check-prefixes={options.check}"]
    if result.returncode != int(options.fails):
        problem = f"ended with status {result.returncode}"
    elif b"ze_portable: strict: rule" in result.stdout:
        problem = "broke a rule of the driver"
    elif not options.fails and LEAKED_PROGRAM.search(result.stdout):
        problem = "leaked a module or a kernel"
    elif re.search(rb"^Warning:", output, re.MULTILINE):
        problem = "was faulted by the loader"
    elif options.check and subprocess.run(check, input=output).returncode:
        problem = "printed something else"
    else:
        return
    sys.stderr.buffer.write(result.stdout)
    sys.exit(f"this command {problem}: {shlex.join(command)}")


def run_on_parts(options: argparse.Namespace, needs: set[str], seed: int) -> None:
    """utils/run_tests.py counts the lines that this prints."""
    for part in os.environ["OFFLOAD_TEST_PARTS"].split(","):
        settings = use_real_device("0") + [f"OFFLOAD_SIMULATOR_SEED={seed % 1000 + 1}"]
        # The simulator refuses the setting for the one part that has no page faults.
        if "system_memory" in needs and part != "a770":
            settings.append("OFFLOAD_SIMULATOR_SYSTEM_MEMORY=1")
        launcher = ["offload-run", "--simulate", part, "--"]
        if lacking := needs and needs - find_features(settings, launcher):
            print(f"skipped on simulated {part}: it lacks {', '.join(sorted(lacking))}")
            continue
        run(options, settings, launcher)
        print(f"passed on simulated {part}")


def main() -> None:
    if sys.argv[1:] == ["--features"]:
        number = os.environ.get("OFFLOAD_TEST_DEVICE")
        print(*(find_features(use_real_device(number)) if number else DEVICE_FEATURES))
        return

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, required=True, help="the test")
    parser.add_argument("--check", metavar="PREFIXES", help="for stdout and stderr")
    parser.add_argument("--fails", action="store_true", help="expect status 1")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        choices=["all", *SETUPS],
        help="a setup that plain runs take too",
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, help="as for env")
    options = parser.parse_args()

    if "OFFLOAD_TEST_DEVICE" in os.environ:
        run(options, use_real_device(os.environ["OFFLOAD_TEST_DEVICE"]))
        return

    source = options.source.read_text()
    new_loader = os.environ.get("OFFLOAD_TEST_NEW_LOADER")
    required = " ".join(re.findall(r"REQUIRES:(.*)", source))
    needs = DEVICE_FEATURES & set(re.findall(r"\w+", required))
    seed = zlib.crc32(" ".join(map(os.path.basename, options.command)).encode())
    if "OFFLOAD_TEST_PARTS" in os.environ:
        run_on_parts(options, needs, seed)
        return

    build = Path(shutil.which(DEVICE_INFO) or DEVICE_INFO).parents[1]
    names = list(SETUPS)
    names = names[seed % len(names) :] + names[: seed % len(names)]
    takes_all = "OFFLOAD_TEST_FULL" in os.environ or "all" in options.also

    has_run = False
    for name in names:
        if has_run and not takes_all and name not in options.also:
            continue
        if name.endswith("-checker") and not new_loader:
            print(f"skipped on {name}: loader 1.33.1 is not installed")
            continue
        if name == "event-checker" and re.search("nowait|pthread|std::thread", source):
            print(f"skipped on {name}: it has no lock, and the test has threads")
            continue
        driver = build / "lib/libze_portable.so.1"
        settings = [
            word.format(seed=seed, driver=driver, new_loader=new_loader)
            for word in SETUPS[name].split()
        ]
        if lacking := needs and needs - find_features(settings):
            print(f"skipped on {name}: the device lacks {', '.join(sorted(lacking))}")
            continue
        run(options, settings)
        print(f"passed on {name}")
        has_run = True
    if not has_run:
        sys.exit(f"no setup has {', '.join(sorted(needs))}")


if __name__ == "__main__":
    main()
