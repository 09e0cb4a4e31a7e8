"""Installs the peers, and builds SysY programs for them."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
AS_SYSY = ["-w", "-fwrapv", "-ffp-contract=off"]
WASM = ["--target=wasm32", "-mcpu=mvp", "-mbulk-memory", "-msign-ext", "-nostdlib"]
WASM_LINK = ["-Wl,--no-entry", f"-Wl,-z,stack-size={64 << 20}"]
WASMI = ["wasmi_cli", "--version", "2.0.0", "--no-default-features"]
WASMI_FEATURES = "stable,run,validate,auto-dispatch"

KEYWORDS = set("break const continue do else float for if int return void while".split())
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | "(?:\\.|[^"\\])*"
    | (?P<float> 0[xX][0-9a-fA-F.]+[pP][-+]?\d+
               | (?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)? | \d+[eE][-+]?\d+)
    | \d\w* | (?P<name> [A-Za-z_]\w*)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)


def as_c(source: str) -> str:
    """A SysY program as C: no name meets libc's, and float literals are single."""

    def convert(token: re.Match[str]) -> str:
        if token["float"]:
            return token[0] + "f"
        return "sy_" + token[0] if token["name"] and token[0] not in KEYWORDS else token[0]

    return (HERE / "library.h").read_text() + TOKEN.sub(convert, source)


def with_enums(c: str) -> str:
    """gcc and tcc refuse a `const int` as a dimension, so each scalar one becomes an `enum`."""
    return re.sub(r"\bconst\s+int\s+([^;\[\]{}]+);", r"enum { \1 };", c)


def step(*command: str | Path) -> None:
    """Runs a step of a build, and stops the benchmark if it fails."""
    if subprocess.run(command, stdout=sys.stderr).returncode != 0:
        sys.exit(f"error: this failed: {' '.join(map(str, command))}")


def debian(program: str, package: str) -> str:
    """The path of a program, after installing its Debian package if it is missing."""
    if not shutil.which(program):
        if not shutil.which("apt-get"):
            sys.exit(f"error: install `{program}` (Debian's package is {package})")
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        step(*sudo, "apt-get", "update")
        step(*sudo, "apt-get", "install", "-y", package)
    return shutil.which(program) or sys.exit(f"error: {package} did not bring `{program}`")


@dataclass(frozen=True)
class Cache:
    """A folder of built peers and programs. A program's file is named for all its inputs."""

    folder: Path

    def wasmi(self) -> Path:
        return self._crate("wasmi", *WASMI, "--features", WASMI_FEATURES)

    def silverfir(self) -> Path:
        build = self.folder / "silverfir-build"
        return self._crate("silverfir", "--path", HERE / "silverfir", "--target-dir", build)

    def native(self, source: Path) -> Path:
        return self._clang(source, ".exe", [], b"")

    def through_gcc(self, source: Path) -> list[str | Path]:
        """A command that compiles, links and runs. As in a course, the library is built already."""
        gcc, library = debian("gcc", "gcc"), HERE / "library.c"
        built = self._path("library.o", library.read_bytes())
        if not built.exists():
            step(gcc, "-O2", "-c", library, "-o", built)
        text = with_enums(as_c(source.read_text("utf-8-sig", errors="replace")))
        program = self.write(source.stem + ".c", text)
        build = shlex.join(map(str, [gcc, "-O2", *AS_SYSY, program, built, "-o"]))
        return ["sh", "-c", f'{build} "$0" && exec "$0"', program.with_suffix(".gcc")]

    def wasm(self, source: Path, stdin: Path) -> Path:
        debian("wasm-ld-19", "lld-19")
        flags = [*WASM, *WASM_LINK, "-std=gnu23", f'-DINPUT="{stdin.resolve()}"']
        return self._clang(source, ".wasm", flags, stdin.read_bytes())

    def write(self, name: str, text: str) -> Path:
        path = self._path(name, text.encode())
        if not path.exists():
            path.write_text(text)
        return path

    def _path(self, name: str, inputs: bytes) -> Path:
        (self.folder / "programs").mkdir(parents=True, exist_ok=True)
        return self.folder / "programs" / f"{hashlib.sha256(inputs).hexdigest()[:12]}-{name}"

    def _crate(self, name: str, *arguments: str | Path) -> Path:
        program = self.folder / name / "bin" / name
        if not program.exists():
            step("cargo", "install", "--root", self.folder / name, *arguments)
        return program

    def _clang(self, source: Path, suffix: str, flags: list[str], built_in: bytes) -> Path:
        text = as_c(source.read_text("utf-8-sig", errors="replace"))
        library = HERE / "library.c"
        inputs = (text + repr(AS_SYSY + flags)).encode() + library.read_bytes() + built_in
        output = self._path(source.stem + suffix, inputs)
        if not output.exists():
            program = self.write(source.stem + ".c", text)
            clang = debian("clang-19", "clang-19")
            step(clang, "-O2", *AS_SYSY, *flags, program, library, "-o", output)
        return output
