"""Draws TensorFlow programs, and makes them smaller. One is a short chain of calls, or a gradient of that."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from isomer_array_programs import reals
from isomer_templates import Filler, Value
from isomer_tensorflow_calls import CALLS, SELECTIONS

_HEADING = "import numpy as np\nimport tensorflow as tf\nfrom numpy.random import default_rng as rng\n"
_MOST_ELEMENTS = 2000
_TRIES = 12  # Of one template. Eager TensorFlow refuses most dtypes.


@dataclass
class Plan:
    operands: dict[str, str]  # For each name, an expression that is evaluated before the model runs.
    calls: dict[str, str]
    gradient: bool = False
    selections: Sequence[str] = ()  # The names of the calls whose sizes depend on values.

    def arguments(self) -> list[str]:
        used = re.findall(r"\b[xv]\d+\b", " ".join(self.calls.values()))
        return [name for name in self.operands if name in used]

    def functions(self) -> list[str]:
        return [call.partition("(")[0].rpartition(".")[2] for call in self.calls.values()]

    def kinds(self) -> list[str]:
        return sorted({*self.functions(), *["gradient"] * self.gradient})

    def key(self) -> str:
        """After a selection, what matters is the call that mistreats a size that is not static."""
        *before, last = self.functions()
        if any(name in self.selections for name in list(self.calls)[:-1]):
            before = ["selection"]
        return "+".join([*before, last, *["gradient"] * self.gradient])

    def text(self) -> str:
        arguments, result = ", ".join(self.arguments()), list(self.calls)[-1]
        lines = [f"{name} = {call}" for name, call in self.calls.items()]
        if self.gradient:
            lines = [
                f"floats = [x for x in [{arguments}] if x.dtype.is_floating]",
                "with tf.GradientTape() as tape:",
                *(f"    {line}" for line in ("tape.watch(floats)", *lines)),
                f"gradients = tape.gradient({result}, floats, weights, 'zero')",
            ]
            result = "[tf.convert_to_tensor(x) for x in gradients]"
        body = "".join(f"    {line}\n" for line in (*lines, f"return {result}"))
        model = f"@tf.autograph.experimental.do_not_convert\ndef model({arguments}):\n{body}"
        inputs = f"inputs = ({arguments}{',' if arguments else ''})\n"
        return f"{self.preamble()}\n\n{model}\n\n{inputs}"

    def preamble(self) -> str:
        needed = {*self.arguments(), *(["weights"] if self.gradient else [])}
        for name, value in reversed(self.operands.items()):
            needed.update(re.findall(r"\b[xv]\d+\b", value) if name in needed else ())
        return f"{_HEADING}\n" + "".join(
            f"{x} = {value}\n" for x, value in self.operands.items() if x in needed
        )


def _names_in(source: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec(source, names)
    return names


def _is_tame(y: Any) -> bool:
    """XLA and eager may differ in what they make of NaNs and infinities."""
    return bool(0 < np.size(y) <= _MOST_ELEMENTS and np.isfinite(reals(np.asarray(y))).all())


class _Draft:
    """A plan that grows, and its values in eager."""

    def __init__(self, random: Random, ties: bool) -> None:
        self.random, self.ties = random, ties
        self.plan = Plan({}, {})
        self.values = _names_in(_HEADING)
        self.last: Value | None = None

    def add(self, template: str) -> bool:
        for _ in range(_TRIES):
            operands = dict(self.plan.operands)
            with contextlib.suppress(Exception):  # TensorFlow has no one exception for what it refuses.
                call = Filler(self.random, operands, self.last, self.ties).fill(template)
                new = {name: eval(operands[name], self.values) for name in operands.keys() - self.values}
                if _is_tame(y := eval(call, self.values | new)):
                    name = f"v{len(self.plan.calls)}"
                    selections = [*self.plan.selections, *[name] * (template in SELECTIONS)]
                    self.plan = Plan(operands, self.plan.calls | {name: call}, selections=selections)
                    self.values |= new | {name: y}
                    self.last = Value(name, y.dtype.name, tuple(y.shape))
                    return True
        return False

    def differentiate(self) -> None:
        if self.last and "float" in self.last.dtype:
            weights = f"tf.cast(rng(0).uniform(-2, 2, {list(self.last.shape)}), tf.{self.last.dtype})"
            plan = replace(self.plan, operands=self.plan.operands | {"weights": weights}, gradient=True)
            with contextlib.suppress(Exception):  # Not every operation has a gradient.
                names = _names_in(plan.text())
                gradients = names["model"](*names["inputs"])
                if gradients and all(map(_is_tame, gradients)):
                    self.plan = plan


def draw_program(seed: int) -> Plan:
    random = Random(seed)
    # At a tie, each side may choose its own gradient.
    gradient = random.random() < 0.3
    draft = _Draft(random, ties=not gradient and random.random() < 0.5)
    length = random.choices((1, 2, 3), (6, 3, 1))[0]
    if length > 1 and random.random() < 0.5:
        draft.add(random.choice(SELECTIONS))
    for _ in range(_TRIES):
        if len(draft.plan.calls) < length:
            draft.add(random.choice(CALLS))
    if gradient:
        draft.differentiate()
    return draft.plan


def steps(plan: Plan) -> Iterator[tuple[str, Plan]]:
    """Smaller programs, each with the name of the change."""
    if plan.gradient:
        yield "no gradient", replace(plan, gradient=False)
    calls = list(plan.calls.items())
    if len(calls) > 1:
        if not plan.gradient:
            yield f"without {calls[-1][0]}", replace(plan, calls=dict(calls[:-1]))
        yield (
            f"{calls[0][0]} as an input",
            replace(plan, operands=plan.operands | dict(calls[:1]), calls=dict(calls[1:])),
        )
    if len(calls) == 3:
        (first, _), (middle, _), (last, call) = calls
        values = _names_in(plan.preamble() + "\n".join(map(" = ".join, calls)))
        if all(getattr(values[first], part) == getattr(values[middle], part) for part in ("dtype", "shape")):
            joined = {first: plan.calls[first], last: re.sub(rf"\b{middle}\b", first, call)}
            yield f"without {middle}", replace(plan, calls=joined)
