"""
Bug: After a selection, `linalg.diag` has too many rows
Kind: wrong result
Cause: `MatrixDiagOp` infers the number of rows from the bound of the diagonal. The source has a fix that
    this release lacks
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

x0 = tf.cast(rng(44).uniform(-4, 4, [4, 6]), tf.float64)
x1 = tf.cast(rng(75).random([6]) < 0.6, tf.bool)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.linalg.diag(v0, k=2, num_rows=-1, padding_value=0, align='RIGHT_RIGHT')
    return v1


inputs = (x0, x1,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
