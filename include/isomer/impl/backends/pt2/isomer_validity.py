"""The rules that make a generated program's result well defined."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import torch
from isomer_plan import Plan, values_in
from isomer_rounding import undeclared_writes
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

_MOST_ELEMENTS = 20_000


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
    if name == "native_group_norm" and args[3:6] != (*args[0].shape[:2], math.prod(args[0].shape[2:])):
        raise Undefined("eager does not check the sizes that it is told")
    if name.startswith("grid_sampler") and (args[2 if "backward" in name else 1].abs() > 1e6).any():
        raise Undefined("rounding decides where so far a point is reflected to")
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
        self.written += undeclared_writes(name, args)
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
