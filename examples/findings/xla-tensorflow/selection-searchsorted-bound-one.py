"""
Bug: After a selection, if the bound is 1, `searchsorted` fails an internal check, and so do `tile` and `repeat`
Kind: error
Cause: The reshape in `BuildLowerUpperBoundOp` gives `[<=1,1,<=1]`, whose dynamic last axis `XlaBuilder`
    refuses to broadcast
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

x0 = tf.cast(rng(27).uniform(-4, 4, [1]), tf.float64)
x1 = tf.cast(rng(75).random([1]) < 0.6, tf.bool)
x2 = tf.cast(np.sort(rng(46).integers(-7, 8, [4]) / 2), tf.float64)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1)
    v2 = tf.searchsorted(x2, v0, 'right', tf.int32)
    return v2


inputs = (x0, x1, x2,)

model(*inputs)  # In eager, it runs.
try:
    tf.function(model, jit_compile=True)(*inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
