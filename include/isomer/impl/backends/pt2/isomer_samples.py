"""Statements from PyTorch's samples of its operators: on the program's own values, varied and respelled."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from isomer_catalogue import Entry, Sample, catalogue, name_of
from isomer_plan import Statement
from isomer_values import NUMBERS, number_text

if TYPE_CHECKING:
    from isomer_generator import Draft

_NOT_OPTIONS = ("requires_grad", "pin_memory", "non_blocking", "sparse", "sparse_grad", "check_errors")


def _aten_name(name: str) -> str:
    return name.removeprefix("nn.functional.").replace(".", "_")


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
        aten = _aten_name(entry.name)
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
        return [chosen, *(_beside(draft, chosen) for _ in sample.slots[1:])]
    if chosen:
        dtype, sizes = name_of(draft[chosen].dtype), dict(zip(first.shape, draft[chosen].shape))
    else:
        dtype = draft.dtype if draft.dtype in entry.dtypes else draft.any_dtype(entry.dtypes)
        sizes = _other_sizes(draft, sample)
    if entry.elementwise and first.dtype is None and draft.chance(0.7):
        chosen = draft.argument([sizes.get(size, size) for size in draft.any_shape()], dtype)
        return [chosen, *(_beside(draft, chosen) for _ in sample.slots[1:])]
    names = [chosen] if chosen else []
    for slot in sample.slots[len(names) :]:
        shape = slot.shape if slot.literal else [sizes.get(size, size) for size in slot.shape]
        own = slot.dtype or dtype
        # Eager does not check the dtypes of empty tensors.
        if draft.chance(0.15 if names else 0.05) and not draft.may_be_empty:
            own = draft.any_dtype(("int64", "int32")) if slot.literal else draft.any_dtype()
        style = slot.style if "float" in own or slot.style != "unit" else "positive"
        names.append(draft.argument(shape, own, style, slot.literal))
    return names


def _beside(draft: Draft, name: str) -> str:
    """A further operand of an elementwise operator. Numbers and tensors of rank 0 are promoted apart."""
    if draft.chance(0.25):
        return draft.operand()
    return draft.argument([], draft.any_dtype()) if draft.chance(0.1) else draft.like(name, 0.6)


def _other_sizes(draft: Draft, sample: Sample) -> dict[int, int]:
    own = sorted({size for slot in sample.slots for size in slot.shape})
    sizes = {size: draft.random.choice(draft.sizes) for size in own if draft.chance(0.3)}
    if draft.chance(0.3):  # Decompositions have special cases for vectors.
        sizes[draft.random.choice([1, *own])] = 1
    if draft.may_be_empty:
        sizes[draft.random.choice(own or draft.sizes)] = 0
    return sizes


@functools.cache
def _parameters(name: str) -> list[Any]:
    """Of all the overloads of ATen's operator of that name."""
    import torch

    schemas = torch._C._jit_get_schemas_for_operator(f"aten::{_aten_name(name)}")
    return [parameter for schema in schemas for parameter in schema.arguments]


@functools.cache
def _takes_codes(name: str) -> bool:
    """Whether an integer stands for a choice. Eager may take one that stands for none."""
    return any(str(x.type) == "int" and x.name.endswith(("mode", "reduction")) for x in _parameters(name))


def _option(draft: Draft, name: str) -> dict[str, str]:
    """A keyword that the samples may never give."""
    options = [x for x in _parameters(name) if x.has_default_value() and x.name not in _NOT_OPTIONS]
    if not options:
        return {}
    option = draft.random.choice(options)
    choices = {
        "ScalarType": f"torch.{draft.any_dtype()}",
        "bool": repr(not option.default_value),
        "int": repr(draft.random.randint(-2, 3)),
        "List[int]": repr(draft.random.randint(-2, 3)),
        "float": repr(draft.random.choice((0.0, 0.3, 1.0, 2.5, -1.0))),
        "number": repr(draft.random.choice(NUMBERS)),
    }
    kind = str(option.real_type).removeprefix("Optional[").replace("SymInt", "int").replace("]]", "]")
    value = choices.get(kind) or choices.get(kind.removesuffix("]"))
    return {option.name: value} if value else {}


def _item(draft: Draft, value: Any, tensors: list[str]) -> str:
    if type(value) is int and draft.chance(0.12):
        return repr(draft.random.choice((value + 1, value - 1, value + 2, 2 * value, -value, 1)))
    return _source(draft, value, tensors, not isinstance(value, float))


def _source(draft: Draft, value: Any, tensors: list[str], is_fixed: bool = False) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_item(draft, item, tensors) for item in value)}]"
    if isinstance(value, dict):
        if "tuple" in value:
            items = [_item(draft, item, tensors) for item in value["tuple"]]
            return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
        return tensors[value["slot"]] if "slot" in value else str(value["source"])
    if isinstance(value, bool):
        return repr(value != draft.chance(0.25))
    if not is_fixed and draft.chance(0.5 if isinstance(value, float) else 0.25):
        if isinstance(value, int) and draft.chance(0.4):
            return repr(value + draft.random.choice((-2, -1, 1, 2)))
        if isinstance(value, float) and draft.chance(0.25):
            return repr(round(draft.random.uniform(0, 3), 1))
        is_neutral = not draft.takes_numbers and draft.chance(0.4)
        return (
            repr(type(value)(draft.random.randrange(2)))
            if is_neutral
            else draft.number(value if draft.chance(0.8) else None)
        )
    return number_text(value)


def _gradient(call: str, name: str) -> str:
    """Of a sum of sines, since a plain sum hides what cancels."""
    return f"torch.func.grad(lambda {name}: {call}.sin().sum())({name})"


def from_sample(draft: Draft) -> Statement:
    (entry,) = draft.random.choices(catalogue(), _weights(6 if draft.takes_numbers else 2))
    (sample,) = draft.random.choices(entry.samples, [1 + 2 * _has_parameter(x, float) for x in entry.samples])
    tensors = _tensors(draft, entry, sample)
    is_fixed = _takes_codes(entry.name)
    first, *rest = (_source(draft, value, tensors, is_fixed) for value in sample.arguments)
    keywords = {key: _source(draft, value, tensors, is_fixed) for key, value in sample.keywords.items()}
    if not is_fixed and draft.chance(0.3):
        keywords |= _option(draft, entry.name)
    rest += [f"{key}={value}" for key, value in keywords.items()]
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
    call += f"[{draft.random.choice((0, -1))}]" if entry.several else ""
    floats = [
        name for name in tensors if name[0] in "xv" and name.isalnum() and draft[name].is_floating_point()
    ]
    if floats and draft.chance(0.3):
        return Statement(_gradient(call, draft.random.choice(floats)), f"{kind}.gradient", "other")
    return Statement(call, kind, role)
