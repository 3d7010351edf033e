#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Crash in transpose, matmul, add on float16
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort
import subprocess

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f16[1], x1: f16[1, 1, 1]):
#   c0 = f16[1, 1, 1] {1}
#   v0 = Transpose(x1, perm=[1, 2, 0])
#   v1 = MatMul(x0, v0)
#   y0 = Add(v1, c0)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f16[1], x1: f16[1, 1, 1]):
#   c0 = i64[3] {1, 1, 1}
#   c1 = f16[1, 1, 1] {1}
#   v0 = Transpose(x1, perm=[1, 2, 0])
#   v1 = Reshape(v0, c0)
#   v2 = MatMul(x0, v1)
#   y0 = Add(v2, c1)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([1.0], np.float16),
        'x1': np.array([[[1.0]]], np.float16),
    }

def run(model, inputs, optimise):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    levels = ort.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimise else levels.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options, providers=['CPUExecutionProvider'])
    return session.run(None, inputs)

if sys.argv[1:] == ["child"]:
    run(model, inputs(), optimise=True)
    sys.exit(0)

print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: it runs to the end")
try:
    status = subprocess.run([sys.executable, __file__, "child"], timeout=70).returncode
except subprocess.TimeoutExpired:
    print("actual: still running after 70 s")
    sys.exit(1)
print("actual: exit status", status)
sys.exit(status if status in (0, 2) else 1)
