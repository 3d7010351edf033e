"""
Bug: After a selection, `unique` returns an index for each element of the padding too
Kind: wrong result
Cause: `UniqueOpBase` works on the bound of its input, and never sets the size of the indices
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

x0 = tf.cast(rng(16).integers(0, 6, [6]), tf.uint64)


@tf.autograph.experimental.do_not_convert
def model(x0):
    v0 = tf.unique(x0, tf.int32)[0]
    v1 = tf.unique(v0, tf.int64)[1]
    return v1


inputs = (x0,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
