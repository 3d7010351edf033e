"""Builds egg and egglog, and runs on them a workload that `bench_saturation --print` wrote."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from .console import ToolError, note
from .environments import RUST
from .paths import BUILD, CACHE, ROOT
from .processes import Command, jobs, run_quietly
from .provision import ensure
from .timing import cost_of

Figures = dict[str, float]

_EGGLOG_VERSION = "3.0.0"
_EGGLOG_SHORTEST = 0.1  # Seconds. Below this, the noise of its start-up swamps the run.


def output_of(command: Command, text: str = "") -> str:
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise ToolError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def _cargo(arguments: Command, failure: str) -> None:
    variables = dict(os.environ)
    if shutil.which("cargo") is None:
        variables["PATH"] = os.pathsep.join([str(ensure(RUST) / "bin"), *os.get_exec_path()])
    run_quietly(["cargo", *arguments, f"--jobs={jobs()}"], failure, variables)


def build_egg() -> Path:
    # In a copy, so that Cargo.lock stays out of the sources.
    crate = BUILD / "egg"
    shutil.copytree(ROOT / "bench/egg", crate, dirs_exist_ok=True)
    folders = [f"--manifest-path={crate / 'Cargo.toml'}", f"--target-dir={crate / 'target'}"]
    _cargo(["build", "--release", *folders], "could not build the egg benchmark")
    return crate / "target/release/egg-peer"


def run_egg(program: Path, workload: str, seconds: float) -> Figures:
    figures: Figures = json.loads(output_of([program, str(seconds)], workload))
    return figures


def build_egglog() -> Path:
    prefix = CACHE / "store" / f"egglog-{_EGGLOG_VERSION}"
    if not (prefix / "bin/egglog").exists():
        note(f"building egglog into {prefix} (first use only; some minutes)")
        _cargo(
            ["install", f"egglog@{_EGGLOG_VERSION}", "--locked", f"--root={prefix}"], "could not build egglog"
        )
    return prefix / "bin/egglog"


def _egglog_program(workload: str) -> str | None:
    """The workload in egglog's language, if it is the plain saturation of one term."""
    lines = [line.split("\t") for line in workload.splitlines()]
    _, mode, iterations = lines[0]
    if mode != "plain" or lines.count(["term"]) != 1:
        return None
    # A capital keeps an operator apart from egglog's primitives.
    rules = [
        re.sub(r"\([a-z]", lambda start: start[0].upper(), " ".join(fields[1:])).replace("?", "")
        for fields in lines
        if fields[0] == "rule"
    ]
    nodes = [(fields[1].capitalize(), fields[2:]) for fields in lines if fields[0] == "node"]
    leaves = {"Var": "i64", "Num": "i64"}
    signatures = {name: " ".join(["Term"] * len(arguments)) for name, arguments in nodes}
    for rule in rules:
        signatures |= _signatures_in(rule)
    variants = " ".join(f"({name} {sorts})" for name, sorts in (signatures | leaves).items())
    lets = [
        f"(let n{number} ({name} {' '.join(item if name in leaves else 'n' + item for item in arguments)}))"
        for number, (name, arguments) in enumerate(nodes)
    ]
    return "\n".join(
        [
            f"(datatype Term {variants})",
            # A rule's variables are local; global ones would each become a table.
            f"(ruleset start) (rule () ({' '.join(lets)}) :ruleset start) (run start 1)",
            *(f'(rewrite {rule} :name "{number}")' for number, rule in enumerate(rules)),
            f"(run {iterations})",
            *(f"(print-size {name})" for name in signatures | leaves),
        ]
    )


def _signatures_in(expressions: str) -> dict[str, str]:
    signatures = {}
    while innermost := re.search(r"\((\w+)([^()]*)\)", expressions):
        signatures[innermost[1]] = " ".join(["Term"] * len(innermost[2].split()))
        expressions = expressions.replace(innermost[0], "_")
    return signatures


def run_egglog(program: Path, workload: str) -> Figures | None:
    """Times the whole process, less a run of no iterations, which parses and compiles the same rules."""
    source = _egglog_program(workload)
    if source is None:
        return None
    idle, _ = _time_egglog(program, re.sub(r"\(run \d+\)", "(run 0)", source))
    seconds, sizes = _time_egglog(program, source)
    if seconds - idle < _EGGLOG_SHORTEST:
        return None
    return {"seconds": seconds - idle, "nodes": sum(int(size) for size in sizes.split())}


def _time_egglog(program: Path, source: str) -> tuple[float, str]:
    with tempfile.NamedTemporaryFile("w", suffix=".egg") as file:
        file.write(source)
        file.flush()
        seconds, _, output = cost_of([program, "--threads=1", file.name])
    return seconds, output
