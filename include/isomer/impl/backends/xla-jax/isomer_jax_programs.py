"""How a user's JAX program is run for isomer_array_programs."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
from isomer_array_programs import Framework, Noise, check_with, is_float

# For each name, the option that switches it off. Any other name is that of an HLO pass.
SWITCHES: dict[str, dict[str, object]] = {
    "library_fusion": {"xla_cpu_experimental_ynn_fusion_type": ""},
    "llvm": {"xla_backend_optimization_level": 0},
}

# Their errors grow with the magnitudes of their terms, whatever cancels.
_SUMS = {
    "add",
    "add_any",
    "sub",
    "reduce_sum",
    "cumsum",
    "dot_general",
    "conv_general_dilated",
    "reduce_window_sum",
}
_EXACT_NAMES = """
abs broadcast_in_dim ceil clamp concatenate copy dynamic_slice dynamic_update_slice floor gather imag iota max
min neg pad real reduce_max reduce_min reduce_window_max reduce_window_min reshape rev round scatter select_n
sign slice sort split squeeze stop_gradient top_k transpose bitcast_convert_type device_put
"""
_EXACT = set(_EXACT_NAMES.split())


def options_of(settings: Any) -> dict[str, object]:
    passes = list(settings.disabled_passes)
    if "llvm-o0" in settings.modes:
        passes.append("llvm")
    options = {key: value for name in passes for key, value in SWITCHES.get(name, {}).items()}
    if hlo_passes := [name for name in passes if name not in SWITCHES]:
        options["xla_disable_hlo_passes"] = ",".join(hlo_passes)
    return options


def _is_array(x: Any) -> bool:
    return isinstance(x, jax.Array) and not jnp.issubdtype(x.dtype, jax.dtypes.extended)


def _with_only(wanted: Any, model: Any, arguments: Any) -> tuple[Any, list[Any]]:
    """The model as a function of those of its arguments' leaves alone, and the leaves."""
    flat, tree = jax.tree.flatten(arguments)

    def function(chosen: list[Any]) -> Any:
        given = iter(chosen)
        return model(*jax.tree.unflatten(tree, [next(given) if wanted(x) else x for x in flat]))

    return function, list(filter(wanted, flat))


def _compiled(model: Any, settings: Any) -> Any:
    """Python's numbers stay constants, as in eager, where they may be sizes."""

    def call(*arguments: Any) -> Any:
        function, arrays = _with_only(lambda x: isinstance(x, jax.Array), model, arguments)
        donated = (0,) if "donation" in settings.modes else ()
        options = options_of(settings) or None
        return jax.jit(function, donate_argnums=donated, compiler_options=options)(
            jax.tree.map(jnp.copy, arrays)
        )

    return call


def _with_gradients(model: Any) -> Any:
    def call(*arguments: Any) -> Any:
        function, floats = _with_only(
            lambda x: _is_array(x) and jnp.issubdtype(x.dtype, jnp.floating), model, arguments
        )

        def loss(chosen: list[Any]) -> Any:
            results = function(chosen)
            ys = [
                y for y in jax.tree.leaves(results) if _is_array(y) and jnp.issubdtype(y.dtype, jnp.floating)
            ]
            # Equal weights would give a softmax no gradient.
            return sum(
                (y.ravel() * (np.arange(y.size) % 7 - 2.5).astype(y.dtype)).sum() for y in ys
            ) + 0.0, results

        return jax.grad(loss, has_aux=True)(floats)[::-1]

    return call


@contextlib.contextmanager
def _eagerly(noise: Noise | None) -> Iterator[None]:
    """With jit off, loops run in Python, and every operation passes one place. That is private API."""
    from jax._src.core import EvalTrace, set_current_trace

    plainly = EvalTrace.process_primitive

    def noisily(trace: Any, primitive: Any, operands: Any, parameters: Any) -> Any:
        with mock.patch.object(EvalTrace, "process_primitive", plainly), set_current_trace(trace):
            result = plainly(trace, primitive, operands, parameters)
            if primitive.name in _SUMS:
                run = functools.partial(
                    plainly, trace, jax.lax.add_p if primitive.name == "sub" else primitive
                )
                return moved(
                    result, run([jnp.abs(x).astype(jnp.result_type(x)) for x in operands], parameters)
                )
            widens = (
                primitive.name == "convert_element_type" and _is_array(result) and result.dtype.itemsize > 2
            )
            return (
                result if widens or primitive.name in _EXACT else jax.tree.map(lambda y: moved(y, y), result)
            )

    def moved(y: Any, mass: Any) -> Any:
        has_error = _is_array(y) and is_float(y) and not y.weak_type
        return y + noise.error_for(y, np.asarray(mass)) if noise and has_error else y

    with jax.disable_jit(), mock.patch.object(EvalTrace, "process_primitive", noisily if noise else plainly):
        yield


@contextlib.contextmanager
def _fresh(wide: bool) -> Iterator[None]:
    """JAX's own default is 32 bits, and a program may change that."""
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", wide)
    try:
        yield
    finally:
        jax.config.update("jax_enable_x64", before)


JAX = Framework(_is_array, jnp.asarray, jax.tree.map, _compiled, _with_gradients, _eagerly, _fresh)
check = functools.partial(check_with, JAX)
