"""Source text for the tensors and numbers that a generated program is called with."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import torch

# With how often each is drawn. Samples are read in the first that an operator takes.
DTYPES = {
    "float32": 40,
    "int64": 12,
    "float64": 6,
    "int32": 8,
    "bool": 6,
    "int8": 6,
    "uint8": 6,
    "int16": 2,
    "float16": 4,
    "bfloat16": 4,
}
NUMBERS = (0, 0, 1, 1, -1, 2, 3, -3, 7, 0.0, 1.0, 1.0, -1.0, 2.0, 0.5, -0.5, 0.1, 0.3, 1.5, 2.5, True)
# Beyond some dtype's range or precision.
LARGE_NUMBERS = (100, 128, 255, 300, -129, 70000, 2**24 + 1, 2**31, 2**40 + 1, 1e-8, 100.5, 7e4, -1e10)
_EDGES = "torch.tensor([torch.nan, torch.inf, -torch.inf, 0, 1, -1, 0.5, -2.5, 3, 30, -100, 1e-3])"


def number_text(value: Any) -> str:
    return repr(value) if math.isfinite(value) else f'float("{value}")'


def literal(values: list[Any], shape: Sequence[int], dtype: str) -> str:
    flat = f"torch.tensor([{', '.join(map(number_text, values))}], dtype=torch.{dtype})"
    return flat if len(shape) == 1 else f"{flat}.reshape({list(shape)})"


def _style(random: Random, dtype: str) -> str:
    if "float" in dtype:
        styles = {"normal": 8, "whole": 4, "tenths": 4, "distinct": 2, "unit": 1, "positive": 1, "edges": 3}
        styles |= {"far": 1}
    else:
        styles = {"whole": 5, "distinct": 4, "positive": 3, "any": 2}
    return random.choices(list(styles), list(styles.values()))[0]


def tensor(random: Random, shape: Sequence[int], dtype: str, style: str | None = None) -> str:
    """Row-major. It has a seed of its own, so that it stays the same when others are removed."""
    sizes, drawn = list(shape), f"generator=seed({random.randrange(100)})"
    if dtype == "bool":
        return f"(torch.rand({sizes}, {drawn}) < {random.choice((0.2, 0.5, 0.9))})"
    style, count = style or _style(random, dtype), math.prod(shape)
    lowest = 0 if dtype == "uint8" else -9
    if style == "any":
        limits = torch.iinfo(getattr(torch, dtype))
        return f"torch.randint({limits.min}, {limits.max}, {sizes}, dtype=torch.{dtype}, {drawn})"
    if style == "far":  # Its exponential overflows, or its square overflows or vanishes.
        scale = torch.finfo(getattr(torch, dtype)).max ** random.choice((0.1, 0.8, -0.8))
        return f"(torch.randn({sizes}, dtype=torch.float64, {drawn}) * {scale:.0e}).to(torch.{dtype})"
    text, own = {
        "normal": (f"torch.randn({sizes}, {drawn})", "float32"),
        "unit": (f"torch.rand({sizes}, {drawn})", "float32"),
        "tenths": (f"(torch.randint(-30, 31, {sizes}, {drawn}) / 10)", "float32"),
        "whole": (f"torch.randint({lowest}, 10, {sizes}, {drawn})", "int64"),
        "positive": (f"torch.randint(1, 10, {sizes}, {drawn})", "int64"),
        "sorted": (f"torch.randint({lowest}, 10, {sizes}, {drawn}).sort().values", "int64"),
        "distinct": (f"(torch.randperm({count}, {drawn}) + {lowest}).reshape({sizes})", "int64"),
        "edges": (f"{_EDGES}[torch.randint(12, {sizes}, {drawn})]", "float32"),
    }[style]
    return text if own == dtype else f"{text}.to(torch.{dtype})"


def layout(random: Random, shape: Sequence[int]) -> str:
    """What follows a row-major tensor, to give it other strides. `{shape}` stands for its shape."""
    choices = [".repeat_interleave(2, -1)[..., ::2]", "[:1].expand({shape})"] if shape else []
    if len(shape) > 1:
        choices += 3 * [".mT.contiguous().mT"]
    if len(shape) == 4:
        choices += 5 * [".contiguous(memory_format=torch.channels_last)"]
    return random.choice(choices) if choices and random.random() < 0.25 else ""
