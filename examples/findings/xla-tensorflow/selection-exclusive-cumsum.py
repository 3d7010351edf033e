"""
Bug: After a selection, an exclusive `cumsum` has one element too many
Kind: wrong result
Cause: `ScanOp` drops its extra element by slicing to the bound, which removes nothing from a shorter tensor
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

x0 = tf.cast(rng(62).uniform(-4, 4, [5]), tf.float64)
x1 = tf.cast(rng(12).integers(0, 3, [5]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.dynamic_partition(x0, x1, 3)[0]
    v1 = tf.math.cumsum(v0, 0, True, False)
    return v1


inputs = (x0, x1,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
