"""
Bug: `linalg.eigvalsh` of a complex matrix packs two eigenvalues into each element, and the rest is garbage
Kind: wrong result
Cause: `SelfAdjointEigV2Op` returns real eigenvalues in a tensor that TensorFlow reads as complex. The
    source has a fix that this release lacks
Source: fresh program
Report: https://github.com/tensorflow/tensorflow/issues/117864
"""
# Seen with TensorFlow 2.22.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import tensorflow as tf
from numpy.random import default_rng as rng

x0 = tf.cast((lambda a: a + a.mT + 8 * np.eye([4, 3, 5, 5][-1]))(rng(93).uniform(-0.5, 0.5, [4, 3, 5, 5])), tf.complex64)


@tf.autograph.experimental.do_not_convert
def model(x0):
    v0 = tf.linalg.eigvalsh(x0)
    return v0


inputs = (x0,)

expected, actual = (output.numpy()[0, 0, 0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 3.19e-05 else 1)
