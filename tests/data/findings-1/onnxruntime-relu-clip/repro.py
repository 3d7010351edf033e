#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in relu, clip on float64
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f64[1]):
#   c0 = f64[] {4}
#   c1 = f64[] {1}
#   v0 = Relu(x0)
#   y0 = Clip(v0, c0, c1)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f64[1]):
#   c0 = f64[] {0}
#   c1 = f64[] {4}
#   c2 = f64[] {1}
#   v0 = Max(x0, c0)
#   y0 = Clip(v0, c1, c2)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([1.0], np.float64),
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
