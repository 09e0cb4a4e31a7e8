#!/usr/bin/env python3
"""Measures syforth against its peers, checks every result, and prints the ratios."""

import argparse
import sys
from collections.abc import Callable, Collection
from pathlib import Path

import report
from groups import GROUPS, PEERS, Setup
from measure import measure
from peers import HERE, Cache, step

TARGET = HERE.parent / "target"


def main() -> None:
    options = parse_arguments()
    if not options.syforth:
        manifest = HERE.parent / "Cargo.toml"
        step("cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", TARGET)
    builds = {report.US: (options.syforth or TARGET / "release" / "syforth").resolve()}
    if options.baseline:
        builds["baseline"] = options.baseline.resolve()
    cache = Cache(options.cache.resolve())
    folders = (options.cases, options.forth, options.forth_list)
    setup = Setup(builds, options.peers, options.programs, *folders, cache)

    # Everything is built before anything is timed.
    results = {group: rows for group in options.groups if (rows := list(GROUPS[group](setup)))}
    if not results:
        sys.exit("error: these groups have no program; see --programs and --forth")
    for group, rows in results.items():
        for row in rows:
            measure(row, options.rounds)
            figures = (f"{name} {run.seconds * 1000:.1f} ms" for name, run in row.runs.items())
            print(f"{group}: {row.program}: {', '.join(figures)}", file=sys.stderr)

    text = report.markdown(results, options.rounds)
    print(text, end="")
    if options.markdown:
        options.markdown.write_text(text)
    if options.chart:
        options.chart.write_text(report.chart(results["sysy"]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", type=Path, metavar="DIR", help="the .sy, .in and .out files of the group sysy")
    add("--forth", type=Path, metavar="DIR", help="the Forth programs of the group real")
    add("--forth-list", type=Path, metavar="TSV", help="what to run, if --forth holds repositories")
    add("--groups", type=among(GROUPS), default=list(GROUPS), help=f"of {','.join(GROUPS)}")
    add("--peers", type=among(PEERS), default=PEERS, help=f"of {','.join(PEERS)}; '' for none")
    add("--programs", type=names, default=[], help="such as fft,100000,line,bye,fib")
    add("--rounds", type=int, default=3, metavar="N", help="take the least of N (default 3)")
    add("--syforth", type=Path, metavar="EXE", help="measure this, not a fresh release build")
    add("--baseline", type=Path, metavar="EXE", help="another build of syforth to set beside it")
    add("--cache", type=Path, default=TARGET / "bench", metavar="DIR", help="default target/bench")
    add("--markdown", type=Path, metavar="FILE", help="also write the tables here")
    add("--chart", type=Path, metavar="FILE", help="write an SVG chart of the group sysy")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.chart and not ("sysy" in options.groups and "gcc" in options.peers):
        parser.error("--chart needs the group sysy and the peer gcc")
    return options


def names(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := [name for name in names(text) if name not in known]:
            raise argparse.ArgumentTypeError(f"`{unknown[0]}` is not one of {', '.join(known)}")
        return names(text)

    return parse


if __name__ == "__main__":
    main()
