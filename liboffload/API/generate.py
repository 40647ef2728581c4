#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Turns the table of API functions, liboffload/API/Table.td, into code and documentation.

Without options, renews the two files that are committed: the public header and the
reference page."""

import argparse
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HEADER = "include/offload/OffloadExtensions.h"
PAGE = "docs/reference/olx.md"
COMMAND = "liboffload/API/generate.py"
NOTICE = f"{COMMAND} generates this file from the table beside it."


@dataclass
class Parameter:
    """Table.td describes the fields."""

    type: str
    name: str
    check: str
    if_null: str
    count: str
    object: str
    print: str
    print_with: str

    def declare(self) -> str:
        return self.type + ("" if self.type.endswith("*") else " ") + self.name


@dataclass
class Function:
    name: str
    parameters: list[Parameter]
    role: str
    # The members of tracing::CallFacts that the role fills, and their parameters.
    facts: dict[str, Parameter]
    is_upstream: bool
    doc: str


@dataclass
class Section:
    title: str
    doc: str


@dataclass
class Types:
    source: str


@dataclass
class Table:
    introduction: str
    functions: list[Function]
    # What the header and the page show, in order.
    parts: list[Section | Types | Function]


# Reading the table


def read_function(records: dict[str, Any], record: dict[str, Any]) -> Function:
    def fail(problem: str) -> SystemExit:
        return SystemExit(f"{record['!locs'][0]}: {record['!name']} {problem}")

    fields = "Type", "Name", "Check", "IfNull", "Count", "Object", "Print", "PrintWith"
    parameters = [
        Parameter(*(records[entry["def"]][field] for field in fields))
        for entry in record["Parameters"]
    ]
    role = records[record["Role"]["def"]]
    facts = {fact: role[fact] for fact in ("Subject", "Size", "Type") if role[fact]}
    by_name = {p.name: p for p in parameters}
    for name in *facts.values(), *(p.count or p.print_with for p in parameters):
        if name and name not in by_name:
            raise fail(f"has no parameter '{name}'")

    is_upstream = "Upstream" in record["!superclasses"]
    if not is_upstream and not record["!name"].startswith("olx"):
        raise fail("must begin with olx, or exports.map gives it the wrong version")
    if not is_upstream and not record["Doc"]:
        raise fail("needs a Doc")
    return Function(
        record["!name"],
        parameters,
        role["Kind"],
        {fact: by_name[name] for fact, name in facts.items()},
        is_upstream,
        record.get("Doc", ""),
    )


def read_table(tblgen: str) -> Table:
    done = subprocess.run(
        [tblgen, "--dump-json", "-I", HERE, HERE / "Table.td"], stdout=subprocess.PIPE
    )
    if done.returncode:
        sys.exit(done.returncode)
    records = json.loads(done.stdout)
    instances = records["!instanceof"]
    functions = {name: read_function(records, records[name]) for name in instances["Function"]}

    def line_of(name: str) -> int:
        return int(records[name]["!locs"][0].rpartition(":")[2])

    parts: list[Section | Types | Function] = []
    for name in sorted(instances["Documented"], key=line_of):
        if name in functions:
            parts.append(functions[name])
        elif name in instances["Section"]:
            parts.append(Section(records[name]["Title"], records[name]["Doc"]))
        elif name in instances["Types"]:
            parts.append(Types(textwrap.dedent(records[name]["Source"]).strip()))
    return Table(records["Introduction"]["Doc"], list(functions.values()), parts)


# The public header and the reference page


def describe(function: Function) -> str:
    """Returns the function's documentation, with what its parameters add."""
    notes = []
    for p in function.parameters:
        if p.if_null:
            notes.append(f"If `{p.name}` is null, {p.if_null}.")
        elif p.count:
            notes.append(f"`{p.name}` may be null if `{p.count}` is 0.")
        elif p.check == "non-zero":
            notes.append(f"`{p.name}` must not be 0.")
    return textwrap.dedent(function.doc).strip() + "\n\n" + " ".join(notes)


