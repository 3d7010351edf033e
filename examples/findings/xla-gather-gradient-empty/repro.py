#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in concat3, gather, cast, gradient on float64
# Seen with xla 2.22.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import tensorflow as tf

def model_forward(x0, x1, x2, x3, x4):  # i64[1], f64[1, 1], f64[3, 1], f64[1, 1], f64[0, 1]
    v5 = tf.concat([x2, x3, x4], axis=0)
    v6 = tf.gather(v5, x0 % 4, axis=0)
    v7 = tf.cast(v6, tf.float64)
    return (v7,)

def model(x0, x1, x2, x3, x4, forward=model_forward):
    with tf.GradientTape() as tape:
        tape.watch([x4])
        ys = forward(x0, x1, x2, x3, x4)
    gradients = tape.gradient(ys[0], [x4], x1, unconnected_gradients="zero")
    [grad0_x4] = map(tf.convert_to_tensor, gradients)
    return [grad0_x4]

def inputs():
    return {
        'x0': np.array([0], np.int64),
        'x1': np.array([[-0.9661578395899375]], np.float64),
        'x2': np.array([[0.26495844734219554], [-0.04283360502355671], [0.32055246966440776]], np.float64),
        'x3': np.array([[-0.7158301788878281]], np.float64),
        'x4': np.zeros((0, 1), np.float64),
    }

def run(model, inputs, optimise):
    function = tf.function(model, jit_compile=True, autograph=False) if optimise else model
    with tf.device("CPU:0"):
        tensors = [tf.constant(x) for x in inputs.values()]
        return [np.asarray(y) for y in function(*tensors)]

print("unoptimised:", run(model, inputs(), optimise=False))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
