"""A generated program in parts, its text, and the rules that make its result well defined."""

from __future__ import annotations

import dataclasses
import math
import re
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

_MOST_ELEMENTS = 20_000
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


class Undefined(Exception):
    """PyTorch promises no one result, or the program would test nothing."""


def _storage(x: Tensor) -> int:
    return int(x.untyped_storage().data_ptr())


def _bytes_of(x: Tensor) -> Tensor:
    """A mask over its storage."""
    mask, size = torch.zeros(x.untyped_storage().nbytes(), dtype=torch.bool), x.element_size()
    strides = [stride * size for stride in x.stride()]
    mask.as_strided((*x.shape, size), (*strides, 1), x.storage_offset() * size).fill_(True)
    return mask


def _overlaps_itself(x: Tensor) -> bool:
    return not x.is_contiguous() and int(_bytes_of(x).sum()) < x.numel() * x.element_size()


def _writes_twice(name: str, args: Any) -> bool:
    counts = torch.zeros(args[0].shape)
    if name == "scatter":
        counts.scatter_add_(args[1], args[2].long(), torch.ones(args[2].shape))
    elif name == "index_put":
        torch.ops.aten.index_put_(counts, args[1], torch.ones(()), True)
    elif name == "index_copy":
        counts = args[2].flatten().bincount()
    else:
        counts.put_(args[1], torch.ones(args[1].shape), True)
    return bool((counts > 1).any())


def _check_arguments(name: str, args: Any, kwargs: dict[str, Any]) -> None:
    """Raises Undefined for those that eager takes, but with no one result or at too great a cost."""
    if any(x.numel() > 50 * _MOST_ELEMENTS for x in tree_leaves(args) if isinstance(x, Tensor)):
        raise Undefined("a value along the way is huge")
    if "polynomial" in name and not (torch.as_tensor(args[1]).double().abs() < 100).all():
        raise Undefined("it takes a step for each degree")
    accumulates = "reduce" in kwargs or ("put" in name and any(flag is True for flag in args[3:4]))
    overwrites = name in ("scatter", "index_put", "index_copy", "put") and not accumulates
    if overwrites and _writes_twice(name, args):
        raise Undefined("the order of its writes matters")
    has_fractions = any(isinstance(kwargs.get(factor), float) for factor in ("alpha", "beta"))
    if has_fractions and not any(map(Tensor.is_floating_point, filter(torch.is_tensor, tree_leaves(args)))):
        raise Undefined("integers must have whole factors")
    if name == "native_group_norm" and args[0].numel() != math.prod(args[3:6]):
        raise Undefined("eager does not check the sizes that it is told")
    if name == "repeat" and min(args[1], default=0) < 0:
        raise Undefined("eager overlooks a negative count if the result is empty")
    if name == "pixel_unshuffle" and not args[0].numel():
        raise Undefined("eager gives an empty tensor back in its old shape")
    if name == "topk" and args[4:] == (False,):
        raise Undefined("its results come in any order")
    if name in ("searchsorted", "bucketize"):
        bounds = args[name == "bucketize"]
        if not bounds.sort().values.equal(bounds) or kwargs.get("sorter") is not None:
            raise Undefined("its bounds are not sorted")


def _check_dtypes(operator: Any, args: Any, kwargs: dict[str, Any]) -> None:
    """Given an empty tensor, many kernels return before they look at its dtype."""
    if all(x.numel() for x in tree_leaves(args) if isinstance(x, Tensor)):
        return
    args, kwargs = tree_map_only(
        Tensor, lambda x: x.new_zeros([size or 1 for size in x.shape]), (args, kwargs)
    )
    try:
        operator(*args, **kwargs)
    except Exception as error:
        if "not implemented for" in str(error):
            raise Undefined("eager takes this dtype only when there are no elements") from None


class _Rules(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.operators: set[str] = set()
        self.written: list[Tensor] = []  # Kept, so that no other tensor gets the address.

    def __torch_dispatch__(self, operator: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, operator.overloadpacket.__name__
        self.operators.add(name)
        name = name.rstrip("_")
        if torch.Tag.nondeterministic_seeded in operator.tags and "attention" not in name:
            raise Undefined("it draws numbers")
        if torch.Tag.dynamic_output_shape in operator.tags and name != "index":
            raise Undefined("it would be left to eager")
        _check_arguments(name, args, kwargs)
        _check_dtypes(operator, args, kwargs)
        if name == "native_batch_norm" and args[5]:  # Its schema does not say that it updates them.
            self.written += filter(torch.is_tensor, args[3:5])
        if operator._schema.is_mutable and torch.Tag.inplace_view not in operator.tags:
            for target in tree_leaves(kwargs.get("out", args[0])):
                self._check_write(target, tree_leaves((args, kwargs)), operator)
        outs = [kwargs[each.name] for each in operator._schema.arguments if each.is_out]
        shapes = [x.shape for x in tree_leaves(outs)]
        result = operator(*args, **kwargs)
        if name == "resize" or shapes != [x.shape for x in tree_leaves(outs)]:
            raise Undefined("it resizes an `out`, which is deprecated")
        return result

    def _check_write(self, target: Any, operands: list[Any], operator: Any) -> None:
        if not isinstance(target, Tensor):
            return
        self.written.append(target)
        others = [x for x in operands if isinstance(x, Tensor) and _storage(x) == _storage(target)]
        others.pop(next(i for i, x in enumerate(others) if x is target))
        for x in others:
            # `x[1:] += 1` ends by copying the slice onto itself.
            is_elementwise = torch.Tag.pointwise in operator.tags or operator is torch.ops.aten.copy_.default
            is_harmless = is_elementwise and x.dtype == target.dtype and x.is_set_to(target)
            if not is_harmless and (_bytes_of(x) & _bytes_of(target)).any():
                raise Undefined("it reads what it writes")


class Trace(NamedTuple):
    values: list[dict[str, Tensor]]  # For each call, as they are at its end.
    operators: set[str]  # ATen's.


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


def trace(plan: Plan) -> Trace:
    """Raises Undefined, or what the program raises."""
    rules = _Rules()
    calls, held = values_in(plan, rules)
    values = [x for call in calls for x in call.values()]
    if not all(isinstance(x, Tensor) and x.numel() <= _MOST_ELEMENTS for x in values):
        raise Undefined("a value is large or no tensor")
    written = {_storage(x) for x in rules.written if x.numel()}
    if not written.isdisjoint(map(_storage, [*held, *filter(_overlaps_itself, values)])):
        raise Undefined("it writes to a parameter, or where elements share their memory")
    truths = {_storage(x) for x in values if x.dtype == torch.bool}
    if any(x.dtype != torch.bool and _storage(x) in truths for x in rules.written):
        raise Undefined("it may leave a bool that is neither true nor false")
    return Trace(calls, rules.operators)
