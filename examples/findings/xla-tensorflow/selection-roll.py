"""
Bug: After a selection, `roll` and `fftshift` return the padding too
Kind: wrong result
Cause: `RollOp` takes the bound of a dynamic axis for its size, in the offset and in the slice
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

x0 = tf.cast(rng(79).uniform(-4, 4, [1, 5, 3, 4]), tf.float32)
x1 = tf.cast(rng(55).random([5]) < 0.6, tf.bool)
x2 = tf.cast(rng(84).integers(0, 9, []), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.roll(v0, x2, -3)
    return v1


inputs = (x0, x1, x2,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
