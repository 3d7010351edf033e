"""
Bug: Non-maximum suppression of float16 boxes with float32 thresholds fails to compile
Kind: error
Cause: `NonMaxSuppressionOp` does not convert the thresholds to the type of the boxes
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

x0 = tf.cast(rng(56).uniform(0.05, 0.95, [3, 4]), tf.float16)
x1 = tf.cast(rng(2).uniform(0.05, 0.95, [3]), tf.float16)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.raw_ops.NonMaxSuppressionV4(boxes=x0, scores=x1, max_output_size=2, iou_threshold=0.5625, score_threshold=0.75, pad_to_max_output_size=True)[1]
    return v0


inputs = (x0, x1,)

model(*inputs)  # In eager, it runs.
try:
    tf.function(model, jit_compile=True)(*inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
