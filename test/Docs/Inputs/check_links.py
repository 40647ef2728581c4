# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""check_links.py PAGE...: fails if a link leads to no file or to no heading."""

import re
import sys
from pathlib import Path


def read_prose(page: Path) -> str:
    return re.sub("```.*?```", "", page.read_text(), flags=re.DOTALL)


def exists(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    file = page.parent / name if name else page
    if not file.exists() or not anchor:
        return file.exists()
    headings = re.findall("^#+ (.*)", read_prose(file).lower(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


broken = [
    f"{page}: {link} leads nowhere"
    for page in map(Path, sys.argv[1:])
    for link in re.findall(r"\]\(([^):\s]+)\)", read_prose(page))
    if not exists(page, link)
]
sys.exit("\n".join(broken) or None)
