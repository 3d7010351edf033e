"""
Bug: After a selection, `image.resize` samples the wrong rows
Kind: wrong result
Cause: The HLO of `ResizeNearestNeighbor` has a constant scale, which comes from the bound of the axis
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

x0 = tf.cast(rng(74).integers(-7, 8, [3, 5, 4, 1]) / 2, tf.float32)
x1 = tf.cast(rng(58).random([5]) < 0.6, tf.bool)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.image.resize(v0, [12, 4], 'nearest')
    return v1


inputs = (x0, x1,)

expected, actual = (output.numpy()[0, 2, 0, 0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 8.18e-06 else 1)
