"""Eager PyTorch with noise in the place of rounding, which shows how far rounding can move a result.

Each operator also runs in float64. Where that gives the same, the result is exact and gets no noise. The
program itself keeps its dtypes, so views, bit casts and updates mean what they always do.
"""

from __future__ import annotations

import math
import re
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

# Of these, single elements may be exact. Any other operator is exact in all its elements or in none.
_CORRECTLY_ROUNDED = {"add", "sub", "rsub", "mul", "_to_copy", "copy"}
# Vector kernels fit these with an absolute error, or take them from a quotient.
_ABSOLUTE = {
    "erf",
    "erfc",
    "atanh",
    "tanh",
    "sigmoid",
    "gelu",
    "silu",
    "elu",
    "softplus",
    "remainder",
    "fmod",
}
_INTERPOLATES = re.compile("upsample_(bi|tri|lin)|grid_sampler")
_SUMS = re.compile("sum|mean|dot|mm$|mv$|addr|convolution|trace")
_NEVER_EXACT = {"div", "remainder", "fmod"}
_CONTESTS = {"argmax", "argmin", "max", "min", "topk", "sort", "kthvalue", "median", "cummax", "cummin"}


def rounding_of(dtype: Any) -> float:
    return float(torch.finfo(dtype).eps) / 2


def root_mean_square(x: Tensor) -> Tensor:
    """Along the first axis. Scaled, since the squares may overflow or vanish."""
    largest = x.abs().amax(0).clamp(min=torch.finfo(x.dtype).tiny)
    return largest * (x / largest).square().mean(0).sqrt()


def _tensors(tree: Any) -> list[Tensor]:
    return [
        torch.view_as_real(x) if x.is_complex() else x for x in tree_leaves(tree) if isinstance(x, Tensor)
    ]


def undeclared_writes(name: str, args: Any) -> list[Tensor]:
    """In training, batch norm updates its running averages, though its schema does not say so."""
    return _tensors(args[3:5]) if name == "native_batch_norm" and args[5] else []


def _widened(x: Any) -> Any:
    """A copy, since the operator may change it."""
    if isinstance(x, torch.dtype):
        return torch.float64 if x.is_floating_point else x
    if not isinstance(x, Tensor):
        return x
    wide = torch.float64 if x.is_floating_point() else torch.complex128 if x.is_complex() else x.dtype
    return x.detach().to(wide, copy=True)


def _has_many_bits(x: Tensor) -> bool:
    return x.is_floating_point() and bool((x.frexp().mantissa * 2**16).frac().nan_to_num(0).any())


def _terms_in_sum(name: str, operands: list[Tensor], result: Tensor) -> float:
    """About how many."""
    counts = [max(x.numel() / result.numel(), x.shape[-1] if x.dim() else 1) for x in operands]
    return float(max([1, *counts, *([operands[1][0].numel()] if name == "convolution" else [])]))


