"""
Bug: After a selection, `where` returns wrong coordinates if an inner axis was selected
Kind: wrong result
Cause: `CompileWhereWithPrefixSum` flattens the condition by its true sizes, but the coordinates by the bounds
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

x0 = tf.cast((rng(40).uniform(-4, 4, [5, 2, 2, 4])) + 1j * rng(84).uniform(-1, 1, [5, 2, 2, 4]), tf.complex64)
x1 = tf.cast(rng(52).random([2]) < 0.6, tf.bool)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.where(v0)
    return v1


inputs = (x0, x1,)

expected, actual = (output.numpy()[8, 0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
