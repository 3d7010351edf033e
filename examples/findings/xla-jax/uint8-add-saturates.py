"""
Bug: Next to a large reduction or product, a uint8 addition saturates, and an int8 division or a cast to int8 does not truncate
Kind: wrong result
Cause: `IsElementwiseOpSupportedByYnn` admits int8 and uint8, for which YNNPACK saturates and rounds
Source: fresh graph
Report: none found
"""
# Seen with jax 0.12.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import jax
import jax.numpy as jnp
from jax import lax
from typing import Any

jax.config.update("jax_enable_x64", True)

def model(x0, x1):  # u8[5126], u8[1]
    v2 = x0 + x1
    v3 = jnp.min(v2)
    return (v3,)

inputs = {
    'x0': np.full(5126, 250, np.uint8),
    'x1': np.array([9], np.uint8),
}

def build(model):
    choices: dict[str, Any] = {}
    return jax.jit(model, **choices)

jax.config.update('jax_platforms', 'cpu')
arrays = list(inputs.values())
outputs = [np.asarray(y) for y in build(model)(*jax.device_put(arrays, may_alias=False))]

actual = outputs[0]
expected = np.array(3, np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
