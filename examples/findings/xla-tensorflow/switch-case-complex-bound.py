"""
Bug: A `switch_case` whose branch reads a complex result of `dynamic_partition` aborts the process
Kind: crash
Cause: `XlaCaseOp`, unlike `XlaIfOp`, asks `ValueInference` for an upper bound of every argument, and
    `LiteralUtil::MaxElement` aborts on complex numbers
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

x0 = tf.cast((rng(77).uniform(-4, 4, [4, 4])) + 1j * rng(7).uniform(-1, 1, [4, 4]), tf.complex64)
x1 = tf.cast(rng(70).integers(0, 3, [4]), tf.int32)
x2 = tf.cast(rng(64).integers(0, 4, []), tf.int64)
x3 = tf.cast((rng(80).uniform(-4, 4, [1, 4])) + 1j * rng(84).uniform(-1, 1, [1, 4]), tf.complex64)


@tf.autograph.experimental.do_not_convert
def model(x0, x1, x2, x3):
    v0 = tf.dynamic_partition(x0, x1, 3)[0]
    v1 = tf.switch_case(tf.cast(x2, tf.int32) - 1, [lambda: v0, lambda: x3])
    return v1


inputs = (x0, x1, x2, x3,)

import subprocess
if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=200).returncode
    except subprocess.TimeoutExpired:
        status = "none after 200 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
expected, actual = ([y.numpy().shape for y in tf.nest.flatten(output)] for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
