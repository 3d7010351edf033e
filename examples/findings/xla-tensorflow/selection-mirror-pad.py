"""
Bug: After a selection, a symmetric `pad` has too many rows, or corrupts the heap
Kind: crash
Cause: `MirrorPad` slices at offsets that it takes from the bound, and the dynamic size of such a slice can exceed
    the buffer
Source: fresh program
Report: https://github.com/tensorflow/tensorflow/issues/110789, for a like fault in `Slice`
"""
# Seen with TensorFlow 2.22.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import tensorflow as tf
from numpy.random import default_rng as rng

x0 = tf.cast(rng(39).uniform(-4, 4, [3, 3]), tf.float32)


@tf.autograph.experimental.do_not_convert
def model(x0):
    v0 = tf.where(x0)
    v1 = tf.pad(v0, [[1, 6], [2, 2]], 'SYMMETRIC')
    return v1


inputs = (x0,)

model(*inputs)  # In eager, it runs.
import subprocess
if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=200).returncode
    except subprocess.TimeoutExpired:
        status = "none after 200 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
tf.function(model, jit_compile=True)(*inputs)
