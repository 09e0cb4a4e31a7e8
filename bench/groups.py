"""What is measured: the programs of each group, and how each implementation runs them."""

import csv
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import NO_INPUT, Row, Run, execute, normalised, transcript
from peers import HERE, Cache, debian

PEERS = ["gcc", "clang", "never", "silverfir", "wasmi", "tcc", "gforth-fast", "gforth"]
LONG, LONGER, MANY = "100,000 lines", "1,000,000 lines", "100,000 lines, short functions"
SYSY_START, FORTH_START = "one line of SysY", "Forth's bye"
DEFINITIONS = "20,000 definitions"
HOT, DEAD, BOTH = "a hot program", "100,000 lines that never run", "both in one file"

# gforth's benchmarks print nothing. Each is run by a line that prints what it computed.
SUM = ": sum ( addr n -- x ) 0 swap 0 do over i cells + @ i * + loop nip ;"
FORTH = {
    "siev": ("flags 8190 + eflag ! benchmark .", 1899),
    "bubble": (f"main {SUM} list elements sum .", 395277818501),
    "matrix": (f"main {SUM} imr mat-size sum .", 109329677536),
    "fib": ("34 fib .", 9227465),
}

SHORT_FUNCTION = """\
int f{n}(int a, int b) {{
  int i = 0, total = a + {step};
  while (i < {turns}) {{
    if (total % 2 == 0 && b > i) {{
      total = total / 2 + table[i];
    }} else {{
      total = total * 3 + b;
    }}
    if (total > 100000) break;
    table[i] = total % 100;
    i = i + 1;
  }}
  return total % 1000;
}}
"""

HOT_PROGRAM = """\
int steps(int n) {
  int count = 0;
  while (n != 1) {
    if (n % 2 == 0) n = n / 2; else n = n * 3 + 1;
    count = count + 1;
  }
  return count;
}
int main() {
  int n = 1, total = 0;
  while (n < 100000) { total = total + steps(n); n = n + 1; }
  putint(total);
  return 0;
}
"""


@dataclass(frozen=True)
class Setup:
    builds: dict[str, Path]
    """The builds of syforth, by column. The first is the one that is judged."""
    peers: list[str]
    programs: list[str]
    """Empty for all."""
    cases: Path | None
    forth_folder: Path | None
    forth_list: Path | None
    cache: Cache

    def wants(self, program: str) -> bool:
        return not self.programs or program in self.programs

    def ours(self, arguments: list[str | Path], expected: bytes, stdin: Path) -> dict[str, Run]:
        builds = self.builds.items()
        return {name: Run([path, "run", *arguments], expected, stdin) for name, path in builds}

    def interpreter_alone(
        self, arguments: list[str | Path], expected: bytes, stdin: Path
    ) -> dict[str, Run]:
        """The peer `never`, if it is wanted."""
        command = [self.judged(), "run", "--dynamic", "never", *arguments]
        return {"never": Run(command, expected, stdin)} if "never" in self.peers else {}

    def judged(self) -> Path:
        return next(iter(self.builds.values()))


def sysy(setup: Setup) -> Iterator[Row]:
    """A folder of cases: syforth and gcc from source, the others from clang -O2's output."""
    sources = sorted(setup.cases.glob("*.sy")) if setup.cases else []
    if not sources:
        sys.exit("error: the group `sysy` needs --cases, a folder of .sy, .in and .out files")
    cache = setup.cache
    for source in (source for source in sources if setup.wants(source.stem)):
        stdin = source.with_suffix(".in") if source.with_suffix(".in").exists() else NO_INPUT
        expected = normalised(source.with_suffix(".out").read_bytes())
        runs = setup.ours([source], expected, stdin)
        if "gcc" in setup.peers:
            runs["gcc"] = Run(cache.through_gcc(source), expected, stdin)
        if "clang" in setup.peers:
            runs["clang"] = Run([cache.native(source)], expected, stdin)
        runs |= setup.interpreter_alone([source], expected, stdin)
        if "silverfir" in setup.peers:
            runs["silverfir"] = Run(
                [cache.silverfir(), cache.wasm(source, stdin)], hashed(expected)
            )
        if "wasmi" in setup.peers:
            wasm = cache.wasm(source, stdin)
            runs["wasmi"] = Run([cache.wasmi(), "--invoke", "run", wasm], hashed(expected))
        yield Row(source.stem, runs)


def hashed(expected: bytes) -> bytes:
    """What a WebAssembly peer prints in place of this transcript; see library.c."""
    value = 0
    for byte in expected:
        value = (value * 31 + byte) & 0x7FFF_FFFF
    return transcript(str(value).encode(), 0)


def compile_speed(setup: Setup) -> Iterator[Row]:
    """Long generated programs that run each function once, so that compiling is the work."""
    for program, name in [(LONG, "100000"), (LONGER, "1000000"), (MANY, "short")]:
        if setup.wants(name):
            text = short_functions(100_000) if program == MANY else generated(setup, int(name))
            tcc = on_tcc(setup, name, text)
            expected, _, _ = execute(tcc)
            runs = setup.ours([setup.cache.write(f"{name}.sy", text)], expected, NO_INPUT)
            if "tcc" in setup.peers:
                runs["tcc"] = Run(tcc, expected)
            yield Row(program, runs, repeats=1 if program == LONGER else 5, weigh=True)


def dead_code(setup: Setup) -> Iterator[Row]:
    """A hot program, 100,000 lines that never run, and the two in one file."""
    dead = short_functions(100_000).partition("int main()")[0]
    texts = {HOT: HOT_PROGRAM, DEAD: dead + "int main() { return 0; }\n", BOTH: dead + HOT_PROGRAM}
    for program, text in texts.items():
        expected, _, _ = execute(on_tcc(setup, "dead", text))
        runs = setup.ours([setup.cache.write("dead.sy", text)], expected, NO_INPUT)
        yield Row(program, runs, repeats=3)


