#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Draws the bandwidth of copies over their size, from `offload-bench --json`."""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

WIDTH, HEIGHT = 910, 420
PLOT_WIDTH, PLOT_HEIGHT, LEFT, TOP, GAP = 380, 280, 60, 60, 60
COLORS = {"pageable": "#d55e00", "pinned": "#0072b2"}
DIRECTIONS = {"in": "To the device", "out": "From the device"}
SIZES = {10: "1 KiB", 15: "32 KiB", 20: "1 MiB", 25: "32 MiB", 30: "1 GiB"}
# Smaller copies take as long as an empty one, and would lie on the axis.
LEAST_POWER, GREATEST_POWER = min(SIZES), max(SIZES)


@dataclass(frozen=True)
class Curve:
    memory: str
    direction: str
    name: str
    is_peer: bool


def read_curves(report: Any) -> dict[Curve, list[tuple[float, float]]]:
    """Each point is the size's logarithm and GB/s."""
    if report["version"] != 1:
        raise ValueError(f"its version is {report['version']}, not 1")
    curves: dict[Curve, list[tuple[float, float]]] = {}
    for row in report["rows"]:
        if not row["name"].startswith("copy_") or row["bytes"] < 1 << LEAST_POWER:
            continue
        _, memory, direction, _ = row["name"].split("_")
        for side in "ours", "peer":
            if "median" in row[side]:
                name = row[side].get("name", "ours")
                curve = Curve(memory, direction, name, side == "peer")
                rate = row["bytes"] / row[side]["median"] / 1000
                curves.setdefault(curve, []).append((math.log2(row["bytes"]), rate))
    if not curves:
        raise ValueError("it has no copies of 1 KiB or more")
    return curves


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def line(points: list[tuple[float, float]], curve: Curve | None = None) -> str:
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'"{COLORS[curve.memory]}" stroke-width="2"' if curve else '"#ddd"'
    dashes = ' stroke-dasharray="5 4"' if curve and curve.is_peer else ""
    return f'<polyline points="{places}" fill="none" stroke={style}{dashes}/>'


def draw(device: str, curves: dict[Curve, list[tuple[float, float]]]) -> str:
    fastest = max(rate for points in curves.values() for _, rate in points)
    decade = 10.0 ** math.floor(math.log10(fastest / 3))
    step = next(n * decade for n in (1, 2, 5) if fastest <= 6 * n * decade)
    steps = math.ceil(fastest / step)

    def place(left: float, power: float, rate: float) -> tuple[float, float]:
        across = (power - LEAST_POWER) / (GREATEST_POWER - LEAST_POWER)
        return left + PLOT_WIDTH * across, TOP + PLOT_HEIGHT * (1 - rate / steps / step)

    parts = [text(WIDTH / 2, 22, f"Copies in GB/s, on {device}")]
    for panel, (direction, title) in enumerate(DIRECTIONS.items()):
        left = LEFT + panel * (PLOT_WIDTH + GAP)
        parts.append(text(left + PLOT_WIDTH / 2, TOP - 12, title))
        for rate in (step * n for n in range(steps + 1)):
            x, y = place(left, LEAST_POWER, rate)
            parts.append(line([(x, y), (x + PLOT_WIDTH, y)]))
            parts.append(text(x - 6, y + 4, f"{rate:g}", "end"))
        for power, size in SIZES.items():
            x, y = place(left, power, 0)
            parts += [line([(x, y), (x, TOP)]), text(x, y + 18, size)]
        for curve, points in curves.items():
            if curve.direction == direction:
                parts.append(line([place(left, *point) for point in points], curve))

    legend = {(curve.memory, curve.name): curve for curve in curves}
    for index, curve in enumerate(legend.values()):
        x, y = LEFT + index * 200, HEIGHT - 28
        parts.append(line([(x, y), (x + 32, y)], curve))
        parts.append(text(x + 40, y + 4, f"{curve.memory}, {curve.name}", "start"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
            ' font-family="sans-serif" font-size="13">',
            f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
            *parts,
            "</svg>",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=argparse.FileType(), help="a file, or -")
    version = (Path(__file__).resolve().parents[1] / "version.txt").read_text()
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    file = parser.parse_args().report
    try:
        report = json.load(file)
        print(draw(report["device"], read_curves(report)))
    except (KeyError, TypeError, ValueError) as problem:
        sys.exit(f"cannot plot {file.name} as a report of offload-bench: {problem}")


if __name__ == "__main__":
    main()
