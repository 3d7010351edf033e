"""
Bug: The float64 `lgamma` of 1.456 is off by 65 units in the last place
Kind: wrong result
Cause: It is the accuracy of an approximation, not a miscompilation: the error is 9e-16, where the function is
    near zero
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

x0 = tf.cast(rng(2).uniform(0.2, 5, []), tf.float64)


@tf.autograph.experimental.do_not_convert
def model(x0):
    v0 = tf.math.lgamma(x0)
    return v0


inputs = (x0,)

expected, actual = (output.numpy().item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 6.37e-16 else 1)
