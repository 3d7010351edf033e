"""Switches off Inductor's guards one at a time, and prints as JSON those that a campaign's graphs expose.

guards.py FILE DRIVER, with the folders of the driver and of the worker on PYTHONPATH. FILE holds the
recorded jobs.

A guard is the check of a registered pattern, or the test by which an operator is dropped as doing nothing.
To switch one off changes only the graphs that it refused, so those are compiled again, as far as the graph
passes go.
"""

from __future__ import annotations

import collections
import functools
import json
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from isomer_protocol import Job, Reader, text
from worker import Worker

_MOST_TRIES = 25  # For one guard.

worker = Worker(Path(sys.argv[2]), Reader(text("cpu") + text(os.environ["ISOMER_CACHE"]) + text("torch")))
refused: set[str] = set()
switched_off: set[str] = set()
guards: set[str] = set()


def switchable(name: str, guard: Callable[..., Any]) -> Callable[..., Any]:
    def asked(*arguments: Any, **named: Any) -> Any:
        holds = guard(*arguments, **named)
        if holds is False:
            refused.add(name)
        return name in switched_off or holds

    guards.add(name)
    return asked


def make_guards_switchable() -> None:
    import isomer_inductor_feedback as feedback
    from torch._inductor.fx_passes import post_grad

    for entry in {id(entry): entry for entry in feedback.entries()}.values():
        entry.extra_check = switchable(entry.isomer_name, entry.extra_check)
    for operator, (test, source) in post_grad.noop_registry.items():
        post_grad.noop_registry[operator] = switchable(f"noop:{test.__name__}", test), source
    post_grad.same_meta = switchable("noop:same_meta", post_grad.same_meta)


def outputs_of(job: Job, optimise: bool) -> list[Any] | None:
    import isomer_batch

    model = worker.model_of(job)
    function = isomer_batch.without_dynamo(model, graph_passes_only=True) if optimise else model
    try:
        return list(worker.driver.call(function, job.fresh_inputs(), job.settings))
    except Exception:
        return None


def agree(a: list[Any] | None, b: list[Any] | None) -> bool:
    """Far more loosely than Isomer judges."""
    return (
        a is not None
        and b is not None
        and all(
            (x.dtype, x.shape) == (y.dtype, y.shape)
            and (
                x.dtype == np.uint16
                or np.allclose(x, y, 0.05, 0.05 * np.abs(x[np.isfinite(x)] * 1.0).max(initial=0), True)
            )
            for x, y in zip(a, b)
        )
    )


def main() -> None:
    make_guards_switchable()
    tries: collections.Counter[str] = collections.Counter()
    exposed: set[str] = set()
    jobs: list[Job] = []
    with open(sys.argv[1], "rb") as file:
        while file.peek():
            jobs.append(pickle.load(file))
    for job in jobs:
        refused.clear()
        run = functools.partial(outputs_of, job)
        if not agree(eager := run(False), run(True)):
            continue
        for name in sorted(refused - exposed):
            tries[name] += 1
            switched_off.add(name)
            if tries[name] <= _MOST_TRIES and not agree(eager, run(True)):
                exposed.add(name)
            switched_off.clear()
    print(
        json.dumps(
            {"guards": sorted(guards), "met": sorted(tries), "exposed": sorted(exposed), "graphs": len(jobs)}
        )
    )


main()
