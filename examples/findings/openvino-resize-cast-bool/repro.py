#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in resize_nearest, cast on bfloat16
# Seen with openvino 2026.5.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: bf16[1, 1, 1]):
#   c0 = i64[3] {1, 1, 1}
#   v0 = Resize(x0, _, _, c0, mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor")
#   y0 = Cast(v0, to=bool)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: bf16[1, 1, 1]):
#   c0 = i64[3] {1, 1, 1}
#   c1 = bf16[] {0}
#   v0 = Resize(x0, _, _, c0, mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor")
#   v1 = Equal(v0, c1)
#   y0 = Not(v1)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[16256]]], np.uint16),  # The bits of bfloat16.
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
        request.get_tensor(port).data[...] = inputs[name].view(request.get_tensor(port).data.dtype)
    request.infer()
    return [(y.data.view(np.uint16) if y.element_type == ov.Type.bf16 else y.data).copy() for y in request.output_tensors[:count]]

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
