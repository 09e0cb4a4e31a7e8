"""Runs programs, checks what they print, and takes their CPU time."""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from peers import debian

NO_INPUT = Path(os.devnull)


@dataclass
class Run:
    """One program on one implementation."""

    command: list[str | Path]
    expected: bytes
    """As in a `.out` file."""
    stdin: Path = NO_INPUT
    folder: Path | None = None
    """The working directory."""
    ignored: bytes = b""
    """A regular expression for what differs from run to run, such as a time."""
    seconds: float = math.nan
    """The CPU time, user and system, once it is measured."""
    megabytes: float | None = None
    """The peak resident memory, where it was asked for."""


@dataclass
class Row:
    """One program on each implementation, by name."""

    program: str
    runs: dict[str, Run] = field(default_factory=dict)
    repeats: int = 1
    """Runs in each round, for programs so short that one says little."""
    weigh: bool = False
    """Whether to measure memory too."""
    figure: Callable[[list[float]], float] = min
    """Which of a run's times is reported."""


def transcript(output: bytes, status: int) -> bytes:
    """What a `.out` file would hold."""
    gap = b"\n" if output and not output.endswith(b"\n") else b""
    return normalised(output + gap + str(status).encode())


def normalised(text: bytes) -> bytes:
    return text.replace(b"\r", b"").rstrip()


def execute(
    command: list[str | Path],
    stdin: Path = NO_INPUT,
    folder: Path | None = None,
    ignored: bytes = b"",
) -> tuple[bytes, float, str]:
    """The transcript of a command, its CPU time and its standard error."""
    with stdin.open() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        child = subprocess.Popen(command, stdin=source, stdout=out, stderr=err, cwd=folder)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        output = re.sub(ignored, b"", out.read()) if ignored else out.read()
        return transcript(output, child.returncode), seconds, err.read().decode(errors="replace")


def measure(row: Row, rounds: int) -> None:
    """Takes the implementations in turn, so that a busy moment falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in row.runs}
    for _ in range(rounds * row.repeats):
        for name, run in row.runs.items():
            result, seconds, errors = execute(run.command, run.stdin, run.folder, run.ignored)
            if result != run.expected:
                sys.exit(
                    f"error: {name} is wrong on {row.program}: {' '.join(map(str, run.command))}\n"
                    f"expected …{run.expected[-60:]!r}\n   found …{result[-60:]!r}\n{errors}"
                )
            times[name].append(seconds)
    for name, run in row.runs.items():
        run.seconds = row.figure(times[name])
    for run in row.runs.values() if row.weigh else []:
        # A child's own figure starts from its parent's, so a small program must be the parent.
        timed: list[str | Path] = [debian("time", "time"), "-f", "\n%M", *run.command]
        _, _, errors = execute(timed, run.stdin, run.folder)
        run.megabytes = int(errors.split()[-1]) / 1024
