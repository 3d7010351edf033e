"""Loads a user's program, and records all that a caller could notice of one run of it."""

from __future__ import annotations

import dataclasses
import random
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

Call = tuple[tuple[Any, ...], dict[str, Any]]


class BadProgram(Exception):
    pass


def seed_torch(seed: int) -> None:
    """torch.manual_seed formats a stack trace for each kind of device that is not in use."""
    (torch.manual_seed if torch.cuda.is_available() else torch.default_generator.manual_seed)(seed)


def load(path: Path) -> tuple[Any, list[Call]]:
    """Afresh for each run, and with the same draws, so that no run sees what another changed."""
    random.seed(0)
    np.random.seed(0)
    seed_torch(0)
    if path.suffix == ".pt2":
        exported = torch.export.load(path)
        if exported.example_inputs is None:
            raise BadProgram("it was saved without example inputs")
        return exported.module(), [exported.example_inputs]
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    names = runpy.run_path(str(path), run_name="program")
    if not callable(names.get("model")):
        raise BadProgram("it must define `model`, a function or a module")
    calls: Any = names["inputs"] if isinstance(names.get("inputs"), list) else [names.get("inputs")]
    if not calls or not all(isinstance(call, tuple) for call in calls):
        raise BadProgram(
            "it must define `inputs`: a tuple of arguments, as in (x,), or a list of such tuples"
        )
    return names["model"], [(call, {}) for call in calls]


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value) and not isinstance(value, Mapping):
        value = vars(value)
    if isinstance(value, (Mapping, tuple, list)):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(f"{name}[{key!r}]", item)
    else:
        yield name, value


def tensors_among(named: Iterator[tuple[str, Any]]) -> dict[str, Tensor]:
    return {name: x for name, x in named if isinstance(x, Tensor) and x.layout == torch.strided}


def frozen(value: Any) -> Any:
    """A tensor, or else a text to compare."""
    if isinstance(value, Tensor):
        return value.detach().to_dense().to("cpu", copy=True)
    if isinstance(value, (bool, float)) or (isinstance(value, int) and abs(value) < 2**63):
        return torch.tensor(value, dtype=torch.float64 if isinstance(value, float) else None)
    return repr(value) if isinstance(value, (str, int, type(None))) else type(value).__name__


class Record(NamedTuple):
    values: dict[str, Any]
    changes: dict[str, tuple[Tensor, Tensor]]  # Of what was passed in or is held: before and after.
    aliases: set[tuple[str, str]]


def is_same(a: Tensor, b: Tensor) -> bool:
    return a.shape == b.shape and bool(((a == b) | (a != a) & (b != b)).all())


def gradients_of(outputs: dict[str, Tensor], sources: dict[str, Tensor]) -> dict[str, Tensor]:
    """Of a weighted sum, since a plain one hides what cancels."""
    weights = torch.Generator().manual_seed(0)
    ends = [y for y in outputs.values() if y.requires_grad]
    wanted = {name: x for name, x in sources.items() if x.requires_grad}
    if not ends or not wanted:
        return {}
    slopes = [(4 * torch.rand(y.shape, generator=weights, dtype=torch.float32) - 2).to(y) for y in ends]
    found = torch.autograd.grad(
        ends, list(wanted.values()), slopes, allow_unused=True, materialize_grads=True
    )
    return {f"the gradient of {name}": gradient for name, gradient in zip(wanted, found)}


def observe(model: Any, calls: list[Call], run: Callable[..., Any], gradients: bool) -> Record:
    record = Record({}, {}, set())
    for number, (args, kwargs) in enumerate(calls, 1):
        when = f" in call {number}" if len(calls) > 1 else ""
        given = tensors_among(leaves("inputs", args)) | tensors_among(leaves("inputs", kwargs))
        needs_autograd = gradients or any(x.requires_grad for x in given.values())
        if isinstance(model, torch.nn.Module):
            given |= {f"model.{name}": x for name, x in (*model.named_parameters(), *model.named_buffers())}
        before = {name: frozen(x) for name, x in given.items()}
        seed_torch(number)
        with torch.set_grad_enabled(needs_autograd):
            results = dict(leaves("output", run(*args, **kwargs)))
            outputs = tensors_among(iter(results.items()))
            results |= gradients_of(outputs, given) if gradients else {}
        if isinstance(model, torch.nn.Module):  # A buffer may have been replaced.
            given |= {f"model.{name}": x for name, x in model.named_buffers() if f"model.{name}" in given}
        record.values.update({name + when: frozen(y) for name, y in results.items()})
        for name, x in given.items():
            if not is_same(before[name], x.detach().cpu()):
                record.changes[name + when] = before[name], frozen(x)
        owners: dict[int, str] = {}
        for name, x in (given | outputs).items():
            owner = owners.setdefault(x.untyped_storage().data_ptr(), name) if x.numel() else name
            if owner != name and name in outputs:
                record.aliases.add((name + when, owner))
    return record
