"""Lists the events of trace files, and fails on what a viewer would drop.

A line has an event's category, name and arguments. A command's also has its row,
and the call that its arrow comes from. Like events are counted, not repeated.
"""

import json
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any

Event = dict[str, Any]


def nest(row: list[Event]) -> list[Event]:
    """The slices of one row by their starts, each with its end."""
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
        stack.append(one)
    return slices


def describe(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        text = file.read()
    assert "\x7f" not in text, "Perfetto refuses a plain DEL"
    events = json.loads(text, parse_float=Decimal)["traceEvents"]
    assert events.pop()["args"] == {"version": 1}
    assert len({event["pid"] for event in events}) == 1
    rows = defaultdict(list)
    for event in events:
        rows[event["tid"]].append(event)
    slices = {tid: nest(row) for tid, row in rows.items()}
    names = {e["tid"]: e["args"]["name"] for e in events if e["ph"] == "M"}

    shown = sum(slices.values(), [e for e in events if e["ph"] == "i"])
    starts = [one for one in shown if one.get("flow_out")]
    calls = {one["bind_id"]: one for one in starts}
    assert len(calls) == len(starts)
    for command in (one for one in shown if one.get("flow_in")):
        # A trace that is cut short may end within the call.
        if not (call := calls.get(command["bind_id"])):
            continue
        assert call["ts"] < command["ts"], f"{command} points back"
        command["path"] = f" from {call['name']} on {names[command['tid']]}"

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
