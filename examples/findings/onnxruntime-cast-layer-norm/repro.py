#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in cast, reduce_mean, sub, rms_norm, add on float32
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f64[1, 1]):
#   c4 = f32[1] {2}
#   c5 = f32[1] {1}
#   c0 = i64[1] {1}
#   c1 = f32[] {2}
#   c2 = i64[1] {1}
#   c3 = f32[] {0.5}
#   v0 = Cast(x0, to=float32)
#   v1 = ReduceMean(v0, c0, keepdims=1)
#   v2 = Sub(v0, v1)
#   v3 = Pow(v2, c1)
#   v4 = ReduceMean(v3, c2, keepdims=1)
#   v5 = Add(v4, c3)
#   v6 = Sqrt(v5)
#   v7 = Div(v2, v6)
#   v8 = Mul(v7, c4)
#   y0 = Add(v8, c5)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f64[1, 1]):
#   c0 = i64[1] {0}
#   c1 = i64[1] {1}
#   c2 = i64[1] {1}
#   c3 = i64[1] {1}
#   c8 = f32[1] {2}
#   c9 = f32[1] {1}
#   c4 = i64[1] {1}
#   c5 = f32[] {2}
#   c6 = i64[1] {1}
#   c7 = f32[] {0.5}
#   v0 = Cast(x0, to=float32)
#   v1 = Slice(v0, c0, c1, c2, c3)
#   v2 = ReduceMean(v1, c4, keepdims=1)
#   v3 = Sub(v1, v2)
#   v4 = Pow(v3, c5)
#   v5 = ReduceMean(v4, c6, keepdims=1)
#   v6 = Add(v5, c7)
#   v7 = Sqrt(v6)
#   v8 = Div(v3, v7)
#   v9 = Mul(v8, c8)
#   y0 = Add(v9, c9)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[1.0]], np.float64),
    }

def run(model, inputs, optimise):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    levels = ort.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimise else levels.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options, providers=['CPUExecutionProvider'])
    return session.run(None, inputs)

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