def wrap(doc: str, prefix: str, width: int) -> str:
    """Fills the paragraphs and list items of `doc`, and puts `prefix` before each line."""
    lines: list[str] = []
    for paragraph in textwrap.dedent(doc).strip().split("\n\n"):
        for item in re.split(r"\n(?=- )", paragraph):
            lines += textwrap.wrap(
                " ".join(item.split()),
                width - len(prefix),
                subsequent_indent="  " if item.startswith("- ") else "",
                break_long_words=False,
                break_on_hyphens=False,
            )
        lines.append("")
    return "\n".join((prefix + line).rstrip() for line in lines[:-1])


def declare(function: Function) -> str:
    """Returns the name and the parameters, on one line if they fit."""
    parameters = [p.declare() for p in function.parameters] or ["void"]
    line = f"{function.name}({', '.join(parameters)});"
    indent = " " * (len(function.name) + 1)
    return line if len(line) <= 80 else line.replace(", ", f",\n{indent}")


def write_header(table: Table) -> Iterator[str]:
    yield f"""\
//===- OffloadExtensions.h - Additions to the ol* API -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
{wrap(table.introduction, "// ", 80)}
//
// {NOTICE}
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OFFLOADEXTENSIONS_H
#define OFFLOAD_OFFLOADEXTENSIONS_H

// OffloadAPI.h needs this in C, but does not include it.
#include <stdbool.h>

#include <OffloadAPI.h>

#ifdef __cplusplus
extern "C" {{
#endif"""
    for part in table.parts:
        if isinstance(part, Section):
            rule = f"//===-- {part.title} ".ljust(75, "-") + "===//"
            yield f"{rule}\n{wrap(part.doc, '// ', 80)}".rstrip()
        elif isinstance(part, Types):
            yield part.source
        else:
            comment = wrap(describe(part), "/// ", 80)
            yield f"{comment}\nOL_APIEXPORT ol_result_t OL_APICALL\n{declare(part)}"
    yield '#ifdef __cplusplus\n} // extern "C"\n#endif\n\n#endif'


def write_page(table: Table) -> Iterator[str]:
    extensions = {f.name for f in table.functions if not f.is_upstream}

    def mark_up(word: re.Match[str]) -> str:
        if word[0] in extensions:
            return f"[`{word[0]}`](#{word[0].lower()})"
        return word[0] if word[0].startswith("`") else f"`{word[0]}`"

    def prose(doc: str) -> str:
        identifier = r"`[^`]*`|\b(?:olx?|zel?)[A-Z*][\w*]*|\b\w+_[\w.=]*\w"
        return wrap(re.sub(identifier, mark_up, doc), "", 92)

    def code(source: str) -> str:
        return f"<!-- from: {HEADER} -->\n```c\n{source}\n```"

    yield f"<!-- {NOTICE} -->\n# The `olx*` functions"
    yield prose(table.introduction)
    yield f"[`offload/OffloadExtensions.h`](../../{HEADER}) declares them."
    contents = ["| Topic | Functions |", "|---|---|"]
    for part in table.parts:
        if isinstance(part, Section):
            anchor = part.title.lower().replace(" ", "-")
            contents.append(f"| [{part.title}](#{anchor}) | |")
        elif isinstance(part, Function):
            contents[-1] = f"{contents[-1][:-1]}{prose(part.name)} |"
    yield "\n".join(contents)

    # Types stand with the function that follows them, which is the first to use them.
    types = ""
    for part in table.parts:
        if isinstance(part, Section):
            yield f"## {part.title}\n\n{prose(part.doc)}".rstrip()
        elif isinstance(part, Types):
            types += f"\n\n{code(part.source)}"
        else:
            yield f"### {part.name}\n\n{code(declare(part))}\n\n{prose(describe(part))}{types}"
            types = ""


# The entry points


