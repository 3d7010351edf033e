#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in 9 operators up to add on float32
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 2]):
#   c4 = f32[2] {1, 2}
#   c5 = f32[2] {1, 2}
#   c0 = i64[1] {1}
#   c1 = f32[] {2}
#   c2 = i64[1] {1}
#   c3 = f32[] {0.0009765625}
#   v0 = ReduceMean(x0, c0, keepdims=1)
#   v1 = Sub(x0, v0)
#   v2 = Pow(c1, v1)
#   v3 = ReduceMean(v2, c2, keepdims=1)
#   v4 = Add(v3, c3)
#   v5 = Sqrt(v4)
#   v6 = Div(v1, v5)
#   v7 = Mul(v6, c4)
#   y0 = Add(v7, c5)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[1, 2]):
#   c8 = f32[2] {1, 2}
#   c9 = f32[2] {1, 2}
#   c0 = i64[1] {1}
#   c1 = f32[] {2}
#   c2 = i64[1] {0}
#   c3 = i64[1] {2}
#   c4 = i64[1] {1}
#   c5 = i64[1] {1}
#   c6 = i64[1] {1}
#   c7 = f32[] {0.0009765625}
#   v0 = ReduceMean(x0, c0, keepdims=1)
#   v1 = Sub(x0, v0)
#   v2 = Pow(c1, v1)
#   v3 = Slice(v2, c2, c3, c4, c5)
#   v4 = ReduceMean(v3, c6, keepdims=1)
#   v5 = Add(v4, c7)
#   v6 = Sqrt(v5)
#   v7 = Div(v1, v6)
#   v8 = Mul(v7, c8)
#   y0 = Add(v8, c9)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[1.0, 2.0]], np.float32),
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
    (np.array([[0.5147316, 2.970537]], np.float32), 3.7e-06, True),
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
