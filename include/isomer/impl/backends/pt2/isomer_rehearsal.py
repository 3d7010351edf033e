"""A guess, in milliseconds, at whether compiling a program will go wrong. No finding rests on it.

The program runs in eager, with Inductor's decompositions in the place of its operators. What is left is held
to the dtypes, shapes and strides that the compiler infers for it.
"""

from __future__ import annotations

import functools
from typing import Any

import torch
from isomer_plan import Plan, values_in
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

_TOLERANCES = {torch.float64: 1e-10, torch.float16: 0.03, torch.bfloat16: 0.2}


class _Misinferred(Exception):
    pass


@functools.cache
def _decompositions() -> dict[Any, Any]:
    from torch._inductor.decomposition import select_decomp_table

    return dict(select_decomp_table())


def _types(results: Any) -> list[tuple[object, ...]]:
    tensors = (x for x in tree_leaves(results) if isinstance(x, Tensor))
    return [(x.dtype, x.shape, [step for step, n in zip(x.stride(), x.shape) if n > 1]) for x in tensors]


def _without_data(x: Tensor) -> Tensor:
    return torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device="meta")


class _Decomposed(TorchDispatchMode):  # type: ignore[misc]
    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        from torch._inductor.lowering import fallbacks

        kwargs = kwargs or {}
        if operator.is_view or operator._schema.is_mutable:
            return operator(*args, **kwargs)
        if decomposition := _decompositions().get(operator):
            with self:
                if (result := decomposition(*args, **kwargs)) is not NotImplemented:
                    return result
        result = operator(*args, **kwargs)
        if operator.namespace == "aten" and _types(result) and torch.Tag.pointwise not in operator.tags:
            bare_args, bare_kwargs = tree_map_only(Tensor, _without_data, (args, kwargs))
            # Strides are a promise only where eager's kernel is called.
            compared = slice(None if operator in fallbacks else 2)
            inferred = _types(operator(*bare_args, **bare_kwargs))
            if _types(args) and any(a[compared] != b[compared] for a, b in zip(inferred, _types(result))):
                raise _Misinferred
        return result


def _agree(eager: Tensor, other: Tensor) -> bool:
    if (eager.dtype, eager.shape) != (other.dtype, other.shape):
        return False
    if not (eager.is_floating_point() or eager.is_complex()):
        return bool(eager.equal(other))
    tolerance = _TOLERANCES.get(eager.dtype, 1e-3)
    return bool((eager.isclose(other, tolerance, tolerance) | ~eager.isfinite()).all())


def looks_doubtful(plan: Plan, eager: dict[str, Tensor]) -> bool:
    """`eager` has the values of the first call."""
    from torch._dispatch.python import enable_python_dispatcher

    try:
        with enable_python_dispatcher():
            rehearsed = values_in(plan, _Decomposed())[0][0]
    except Exception:
        return True
    return not all(_agree(x, rehearsed[name]) for name, x in eager.items())
