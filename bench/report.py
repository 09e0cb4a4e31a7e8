"""The results as Markdown tables, set against the targets, and as a chart."""

import html
import math
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from groups import BOTH, DEAD, DEFINITIONS, FORTH_START, HOT, LONG, LONGER, MANY, SYSY_START
from measure import Row

US = "syforth"
Results = dict[str, list[Row]]


def markdown(results: Results, rounds: int) -> str:
    method = (
        f"The least CPU time over interleaved rounds ({rounds}), on {hardware()}.\n"
        "For `start` it is the median.\n"
        f"A ratio is {US}'s time over the other's: below 1, {US} is faster.\n"
    )
    tables = [table(times(group, rows)) for group, rows in results.items()]
    verdicts = [["Target", "Measured", "Limit", "Holds"]] + [
        [name, f"{measured:.2f}", f"{limit:.3g}", "yes" if measured <= limit else "no"]
        for name, measured, limit in targets(results)
    ]
    return "\n".join([method, *tables, *([table(verdicts)] if verdicts[1:] else [])])


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return f"{model[1] if model else platform.machine()} ({os.cpu_count()} cores)"


def ratios(rows: list[Row], other: str, ours: str = US) -> dict[str, float]:
    both = (row for row in rows if other in row.runs and ours in row.runs)
    return {row.program: row.runs[ours].seconds / row.runs[other].seconds for row in both}


def times(group: str, rows: list[Row]) -> list[list[str]]:
    names = list(dict.fromkeys(name for row in rows for name in row.runs))
    by_other = [ratios(rows, other) for other in names[1:]]

    def cost(row: Row, name: str) -> str:
        if name not in row.runs:
            return ""
        run = row.runs[name]
        memory = f", {run.megabytes:.0f} MB" if run.megabytes else ""
        return f"{run.seconds * 1000:.{2 if run.seconds < 0.02 else 0}f} ms{memory}"

    lines = [[group, *names, *(f"÷ {other}" for other in names[1:])]]
    for row in rows:
        shown = (f"{each[row.program]:.2f}" if row.program in each else "" for each in by_other)
        lines.append([row.program, *(cost(row, name) for name in names), *shown])
    if group in ("sysy", "forth", "real"):
        means = (geometric_mean(row.runs[name].seconds for row in rows) for name in names)
        shown = (f"{geometric_mean(each.values()):.2f}" for each in by_other)
        lines.append(["geometric mean", *(f"{mean * 1000:.0f} ms" for mean in means), *shown])
    return lines


def targets(results: Results) -> Iterator[tuple[str, float, float]]:
    """Each target that this run measured: its name, the figure and the most it may be."""
    rows = [row for group in results.values() for row in group]
    sysy = results.get("sysy", [])
    slow = [row for row in sysy if "clang" in row.runs and row.runs["clang"].seconds >= 0.05]
    # Each has a limit for its geometric mean, or for its worst program, or both.
    sets = [
        ("sysy ÷ gcc", ratios(sysy, "gcc"), 0.5, None),
        ("sysy ÷ clang", ratios(sysy, "clang"), 1.3, None),
        ("sysy from 50 ms ÷ clang", ratios(slow, "clang"), None, 2.2),
        ("syforth ÷ never", ratios(rows, "never"), None, 1.1),
        ("never ÷ silverfir", ratios(sysy, "silverfir", "never"), 0.7, 1.5),
    ]
    for group, mean, each in [("forth", 0.18, None), ("real", 0.22, 0.6), ("spots", None, 1)]:
        found = ratios(results.get(group, []), "gforth-fast")
        found.pop(DEFINITIONS, None)
        sets.append((f"{group} ÷ gforth-fast", found, mean, each))
    for name, found, mean, each in sets:
        if found and mean:
            yield f"{name}, geometric mean", geometric_mean(found.values()), mean
        if found and each:
            worst = max(found, key=found.__getitem__)
            yield f"{name}, worst ({worst})", found[worst], each
    singles = [
        (DEFINITIONS, "gforth-fast", 2),
        (LONG, "tcc", 0.9),
        (MANY, "tcc", 0.9),
        (SYSY_START, "tcc", 1.25),
        (FORTH_START, "gforth", 1),
    ]
    for program, peer, limit in singles:
        if ratio := ratios(rows, peer).get(program):
            yield f"{program} ÷ {peer}", ratio, limit
    ours = {row.program: row.runs[US] for row in rows}
    if DEFINITIONS in ours and (megabytes := ours[DEFINITIONS].megabytes):
        yield f"{DEFINITIONS}, MB", megabytes, 64
    if BOTH in ours:
        apart = ours[HOT].seconds + ours[DEAD].seconds
        yield f"{BOTH} ÷ the two alone", ours[BOTH].seconds / apart, 1.2
    long, longer = ours.get(LONG), ours.get(LONGER)
    if long and long.megabytes:
        yield f"{LONG}, MB", long.megabytes, 64
        if longer and longer.megabytes:
            yield f"{LONGER} ÷ {LONG}, time", longer.seconds / long.seconds, 12
            yield f"{LONGER} ÷ {LONG}, memory", longer.megabytes / long.megabytes, 12


def table(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def show(cells: list[str]) -> str:
        figures = (cell.rjust(width) for cell, width in zip(cells[1:], widths[1:]))
        return "| " + " | ".join([cells[0].ljust(widths[0]), *figures]) + " |\n"

    return "".join(map(show, [lines[0], rule, *lines[1:]]))


def chart(rows: list[Row]) -> str:
    """An SVG of the time from source to result of each program, as a multiple of gcc -O2's."""
    colours = {US: "#d9480f", "never": "#adb5bd"}
    names = [name for name in colours if name in rows[0].runs]
    bars = [
        (row.program, [row.runs[name].seconds / row.runs["gcc"].seconds for name in names])
        for row in rows
    ]
    bars.append(("geometric mean", [geometric_mean(each) for each in zip(*(b for _, b in bars))]))
    left, top, span, thickness = 130, 60, 540, 11
    pitch = thickness * len(names) + 10
    scale = span / math.ceil(max(max(values) for _, values in bars))
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="22" font-size="14" font-weight="bold">'
        "From source to result, where gcc -O2 is 1 (shorter is faster)</text>",
    ]
    for place, name in enumerate(names):
        x = left + place * 100
        parts.append(f'<rect x="{x}" y="35" width="11" height="11" fill="{colours[name]}"/>')
        parts.append(f'<text x="{x + 16}" y="45">{name}</text>')
    for line, (program, values) in enumerate(bars):
        y = top + line * pitch
        weight = "bold" if line == len(rows) else "normal"
        parts.append(
            f'<text x="{left - 8}" y="{y + pitch // 2 - 1}" text-anchor="end" '
            f'font-weight="{weight}">{html.escape(program)}</text>'
        )
        for name, value in zip(names, values):
            width = round(value * scale)
            size = f'width="{width}" height="{thickness - 1}"'
            parts.append(f'<rect x="{left}" y="{y}" {size} fill="{colours[name]}"/>')
            parts.append(
                f'<text x="{left + width + 4}" y="{y + 9}" font-size="10">{value:.1f}</text>'
            )
            y += thickness
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 50}" '
        f'height="{top + len(bars) * pitch + 6}" font-family="sans-serif" font-size="12" '
        'fill="#212529">\n' + "\n".join(parts) + "\n</svg>\n"
    )
