"""
Bug: Padded non-maximum suppression pads with the indices of suppressed boxes, where eager pads with zeros
Kind: wrong result
Cause: Unspecified: the documentation gives no value for the entries after `valid_outputs`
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

x0 = tf.cast(rng(47).uniform(0.05, 0.95, [6, 4]), tf.float32)
x1 = tf.cast(rng(34).uniform(0.05, 0.95, [6]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.raw_ops.NonMaxSuppressionV4(boxes=x0, scores=x1, max_output_size=6, iou_threshold=0.375, score_threshold=0.0, pad_to_max_output_size=True)[0]
    return v0


inputs = (x0, x1,)

expected, actual = (output.numpy()[4].item() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
