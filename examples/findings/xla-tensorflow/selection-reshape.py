"""
Bug: After a selection, `reshape` to `[3, -1]` returns the padding too
Kind: wrong result
Cause: `ReshapeOp` matches the axes by their bounds, and takes the -1 for static if it is matched with a
    static axis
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

x0 = tf.cast((rng(59).integers(-7, 8, [3, 3]) / 2) + 1j * rng(93).uniform(-1, 1, [3, 3]), tf.complex64)
x1 = tf.cast(rng(8).integers(0, 3, [3]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.dynamic_partition(x0, x1, 3)[0]
    v1 = tf.reshape(v0, [3, -1])
    return v1


inputs = (x0, x1,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
