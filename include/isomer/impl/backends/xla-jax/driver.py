"""XLA through jax.jit. The baseline runs op by op or, where that fails, in StableHLO's interpreter."""

from __future__ import annotations

import itertools
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import isomer_jax_programs
import isomer_xla_feedback as feedback
import jax
import jax.numpy as jnp
import numpy as np
from isomer_array_programs import tasks_for
from isomer_jax_programs import JAX, SWITCHES, options_of
from isomer_protocol import Array, Settings, kept_for_reruns
from isomer_script import Script

Model = Callable[..., Sequence[Any]]

VERSION = jax.__version__

PASSES = ["algsimp", "reshape-mover", "transpose-folding", "dot-library-rewriter", "fusion", *SWITCHES]
KNOWN_PASSES: list[str] = []
PROGRAM_TASKS = tasks_for(JAX)

fired = feedback.fired

_RUNS_BETWEEN_SWEEPS = 400
_runs = itertools.count(1)


def choose_device(settings: Settings) -> None:
    jax.config.update("jax_platforms", settings.target)
    if settings.target == "cuda":
        jax.config.update("jax_default_matmul_precision", "highest")


def start(target: str) -> None:
    warnings.simplefilter("ignore")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_disable_jit", False)
    choose_device(Settings(target))
    if target == "cuda":
        try:
            jax.devices(target)
        except (RuntimeError, AssertionError):
            sys.exit("the target cuda needs a GPU and jax[cuda], and JAX finds none")
    jax.jit(lambda x: jnp.sin(x) + 1, compiler_options=feedback.options(every_pass=True))(
        np.ones(20, np.float32)
    )
    KNOWN_PASSES.extend(feedback.known_passes())


@kept_for_reruns
def build(model: Model, settings: Settings) -> Any:
    choices: dict[str, Any] = {}
    if "donation" in settings.modes:
        choices["donate_argnums"] = range(model.__code__.co_argcount)
    if settings.disabled_passes or "llvm-o0" in settings.modes:
        choices["compiler_options"] = options_of(settings)
    if settings.traced:
        choices["compiler_options"] = options_of(settings) | feedback.options()
    return jax.jit(model, **choices) if settings.optimise else model


def execute(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    choose_device(settings)
    arrays = list(inputs.values())
    if settings.bfloat16:
        arrays = [x.view(jnp.bfloat16) if x.dtype == np.uint16 else x for x in arrays]
    outputs = [np.asarray(y) for y in build(model, settings)(*jax.device_put(arrays, may_alias=False))]
    if settings.bfloat16:
        outputs = [y.view(np.uint16) if y.dtype == jnp.bfloat16 else y for y in outputs]
    return outputs


def interpreted(model: Model, arrays: list[Array]) -> list[Array]:
    """With no part of XLA. The interpreter aborts on an operation that it lacks."""
    from jaxlib.mlir import ir, passmanager
    from jaxlib.mlir.dialects import stablehlo

    module = jax.jit(model, keep_unused=True).lower(*arrays).compiler_ir()
    stablehlo.register_stablehlo_passes()
    with module.context, ir.Location.unknown():
        passmanager.PassManager.parse("builtin.module(func.func(chlo-legalize-to-stablehlo))").run(
            module.operation
        )
        if lacked := re.search(r"chlo\.\w+|custom_call|stablehlo\.(fft|composite)|bf16", str(module)):
            raise NotImplementedError(f"XLA fails op by op, and the interpreter lacks {lacked[0]}")
        return list(
            map(np.array, stablehlo.eval_module(module, [ir.DenseElementsAttr.get(x) for x in arrays]))
        )


def run(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if not settings.again and next(_runs) % _RUNS_BETWEEN_SWEEPS == 0:
        jax.clear_caches()  # Each executable holds memory mappings, of which a process gets only so many.
    try:
        return execute(model, inputs, settings)
    except jax.errors.JaxRuntimeError as error:
        if str(error).startswith("UNIMPLEMENTED"):
            raise NotImplementedError(error) from None
        if settings.optimise:
            raise
    return interpreted(model, list(inputs.values()))


script = Script(execute, isomer_jax_programs, baseline_may_throw=True)
