#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in flip, reduce_sum on float32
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

# model.onnx, opset 20, takes (x0: f32[9216]):
#   c0 = i64[1] {-1}
#   c1 = i64[1] {-9217}
#   c2 = i64[1] {0}
#   c3 = i64[1] {-1}
#   c4 = i64[1] {0}
#   v0 = Slice(x0, c0, c1, c2, c3)
#   y0 = ReduceSum(v0, c4, keepdims=1)
#   return y0
model = (here / "model.onnx").read_bytes()

# An equivalent graph, which comes out right.
# passing.onnx, opset 20, takes (x0: f32[9216]):
#   c0 = i64[1] {0}
#   y0 = ReduceSum(x0, c0, keepdims=1)
#   return y0
passing = (here / "passing.onnx").read_bytes()

def inputs():
    return {
        'x0': np.full((9216,), 1.0, np.float32),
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
