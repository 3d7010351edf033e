"""
Bug: TensorFlow refuses to compile a gather's gradient for an empty tensor
Kind: error
Cause: Not supported: a deliberate check refuses a scatter into an axis of size zero
Source: variant
Report: none found
"""
# Seen with tensorflow 2.22.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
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

inputs = {
    'x0': np.array([0], np.int64),
    'x1': np.array([[-0.9661578395899375]], np.float64),
    'x2': np.array([[0.26495844734219554], [-0.04283360502355671], [0.32055246966440776]], np.float64),
    'x3': np.array([[-0.7158301788878281]], np.float64),
    'x4': np.zeros((0, 1), np.float64),
}

def build(model):
    return model

# Without optimisation, it runs.
function, arrays = (build(model), list(inputs.values()))
with tf.device('CPU:0'):
    outputs = [np.asarray(y.numpy()) for y in function(*map(tf.constant, arrays))]

def build(model):
    return tf.function(model, jit_compile=True, autograph=False)

try:
    function, arrays = (build(model), list(inputs.values()))
    with tf.device('CPU:0'):
        outputs = [np.asarray(y.numpy()) for y in function(*map(tf.constant, arrays))]
except Exception:
    traceback.print_exc()
    sys.exit(1)
