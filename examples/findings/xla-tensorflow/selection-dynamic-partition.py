"""
Bug: After a selection, `dynamic_partition` pads an inner axis to its bound
Kind: wrong result
Cause: `DynamicPartitionOp` reshapes each part to the bounds, and sets the size of the first axis only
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

x0 = tf.cast(rng(32).integers(-5, 6, [5, 6]), tf.int32)
x1 = tf.cast(rng(18).random([6]) < 0.6, tf.bool)
x2 = tf.cast(rng(16).integers(0, 3, [5]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.dynamic_partition(v0, x2, 3)[2]
    return v1


inputs = (x0, x1, x2,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
