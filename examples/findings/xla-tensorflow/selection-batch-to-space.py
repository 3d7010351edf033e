"""
Bug: After a selection, `batch_to_space` and a dilated `pool` have too large a batch
Kind: wrong result
Cause: The HLO of `BatchToSpaceND` splits the batch by a static reshape, which makes the axis of the block
    dynamic in place of the batch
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

x0 = tf.cast(rng(81).integers(-7, 8, [2, 1, 4]) / 2, tf.float64)
x1 = tf.cast(rng(36).integers(0, 3, [2]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.dynamic_partition(x0, x1, 3)[0]
    v1 = tf.nn.pool(v0, [1], 'AVG', padding='VALID', dilations=[2])
    return v1


inputs = (x0, x1,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
