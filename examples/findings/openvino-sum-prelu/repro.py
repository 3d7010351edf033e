#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in reduce_sum, prelu on float32
# Seen with openvino 2026.5.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 1]):
#   c0 = i64[1] {0}
#   c1 = f32[1] {0}
#   v0 = ReduceSum(x0, c0, keepdims=0)
#   y0 = PRelu(c1, v0)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[1, 1]):
#   c0 = i64[1] {0}
#   c1 = i64[1] {1}
#   c2 = f32[1] {0}
#   v0 = ReduceSum(x0, c0, keepdims=1)
#   v1 = Reshape(v0, c1)
#   y0 = PRelu(c2, v1)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[1.0]], np.float32),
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

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([0.0], np.float32), 0, True),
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
