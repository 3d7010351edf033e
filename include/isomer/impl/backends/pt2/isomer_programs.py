"""Holds torch.compile to eager PyTorch, on a user's program."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import re
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from isomer_modes import Model, in_modes
from isomer_observation import Call, Record, leaves, load, observe, tensors_among
from isomer_rounding import Rounding, Tamed, root_mean_square, rounding_of
from torch import Tensor
from torch.utils._pytree import tree_map_only

if TYPE_CHECKING:
    from isomer_protocol import Settings

SHARED_OPERANDS = "might be aliasing the input or the output"  # How torch.cond declines them.
_REFUSAL = re.compile(
    r"NotImplementedError|not (yet |currently )?(support|implement|handle)|unsupported|is banned|"
    + SHARED_OPERANDS,
    re.I,
)


def values_of(record: Record) -> dict[str, Any]:
    return record.values | {name: after for name, (_, after) in record.changes.items()}


def reals(x: Tensor) -> Tensor:
    return (torch.view_as_real(x.resolve_conj()) if x.is_complex() else x).double()


def distance(a: Tensor, b: Tensor) -> Tensor:
    """0 between equal infinities and between NaNs, and infinite where only one is a number."""
    if not (a.is_floating_point() or a.is_complex()):
        return (reals(a) - reals(b)).abs().clamp(min=1) * (a != b)
    x, y = reals(a), reals(b)
    return (x - y).abs().nan_to_num(torch.inf, torch.inf).where((x != y) & ~(x.isnan() & y.isnan()), 0)


def in_float64(path: Path, gradients: bool) -> dict[str, Any]:
    """Nothing if the program cannot run so, or if a copy would part inputs that share storage."""
    model, calls = load(path)
    given = {id(x): x for x in tensors_among(leaves("", calls)).values() if x.is_floating_point()}
    if len({x.untyped_storage().data_ptr() for x in given.values()}) < len(given):
        return {}
    wide = {key: x.detach().double().requires_grad_(x.requires_grad) for key, x in given.items()}
    with contextlib.suppress(Exception):
        if isinstance(model, torch.nn.Module):
            model = model.double()
        return values_of(
            observe(model, tree_map_only(Tensor, lambda x: wide.get(id(x), x), calls), model, gradients)
        )
    return {}


class Expectation:
    def __init__(self, path: Path, gradients: bool) -> None:
        model, calls = load(path)
        self.source = path, gradients
        self.calls = len(calls)
        self.eager = observe(model, calls, model, gradients)
        self.values = values_of(self.eager)
        self.wide = in_float64(path, gradients)
        self.moves: dict[str, Tensor] = {}
        self.met_16_bits = self.overflowed = False
        for seed in (0, 1):
            for sign in (1, -1):
                self._add_noisy_run(path, gradients, Rounding(seed, sign))

    def _add_noisy_run(self, path: Path, gradients: bool, rounding: Rounding) -> None:
        model, calls = load(path)
        try:
            with rounding:
                noisy = values_of(observe(model, calls, model, gradients))
        except Exception:  # Noise has changed a size or an index, so nothing is known.
            noisy = {}
        self.met_16_bits |= rounding.met_16_bits
        self.overflowed |= rounding.overflowed
        for name, value in self.values.items():
            if isinstance(value, Tensor):
                other = noisy.get(name)
                is_alike = isinstance(other, Tensor) and other.shape == value.shape
                move = distance(value, other) if is_alike else torch.full_like(reals(value), torch.inf)
                self.moves[name] = move.maximum(self.moves.get(name, move))

    @functools.cached_property
    def _tamed_runs(self) -> list[dict[str, Any]]:
        path, gradients = self.source
        runs = []
        for tamed in map(Tamed, (0.3, 37.5, -37.5, torch.inf, -torch.inf)):
            model, calls = load(path)
            for x in filter(Tensor.is_floating_point, tensors_among(leaves("", calls)).values()):
                tamed.make_finite(x.detach().new_empty(0).set_(x.untyped_storage()))
            with contextlib.suppress(Exception), tamed:
                runs.append(values_of(observe(model, calls, model, gradients)))
        return runs

    def needs_edge_values(self, name: str) -> Tensor:
        """Where the result depends on a NaN, an infinity or the sign of a zero."""
        value, allowed = self.values[name], self.allowed(name)
        depends = torch.zeros_like(allowed, dtype=torch.bool)
        for run in self._tamed_runs:
            if described(run.get(name)) == described(value):
                depends |= distance(value, run[name]) > allowed
        return depends

    def allowed(self, name: str) -> Tensor:
        """Infinite where rounding decides the element."""
        value, moves = self.values[name], self.moves[name]
        if not (value.is_floating_point() or value.is_complex()):
            # One integer that flips shows that others are near a step, or tied.
            return torch.full_like(moves, torch.inf if moves.any() else 0)
        typical = root_mean_square(moves.nan_to_num(0, 0).flatten())
        margin = 1.5 if self.met_16_bits else 3  # On noise that is amplified already.
        return margin * (moves + typical) + 4 * rounding_of(value.dtype) * reals(value).abs().nan_to_num(0, 0)


expectation_of = functools.lru_cache(maxsize=1)(Expectation)


def described(value: Any) -> str:
    return f"{str(value.dtype)[6:]}{list(value.shape)}" if isinstance(value, Tensor) else str(value)


@dataclasses.dataclass
class Verdict:
    calls: int
    graphs: int = 0
    elements: int = 0
    checked: int = 0
    largest_error: float = 0
    allowed_error: float = 0
    differences: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)
    refusal: str = ""

    def differ(
        self, aspect: str, text: str, kind: str = "wrong-result", symptom: str = "", **place: Any
    ) -> None:
        """A reduced program keeps the symptom. `place` is for the short script."""
        self.differences.append({"kind": kind, "aspect": aspect, "text": text, "symptom": symptom, **place})

    def compare(self, expected: Expectation, name: str, actual: Any) -> None:
        eager = expected.values[name]
        # Noise that changes a size, as of nonzero's result, leaves every element open.
        is_open = isinstance(eager, Tensor) and eager.numel() and expected.moves[name].isinf().all()
        if is_open and getattr(actual, "dtype", None) == eager.dtype:
            self.elements += expected.moves[name].numel()
        elif described(actual) != described(eager):
            self.differ(
                "type", f"{name} is {described(actual)}, where eager gives {described(eager)}", name=name
            )
        elif isinstance(eager, Tensor) and eager.numel():
            self._compare_elements(expected, name, actual)

    def _compare_elements(self, expected: Expectation, name: str, actual: Tensor) -> None:
        eager, wide, allowed = expected.values[name], expected.wide.get(name), expected.allowed(name)
        errors = distance(eager, actual)
        if isinstance(wide, Tensor) and wide.shape == eager.shape:
            errors = errors.minimum(distance(wide, actual))
        sizes = reals(eager).abs()
        sure = sizes.isfinite() & (eager.is_floating_point() or eager.is_complex() or not expected.overflowed)
        usual = sizes[sure & (sizes > 0)].median().nan_to_num(0)
        checked = sure & (allowed <= (1 / 8 if expected.met_16_bits else 1 / 100) * sizes.maximum(usual))
        self.elements += errors.numel()
        self.checked += int(checked.sum())
        worst = int(errors.nan_to_num(posinf=sys.float_info.max).where(checked, -1).argmax())
        if checked.any() and self.largest_error <= (error := float(errors.flatten()[worst])) < torch.inf:
            self.largest_error, self.allowed_error = error, float(allowed.flatten()[worst])
        wrong = errors > allowed
        if wrong.any():
            sure &= ~expected.needs_edge_values(name)
        shown = wrong & sure if (wrong & sure).any() else wrong
        if shown.any():
            at = tuple(shown.nonzero()[0].tolist())
            got, wanted = (reals(x)[at].item() if x.is_complex() else x[at].item() for x in (actual, eager))
            self.differ(
                "values",
                f"{name} differs in {int(shown.sum())} of {shown.numel()} elements: "
                f"at {list(at)} it is {got:.9g}, where eager gives {wanted:.9g} "
                f"and rounding allows {float(allowed[at]):.2g}",
                *(() if sure[at] else ("disputed", "disputed program")),
                name=name,
                at=at,
                allowed=min(float(allowed[at]), sys.float_info.max),
            )

    def judge(self, expected: Expectation, actual: Record) -> None:
        for name in expected.eager.values:
            self.compare(expected, name, actual.values.get(name, "missing"))
        for name in actual.values.keys() - expected.eager.values.keys():
            self.differ("type", f"{name} is there, where eager gives none")
        for name, (before, _) in expected.eager.changes.items():
            self.compare(expected, name, actual.changes[name][1] if name in actual.changes else before)
        for name in sorted(actual.changes.keys() - expected.eager.changes.keys()):
            before, after = actual.changes[name]
            # Eager may have computed what was there already, and the compiled code a neighbour of it.
            slack = 16 * rounding_of(before.dtype) * before.abs() if before.is_floating_point() else 0
            if before.shape != after.shape or (distance(before, after) > slack).any():
                self.differ("update", f"{name} is changed, where eager leaves it as it was", name=name)
        for name, owner in sorted(actual.aliases - expected.eager.aliases):
            text = f"{name} shares its storage with {owner}, which in eager it does not"
            self.differ(
                "aliasing",
                text,
                symptom=f"aliasing gained, of outputs: {owner.startswith('output')}",
                name=name,
                owner=owner,
            )
        for name, owner in sorted(expected.eager.aliases - actual.aliases):
            text = f"{name} does not share its storage with {owner}, as in eager it does"
            self.differ("aliasing", text, symptom="aliasing lost", name=name, owner=owner)


def compilations() -> int:
    from torch._dynamo.utils import counters

    return int(counters["aot_autograd"]["ok"])


def plain_words(error: BaseException) -> str | None:
    """Errors are grouped by their first line, which is the same for all that g++ rejects."""
    if complaint := re.search(r"\.cpp:\d+:\d+: error: (.*)", str(error)):
        # One mistake shows with many types.
        summary = re.sub(r"['\u2018\u2019]|<[^<>]*>|\(.*\)", "", complaint[1])
        return f"The generated C++ does not compile: {summary}\n{complaint[1]}"
    if "inductor_cpu_throw" in str(error):  # It names a file of this installation.
        return f"The generated C++ throws {str(error).rpartition(', ')[2]}"
    return None


def root_cause(error: BaseException) -> str:
    """Dynamo and Inductor wrap an exception in others, whose first lines tell no two causes apart."""
    while inner := getattr(error, "inner_exception", None) or error.__cause__ or error.__context__:
        error = inner
    place = "".join(f" in {frame.name}" for frame in traceback.extract_tb(error.__traceback__)[-1:])
    return f"{type(error).__name__}{place}: {error}"


def compile_program(model: Model, settings: Settings) -> Model:
    torch.set_num_threads(3 if settings.threaded else 1)
    return in_modes(model, settings, {"fallback_random": True}, dynamic=settings.dynamic or None)


def verdict_on(expected: Expectation, model: Model, calls: list[Call], compiled: Model) -> Verdict:
    verdict = Verdict(expected.calls)
    try:
        actual = observe(model, calls, compiled, expected.source[1])
    except Exception as error:
        text = plain_words(error) or root_cause(error)
        if _REFUSAL.search(text.partition("\n")[0]):
            verdict.refusal = text
        else:
            verdict.differ("error", text, "error")
    else:
        verdict.judge(expected, actual)
    return verdict


def check(path: Path, gradients: bool, settings: Settings) -> Verdict:
    """On PyTorch's public path. Raises what the program raises in eager."""
    from torch._dynamo.utils import counters

    expected = expectation_of(path, gradients)
    is_packaged = "aot" in settings.modes
    if is_packaged and (gradients or any(name.startswith("model.") for name in expected.eager.changes)):
        return Verdict(expected.calls, refusal="a package has no gradients, and keeps its buffers to itself")
    model, calls = load(path)
    torch.compiler.reset()
    counters.clear()
    verdict = verdict_on(expected, model, calls, compile_program(model, settings))
    verdict.graphs = compilations()
    if is_packaged:  # It promises nothing about storage.
        verdict.graphs = int(not verdict.refusal)
        verdict.differences = [each for each in verdict.differences if each["aspect"] != "aliasing"]
    for group, cause in (("graph_break", "A graph break"), ("unimplemented", "A fallback")):
        for reason in counters[group]:
            verdict.notes.append(f"{cause} left part of it uncompiled: {reason.splitlines()[0]}")
    return verdict