def write_declarations(table: Table) -> Iterator[str]:
    def declare_checked(p: Parameter) -> str:
        if p.check != "handle":
            return p.declare()
        return f"Live<{p.object}> {'*' if p.if_null else '&'}{p.name}"

    yield f"// {NOTICE}"
    for function in table.functions:
        parameters = ", ".join(map(declare_checked, function.parameters))
        yield f"Error {function.name}Impl({parameters});"


def write_checks(function: Function) -> Iterator[str]:
    """Yields the statements that check the arguments and call the implementation."""
    arguments = []
    for p in function.parameters:
        arguments.append(p.name)
        if p.check == "handle":
            live = f"Live{p.name}"
            arguments[-1] = f"{p.name} ? &{live} : nullptr" if p.if_null else live
            resolve = "resolveOptional" if p.if_null else "resolve"
            yield f"Live<{p.object}> {live};"
            yield f'if (Error Err = {resolve}({live}, {p.name}, "{p.name}"))'
            yield "  return Err;"
        elif p.check == "non-null" and not p.if_null:
            yield f"if ({p.count} && !{p.name})" if p.count else f"if (!{p.name})"
            yield f'  return makeNullPointerError("{p.name}");'
        elif p.check == "non-zero":
            yield f"if ({p.name} == 0)"
            yield f'  return makeError(OL_ERRC_INVALID_SIZE, "{p.name} is 0");'
    yield f"return {function.name}Impl({', '.join(arguments)});"


def write_facts(function: Function) -> Iterator[str]:
    """Yields the statements that tell the summary what a successful call did."""
    for fact, p in function.facts.items():
        yield f"Facts.{fact} = {'*' if p.print == 'addResult' else ''}{p.name};"


def write_line(function: Function) -> Iterator[str]:
    """Yields the statements that print the arguments for OFFLOAD_TRACE."""
    for p in function.parameters:
        arguments = filter(None, [f'"{p.name}"', p.name, p.print_with])
        yield f"Line.{p.print}({', '.join(arguments)});"


def write_entry_points(table: Table) -> Iterator[str]:
    def closure(head: str, statements: Iterator[str]) -> str:
        return f"      [=]{head} {{\n" + "".join(f"        {s}\n" for s in statements) + "      }"

    yield f"// {NOTICE}"
    for function in table.functions:
        steps = ",\n".join(
            [
                closure("() -> Error", write_checks(function)),
                closure("([[maybe_unused]] tracing::CallFacts &Facts)", write_facts(function)),
                closure("([[maybe_unused]] tracing::CallLine &Line)", write_line(function)),
            ]
        )
        parameters = [p.declare() for p in function.parameters]
        variants = [(function.name, parameters, "nullptr")]
        if function.is_upstream:
            with_location = [*parameters, "ol_code_location_t *Location"]
            variants.append((f"{function.name}WithCodeLoc", with_location, "Location"))
        for symbol, declared, location in variants:
            yield f"""\
extern "C" ol_result_t {symbol}({", ".join(declared)}) {{
  return enter<FunctionRole::{function.role}>(
      "{function.name}", {location},
{steps});
}}"""


def join(parts: Iterator[str]) -> str:
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tblgen", default="llvm-tblgen-22", help="LLVM's TableGen")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="fail if a committed file is stale")
    mode.add_argument("--code", type=Path, metavar="FOLDER", help="write the C++ for a build")
    options = parser.parse_args()
    table = read_table(options.tblgen)

    if options.code:
        files = {
            options.code / "Implementations.inc": join(write_declarations(table)),
            options.code / "EntryPoints.inc": join(write_entry_points(table)),
        }
    else:
        files = {ROOT / HEADER: join(write_header(table)), ROOT / PAGE: join(write_page(table))}
    # A file that is up to date keeps its time, so that nothing is rebuilt for it.
    stale = [path for path, text in files.items() if not path.exists() or path.read_text() != text]
    if options.check and stale:
        names = " and ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"The table of API functions disagrees with {names}; run {COMMAND}")
    for path in stale:
        path.write_text(files[path])


if __name__ == "__main__":
    main()
