"""What Isomer asks of the worker about programs; triage/program_verdict.hpp is the other end.

Each task takes its subject, whether gradients are checked, and the settings. It answers with something that
JSON can hold, and with arrays.
"""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import isomer_batch
import isomer_programs
import torch
from isomer_catalogue import catalogue
from isomer_export import graph_of
from isomer_generated import Answer, saved, summary_of, worst_of
from isomer_generator import draw_program, long_program
from isomer_modes import Model, optional_fusions
from isomer_observation import load
from isomer_plan import Plan
from isomer_program_script import script_for
from isomer_programs import Expectation, compilations, compile_program, verdict_on
from isomer_protocol import Settings
from isomer_smaller import key_of, valid_steps
from isomer_validity import trace


class Lowered(NamedTuple):
    path: Path
    settings: Settings
    model: Model
    function: Model
    facts: dict[str, Any]  # For its verdict.


_queue: list[tuple[Path, Settings]] = []
_batch: list[Lowered | None] = []


def _draft(plan: Plan, **more: Any) -> dict[str, Any]:
    return summary_of(plan, key_of(plan), len(plan.statements)) | more


def _modes_for(plan: Plan, random: Random) -> list[str]:
    """The slow ones are rare, and each goes to programs that it can matter to."""
    shares = {
        "optional-fusions": 0.9 if "branches" in plan.kinds() else 0.03,
        "freezing": 0.6 if plan.held else 0,
        "max-autotune": 0.06 if plan.held else 0,
        "caches": 0.03 if plan.calls > 1 else 0,
        "cpp-wrapper": 0.004,
        "aot": 0.001 if plan.calls == 1 else 0,
    }
    modes = [mode for mode, share in shares.items() if random.random() < share]
    return [*modes, "libtorch"] if "aot" in modes else modes


def _optional_fusions_that_fired() -> list[str]:
    """Since the last call, and the latest first. Those that only respell a graph are left out."""
    from torch._dynamo.utils import counters

    counted = {
        "split_cat_pass" if name.startswith("scmerge") else name for name in counters.pop("inductor", ())
    }
    in_order = itertools.chain(*optional_fusions(()).values())
    return [name for name in in_order if name in counted and not name.startswith("normalization")][::-1]


def run_eagerly(path: str, gradients: bool, _: Settings) -> Answer:
    return {"calls": isomer_programs.expectation_of(Path(path).absolute(), gradients).calls}, []


def check(path: str, gradients: bool, settings: Settings) -> Answer:
    program = Path(path).absolute()
    verdict = isomer_programs.check(program, gradients, settings)
    worst = worst_of(verdict.differences)
    return {
        **vars(verdict),
        "fusions": _optional_fusions_that_fired(),
        "script": script_for(program, worst, settings) if worst and not gradients else "",
    }, []


def script_of_death(path: str, gradients: bool, settings: Settings) -> Answer:
    """For a program on which `check` crashed or hung."""
    return "" if gradients else script_for(Path(path).absolute(), {"aspect": "crash"}, settings), []


def save(text: str, *_: Any) -> Answer:
    return str(saved(text)), []


def prepare(*_: Any) -> Answer:
    return len(catalogue()), []


def draw(seed: str, *_: Any) -> Answer:
    torch.set_num_threads(1)
    plan, random = draw_program(int(seed)), Random(seed)
    return _draft(plan, operators=sorted(trace(plan).operators), modes=_modes_for(plan, random)), []


def smaller(request: str, *_: Any) -> Answer:
    parts, symptom = json.loads(request)
    steps = valid_steps(Plan(**json.loads(parts)), symptom)
    return [_draft(step.plan, step=step.name, removed=step.removed) for step in steps], []


def enqueue(text: str, _: bool, settings: Settings) -> Answer:
    _queue.append((saved(text), settings))
    return None, []


def _lowered(path: Path, settings: Settings) -> Lowered:
    model, calls = load(path)
    function, before = compile_program(model, settings), compilations()
    _optional_fusions_that_fired()
    for arguments, _keywords in calls:
        with contextlib.suppress(Exception), torch.no_grad():  # It shows again when it is run.
            function(*arguments)
    facts = {"graphs": compilations() - before, "fusions": _optional_fusions_that_fired()}
    return Lowered(path, settings, model, function, facts)


def lower(*_: Any) -> Answer:
    """Makes a batch of the queue."""
    jobs = _queue.copy()
    _queue.clear()
    with isomer_batch.batch():
        _batch[:] = [_lowered(*job) if isomer_batch.can_wait(job[1]) else None for job in jobs]
    return None, []


def next_verdict(*_: Any) -> Answer:
    """On the batch. None for a program that must take the stock path."""
    if (program := _batch.pop(0)) is None:
        return None, []
    torch.set_num_threads(3 if program.settings.threaded else 1)
    expected = Expectation(program.path, False)
    verdict = vars(verdict_on(expected, program.model, load(program.path)[1], program.function))
    return None if isomer_batch.NotBuilt.__name__ in str(verdict) else verdict | program.facts, []


def export(path: str, *_: Any) -> Answer:
    model, calls = load(Path(path).absolute())
    return graph_of(model, *calls[0])


def pure_form(seed: str, *_: Any) -> Answer:
    torch.set_num_threads(1)
    return export(str(saved(long_program(Random(int(seed))).text())))[0]["graph"], []


_FOR_ANY_PROGRAM = (run_eagerly, check, script_of_death, export)
_FOR_GENERATED_ONES = (save, prepare, draw, smaller, enqueue, lower, next_verdict, pure_form)
TASKS: dict[str, Callable[[str, bool, Settings], Answer]] = {
    task.__name__: task for task in (*_FOR_ANY_PROGRAM, *_FOR_GENERATED_ONES)
}
