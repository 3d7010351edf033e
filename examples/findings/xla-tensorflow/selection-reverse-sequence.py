"""
Bug: After a selection, `reverse_sequence` returns the padding too
Kind: wrong result
Cause: The HLO of `ReverseSequence` gathers with indices of the static, padded shape, and never sets the size
    of the result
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

x0 = tf.cast(rng(34).integers(0, 6, [4, 6, 1]), tf.bool)
x1 = tf.cast(rng(30).random([6]) < 0.6, tf.bool)
x2 = tf.cast(rng(29).integers(0, 5, [4]), tf.int64)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v2 = tf.reverse_sequence(v0, x2, 1, 0)
    return v2


inputs = (x0, x1, x2,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
