#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in matmul, div on float32
# Seen with openvino 2026.5.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 1, 2]):
#   c0 = f32[2] {1, 2}
#   c1 = f32[] {4}
#   v0 = MatMul(x0, c0)
#   y0 = Div(v0, c1)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[1, 1, 2]):
#   c0 = f32[2] {1, 2}
#   c1 = i64[1] {1}
#   c2 = i64[1] {2}
#   c3 = f32[] {4}
#   v0 = Unsqueeze(c0, c1)
#   v1 = MatMul(x0, v0)
#   v2 = Squeeze(v1, c2)
#   y0 = Div(v2, c3)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[1.0, 2.0]]], np.float32),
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

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
