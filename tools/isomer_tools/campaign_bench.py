"""What campaigns cost, beside what a compiler or a peer costs without Isomer. Each suite yields lines."""

from __future__ import annotations

import json
import os
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .environments import BACKENDS, NNSMITH, OLD_ONNXRUNTIME, Environment
from .paths import BACKEND_FOLDERS, BUILD, CACHE, ROOT
from .provision import ensure
from .timing import cost_of

_ISOMER = BUILD / "isomer"
_SCRIPTS = ROOT / "bench/campaigns"
_CHANGES_OF_DEFAULTS = (
    "",
    "rewrite.enabled=false",
    "fuzz.random_num=4",
    "mgen.max_nodes=5",
    "mgen.max_nodes=20",
    "mgen.motifs=0",
    "mgen.motifs=1",
)
_SEARCHES = ("fuzz.guided=false", "fuzz.guided=true", "fuzz.guided=true rewrite.enabled=false")


def _python(environment: Environment) -> Path:
    return ensure(environment) / "bin/python"


def _campaign(*settings: str, seed: int = 1, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Its summary, with `cpu_seconds`; and `operator_pairs` if it saved its tests."""
    with tempfile.TemporaryDirectory() as root:
        cost = cost_of([_ISOMER, "fuzz", f"fuzz.root={root}", f"fuzz.seed={seed}", *settings], variables)
        summary: dict[str, Any] = json.loads(Path(root, "summary.json").read_text())
        pairs = {pair for path in Path(root).glob("tests/*/*.json") for pair in _operator_pairs(path)}
    return summary | {"cpu_seconds": cost.cpu_seconds, "operator_pairs": len(pairs)}


def _operator_pairs(graph: Path) -> Iterator[tuple[str, str, str]]:
    nodes = json.loads(graph.read_text())["nodes"]
    for node in nodes:
        for operand in (nodes[number] for number in node.get("operands", ())):
            yield operand["op"], operand["type"].partition("[")[0], node["op"]


def onnxruntime() -> Iterator[str]:
    """The campaign is long enough to get past its first reductions. The bare loop gets its first models."""
    python = _python(BACKENDS["onnxruntime"])
    with tempfile.NamedTemporaryFile() as models:
        recording = {"PYTHONPATH": str(_SCRIPTS / "record"), "RECORD": models.name}
        _campaign("fuzz.cases=2000", variables=recording)
        bare = float(cost_of([python, _SCRIPTS / "bare_loop.py", models.name]).output)
    run = _campaign("fuzz.cases=10000")
    ours = run["graphs_compiled"] / run["cpu_seconds"]
    yield f"ONNX Runtime: {60 * run['pairs'] / run['cpu_seconds']:,.0f} pairs a CPU-minute."
    yield f"It compiles {ours:.0f} graphs a CPU-second: {ours / bare:.2f} of a bare loop's {bare:.0f}."


def jobs() -> Iterator[str]:
    """On operators that meet no bug: in so short a run, one crash would take most of the time."""
    ensure(BACKENDS["onnxruntime"])
    common = ["fuzz.time=30s", "backend.threaded=false", "mgen.dtype_choices=[f32]", "filter.type=[nan, inf]"]
    common += ["mgen.include=[add, mul, relu, tanh, transpose, concat, slice, reduce_sum, softmax]"]
    one, two = (_campaign(*common, f"fuzz.jobs={count}")["graphs_compiled"] for count in (1, 2))
    yield f"In 30 s, two jobs compile {two:,} graphs and one {one:,}: {two / one:.2f} times as many."


def _recording_to(jobs: Path) -> dict[str, str]:
    return {"PYTHONPATH": str(_SCRIPTS / "record_jobs"), "RECORD": str(jobs)}


def _on_recorded_jobs(python: Path, script: str, jobs: Path) -> str:
    """The last line that the script prints."""
    variables = {
        "PATH": os.pathsep.join([str(python.parent), *os.get_exec_path()]),
        "PYTHONPATH": os.pathsep.join(str(BACKEND_FOLDERS / name) for name in ("pt2", "worker")),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TMPDIR": str(jobs.parent),
        "ISOMER_CACHE": str(CACHE),
    }
    command = [python, _SCRIPTS / script, jobs, BACKEND_FOLDERS / "pt2/driver.py"]
    return cost_of(command, variables).output.splitlines()[-1]


def inductor() -> Iterator[str]:
    """A campaign, less its start-up, and then stock torch.compile on the graphs that it compiled."""
    python = _python(BACKENDS["pt2"])
    # One finding costs as much as fifty graphs, and these settings seldom meet one.
    common = ["backend.type=pt2", "mgen.dtype_choices=[f32]", "filter.type=[nan, inf]", "reduce.runs=1"]
    _campaign(*common, "fuzz.cases=1")  # The first start builds precompiled headers.
    idle = _campaign(*common, "fuzz.cases=0")["cpu_seconds"]
    with tempfile.TemporaryDirectory() as folder:
        jobs = Path(folder, "jobs")
        run = _campaign(*common, "fuzz.cases=48", variables=_recording_to(jobs))
        stock = float(_on_recorded_jobs(python, "stock_loop.py", jobs))
    ours = (run["cpu_seconds"] - idle) / run["graphs_compiled"]
    yield f"Inductor: {ours:.2f} CPU-s a graph in a campaign, {stock:.2f} alone: {stock / ours:.1f} times."


def choice() -> Iterator[str]:
    """On a quick compiler, for as many cases as a slow one gets in some minutes."""
    ensure(BACKENDS["onnxruntime"])
    seeds = range(1, 9)
    for name, candidates in (("Random cases", 1), ("The most novel of 16", 16)):
        settings = [
            "fuzz.cases=300",
            "fuzz.guided=false",
            f"fuzz.candidates={candidates}",
            "fuzz.save_test=true",
            "reduce.runs=100",
        ]
        runs = [_campaign(*settings, seed=seed) for seed in seeds]
        findings = sum(finding["kind"] != "disputed" for run in runs for finding in run["findings"])
        graphs, pairs = (
            sum(run[key] for run in runs) / len(seeds) for key in ("graphs_compiled", "operator_pairs")
        )
        yield (
            f"{name}: {graphs:,.0f} graphs, {pairs:,.0f} kinds of operator pair "
            f"and {findings / len(seeds):.1f} findings, in the mean of {len(seeds)} campaigns."
        )


def defaults() -> Iterator[str]:
    """One setting at a time, at equal time, on a release with enough bugs to tell the settings apart."""
    common = [f"backend.python={_python(OLD_ONNXRUNTIME)}", "fuzz.time=80s", "fuzz.guided=false"]
    for change in _CHANGES_OF_DEFAULTS:
        runs = [_campaign(*common, *change.split(), seed=seed) for seed in (1, 2, 3)]
        found = [{each["id"] for each in run["findings"] if each["kind"] != "disputed"} for run in runs]
        yield (
            f"{change or 'The defaults'}: {', '.join(str(len(ids)) for ids in found)} findings, "
            f"{len(set().union(*found))} distinct, from {sum(run['cases'] for run in runs):,} cases "
            f"in {sum(run['cpu_seconds'] for run in runs):.0f} CPU-s."
        )


def guidance() -> Iterator[str]:
    """At equal time, on a release with enough bugs to tell the searches apart."""
    common = [f"backend.python={_python(OLD_ONNXRUNTIME)}", "fuzz.time=70s"]
    common += ["reduce.time=10s", "fuzz.test_timeout=3s"]  # Or one hang takes most of the time.
    for change in _SEARCHES:
        runs = [_campaign(*common, *change.split(), seed=seed) for seed in (1, 2, 3)]
        found = [{each["id"] for each in run["findings"] if each["kind"] != "disputed"} for run in runs]
        fired = [sum(graphs > 0 for graphs in run["passes"].values()) for run in runs]
        yield (
            f"{change}: {', '.join(str(len(ids)) for ids in found)} findings, "
            f"{len(set().union(*found))} distinct; {', '.join(map(str, fired))} passes fired; "
            f"{sum(run['cases'] for run in runs):,} cases "
            f"in {sum(run['cpu_seconds'] for run in runs):.0f} CPU-s."
        )


def guards() -> Iterator[str]:
    """The mutation benchmark. A guard's name decides its half, so the search can be tuned on one alone."""
    python = _python(BACKENDS["pt2"])
    common = ["backend.type=pt2", "backend.modes=[graph-passes]", "backend.dynamic=false", "mgen.programs=0"]
    common += ["fuzz.time=60s", "reduce.runs=1", "reduce.time=1s"]
    for change in _SEARCHES:
        runs = []
        for seed in (1, 2, 3):
            with tempfile.TemporaryDirectory() as folder:
                _campaign(
                    *common, *change.split(), seed=seed, variables=_recording_to(jobs := Path(folder, "jobs"))
                )
                runs.append(json.loads(_on_recorded_jobs(python, "guards.py", jobs)))
        for parity, half in enumerate(("for tuning", "held out")):
            every, met, exposed = (
                [{name for name in run[key] if zlib.crc32(name.encode()) % 2 == parity} for run in runs]
                for key in ("guards", "met", "exposed")
            )
            yield (
                f"{change}: of {len(every[0])} guards {half}, "
                f"{', '.join(str(len(names)) for names in exposed)} "
                f"were exposed, {len(set().union(*exposed))} distinct; {len(set().union(*met))} refused "
                f"one of {sum(run['graphs'] for run in runs):,} graphs."
            )


def nnsmith() -> Iterator[str]:
    seconds = float(cost_of([_python(NNSMITH), _SCRIPTS / "nnsmith_generator.py"]).output)
    yield f"NNSmith generates 10 operators in {1000 * seconds:.0f} ms at the median."


def models() -> Iterator[str]:
    python = _python(BACKENDS["onnxruntime"])
    for nodes in (100, 1_000, 10_000):
        with tempfile.NamedTemporaryFile(suffix=".onnx") as model:
            cost_of([python, _SCRIPTS / "deep_model.py", str(nodes), model.name])
            check = [
                "run",
                f"model.path={model.name}",
                "backend.type=reference",
                "--no-translation-validation",
            ]
            cost = cost_of([_ISOMER, *check])
        yield f"{nodes:,} nodes are imported, rewritten and checked in {cost.cpu_seconds:.2f} CPU-s."
