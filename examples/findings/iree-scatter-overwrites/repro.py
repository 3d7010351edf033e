#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Wrong result in cast, bitwise_not, reduce_sum, scatter_add on uint8
# Seen with iree 3.14.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnx
from iree import runtime
from iree.compiler import ir
from iree.compiler.api import Output, Session, Source
from iree.compiler.extras import onnx_importer

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[4]):
#   c0 = i64[1] {0}
#   c1 = i64[2] {1, 2}
#   c2 = u8[2] {1, 2}
#   v0 = Cast(x0, to=uint8)
#   y0 = BitwiseNot(v0)
#   y1 = ReduceSum(x0, c0, keepdims=1)
#   y2 = ScatterElements(v0, c1, c2, axis=0, reduction="add")
#   return y0, y1, y2
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[4]):
#   c0 = i64[1] {0}
#   c1 = i64[1] {3}
#   c2 = i64[1] {0}
#   c3 = i64[1] {1}
#   c4 = i64[1] {3}
#   c5 = i64[1] {4}
#   c6 = i64[1] {0}
#   c7 = i64[1] {1}
#   c8 = i64[1] {0}
#   c9 = i64[2] {1, 2}
#   c10 = u8[2] {1, 2}
#   v0 = Cast(x0, to=uint8)
#   v1 = BitwiseNot(v0)
#   v2 = Slice(v1, c0, c1, c2, c3)
#   v3 = Slice(v1, c4, c5, c6, c7)
#   y0 = Concat(v2, v3, axis=0)
#   y1 = ReduceSum(x0, c8, keepdims=1)
#   y2 = ScatterElements(v0, c9, c10, axis=0, reduction="add")
#   return y0, y1, y2
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([1.0, 2.0, 3.0, 4.0], np.float32),
    }

def run(model, inputs, optimise):
    model = onnx.shape_inference.infer_shapes(onnx.load_from_string(model))
    session = Session()
    session.set_flags("--iree-hal-target-device=local",
                      "--iree-hal-local-target-device-backends=llvm-cpu",
                      "--iree-llvmcpu-target-cpu=host",
                      "--iree-input-demote-f64-to-f32=false",
                      "--iree-opt-level=O3" if optimise else "--iree-opt-level=O0")
    info = onnx_importer.ModelInfo(model)
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    invocation, output = session.invocation(), Output.open_membuffer()
    invocation.enable_console_diagnostics()
    source = Source.wrap_buffer(session, str(module).encode())
    if not (invocation.parse_source(source) and invocation.execute()):
        raise RuntimeError("IREE could not compile the model")
    invocation.output_vm_bytecode(output)
    function = runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver="local-sync")[model.graph.name]
    results = function(*inputs.values())
    outputs = [np.array(y.to_host()) for y in (results if len(model.graph.output) > 1 else [results])]
    # IREE's integers have no sign.
    return [y.view(np.uint8) if declared.type.tensor_type.elem_type == onnx.TensorProto.UINT8 else y
            for y, declared in zip(outputs, model.graph.output)]

# For each output: its values, the most that rounding can move them, and which are determined.
expected = [
    (np.array([254, 253, 252, 251], np.uint8), 0, True),
    (np.array([10.0], np.float32), 0, True),
    (np.array([1, 3, 5, 4], np.uint8), 0, True),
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
