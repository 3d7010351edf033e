"""
Bug: After a selection, `softmax_cross_entropy_with_logits` does not broadcast one logit over the labels
Kind: wrong result
Cause: Outside the documented use: logits and labels are to have one shape, and XLA does not broadcast an axis
    whose size is 1 only at run time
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

x0 = tf.cast(rng(47).uniform(-4, 4, [4]), tf.float32)
x1 = tf.cast(rng(39).integers(0, 3, [4]), tf.int32)
x2 = tf.cast(rng(29).uniform(0.05, 0.95, [4]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.dynamic_partition(x0, x1, 3)[2]
    v1 = tf.math.tanh(v0)
    v2 = tf.nn.softmax_cross_entropy_with_logits(x2, v1, -1)
    return v2


inputs = (x0, x1, x2,)

expected, actual = (output.numpy().item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if abs(actual - expected) <= 6.19e-06 else 1)
