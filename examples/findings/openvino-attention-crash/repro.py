#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Crash in matmul, softmax, matmul, add on float32
# Seen with openvino 2026.5.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import subprocess

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 1], x1: f32[1, 1], x2: f32[1, 1], x3: f32[1, 1]):
#   v0 = MatMul(x0, x3)
#   v1 = Softmax(v0, axis=1)
#   y0 = MatMul(v1, x1)
#   v2 = Add(x2, x2)
#   y1 = Add(v2, y0)
#   return y0, y1
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[1, 1], x1: f32[1, 1], x2: f32[1, 1], x3: f32[1, 1]):
#   v0 = MatMul(x0, x3)
#   v1 = LogSoftmax(v0, axis=1)
#   v2 = Exp(v1)
#   y0 = MatMul(v2, x1)
#   v3 = Add(x2, x2)
#   y1 = Add(v3, y0)
#   return y0, y1
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[1.0]], np.float32),
        'x1': np.array([[1.0]], np.float32),
        'x2': np.array([[1.0]], np.float32),
        'x3': np.array([[1.0]], np.float32),
    }

def run(model, inputs, optimise):
    sys.modules["openvino.tools.ovc"] = None  # Importing the converter would send usage statistics.
    import openvino as ov

    core = ov.Core()
    graph = core.read_model(model)
    count = len(graph.outputs)
    config = {'EXECUTION_MODE_HINT': 'ACCURACY',
              'INFERENCE_PRECISION_HINT': 'f32',
              'INFERENCE_NUM_THREADS': 1,
              'ENABLE_CPU_PINNING': False}
    if not optimise:  # Every value becomes an output, which leaves little to fuse.
        steps = [op for op in graph.get_ordered_ops() if op.inputs() and op.get_type_name() != "Result"]
        graph.add_results([ov.opset13.result(value) for op in steps for value in op.outputs()])
        config["SNIPPETS_MODE"] = "DISABLE"
    request = core.compile_model(graph, "CPU", config).create_infer_request()
    for port in request.model_inputs:
        (name,) = port.names & inputs.keys()
        request.get_tensor(port).data[...] = inputs[name]
    request.infer()
    return [y.data.copy() for y in request.output_tensors[:count]]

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
