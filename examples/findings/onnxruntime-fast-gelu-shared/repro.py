#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in 10 operators up to reduce_sum on float32
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 1]):
#   c0 = f32[] {0.5}
#   c4 = f32[] {1}
#   c3 = f32[] {0.7978846}
#   c2 = f32[] {0.044715}
#   c1 = f32[] {3}
#   c5 = i64[2] {0, 1}
#   c6 = i64[1] {0}
#   c7 = i64[1] {1}
#   c8 = i64[1] {0}
#   c9 = i64[1] {2}
#   v0 = Mul(c0, x0)
#   v1 = Pow(x0, c1)
#   v2 = Mul(c2, v1)
#   v3 = Add(x0, v2)
#   v4 = Mul(c3, v3)
#   v5 = Tanh(v4)
#   v6 = Add(v5, c4)
#   v7 = Mul(v0, v6)
#   y0 = ReduceSum(v0, c5, keepdims=0)
#   y1 = Slice(v7, c6, c7, c8, c9)
#   return y0, y1
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[1, 1]):
#   c0 = f32[] {0.5}
#   c8 = f32[] {1}
#   c7 = f32[] {0.7978846}
#   c6 = f32[] {0.044715}
#   c1 = f32[] {3}
#   c2 = i64[1] {0}
#   c3 = i64[1] {1}
#   c4 = i64[1] {1}
#   c5 = i64[1] {1}
#   c9 = i64[2] {0, 1}
#   c10 = i64[1] {0}
#   c11 = i64[1] {1}
#   c12 = i64[1] {0}
#   c13 = i64[1] {2}
#   v0 = Mul(c0, x0)
#   v1 = Pow(x0, c1)
#   v2 = Slice(v1, c2, c3, c4, c5)
#   v3 = Mul(c6, v2)
#   v4 = Add(x0, v3)
#   v5 = Mul(c7, v4)
#   v6 = Tanh(v5)
#   v7 = Add(v6, c8)
#   v8 = Mul(v0, v7)
#   y0 = ReduceSum(v0, c9, keepdims=0)
#   y1 = Slice(v8, c10, c11, c12, c13)
#   return y0, y1
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[1.0]], np.float32),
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