def generated(setup: Setup, lines: int) -> str:
    command: list[str | Path] = [setup.judged(), "gen", "--seed", "1", "--lines", str(lines)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def short_functions(lines: int) -> str:
    """Here the cost of each function counts most, where in `gen`'s it is that of expressions."""
    count = lines // (SHORT_FUNCTION.count("\n") + 1)
    functions = (SHORT_FUNCTION.format(n=n, turns=n % 5 + 3, step=n % 97) for n in range(count))
    calls = (f"  sum = (sum + f{n}(sum, {n})) % 65521;\n" for n in range(count))
    main = ["int main() {\n  int sum = 0;\n", *calls, "  putint(sum);\n  return 0;\n}\n"]
    return "".join(["int table[8];\n", *functions, *main])


def on_tcc(setup: Setup, name: str, text: str) -> list[str | Path]:
    """A generated program is C as it stands, but for the library."""
    library = (
        "int printf(const char *, ...);\n"
        'void putint(int value) { printf("%d", value); }\n'
        'void putch(int byte) { printf("%c", byte); }\n'
    )
    return [debian("tcc", "tcc"), "-run", setup.cache.write(f"{name}.c", library + text)]


def start(setup: Setup) -> Iterator[Row]:
    """Programs that do nothing. The kernel now and then undercounts so short a time by half."""
    text, three, zero = "int main() { return 3; }\n", transcript(b"", 3), transcript(b"", 0)
    runs = setup.ours([setup.cache.write("line.sy", text)], three, NO_INPUT)
    if "tcc" in setup.peers:
        runs["tcc"] = Run([debian("tcc", "tcc"), "-run", setup.cache.write("line.c", text)], three)
    if setup.wants("line"):
        yield Row(SYSY_START, runs, repeats=50, figure=median)
    runs = setup.ours(["-e", "bye"], zero, NO_INPUT)
    if "gforth" in setup.peers:
        runs["gforth"] = Run([debian("gforth", "gforth"), "-e", "bye"], zero)
    if setup.wants("bye"):
        yield Row(FORTH_START, runs, repeats=50, figure=median)


def forth(setup: Setup) -> Iterator[Row]:
    """The four benchmarks of Debian's gforth package, unchanged."""
    gforth = debian("gforth-fast", "gforth")
    for program in filter(setup.wants, FORTH):
        line, result = FORTH[program]
        source = max(Path("/usr/share/gforth").glob(f"*/{program}.fs"))
        driver = setup.cache.write(f"{program}.fs", f"include {source}\n{line} bye\n")
        expected = transcript(f"{result} ".encode(), 0)
        runs = setup.ours([driver], expected, NO_INPUT)
        if "gforth-fast" in setup.peers:
            runs["gforth-fast"] = Run([gforth, driver], expected)
        runs |= setup.interpreter_alone([driver], expected, NO_INPUT)
        yield Row(program, runs, repeats=2)


def real(setup: Setup) -> Iterator[Row]:
    """A folder of Forth programs; or of repositories, with a list that says what to run."""
    if not setup.forth_folder:
        return
    folder = setup.forth_folder.resolve()
    if not setup.forth_list:
        yield from each_file(setup, folder)
        return
    with setup.forth_list.open() as lines:
        entries = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for entry in entries:
        if entry["kind"] == "speed" and setup.wants(entry["name"]):
            place = folder / entry["repository"].replace("/", "+") / entry["folder"]
            ignored = (entry["filter"] or "").encode()
            yield against_gforth(setup, entry["name"], ["-e", entry["driver"]], place, ignored)


def spots(setup: Setup) -> Iterator[Row]:
    """Small loops, each round one thing that a Forth may do slowly."""
    yield from each_file(setup, HERE / "forth")
    if setup.wants("definitions"):
        word = ": w{n} ( n -- n' ) 3 0 do dup {n} xor 1 and if 3 * else i + then loop ;  w{n}\n"
        text = "".join(["1\n", *(word.format(n=n) for n in range(20_000)), ".\n"])
        source = setup.cache.write("definitions.fs", text)
        row = against_gforth(setup, DEFINITIONS, [source, "-e", "bye"], source.parent)
        row.weigh = True
        yield row


def each_file(setup: Setup, folder: Path) -> Iterator[Row]:
    for source in sorted(folder.iterdir()):
        if source.suffix.lower() in (".fs", ".fth", ".4th", ".f") and setup.wants(source.stem):
            yield against_gforth(setup, source.stem, [source, "-e", "bye"], folder)


def against_gforth(
    setup: Setup, program: str, arguments: list[str | Path], folder: Path, ignored: bytes = b""
) -> Row:
    """A program whose right output is what gforth prints."""
    gforth = [debian("gforth-fast", "gforth"), "-m", "64M", *arguments]
    expected, _, _ = execute(gforth, NO_INPUT, folder, ignored)
    runs = setup.ours(arguments, expected, NO_INPUT)
    if "gforth-fast" in setup.peers:
        runs["gforth-fast"] = Run(gforth, expected)
    for run in runs.values():
        run.folder, run.ignored = folder, ignored
    return Row(program, runs)


GROUPS: dict[str, Callable[[Setup], Iterator[Row]]] = {
    "sysy": sysy,
    "compile": compile_speed,
    "dead": dead_code,
    "start": start,
    "forth": forth,
    "real": real,
    "spots": spots,
}