class Rounding(TorchDispatchMode):  # type: ignore[misc]
    """Two runs of one seed and opposite signs move each value either way, so one crosses a near step."""

    def __init__(self, seed: int, sign: int) -> None:
        super().__init__()
        self._random = torch.Generator().manual_seed(seed)
        self._sign = sign
        self.met_16_bits = False
        self.overflowed = False  # A signed integer.

    def __torch_dispatch__(self, operator: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = args, kwargs or {}
        name = operator.overloadpacket.__name__.rstrip("_")
        skipped = {torch.Tag.inplace_view, torch.Tag.nondeterministic_seeded}
        if operator.is_view or skipped.intersection(operator.tags):
            return operator(*call[0], **call[1])
        before = tree_map(_widened, call)
        result = operator(*call[0], **call[1])
        results = _tensors(result)
        if "empty" in name:
            for y in results:
                y.fill_(self._sign > 0)
        elif _INTERPOLATES.search(name) and not all(x.isfinite().all() for x in _tensors(before)):
            results[0].fill_(torch.nan)  # A kernel may or may not skip a neighbour whose weight is zero.
        elif any(y.is_floating_point() for y in results):
            self._add_noise(operator, name, before, results)
        elif _INTERPOLATES.search(name):  # Of integers, in fixed point.
            results[0] += self._sign > 0
        for average in undeclared_writes(name, args):
            average.mul_(1 + 4 * rounding_of(average.dtype) * self._draws(average))
        if name in _CONTESTS:
            self._break_ties(operator, before, results)
        elif results and not results[0].is_floating_point() and results[0].dtype.is_signed:
            self._doubt_integers(operator, name, before, results[0])
        return result

    def _draws(self, like: Tensor) -> Tensor:
        """From 0.5 to 1.5 in size, and of either sign."""
        fractions = 2 * torch.rand(like.shape, generator=self._random, device="cpu").to(like.device) - 1
        return self._sign * (fractions + 0.5 * fractions.sign()).double()

    def _in_float64(self, operator: Any, call: Any, change: Any = lambda x: x) -> list[Tensor] | None:
        """`change` is applied to each float operand. None if the operator has no kernel for it."""

        def operand(x: Any) -> Any:
            if not isinstance(x, Tensor):
                return x
            x = change(x) if x.is_floating_point() else x
            return x.clone() if operator._schema.is_mutable else x

        args, kwargs = tree_map(operand, call)
        usual = torch.get_default_dtype()
        torch.set_default_dtype(torch.float64)  # A function of integers is computed in it.
        try:
            return _tensors(operator(*args, **kwargs))
        except (RuntimeError, NotImplementedError):
            return None
        finally:
            torch.set_default_dtype(usual)

    def _shaken(self, operator: Any, call: Any, times: int) -> list[list[Tensor]]:
        """The results, with each float operand moved a little. The moves of one time may cancel by chance."""
        runs = (
            self._in_float64(operator, call, lambda x: x * (1 + 2**-30 * self._draws(x)))
            for _ in range(times)
        )
        return list(filter(None, runs))

    def _add_noise(self, operator: Any, name: str, call: Any, results: list[Tensor]) -> None:
        operands = _tensors(call)
        rounding = max(rounding_of(y.dtype) for y in results if y.is_floating_point())
        self.met_16_bits |= rounding > 2**-20
        exact = self._in_float64(operator, call)
        shaken: list[list[Tensor]] = []
        for i, y in enumerate(results):
            if not y.is_floating_point() or y.numel() == 0:
                continue
            wide = y.double()
            error = (wide - exact[i]).abs() if exact and exact[i].shape == y.shape else rounding * wide.abs()
            # In float64 there is nothing wider to ask, so only a value with few bits counts as exact.
            inexact = (error > 0) | (wide != y.float()) if y.dtype == torch.float64 else error > 0
            is_never_exact = name in _NEVER_EXACT or (name == "round" and bool(call[1].get("decimals")))
            # Long terms may cancel exactly in eager's order, or in its float64, and nowhere else.
            is_never_exact |= bool(_SUMS.search(name) and any(map(_has_many_bits, operands)))
            if not inexact.any() and (not is_never_exact or call[1].get("rounding_mode")):
                continue
            noise = rounding * wide.abs() + error
            if name in _CORRECTLY_ROUNDED:
                noise *= inexact
            elif name in _ABSOLUTE:
                noise += rounding * operands[0].abs().clamp(min=1) / 2
            elif torch.Tag.pointwise not in operator.tags and exact:
                # How far a rounding of each term moves a sum shows how much cancels in it.
                shaken = shaken or self._shaken(operator, call, 4 if y.numel() < 16 else 1)
                gaps = [(each[i] - exact[i]).abs().nan_to_num(0, 0) * 2**30 for each in shaken]
                moves = root_mean_square(torch.stack(gaps)) if gaps else wide.abs()
                growth = math.sqrt(_terms_in_sum(name, operands, y)) / 4
                # Sums of 16-bit floats are kept in float32.
                noise += (rounding + growth * min(rounding, 2**-24)) * (wide.abs() + moves + moves.median())
            # A value that underflows must still move, since a compiler may hold it in a wider dtype.
            least = torch.finfo(y.dtype).tiny * torch.finfo(y.dtype).eps
            noise = noise.nan_to_num(0, 0)
            noise = noise.clamp(min=least) * (noise > 0)
            amplified = (2 if rounding > 2**-20 else 8) * noise * self._draws(y)
            y.copy_(
                (wide + amplified)
                .clamp(torch.finfo(y.dtype).min, torch.finfo(y.dtype).max)
                .where(wide.isfinite(), wide)
            )

    def _break_ties(self, operator: Any, call: Any, results: list[Tensor]) -> None:
        (scores, *others), kwargs = call
        if len(_tensors(call)) > 1 or (len(results) == 1 and "arg" not in str(operator)):
            return
        scores = scores.double()
        parted = scores + self._draws(scores) * (2**-44 * scores.abs() + 2**-200)
        if winners := self._in_float64(operator, ((parted, *others), kwargs)):
            results[-1].copy_(winners[-1])

    def _doubt_integers(self, operator: Any, name: str, call: Any, result: Tensor) -> None:
        limits = torch.iinfo(result.dtype)
        if name in {"_to_copy", "copy"} and (source := _tensors(call)[name == "copy"]).is_floating_point():
            result += self._sign * ~((source > limits.min - 1.0) & (source < limits.max + 1.0))
        elif name in {"add", "sub", "rsub", "mul", "neg", "abs", "pow", "sum", "prod", "cumsum", "mm", "bmm"}:
            reals = self._in_float64(
                operator, tree_map(lambda x: x.double() if isinstance(x, Tensor) else x, call)
            )
            self.overflowed |= reals is not None and bool(
                ((reals[0] < limits.min) | (reals[0] > limits.max)).any()
            )


class Tamed(TorchDispatchMode):  # type: ignore[misc]
    """Eager with a number for each NaN or infinity, and one sign for each zero that is computed."""

    def __init__(self, for_nan: float) -> None:
        super().__init__()
        self._for_nan = for_nan
        self._zero = math.copysign(0, for_nan)

    def make_finite(self, x: Tensor) -> None:
        # In one run, the numbers are small enough not to swallow what is added to them.
        large = 1000 if abs(self._for_nan) < 1 else torch.finfo(x.dtype).max ** 0.9
        x.nan_to_num_(max(-2 * large, min(self._for_nan, 2 * large)), large, -large)

    def __torch_dispatch__(self, operator: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operator(*args, **(kwargs or {}))
        if not operator.is_view and torch.Tag.inplace_view not in operator.tags:
            for y in filter(Tensor.is_floating_point, _tensors(result)):
                self.make_finite(y)
                y.masked_fill_(y == 0, self._zero)
        return result
