#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in reshape, matmul, split, slice_update, add on float32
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

# model.onnx, opset 20, takes (x0: f32[n2, 1, n2], x1: f32[1, n2, n2, n2]):
#   c0 = i64[] {1}
#   c1 = i64[1] {0}
#   c2 = i64[] {0}
#   c3 = i64[1] {0}
#   c4 = i64[] {1}
#   c5 = i64[1] {0}
#   c6 = i64[] {0}
#   c7 = i64[1] {0}
#   c8 = i64[2] {1, 1}
#   c9 = i64[1] {0}
#   c10 = i64[1] {1}
#   c11 = i64[1] {3}
#   c12 = i64[1] {1}
#   c13 = f32[] {4}
#   v0 = Shape(x0)
#   v1 = Gather(v0, c0)
#   v2 = Unsqueeze(v1, c1)
#   v3 = Gather(v0, c2)
#   v4 = Unsqueeze(v3, c3)
#   v5 = Gather(v0, c4)
#   v6 = Unsqueeze(v5, c5)
#   v7 = Gather(v0, c6)
#   v8 = Unsqueeze(v7, c7)
#   v9 = Concat(v2, v4, v6, v8, axis=0)
#   v10 = Reshape(x0, v9)
#   v11 = Einsum(v10, x1, equation="abij,abjk->abik")
#   v12, v13 = Split(v11, c8, axis=3)
#   v14 = Slice(v11, c9, c10, c11, c12)
#   v15 = Concat(v14, v13, axis=3)
#   y0 = Sum(v15, c13)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[n2, 1, n2], x1: f32[1, n2, n2, n2]):
#   c0 = i64[] {1}
#   c1 = i64[1] {0}
#   c2 = i64[] {0}
#   c3 = i64[1] {0}
#   c4 = i64[] {1}
#   c5 = i64[1] {0}
#   c6 = i64[] {0}
#   c7 = i64[1] {0}
#   c8 = i64[2] {1, 1}
#   c9 = i64[1] {1}
#   c10 = i64[1] {2}
#   c11 = i64[1] {2}
#   c12 = i64[1] {1}
#   c13 = i64[1] {0}
#   c14 = i64[1] {1}
#   c15 = i64[1] {3}
#   c16 = i64[1] {1}
#   c17 = i64[1] {2}
#   c18 = i64[1] {2}
#   c19 = i64[1] {2}
#   c20 = i64[1] {1}
#   c21 = f32[] {4}
#   v0 = Shape(x0)
#   v1 = Gather(v0, c0)
#   v2 = Unsqueeze(v1, c1)
#   v3 = Gather(v0, c2)
#   v4 = Unsqueeze(v3, c3)
#   v5 = Gather(v0, c4)
#   v6 = Unsqueeze(v5, c5)
#   v7 = Gather(v0, c6)
#   v8 = Unsqueeze(v7, c7)
#   v9 = Concat(v2, v4, v6, v8, axis=0)
#   v10 = Reshape(x0, v9)
#   v11, v12 = Split(v10, c8, axis=1)
#   v13 = Concat(v11, v12, axis=1)
#   v14 = Einsum(v13, x1, equation="abij,abjk->abik")
#   v15 = Cast(v14, to=float32)
#   v16 = Einsum(x1, equation="abcd->abdc")
#   v17 = Einsum(v13, equation="abcd->abdc")
#   v18 = Einsum(v16, v17, equation="abij,abjk->abik")
#   v19 = Slice(v18, c9, c10, c11, c12)
#   v20 = Einsum(v19, equation="abcd->abdc")
#   v21 = Slice(v15, c13, c14, c15, c16)
#   v22 = Slice(v18, c17, c18, c19, c20)
#   v23 = Transpose(v22, perm=[0, 1, 3, 2])
#   v24 = Concat(v21, v20, v23, axis=3)
#   y0 = Sum(v24, c21)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[[-0.8453154, 1.1566739]], [[-2.5456128, 2.4805646]]], np.float32),
        'x1': np.full((1, 2, 2, 2), -1.0078125, np.float32),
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

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
