"""
Bug: `ApproximateEqual` is false for a difference of exactly the tolerance, where eager gives true
Kind: wrong result
Cause: Eager is the wrong one: it compares with `<=`, where the documentation and XLA have `<`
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

x0 = tf.cast(rng(50).integers(-7, 8, [5, 1]) / 2, tf.float32)
x1 = tf.cast(rng(26).integers(-7, 8, [4, 5, 6]) / 2, tf.float32)
v0 = tf.broadcast_to(x0, [4, 5, 6])


@tf.autograph.experimental.do_not_convert
def model(x1, v0):
    v1 = tf.raw_ops.ApproximateEqual(x=v0, y=x1, tolerance=0.5)
    return v1


inputs = (x1, v0,)

expected, actual = (output.numpy()[0, 0, 0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
