# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Lists two cards of two tiles each, under each hierarchy and several masks."""

import os
import re
import subprocess


def list_devices(hierarchy: str, mask: str) -> list[str]:
    settings = {
        "ZE_PORTABLE_PROFILE": "max1550",
        "ZE_FLAT_DEVICE_HIERARCHY": hierarchy,
        "ZE_AFFINITY_MASK": mask,
    }
    command = ["llvm-offload-device-info", "--verbose"]
    text = subprocess.check_output(
        command, env=os.environ | settings, stderr=subprocess.DEVNULL, text=True
    )
    text = re.sub(r"^\[.*, sub-device \d+\]\n(?:(?!\[).*\n)*", "", text, flags=re.M)
    uids: list[str] = re.findall(r"Device UUID: (\S+)", text)
    numbers = re.findall(r"Device Number: (\d+)", text)[: len(uids)]
    assert numbers == [str(n) for n in range(len(uids))], numbers
    return uids


# A device goes by the name that its UID has when nothing is masked.
names = dict(zip(list_devices("COMPOSITE", ""), ["card0", "card1"]))
names |= zip(list_devices("FLAT", ""), ["tile0", "tile1", "tile2", "tile3"])
for hierarchy in "COMPOSITE", "FLAT", "COMBINED":
    for mask in "", "1", "0.1", "9", "1,0":
        found = [names[uid] for uid in list_devices(hierarchy, mask)]
        print(f"{hierarchy} '{mask}':", *found or ["none"])
