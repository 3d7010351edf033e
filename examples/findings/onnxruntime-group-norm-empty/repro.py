#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Crash in slice, group_norm on float32
# Seen with onnxruntime 1.32.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnxruntime as ort
import subprocess

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 1, 1, 1], x1: f32[0]):
#   c0 = i64[1] {1}
#   c1 = i64[1] {1}
#   c2 = i64[1] {1}
#   c3 = i64[1] {1}
#   c9 = f32[0] {}
#   c4 = i64[3] {1, 8, 0}
#   c5 = f32[8] {1, 1, 1, 1, 1, 1, 1, 1}
#   c6 = f32[8] {0, 0, 0, 0, 0, 0, 0, 0}
#   c7 = i64[4] {1, 0, 1, 1}
#   c8 = i64[3] {0, 1, 1}
#   c10 = i64[3] {0, 1, 1}
#   v0 = Slice(x0, c0, c1, c2, c3)
#   v1 = Reshape(v0, c4, allowzero=1)
#   v2 = InstanceNormalization(v1, c5, c6, epsilon=0.1)
#   v3 = Reshape(v2, c7, allowzero=1)
#   v4 = Reshape(x1, c8, allowzero=1)
#   v5 = Mul(v3, v4)
#   v6 = Reshape(c9, c10, allowzero=1)
#   y0 = Add(v5, v6)
#   return y0
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[[1.0]]]], np.float32),
        'x1': np.zeros((0,), np.float32),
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

print("expected: it runs to the end")
try:
    status = subprocess.run([sys.executable, __file__, "child"], timeout=70).returncode
except subprocess.TimeoutExpired:
    print("actual: still running after 70 s")
    sys.exit(1)
print("actual: exit status", status)
sys.exit(status if status in (0, 2) else 1)
