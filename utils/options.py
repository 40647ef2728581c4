# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""For the scripts of this folder to import: --help and --version."""

import argparse
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    version = (ROOT / "version.txt").read_text()
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    return parser
