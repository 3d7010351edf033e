"""
Bug: After a selection, the gradient of a slice with computed bounds keeps the padding, so that of
    `overlap_and_add` is wrong
Kind: wrong result
Cause: `CompileAsDynamicUpdateSlice` of `StridedSliceGrad` writes into zeros of the padded shape, and never
    sets the size of the result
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

x0 = tf.cast(rng(43).uniform(-4, 4, [5, 2]), tf.float32)
x1 = tf.cast(rng(28).random([5]) < 0.6, tf.bool)
weights = tf.cast(rng(0).uniform(-2, 2, [3]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    floats = [x for x in [x0, x1] if x.dtype.is_floating]
    with tf.GradientTape() as tape:
        tape.watch(floats)
        v0 = tf.boolean_mask(x0, x1)
        v1 = tf.signal.overlap_and_add(v0, 1)
    gradients = tape.gradient(v1, floats, weights, 'zero')
    return [tf.convert_to_tensor(x) for x in gradients]


inputs = (x0, x1,)

expected, actual = (output[0].numpy()[3, 1].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 6.57e-06 else 1)
