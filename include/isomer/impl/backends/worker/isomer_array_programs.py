"""Holds XLA to eager execution, on a user's JAX or TensorFlow program.

Rounding is measured, not assumed: the program runs again with noise of the size of rounding after each
operation, and once in float64.
"""

from __future__ import annotations

import contextlib
import dataclasses
import random
import re
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_REFUSAL = re.compile(r"not (yet |currently )?(support|implement)|unsupported|unimplemented", re.I)


class BadProgram(Exception):
    pass


def is_float(x: Any) -> bool:
    return bool(x.dtype.kind == "c" or "float" in x.dtype.name)


def reals(x: Any) -> Any:
    return np.stack([x.real, x.imag], -1).astype(np.float64) if x.dtype.kind == "c" else x.astype(np.float64)


def rounding_of(dtype: Any) -> float:
    """Half the gap after 1."""
    one = np.ones((), dtype).real
    return float(np.nextafter(one, one + one) - one) / 2


class Noise:
    """Two with one seed and opposite signs move each result both ways."""

    def __init__(self, seed: int, sign: int) -> None:
        self.random = np.random.default_rng(seed)
        self.sign = sign
        self.met_16_bits = False

    def error_for(self, y: Any, mass: Any) -> Any:
        """`mass` is the sum of the magnitudes that went into each element."""
        self.met_16_bits |= y.dtype.itemsize <= 2
        roundings = 1.5 if y.dtype.itemsize <= 2 else 8
        factor = self.sign * self.random.choice((-1, 1), y.shape) * self.random.uniform(0.7, 1.3, y.shape)
        error = roundings * rounding_of(y.dtype) * factor * np.nan_to_num(reals(np.abs(mass)), posinf=0)
        return (error * (1 + 1j) if y.dtype.kind == "c" else error).astype(y.dtype)


class Framework(NamedTuple):
    is_array: Callable[[Any], bool]
    to_array: Callable[[Any], Any]
    map_leaves: Callable[[Callable[[Any], Any], Any], Any]
    compile: Callable[[Any, Any], Any]  # Takes the model and the settings.
    with_gradients: Callable[[Any], Any]
    eagerly: Callable[[Noise | None], Any]  # A context for calls that are not compiled.
    fresh: Callable[[bool], Any]  # A context for loading and calling, in float64 or not.


def load(path: Path) -> tuple[Any, list[tuple[Any, ...]]]:
    """Afresh for each run, and with the same draws, so that no run sees what another changed."""
    random.seed(0)
    np.random.seed(0)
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
    return names["model"], calls


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value) and not isinstance(value, Mapping):
        value = vars(value)
    if isinstance(value, (Mapping, tuple, list)):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(f"{name}[{key!r}]", item)
    elif value is not None:
        yield name, value


def described(x: Any) -> str:
    return "missing" if x is None else f"{x.dtype}{list(x.shape)}"


def distance(a: Any, b: Any) -> Any:
    """0 between equal infinities and between NaNs, and infinite where only one is a number."""
    x, y = reals(a), reals(b)
    if not is_float(a):
        return np.maximum(np.abs(x - y), 1) * (a != b)
    return np.where(
        (x == y) | (np.isnan(x) & np.isnan(y)), 0, np.nan_to_num(np.abs(x - y), nan=np.inf, posinf=np.inf)
    )


def _typical(moves: Any) -> float:
    """Their root mean square, unless a few ill-conditioned elements make up most of that."""
    moves = np.nan_to_num(moves, posinf=0)
    usual = np.quantile(moves[moves > 0], 0.25) if moves.any() else 0
    return float(min(np.hypot.reduce(moves, axis=None) / np.sqrt(moves.size), 16 * usual))


@dataclasses.dataclass
class Verdict:
    calls: int
    graphs: int = 0
    elements: int = 0
    checked: int = 0
    largest_error: float = 0
    allowed_error: float = 0
    differences: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    refusal: str = ""

    def differ(self, aspect: str, text: str, kind: str = "wrong-result", **place: Any) -> None:
        """`place` is for a short script."""
        self.differences.append({"kind": kind, "aspect": aspect, "text": text, **place})


