"""Builds and runs the benchmarks in bench/. Other arguments go to Google Benchmark."""

import argparse
import subprocess
from pathlib import Path

from . import cmake
from .paths import ROOT


def build_benchmarks() -> dict[str, Path]:
    """Returns the program of each bench/NAME.cpp, by NAME."""
    cmake.build(["benchmarks"])
    names = sorted(source.stem for source in ROOT.glob("bench/*.cpp"))
    return {name: cmake.BINARY_DIR / "bench" / f"bench_{name}" for name in names}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("--build-only", action="store_true", help="check that they build, and run nothing")
    options, passed_on = parser.parse_known_args(arguments)
    programs = build_benchmarks()
    if options.build_only:
        return 0
    return 1 if any(subprocess.call([program, *passed_on]) for program in programs.values()) else 0
