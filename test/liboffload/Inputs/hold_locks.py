# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs a command while this process holds the lock files of a module cache.

usage: hold_locks.py FOLDER COMMAND...
"""

import fcntl
import subprocess
import sys
from pathlib import Path

files = [path.open("w") for path in Path(sys.argv[1]).glob("lock-*")]
if not files:
    sys.exit("the cache has no lock file")
for file in files:
    fcntl.lockf(file, fcntl.LOCK_EX)
sys.exit(subprocess.run(sys.argv[2:]).returncode)
