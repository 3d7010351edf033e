#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in rms_norm on float32
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[0, 0]):
#   c3 = f32[0] {}
#   c0 = f32[] {2}
#   c1 = i64[1] {1}
#   c2 = f32[] {1e-05}
#   v0 = Pow(x0, c0)
#   v1 = ReduceMean(v0, c1, keepdims=1)
#   v2 = Add(v1, c2)
#   v3 = Sqrt(v2)
#   v4 = Div(x0, v3)
#   y0 = Mul(v4, c3)
#   return y0
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.zeros((0, 0), np.float32),
    }

def run(model, inputs, optimise):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    levels = ort.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimise else levels.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options, providers=['CPUExecutionProvider'])
    return session.run(None, inputs)

print("unoptimised:", run(model, inputs(), optimise=False))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
