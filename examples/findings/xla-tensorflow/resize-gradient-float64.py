"""
Bug: The gradient of a bilinear resize of float64 is garbage
Kind: wrong result
Cause: The HLO of `ResizeBilinearGrad` returns float32, in a tensor that TensorFlow reads as float64
Source: fresh program
Report: probably https://github.com/keras-team/keras/issues/20931
"""
# Seen with TensorFlow 2.22.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import tensorflow as tf
from numpy.random import default_rng as rng

x0 = tf.cast(rng(57).uniform(-4, 4, [1, 3, 3, 4]), tf.float64)
weights = tf.cast(rng(0).uniform(-2, 2, [1, 5, 6, 4]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0):
    floats = [x for x in [x0] if x.dtype.is_floating]
    with tf.GradientTape() as tape:
        tape.watch(floats)
        v0 = tf.raw_ops.ResizeBilinear(images=x0, size=[5, 6], align_corners=False)
    gradients = tape.gradient(v0, floats, weights, 'zero')
    return [tf.convert_to_tensor(x) for x in gradients]


inputs = (x0,)

expected, actual = (output[0].numpy()[0, 0, 0, 0].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 1.16e-14 else 1)
