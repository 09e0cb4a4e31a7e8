#!/usr/bin/env python3
"""Prints the table of docs/single-pass-or-tree.md."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from measure import Row, Run, execute, measure
from report import hardware, table

LOWERINGS = {"single_pass": "single-pass", "ast": "ast"}
FIGURES = {
    "blocks": "Blocks",
    "instructions": "Instructions",
    "branches": "Branches",
    "backpatches": "Backpatches",
    "deepest_stack": "Deepest control-flow stack",
    "code_bytes": "Threaded code, bytes",
    "memory_bytes": "Entries or tree, bytes",
    "compile_microseconds": "Text to IR, µs",
    "startup_microseconds": "Starting Forth, µs",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="folders of SysY programs")
    parser.add_argument("--syforth", type=Path, default=Path("target/release/syforth"))
    options = parser.parse_args()
    syforth: Path = options.syforth.resolve()

    with tempfile.TemporaryDirectory() as scratch:
        line, long = Path(scratch, "line.sy"), Path(scratch, "long.sy")
        line.write_text("int main() { return 0; }\n")
        output(syforth, "gen", "--seed", "1", "--lines", "100000", "-o", long)
        columns = [
            figures(syforth, options.cases),
            figures(syforth, [line]) | whole_run(syforth, line),
            figures(syforth, [long]) | whole_run(syforth, long),
        ]
    lines = [["Single pass / tree", "The suites", "One line", "100,000 lines"]]
    lines += [[name, *(column.get(name, "") for column in columns)] for name in columns[-1]]
    print(f"{table(lines)}\nOn {hardware()}.")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def figures(syforth: Path, paths: list[Path]) -> dict[str, str]:
    """What `compare` reports, and the blocks that the optimiser leaves."""
    report = json.loads(output(syforth, "compare", "--repeat", "10", "--format", "json", *paths))
    files = [file["file"] for file in report["files"]]

    def blocks(lowering: str, file: str) -> int:
        text = output(syforth, "emit", "ir", "-O1", "--lowering", lowering, file)
        return len(re.findall(r"^\S+:$", text, re.MULTILINE))

    column = {"Programs": f"{len(files):,}"}
    for key, name in FIGURES.items():
        column[name] = " / ".join(f"{report['total'][side][key]:,.0f}" for side in LOWERINGS)
    optimised = (sum(blocks(lowering, file) for file in files) for lowering in LOWERINGS.values())
    return column | {"Blocks after `-O1`": " / ".join(f"{count:,}" for count in optimised)}


def whole_run(syforth: Path, program: Path) -> dict[str, str]:
    """The CPU time and the peak memory of `syforth run`."""
    expected, _, _ = execute([syforth, "run", program])
    row = Row(program.stem, weigh=True)
    for lowering in LOWERINGS.values():
        row.runs[lowering] = Run([syforth, "run", "--lowering", lowering, program], expected)
    measure(row, rounds=10)
    return {
        "All of `run`, ms": " / ".join(f"{run.seconds * 1000:.1f}" for run in row.runs.values()),
        "All of `run`, peak MB": " / ".join(f"{run.megabytes:.1f}" for run in row.runs.values()),
    }


if __name__ == "__main__":
    main()
