"""
Bug: `reduce_euclidean_norm` over no axes returns negative numbers
Kind: wrong result
Cause: `XlaReductionOp::Compile` returns its input if there are no axes, which skips the square and the root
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

x0 = tf.cast(rng(17).uniform(-4, 4, [4, 3, 5]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0):
    v0 = tf.math.reduce_euclidean_norm(x0, [], False)
    return v0


inputs = (x0,)

expected, actual = (output.numpy()[0, 0, 1].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 7.5e-06 else 1)
