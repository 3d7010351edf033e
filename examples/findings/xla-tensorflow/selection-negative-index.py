"""
Bug: After a selection, `x[-1]` reads the padding, not the last element
Kind: wrong result
Cause: `StridedSliceOp` counts a constant negative index from the bound of the axis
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

x0 = tf.cast((rng(9).uniform(-4, 4, [5, 4])) + 1j * rng(94).uniform(-1, 1, [5, 4]), tf.complex64)
x1 = tf.cast(rng(53).random([5]) < 0.6, tf.bool)
x2 = tf.cast(rng(29).integers(0, 3, [1]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1)
    v1 = tf.strided_slice(v0, x2 - 3, [0], [1], 0, 0, 0, 0, 1)
    return v1


inputs = (x0, x1, x2,)

expected, actual = (output.numpy()[0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 3.52e-07 else 1)
