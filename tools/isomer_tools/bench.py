"""Builds and runs the benchmarks in bench/, with the saturation suite beside its peers.

Other arguments go to Google Benchmark, and leave the peers out.
"""

import argparse
import json
import subprocess
from pathlib import Path

from . import cmake, saturation
from .paths import ROOT


def build_benchmarks() -> dict[str, Path]:
    """Returns the program of each bench/NAME.cpp, by NAME."""
    cmake.build(["benchmarks"])
    names = sorted(source.stem for source in ROOT.glob("bench/*.cpp"))
    return {name: cmake.BINARY_DIR / "bench" / f"bench_{name}" for name in names}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("--build-only", action="store_true", help="check that they build, and run nothing")
    parser.add_argument("--json", action="store_true", help="print the saturation suite alone, as JSON")
    parser.add_argument("--egglog", action="store_true", help="measure egglog too; its first build is slow")
    parser.add_argument(
        "--rounds", type=int, default=3, help="runs of each side, of which the fastest counts"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the ratios to egg, as SVG")
    options, passed_on = parser.parse_known_args(arguments)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if passed_on and (options.json or options.egglog or options.plot):
        parser.error(f"--json, --egglog and --plot do not go with {passed_on[0]}")
    programs = build_benchmarks()
    if options.build_only:
        return 0
    if not passed_on:
        suite = programs.pop("saturation")
        results = saturation.measure(suite, with_egglog=options.egglog, rounds=options.rounds)
        print(json.dumps(results, indent=2) if options.json else saturation.as_table(results), flush=True)
        if options.plot:
            options.plot.write_text(saturation.as_plot(results))
    if options.json:
        return 0
    return 1 if any(subprocess.call([program, *passed_on]) for program in programs.values()) else 0
