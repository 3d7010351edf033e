"""Statements from PyTorch's samples of its operators: on the program's own values, varied and respelled."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from isomer_catalogue import Entry, Sample, catalogue, name_of
from isomer_plan import Statement
from isomer_values import number_text

if TYPE_CHECKING:
    from isomer_generator import Draft


def _has_parameter(sample: Sample, kind: type) -> bool:
    return any(type(value) is kind for value in (*sample.arguments, *sample.keywords.values()))


@functools.cache
def _weights(of_float_parameters: float) -> list[float]:
    """An operator gets more turns the more of Inductor's own code it meets, and the more that can branch."""
    from torch._inductor import decomposition, lowering

    def name(operator: Any) -> str:
        return str(getattr(operator, "__name__", "")).partition(".")[0]

    rewritten = decomposition.decompositions.items()
    special = {name(key) for key, how in rewritten if how.__module__ == decomposition.__name__}
    left_to_eager = set(map(name, lowering.fallbacks)) - {name(key) for key, _ in rewritten}
    weights = []
    for entry in catalogue():
        aten = entry.name.removeprefix("nn.functional.").replace(".", "_")
        weight = 4 if aten in special else 0.3 if aten in left_to_eager else 1
        has_floats = any(_has_parameter(sample, float) for sample in entry.samples)
        weights.append(weight * (of_float_parameters if has_floats else 1))
    return weights


def _tensors(draft: Draft, entry: Entry, sample: Sample) -> list[str]:
    """The first is often a value of the program. Then its sizes replace the sample's, in the others too."""
    if not sample.slots:
        return []
    first, chosen = sample.slots[0], None
    if first.dtype is None and draft.chance(0.75):
        fits_any_rank = entry.elementwise or draft.chance(0.2)
        chosen = draft.known(
            lambda x: name_of(x.dtype) in entry.dtypes and (fits_any_rank or x.dim() == len(first.shape))
        )
    if chosen and entry.elementwise:
        return [chosen, *(draft.like(chosen) for _ in sample.slots[1:])]
    if chosen:
        dtype, sizes = name_of(draft[chosen].dtype), dict(zip(first.shape, draft[chosen].shape))
    else:
        dtype = draft.dtype if draft.dtype in entry.dtypes else draft.any_dtype(entry.dtypes)
        sizes = {size: draft.random.choice(draft.sizes) for size in first.shape[-1:] if draft.chance(0.4)}
        if draft.chance(0.4):  # Decompositions have special cases for vectors.
            sizes[draft.random.choice([1, *(size for slot in sample.slots for size in slot.shape)])] = 1
    names = [chosen] if chosen else []
    for slot in sample.slots[len(names) :]:
        shape = slot.shape if slot.literal else [sizes.get(size, size) for size in slot.shape]
        names.append(draft.argument(shape, slot.dtype or dtype, slot.style, slot.literal))
    return names


@functools.cache
def _takes_codes(name: str) -> bool:
    """Whether an integer stands for a choice. Eager may take one that stands for none."""
    import torch

    schemas = torch._C._jit_get_schemas_for_operator(f"aten::{name}")
    parameters = (parameter for schema in schemas for parameter in schema.arguments)
    return any(str(each.type) == "int" and each.name.endswith(("mode", "reduction")) for each in parameters)


def _source(draft: Draft, value: Any, tensors: list[str], is_fixed: bool = False) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_source(draft, item, tensors, True) for item in value)}]"
    if isinstance(value, dict):
        if "tuple" in value:
            items = [_source(draft, item, tensors, True) for item in value["tuple"]]
            return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
        return tensors[value["slot"]] if "slot" in value else str(value["source"])
    if isinstance(value, bool):
        return repr(value != draft.chance(0.25))
    if not is_fixed and draft.chance(0.5 if isinstance(value, float) else 0.25):
        is_neutral = not draft.takes_numbers and draft.chance(0.4)
        return repr(type(value)(draft.random.randrange(2))) if is_neutral else draft.number(value)
    return number_text(value)


def from_sample(draft: Draft) -> Statement:
    (entry,) = draft.random.choices(catalogue(), _weights(6 if draft.takes_numbers else 2))
    (sample,) = draft.random.choices(entry.samples, [1 + 2 * _has_parameter(x, float) for x in entry.samples])
    tensors = _tensors(draft, entry, sample)
    is_fixed = _takes_codes(entry.name)
    first, *rest = (_source(draft, value, tensors, is_fixed) for value in sample.arguments)
    rest += [f"{key}={_source(draft, value, tensors, is_fixed)}" for key, value in sample.keywords.items()]
    form = draft.random.choices(entry.forms, [3 if form == "function" else 1 for form in entry.forms])[0]
    role = "elementwise" if entry.elementwise else "other"
    function = f"torch.{entry.name}".replace("torch.nn.functional.", "F.")
    kind = entry.name.removeprefix("nn.functional.")
    if form == "in-place":
        return Statement(f"{first}.{entry.name}_({', '.join(rest)})", f"{kind}_", "update")
    if form == "out":
        out = draft.like(tensors[0])
        return Statement(f"{function}({', '.join([first, *rest])}, out={out})", f"{kind}.out", "update")
    call = f"{first}.{entry.name}({', '.join(rest)})"
    if form == "function":
        call = f"{function}({', '.join([first, *rest])})"
    return Statement(call + (f"[{draft.random.choice((0, -1))}]" if entry.several else ""), kind, role)
