"""
Bug: After a selection, a batched `matmul` or `linalg.solve` sums one operand over an axis before it
    multiplies
Kind: wrong result
Cause: `xla::Einsum` takes a dynamic axis whose bound differs from the size in the other operand for a
    broadcast, and reduces it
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

x0 = tf.cast(rng(86).integers(-5, 6, [3, 1, 1]), tf.int32)
x1 = tf.cast(rng(78).random([3]) < 0.6, tf.bool)
x2 = tf.cast(rng(94).integers(-5, 6, [2, 1, 1]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1)
    v1 = tf.linalg.matmul(v0, x2, adjoint_a=False, adjoint_b=False)
    return v1


inputs = (x0, x1, x2,)

expected, actual = (output.numpy()[0, 0, 0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
