"""
Bug: After a selection, `linalg.diag_part` returns too long a diagonal
Kind: wrong result
Cause: The HLO of `MatrixDiagPartV3`, which is lowered through MLIR, gathers a diagonal whose length comes
    from the bounds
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

x0 = tf.cast(rng(40).integers(-5, 6, [3, 3, 2]), tf.int32)
x1 = tf.cast(rng(42).random([3]) < 0.6, tf.bool)


@tf.autograph.experimental.do_not_convert
def model(x0, x1):
    v0 = tf.boolean_mask(x0, x1, axis=1)
    v1 = tf.linalg.diag_part(v0, k=0, padding_value=3, align='RIGHT_RIGHT')
    return v1


inputs = (x0, x1,)

expected, actual = ((output.dtype, output.numpy().shape) for output in (model(*inputs), tf.function(model, jit_compile=True)(*inputs)))
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
