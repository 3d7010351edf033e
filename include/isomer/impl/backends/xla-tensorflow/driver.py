"""XLA through tf.function(jit_compile=True), which compiles or throws. The baseline is eager TensorFlow."""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import isomer_xla_feedback as feedback
import numpy as np
from isomer_protocol import Array, Settings, kept_for_reruns
from isomer_script import Script

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")  # Read on import.
import tensorflow as tf
from isomer_tensorflow_tasks import TASKS

Model = Callable[..., Sequence[Any]]

VERSION = tf.__version__
KNOWN_PASSES: list[str] = []
PROGRAM_TASKS = TASKS

fired = feedback.fired

_TRACED = "traced_model"

# TensorFlow has no one exception for an operator, dtype or attribute that it or XLA lacks.
_REFUSAL = re.compile(
    r"unsupported operation|no registered .*kernel|could not find device for node|list of allowed values"
    r"|not (yet |currently )?(support|implemented)|only support|supports only|unimplemented",
    re.IGNORECASE,
)


def start(target: str) -> None:
    warnings.simplefilter("ignore")
    feedback.trace_functions_named(_TRACED)  # A tf.function takes no options for XLA.
    tf.get_logger().setLevel("ERROR")
    tf.config.threading.set_intra_op_parallelism_threads(3)  # It cannot be changed for one graph.
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.run_functions_eagerly(False)
    if target == "cuda":
        if not tf.config.list_physical_devices("GPU"):
            sys.exit("the target cuda needs a GPU and tensorflow[and-cuda], and TensorFlow finds none")
        os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    else:
        tf.config.set_visible_devices([], "GPU")
    run(lambda x: (tf.sin(x) + 1,), {"x": np.ones(20, np.float32)}, Settings(target, traced=True))
    KNOWN_PASSES.extend(feedback.known_passes())


def _gist(error: Exception) -> str:
    """Without the list of kernels and the Python stack."""
    return re.split(r"All kernels registered|The op is created at|Stack trace for", str(error))[0].strip()


@kept_for_reruns
def build(model: Model, settings: Settings) -> Any:
    if settings.traced:
        model.__name__ = _TRACED
    return tf.function(model, jit_compile=True, autograph=False) if settings.optimise else model


def execute(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if settings.target == "cuda":
        tf.config.experimental.enable_tensor_float_32_execution(False)
    function, arrays = build(model, settings), list(inputs.values())
    if settings.bfloat16:
        arrays = [x.view(tf.bfloat16.as_numpy_dtype) if x.dtype == np.uint16 else x for x in arrays]
    with tf.device("GPU:0" if settings.target == "cuda" else "CPU:0"):
        outputs = [np.asarray(y.numpy()) for y in function(*map(tf.constant, arrays))]
    if settings.bfloat16:
        outputs = [y.view(np.uint16) if y.dtype == tf.bfloat16.as_numpy_dtype else y for y in outputs]
    return outputs


def run(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    try:
        return execute(model, inputs, settings)
    except (tf.errors.OpError, TypeError, ValueError, LookupError) as error:
        if isinstance(error, tf.errors.UnimplementedError) or _REFUSAL.search(str(error)):
            raise NotImplementedError(_gist(error)) from None
        raise


script = Script(execute)
