"""Checks format and style: clang-format, clang-tidy, ruff, mypy and shellcheck."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import tidy
from .bug_list import BUGS, LIMITS
from .console import ToolError, note
from .environments import LINT
from .paths import BUILD, ROOT, SINGLE_INCLUDE, THIRD_PARTY
from .processes import Command, capture, jobs, run_quietly
from .provision import ensure

_LANGUAGES = {".hpp": "c++", ".ipp": "c++", ".cpp": "c++", ".py": "python", ".sh": "shell"}


def _is_exempt(path: Path) -> bool:
    folders = {SINGLE_INCLUDE, THIRD_PARTY, ROOT / "tests/data", BUGS, LIMITS}
    return path.name == "embedded.hpp" or not folders.isdisjoint(path.parents)


def _language(path: Path) -> str | None:
    if path.suffix in _LANGUAGES:
        return _LANGUAGES[path.suffix]
    with path.open("rb") as file:
        first_line = file.readline(100).strip()
    if not first_line.startswith(b"#!"):
        return None
    return "python" if b"python" in first_line else "shell"


def _sources(selection: Sequence[Path]) -> dict[str | None, list[Path]]:
    """The selected files that git tracks or would track, by language."""
    selected = {path.resolve() for path in selection}
    for path in selected:
        if not (path.exists() and path.is_relative_to(ROOT)):
            raise ToolError(f"{path} is not a file or folder of this checkout")
    listing = run_quietly(["git", "-C", ROOT, "ls-files", "-zco", "--exclude-standard"], "git failed")
    sources: dict[str | None, list[Path]] = {language: [] for language in (*_LANGUAGES.values(), None)}
    for path in sorted({ROOT / name for name in listing.split("\0")}):
        if path.is_file() and not _is_exempt(path) and selected.intersection([path, *path.parents]):
            sources[_language(path)].append(path)
    return sources


def _over(files: Sequence[Path], *command: str | Path) -> list[Command]:
    return [[*command, *files]] if files else []


def _mypy(tools: Path, files: Sequence[Path]) -> list[Command]:
    mypy: Command = [tools / "mypy", "--config-file", ROOT / ".mypy.ini", "--cache-dir", BUILD / "mypy"]
    # One run a folder, since two folders may each have a module of the same name.
    folders = sorted({file.parent for file in files})
    return [[*mypy, *(file for file in files if file.parent == folder)] for folder in folders]


def _failures(commands: Sequence[Command], workers: int = 1) -> list[str]:
    """Runs every command, and names those that failed."""
    failed = []
    with ThreadPoolExecutor(workers) as pool:
        for result in pool.map(capture, commands):
            if result.returncode != 0:
                sys.stderr.write(result.stdout)
                failed.append(Path(result.args[0]).name)
    return failed


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/lint", description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--format", action="store_true", help="only reformat")
    mode.add_argument("--fix", action="store_true", help="apply the linters' fixes, and reformat")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders (default: all)")
    options = parser.parse_args(arguments)

    sources = _sources(options.paths)
    cpp, python = sources["c++"], sources["python"]
    tools = ensure(LINT) / "bin"
    ruff: Command = [tools / "ruff", "--quiet"]

    failed = []
    if options.format:
        failed += _failures(_over(python, *ruff, "check", "--no-cache", "--select=I", "--fix"))
    else:
        failed += _failures(
            _over(python, *ruff, "check", "--no-cache", "--fix" if options.fix else "--no-fix")
            + _over(sources["shell"], tools / "shellcheck")
            + _mypy(tools, [file for file in python if ROOT / "tests" not in file.parents])
        )
        # Two runs must not fix the same header at once.
        failed += _failures(tidy.commands(tools, cpp, fix=options.fix), 1 if options.fix else jobs())

    rewrite = options.format or options.fix
    failed += _failures(
        _over(cpp, tools / "clang-format", *(["-i"] if rewrite else ["--dry-run", "--Werror"]))
        + _over(python, *ruff, "format", "--no-cache", *([] if rewrite else ["--diff"]))
    )
    if failed:
        note(f"failed: {', '.join(sorted(set(failed)))}")
    return 1 if failed else 0
