"""A generated program in parts, and its text."""

from __future__ import annotations

import dataclasses
import re
from typing import Any, NamedTuple

import torch
from torch import Tensor

_HEADER = """\
import torch
import torch.nn.functional as F


def seed(number):
    return torch.Generator().manual_seed(number)

"""


def names_in(text: str) -> list[str]:
    """Tensor arguments are x0, x1 and so on; numbers n0, values v0, and what the module holds self.m0."""
    return re.findall(r"(?<![\w.])(?:[xnv]|self\.m)\d+\b", text)


class Statement(NamedTuple):
    text: str
    kind: str  # The operator.
    role: str  # view, bit view, cast, update, elementwise or other.
    target: str = ""  # The value that it defines, if any.


@dataclasses.dataclass
class Plan:
    calls: int
    autocast: bool = False
    # For each call, the source of a number or a row-major tensor, and what gives that other strides.
    arguments: dict[str, list[list[str]]] = dataclasses.field(default_factory=dict)
    held: dict[str, str] = dataclasses.field(default_factory=dict)
    statements: list[Statement] = dataclasses.field(default_factory=list)
    outputs: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        self.statements = [Statement(*parts) for parts in self.statements]

    def but(self, **changes: Any) -> Plan:
        """A changed copy, without what is no longer used."""
        plan = dataclasses.replace(self, **changes)
        used, kept = set(plan.outputs), []
        for statement in reversed(plan.statements):
            if not statement.target or statement.target in used:
                used.update(names_in(statement.text))
                kept.append(statement)
        plan.statements = kept[::-1]
        plan.arguments = {name: each for name, each in plan.arguments.items() if name in used}
        plan.held = {name: source for name, source in plan.held.items() if name in used}
        return plan

    def kinds(self) -> list[str]:
        return sorted({statement.kind for statement in self.statements})

    def text(self) -> str:
        body = [f"{each.target} = {each.text}" if each.target else each.text for each in self.statements]
        if self.autocast:
            body = ['with torch.autocast("cpu"):', *(f"    {line}" for line in body)]
        body += [f"return {', '.join(self.outputs)}"] if self.outputs else []
        parameters = ", ".join(self.arguments)
        if self.held:
            lines = ["class Model(torch.nn.Module):", "    def __init__(self):", "        super().__init__()"]
            lines += [f"        {name} = {source}" for name, source in self.held.items()]
            lines += ["        for x in filter(torch.is_floating_point, self.state_dict().values()):"]
            lines += ["            x += torch.rand(x.shape, generator=seed(0)) / 4", ""]
            lines += [f"    def forward(self, {parameters}):", *(f"        {line}" for line in body)]
            lines += ["", "", "model = Model().eval()"]
        else:
            lines = [f"def model({parameters}):", *(f"    {line}" for line in body), "", ""]
        lines.append("inputs = [")
        for call in range(self.calls):
            given = (f"        {''.join(each[call])}," for each in self.arguments.values())
            lines += ["    (", *given, "    ),"]
        return "\n".join([_HEADER, *lines, "]\n"])


def values_in(plan: Plan, mode: Any) -> tuple[list[dict[str, Tensor]], list[Tensor]]:
    """Runs it in eager, under a dispatch mode. The values of each call, and the tensors that it holds."""
    names = [name for name in plan.arguments if name[0] == "x"]
    names += [statement.target for statement in plan.statements if statement.target]
    scope: dict[str, Any] = {}
    torch.default_generator.manual_seed(0)
    exec(dataclasses.replace(plan, outputs=[f"[{', '.join(names)}]"]).text(), scope)
    with torch.no_grad(), mode:
        calls = [dict(zip(names, scope["model"](*arguments))) for arguments in scope["inputs"]]
    return calls, list(scope["model"].state_dict().values()) if plan.held else []
