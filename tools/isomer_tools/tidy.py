"""Plans the runs of clang-tidy.

The library is checked once, as one translation unit. Programs see it as system headers, which
clang-tidy parses but does not inspect again.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from .environments import TOOLCHAIN
from .paths import BUILD, ROOT
from .processes import Command, run_quietly
from .provision import ensure


def _compiler_flags() -> list[str]:
    """Makes clang read the toolchain's standard library and packages, not the system's."""
    prefix = ensure(TOOLCHAIN)

    def ask_gcc(question: str) -> str:
        return run_quietly([prefix / "bin/g++", question], "the toolchain's g++ does not run").strip()

    return [
        "-std=c++20",
        "-DISOMER_WITH_Z3=",
        f"--target={ask_gcc('-dumpmachine')}",
        f"--sysroot={ask_gcc('-print-sysroot')}",
        f"--gcc-install-dir={Path(ask_gcc('-print-libgcc-file-name')).parent}",
        f"-isystem{prefix}/include",
    ]


def _unit_including(headers: Sequence[Path]) -> Path:
    text = "".join(f'#include "{header}"\n' for header in headers).encode()
    unit = BUILD / "tidy" / f"headers-{hashlib.sha256(text).hexdigest()[:12]}.cpp"
    unit.parent.mkdir(parents=True, exist_ok=True)
    unit.write_bytes(text)
    return unit


def commands(tools: Path, files: Sequence[Path], *, fix: bool) -> list[Command]:
    files = [file for file in files if ROOT / "tests/compile_fail" not in file.parents]
    # Checking it would mean installing LibTorch, and parsing its headers.
    files = [file for file in files if file != ROOT / "tools/torchjit/libtorch.cpp"]
    if not files:
        return []
    library = [file for file in files if {ROOT / "include", ROOT / "rules"}.intersection(file.parents)]
    programs = [file for file in files if file.suffix == ".cpp"]
    # A program's own headers are checked with it, or alone if it is not selected.
    folders = {program.parent for program in programs}
    strays = [file for file in files if file not in library and file.parent not in folders]

    flags = [*_compiler_flags(), f"-I{ROOT}/include", f"-I{ROOT}"]
    opaque_library = ["--system-header-prefix=isomer/", "--system-header-prefix=rules/"]

    def check(unit: Path, extra_flags: Sequence[str]) -> Command:
        options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", *(["--fix"] if fix else [])]
        return [tools / "clang-tidy", *options, unit, "--", *flags, *extra_flags]

    units = programs + [_unit_including([stray]) for stray in strays]
    return ([check(_unit_including(library), [])] if library else []) + [
        check(unit, opaque_library) for unit in units
    ]
