"""The steps by which a generated program is reduced, and what makes two reduced programs one bug."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

import isomer_values
from isomer_catalogue import name_of
from isomer_plan import Plan, Statement, names_in
from isomer_validity import trace
from torch import Tensor

_MOST_LITERALS = 100


class Step(NamedTuple):
    name: str  # The same for the same change to a smaller program.
    plan: Plan
    removed: str = ""  # The kind of the statement that it takes out.


def _with_calls(plan: Plan, calls: list[int]) -> Plan:
    arguments = {name: [each[call] for call in calls] for name, each in plan.arguments.items()}
    return plan.but(calls=len(calls), arguments=arguments)


def _given(x: Tensor) -> list[str]:
    """The source of an argument like it, with its axes in the same order in memory."""
    if x.numel() <= _MOST_LITERALS:
        source = isomer_values.literal(x.flatten().tolist(), x.shape, name_of(x.dtype))
    else:
        source = isomer_values.tensor(Random(x.numel()), x.shape, name_of(x.dtype), "whole")
    order = sorted(range(x.dim()), key=lambda axis: -x.stride(axis))
    back = [order.index(axis) for axis in range(x.dim())]
    return [source, "" if x.is_contiguous() else f".permute({order}).contiguous().permute({back})"]


def _renamed(plan: Plan, old: str, new: str) -> Plan:
    word = re.compile(rf"(?<![\w.]){old}\b")
    statements = [each._replace(text=word.sub(new, each.text)) for each in plan.statements]
    return plan.but(statements=statements, outputs=[word.sub(new, name) for name in plan.outputs])


def _without(plan: Plan, place: int) -> Iterator[Step]:
    statement, rest = plan.statements[place], plan.statements[:place] + plan.statements[place + 1 :]
    name, operands = statement.target or statement.text, names_in(statement.text)
    # What it read stays under test.
    outputs = [each for each in plan.outputs if each != statement.target]
    exposed = list(dict.fromkeys(outputs + [each for each in operands if each[0] == "v"]))
    if not any(statement.target in names_in(later.text) for later in rest):
        yield Step(f"drop {name}", plan.but(statements=rest, outputs=exposed), statement.kind)
        return
    calls = trace(plan.but(statements=plan.statements[: place + 1], outputs=[name])).values
    new = f"x{100 + int(name[1:])}"
    arguments = plan.arguments | {new: [_given(values[name]) for values in calls]}
    yield Step(f"feed {name}", _renamed(replace(plan, arguments=arguments), name, new), statement.kind)
    # An update may need the storage that the value shares.
    if statement.role in ("view", "bit view") and any(not each.target for each in rest):
        yield Step(f"skip {name}", _renamed(plan, name, operands[0]))


def steps(plan: Plan, symptom: str) -> Iterator[Step]:
    """The boldest first. `symptom` is the text of the difference, which starts with where it lies."""
    output, call = re.match(r"output\[(\d+)\]", symptom), re.match(r"\S+ in call (\d+)", symptom)
    last = int(call[1]) - 1 if call else 0
    lone = plan.but(outputs=[plan.outputs[int(output[1])]]) if output else plan
    if symptom.startswith("inputs"):
        lone = plan.but(outputs=[])
    yield Step(f"only {lone.outputs} of one call", _with_calls(lone, [last]))
    yield Step(f"only {lone.outputs}", lone)
    yield Step("one call", _with_calls(plan, [last]))
    if call:
        yield Step("no later calls", _with_calls(plan, list(range(last + 1))))
    yield Step("no autocast", plan.but(autocast=False))
    half = len(plan.outputs) // 2
    for kept in (plan.outputs[:half], plan.outputs[half:]):
        yield Step(f"only {kept}", plan.but(outputs=kept))
    for place in reversed(range(len(plan.statements))):
        yield from _without(plan, place)
    for name, sources in plan.arguments.items():
        if name[0] == "n":
            yield Step(f"fix {name}", _renamed(plan, name, f"({sources[last][0]})"))
    plain = {name: [[source, ""] for source, _ in each] for name, each in plan.arguments.items()}
    yield Step("row-major", plan.but(arguments=plain))


def valid_steps(plan: Plan, symptom: str) -> Iterator[Step]:
    seen = {plan.text()}
    for step in steps(plan, symptom):
        if step.plan.statements and step.plan.text() not in seen:
            seen.add(step.plan.text())
            try:
                trace(step.plan)
            except Exception:
                continue
            yield step


def _operator(statement: Statement) -> str:
    if statement.kind.startswith("_foreach") and statement.role == "update":
        return "foreach update"
    return statement.kind.removesuffix(".out").rstrip("_")


def key_of(plan: Plan) -> str:
    """There are many ways to spell a view or an update, and they meet the same code."""
    statements = plan.statements
    if len(statements) == 1:
        parts = {_operator(statements[0])}
    elif any(statement.role == "update" for statement in statements):
        parts = {"update", *(each.kind for each in statements if each.role in ("other", "bit view"))}
        parts |= {"unfold", "as_strided"}.intersection(plan.kinds())  # Each is undone by code of its own.
    else:
        parts = {each.kind for each in statements if each.role == "other"}
        parts = parts or {each.role if each.role == "view" else each.kind for each in statements}
    takes_numbers = any(name[0] == "n" for name in plan.arguments)
    return "numbers between calls" if takes_numbers and plan.calls > 2 else "+".join(sorted(parts))
