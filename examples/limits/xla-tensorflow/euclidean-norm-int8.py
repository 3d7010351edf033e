"""
Bug: `reduce_euclidean_norm` of int8 is 11, where eager gives 0
Kind: wrong result
Cause: Eager is the less exact: its sum of squares overflows int8, while XLA sums in int32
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

x0 = tf.cast(rng(43).integers(-5, 6, [5, 3]), tf.int8)
x1 = tf.cast(rng(60).random([3]) < 0.6, tf.bool)
v0 = tf.boolean_mask(x0, x1, axis=1)


@tf.autograph.experimental.do_not_convert
def model(v0):
    v1 = tf.math.reduce_euclidean_norm(v0, None, False)
    return v1


inputs = (v0,)

expected, actual = (output.numpy().item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
