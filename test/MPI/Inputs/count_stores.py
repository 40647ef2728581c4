# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""count_stores.py FOLDER COMMAND...

Runs the command, and counts the files that it renames in a module cache's folder.
Each build ends with one.
"""

import ctypes
import os
import select
import subprocess
import sys

IN_MOVED_FROM = 0x40

libc = ctypes.CDLL(None)
events = libc.inotify_init()
if libc.inotify_add_watch(events, os.fsencode(sys.argv[1]), IN_MOVED_FROM) < 0:
    sys.exit(f"cannot watch {sys.argv[1]}")
status = subprocess.call(sys.argv[2:])
names = os.read(events, 1 << 16) if select.select([events], [], [], 0)[0] else b""
print("stores:", names.count(b"partial-"))
sys.exit(status)
