"""Lists the events of trace files, and fails on what a viewer would drop.

A line has an event's category, name and arguments. A command's also has its row,
and the call that its arrow comes from. Like events are counted, not repeated.
"""

import json
import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any

Event = dict[str, Any]


def nest(row: list[Event]) -> list[Event]:
    """The slices of one row by their starts, each with its end and its parent."""
    slices, ranges = [], []
    for event in row:
        if event["ph"] == "X":
            assert event["dur"] >= 0, event
            slices.append(event | {"end": event["ts"] + event["dur"]})
        elif event["ph"] == "B":
            ranges.append(event | {"end": Decimal("inf")})
            slices.append(ranges[-1])
        elif event["ph"] == "E":
            ranges.pop()["end"] = event["ts"]
    slices.sort(key=lambda one: (one["ts"], -one["end"]))
    stack: list[Event] = []
    for one in slices:
        while stack and stack[-1]["end"] <= one["ts"]:
            stack.pop()
        assert not stack or one["end"] <= stack[-1]["end"], f"{one} overlaps"
        one["parent"] = stack[-1] if stack else None
        stack.append(one)
    return slices


def enclosing(slices: list[Event], time: Decimal) -> Event:
    found = slices[bisect_right(slices, time, key=lambda one: one["ts"]) - 1]
    while not found["ts"] <= time <= found["end"]:
        found = found["parent"]
        assert found, f"an arrow at {time} has no slice"
    return found


def describe(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        events = json.load(file, parse_float=Decimal)["traceEvents"]
    assert events.pop()["args"] == {"version": 1}
    assert len({event["pid"] for event in events}) == 1
    rows = defaultdict(list)
    for event in events:
        rows[event["tid"]].append(event)
    slices = {tid: nest(row) for tid, row in rows.items()}
    names = {e["tid"]: e["args"]["name"] for e in events if e["ph"] == "M"}

    starts = {event["id"]: event for event in events if event["ph"] == "s"}
    for finish in (event for event in events if event["ph"] == "f"):
        start = starts.pop(finish["id"])
        assert start["ts"] <= finish["ts"], f"{finish} points back"
        call = enclosing(slices[start["tid"]], start["ts"])
        command = enclosing(slices[finish["tid"]], finish["ts"])
        command["path"] = f" from {call['name']} on {names[finish['tid']]}"
    assert not starts

    shown = sum(slices.values(), [e for e in events if e["ph"] == "i"])
    lines = Counter(
        f"{one['cat']} {json.dumps(one['name'])} {json.dumps(one.get('args', {}))}"
        + one.get("path", "")
        for one in shown
    )
    print("process", names[events[0]["pid"]])
    for line, count in sorted(lines.items()):
        print(count, line)


for name in sys.argv[1:]:
    describe(name)
