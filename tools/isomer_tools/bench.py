"""Builds and runs the benchmarks, each beside its peers. See docs/benchmarks.md."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from . import build_bench, campaign_bench, cmake, extraction_bench, model_bench, outside_workloads, saturation
from .peers import output_of

_PROGRAMS = cmake.BINARY_DIR / "bench"

_WITH_THE_COMMAND_LINE = (
    campaign_bench.models,
    campaign_bench.onnxruntime,
    campaign_bench.jobs,
    campaign_bench.choice,
    campaign_bench.defaults,
    campaign_bench.guidance,
    campaign_bench.inductor,
    campaign_bench.guards,
    model_bench.real,
    model_bench.planted,
)


def cases() -> Iterator[str]:
    yield output_of([_PROGRAMS / "bench_cases"])


def main(arguments: list[str]) -> int:
    def core() -> Iterator[str]:
        program = _PROGRAMS / "bench_saturation"
        results = saturation.measure(program, checkouts, with_egglog=options.egglog, rounds=options.rounds)
        if options.plot:
            options.plot.write_text(saturation.as_plot(results))
        yield json.dumps(results, indent=2) if options.json else saturation.as_table(results)

    def extraction() -> Iterator[str]:
        if "extraction-gym" in checkouts:
            yield extraction_bench.compare(_PROGRAMS / "bench_extraction", checkouts["extraction-gym"])
        else:
            yield "extraction needs --checkout extraction-gym=FOLDER"

    in_order: list[Callable[[], Iterator[str]]] = [core, extraction, cases, campaign_bench.nnsmith]
    suites = {suite.__name__: suite for suite in (*in_order, *_WITH_THE_COMMAND_LINE, build_bench.builds)}
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(suites)} (default: all)")
    parser.add_argument("--build-only", action="store_true", help="check that they build, and run nothing")
    parser.add_argument("--json", action="store_true", help="print the suite core alone, as JSON")
    parser.add_argument("--egglog", action="store_true", help="measure egglog too; its first build is slow")
    parser.add_argument(
        "--rounds", type=int, default=3, help="runs of each side in core, of which the fastest counts"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the ratios to egg, as SVG")
    projects = [*outside_workloads.CHECKOUTS, "extraction-gym"]
    parser.add_argument(
        "--checkout",
        action="append",
        default=[],
        metavar="NAME=FOLDER",
        help=f"use the workloads of {', '.join(projects)}",
    )
    options = parser.parse_intermixed_args(arguments)
    checkouts = {name: Path(folder) for name, _, folder in (each.partition("=") for each in options.checkout)}
    for name, folder in checkouts.items():
        if name not in projects or not (folder / "Cargo.toml").is_file():
            parser.error(
                f"--checkout takes one of {', '.join(projects)}, then = and the folder of its sources"
            )
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if unknown := [name for name in options.suites if name not in suites]:
        parser.error(f"there is no suite {unknown[0]}; choose from {', '.join(suites)}")
    if options.json and options.suites not in ([], ["core"]):
        parser.error("--json goes with the suite core only")
    if options.build_only:
        cmake.build(["benchmarks"])
        return 0
    for name in ["core"] if options.json else options.suites or suites:
        if suites[name] in (core, extraction, cases):
            cmake.build(["bench_saturation" if name == "core" else f"bench_{name}"])
        elif suites[name] in _WITH_THE_COMMAND_LINE:
            cmake.build(["isomer_cli"])
        for line in suites[name]():
            print(line, flush=True)
    return 0
