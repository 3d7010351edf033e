#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in transpose, matmul on float32
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[2], x1: f32[2, 2]):
#   v0 = Transpose(x1, perm=[1, 0])
#   y0 = MatMul(v0, x0)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[2], x1: f32[2, 2]):
#   v0 = Transpose(x1, perm=[1, 0])
#   v1 = Cast(v0, to=float64)
#   v2 = Cast(v1, to=float32)
#   y0 = MatMul(v2, x0)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([1.0, 2.0], np.float32),
        'x1': np.array([[1.0, 2.0], [3.0, 4.0]], np.float32),
    }

def run(model, inputs, optimise):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    levels = ort.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimise else levels.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options, providers=['CPUExecutionProvider'])
    return session.run(None, inputs)

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([7.0, 10.0], np.float32), 0, True),
]

def agrees(label, outputs):
    right = len(outputs) == len(expected)
    for y, (values, tolerance, compared) in zip(outputs, expected):
        print(f"{label}:", y.dtype, y.shape, y)
        if (y.dtype, y.shape) != (values.dtype, values.shape):
            right = False
            continue
        close = np.isclose(y, values, 0, tolerance, equal_nan=True) if y.dtype.kind == "f" else y == values
        wrong = np.argwhere(~close & compared)
        for at in map(tuple, wrong[:3].tolist()):
            print(f"  wrong at {at}: {y[at]}, not {values[at]}")
        right = right and len(wrong) == 0
    return right

for values, _, _ in expected:
    print("expected:", values.dtype, values.shape, values)
agrees("unoptimised", run(model, inputs(), optimise=False))
agrees("equivalent graph", run(passing, inputs(), optimise=True))
sys.exit(0 if agrees("actual", run(model, inputs(), optimise=True)) else 1)
