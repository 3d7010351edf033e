"""
Bug: `where` of a bfloat16 `argsort` corrupts the heap
Kind: crash
Cause: `Where` cuts its result to a bound of 0 rows, because (inferred) `ValueInference` evaluates bitwise
    operations and comparisons on upper bounds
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

x0 = tf.cast(rng(8).uniform(-4, 4, [3, 1]), tf.bfloat16)
v0 = tf.nn.relu6(x0)


@tf.autograph.experimental.do_not_convert
def model(v0):
    v1 = tf.argsort(v0, 0, 'DESCENDING', stable=True)
    v2 = tf.where(v1)
    return v2


inputs = (v0,)

model(*inputs)  # In eager, it runs.
import subprocess
if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=200).returncode
    except subprocess.TimeoutExpired:
        status = "none after 200 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
expected, actual = (output.numpy().tolist() for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
