"""
Bug: After a selection, if the bound is 1, `gather` returns a garbage shape or crashes
Kind: wrong result
Cause: `DynamicDimensionInferenceVisitor::HandleGather` drops a dynamic size where the slice size is 1, so the
    sizes of the result are read but never written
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

x0 = tf.cast(rng(60).integers(-5, 6, [1]), tf.int8)
x1 = tf.cast(rng(3).integers(0, 1, [5, 3]), tf.int32)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.where(x0)
    v1 = tf.gather(v0, x1, axis=-1)
    return v1


inputs = (x0, x1,)

import subprocess
if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=200).returncode
    except subprocess.TimeoutExpired:
        status = "none after 200 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
try:
    expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
except tf.errors.OpError:  # The garbage sizes may overflow, or be too large to allocate.
    traceback.print_exc()
    sys.exit(1)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
