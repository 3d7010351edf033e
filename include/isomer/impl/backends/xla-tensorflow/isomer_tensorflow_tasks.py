"""What Isomer asks of the worker about generated programs; triage/generated_program.hpp is the other end."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import isomer_protocol as protocol
import tensorflow as tf
from isomer_array_programs import tasks_for
from isomer_generated import Answer, saved, summary_of, worst_of
from isomer_protocol import Settings
from isomer_source import failing, short_script, split_imports
from isomer_tensorflow_generator import Plan, draw_program, steps
from isomer_tensorflow_programs import TENSORFLOW

_FOR_ANY_PROGRAM = tasks_for(TENSORFLOW)
_PATIENCE = 200  # Seconds.
_COMPILED = "tf.function(model, jit_compile=True)(*inputs)"
_COMPARE = """\
expected, actual = ({probe} for output in (model(*inputs), {compiled}))
print("eager:   ", expected, "\\ncompiled:", actual)
sys.exit(0 if {is_right} else 1)"""

_generated: dict[str, str] = {}  # The path and the text of the last one that was saved.


def _script(path: str, difference: dict[str, Any]) -> str:
    """Empty for a user's program, which may need more than its own text."""
    if path not in _generated:
        return ""
    name, aspect = difference.get("name"), difference["aspect"]
    if aspect == "error":
        ending = f"model(*inputs)  # In eager, it runs.\n{failing(_COMPILED, protocol.ERROR, _PATIENCE)}"
    elif aspect == "crash":  # Damaged memory may give a wrong shape instead.
        probe = "[y.numpy().shape for y in tf.nest.flatten(output)]"
        comparison = _COMPARE.format(probe=probe, compiled=_COMPILED, is_right="actual == expected")
        ending = failing(comparison, protocol.CRASH, _PATIENCE)
    elif aspect == "type":
        probe = f"({name}.dtype, {name}.numpy().shape)"
        ending = _COMPARE.format(probe=probe, compiled=_COMPILED, is_right="actual == expected")
    else:
        is_right = "actual == expected"
        if difference["allowed"]:
            is_right = f"abs(actual - expected) <= {difference['allowed']:.3g}"
        probe = f"{name}.numpy(){list(difference['at']) or ''}.item()"
        ending = _COMPARE.format(probe=probe, compiled=_COMPILED, is_right=is_right)
    imports, program = split_imports(_generated[path])
    return short_script(f"TensorFlow {tf.__version__}", imports, program, ending)


def _draft(plan: Plan, **more: Any) -> dict[str, Any]:
    return summary_of(plan, plan.key(), len(plan.calls) + plan.gradient) | more


def check(path: str, gradients: bool, settings: Settings) -> Answer:
    verdict, _ = _FOR_ANY_PROGRAM["check"](path, gradients, settings)
    worst = worst_of(verdict["differences"])
    return verdict | {"script": _script(path, worst) if worst else ""}, []


def script_of_death(path: str, *_: Any) -> Answer:
    return _script(path, {"aspect": "crash"}), []


def save(text: str, *_: Any) -> Answer:
    path = str(saved(text))
    _generated.clear()
    _generated[path] = text
    return path, []


def prepare(*_: Any) -> Answer:
    """The templates are ready once they are imported."""
    return None, []


def draw(seed: str, *_: Any) -> Answer:
    plan = draw_program(int(seed))
    return _draft(plan, operators=plan.functions()), []


def smaller(request: str, *_: Any) -> Answer:
    plan = Plan(**json.loads(json.loads(request)[0]))
    return [_draft(each, step=name) for name, each in steps(plan)], []


TASKS: dict[str, Callable[[str, bool, Settings], Answer]] = _FOR_ANY_PROGRAM | {
    task.__name__: task for task in (check, script_of_death, save, prepare, draw, smaller)
}
