"""
Bug: The product of 18 variances, each near 1, is NaN
Kind: wrong result
Cause: The reduction's multiply is marked `reassoc`, and LLVM also pulls the scaling of each factor out of it, which gives inf times 0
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

def model(x0):  # f32[18, 246]
    v1 = jnp.var(x0, axis=1, keepdims=True, ddof=0)
    v2 = jnp.prod(v1, keepdims=True)
    return (v2,)

inputs = {
    'x0': np.tile(np.array([-1.125, 1.125], np.float32), (18, 123)),
}

def build(model):
    choices: dict[str, Any] = {}
    return jax.jit(model, **choices)

jax.config.update('jax_platforms', 'cpu')
arrays = list(inputs.values())
outputs = [np.asarray(y) for y in build(model)(*jax.device_put(arrays, may_alias=False))]

actual = outputs[0]
expected = np.array([[69.42099]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.021, equal_nan=True) else 1)
