"""
Bug: After a selection, `conv2d` with explicit padding fails to compile
Kind: error
Cause: Not supported: a deliberate check allows only `VALID` and `SAME` padding where a spatial axis is
    dynamic
Source: fresh program
Report: none found
"""
# Seen with TensorFlow 2.22.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import tensorflow as tf
from numpy.random import default_rng as rng

x0 = tf.cast(rng(74).uniform(-4, 4, [5, 5, 3, 2]), tf.float32)
x1 = tf.cast(rng(36).random([5]) < 0.6, tf.bool)
x2 = tf.cast(rng(74).uniform(-4, 4, [1, 1, 2, 3]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.nn.conv2d(v0, x2, [1, 2], [[0, 0], [3, 2], [1, 3], [0, 0]])
    return v1


inputs = (x0, x1, x2,)

model(*inputs)  # In eager, it runs.
try:
    tf.function(model, jit_compile=True)(*inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