class Judge:
    def __init__(self, framework: Framework, path: Path, gradients: bool) -> None:
        self.framework, self.path, self.gradients = framework, path, gradients
        self.calls = 0
        self.has_edge_values = False  # A NaN or an infinity went in.
        self.eager = self.run()

    def run(self, noise: Noise | None = None, wide: bool = False, settings: Any = None) -> dict[str, Any]:
        """Compiled if there are settings."""
        framework, values = self.framework, {}

        def given(x: Any) -> Any:
            if not isinstance(x, np.ndarray) and not framework.is_array(x):
                return x
            array = np.asarray(x)
            self.has_edge_values |= is_float(array) and not np.isfinite(reals(array)).all()
            is_widened = wide and is_float(array) and array.dtype.kind != "c"
            return framework.to_array(array.astype(np.float64) if is_widened else x)

        with framework.fresh(wide):
            model, calls = load(self.path)
            self.calls = len(calls)
            function = framework.with_gradients(model) if self.gradients else model
            function = framework.compile(function, settings) if settings else function
            for number, call in enumerate(calls, 1):
                arguments = framework.map_leaves(given, call)
                with contextlib.nullcontext() if settings else framework.eagerly(noise):
                    results = function(*arguments)
                parts = zip(("output", "gradient"), results) if self.gradients else [("output", results)]
                for name, y in (leaf for part in parts for leaf in leaves(*part)):
                    if framework.is_array(y) or isinstance(y, np.ndarray):
                        values[name + (f" of call {number}" if len(calls) > 1 else "")] = np.array(y)
        return values

    def run_or_nothing(self, **how: Any) -> dict[str, Any]:
        """Noise may change a size or an index, and a program may insist on its dtypes."""
        with contextlib.suppress(Exception):
            return self.run(**how)
        return {}

    def verdict(self, settings: Any) -> Verdict:
        verdict = Verdict(self.calls, graphs=1)
        try:
            actual = self.run(settings=settings)
        except Exception as error:
            text = f"{type(error).__name__}: {error}"
            # Much that runs eagerly cannot be traced, and that is no fault of the compiler's.
            if _REFUSAL.search(text) or not re.search("RuntimeError|InternalError", type(error).__name__):
                verdict.refusal = text
            else:
                verdict.differ("error", text, "error")
            return verdict
        noises = [Noise(seed, sign) for seed in (0, 1) for sign in (1, -1)]
        noisy, wide = [self.run_or_nothing(noise=noise) for noise in noises], self.run_or_nothing(wide=True)
        for name in {**self.eager, **actual}:
            eager, got = self.eager.get(name), actual.get(name)
            if described(got) != described(eager):
                verdict.differ(
                    "type", f"{name} is {described(got)}, where eager gives {described(eager)}", name=name
                )
            elif self.eager[name].size:
                runs = [run.get(name) for run in noisy]
                self.compare(verdict, name, got, runs, wide.get(name), noises[0].met_16_bits)
        return verdict

    def compare(
        self, verdict: Verdict, name: str, actual: Any, noisy: list[Any], wide: Any, coarse: bool
    ) -> None:
        eager = self.eager[name]
        sizes, errors = np.abs(reals(eager)), distance(eager, actual)
        unknown = np.full_like(sizes, np.inf)
        moves = np.max(
            [distance(eager, x) if described(x) == described(eager) else unknown for x in noisy], 0
        )
        if wide is not None and wide.shape == eager.shape:
            errors = np.minimum(errors, distance(wide, actual))
        # One integer that flips shows that others are near a step, or tied.
        allowed = unknown if moves.any() else moves
        if is_float(eager):
            allowed = 3 * (moves + _typical(moves)) + 4 * rounding_of(eager.dtype) * np.nan_to_num(
                sizes, posinf=0
            )
        sure = np.isfinite(sizes) & (not self.has_edge_values)
        usual = np.median(sizes[sure & (sizes > 0)]) if (sure & (sizes > 0)).any() else 0
        checked = sure & (allowed <= (1 / 8 if coarse else 1 / 100) * np.maximum(sizes, usual))
        verdict.elements += errors.size
        verdict.checked += int(checked.sum())
        worst = np.where(checked, errors, -1).argmax()
        if checked.any() and verdict.largest_error <= errors.flat[worst] < np.inf:
            verdict.largest_error, verdict.allowed_error = (
                float(errors.flat[worst]),
                float(allowed.flat[worst]),
            )
        wrong = errors > allowed
        shown = wrong & sure if (wrong & sure).any() else wrong
        if shown.any():
            at = tuple(np.argwhere(shown)[0].tolist())
            digits = ".17g" if eager.real.dtype.itemsize == 8 else ".9g"
            verdict.differ(
                "values",
                f"{name} differs in {shown.sum()} of {shown.size} elements: at {list(at)} it is "
                f"{reals(actual)[at]:{digits}}, where eager gives {reals(eager)[at]:{digits}} "
                f"and rounding allows {allowed[at]:.2g}",
                "wrong-result" if sure[at] else "disputed",
                name=name,
                at=at[: eager.ndim],
                allowed=float(allowed[at]),
            )


def check_with(framework: Framework, path: Path, gradients: bool, settings: Any) -> Verdict:
    """Raises what the program raises in eager."""
    with np.errstate(all="ignore"):
        return Judge(framework, path, gradients).verdict(settings)


def tasks_for(framework: Framework) -> dict[str, Callable[[str, bool, Any], tuple[Any, list[Any]]]]:
    """A driver's `PROGRAM_TASKS`."""

    def run_eagerly(path: str, gradients: bool, _: Any) -> tuple[Any, list[Any]]:
        return {"calls": Judge(framework, Path(path).absolute(), gradients).calls}, []

    def check(path: str, gradients: bool, settings: Any) -> tuple[Any, list[Any]]:
        return vars(check_with(framework, Path(path).absolute(), gradients, settings)), []

    return {"run_eagerly": run_eagerly, "check": check}
